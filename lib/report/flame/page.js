// Reading the names and the tree that data.h describes, and finding the frames that are drawn.
'use strict';
const $ = id => document.getElementById(id);
const page = document.documentElement, area = $('frames'), box = $('search');
const has = style => page.classList.contains(style);

const names = $('names').textContent.split('\n').slice(0, -1).map(line => {
  const [label, own, short, whole = short] = line.split('\t');
  return { label, own, short, whole };
});
const origins = $('origins').textContent.split('\n');

// All paths, drawn or not. Those that path i calls are i + 1 up to its `end`.
const paths = [], unclosed = [], worth = $('tree').dataset;
for (const [, name, origin, now = 0, old = 0] of
    $('tree').textContent.matchAll(/(\d+)(?:@(\d+))?(?::(\d+))?(?::(\d+))?|[)]/g)) {
  if (name) {
    const path = { name: names[name], index: paths.length, caller: unclosed.at(-1),
      origin: origins[origin] ?? unclosed.at(-1)?.origin,
      selfNow: now * worth.new, selfOld: old * worth.old, now: 0, old: 0 };
    paths.push(path);
    unclosed.push(path);
    continue;
  }
  const path = unclosed.pop();
  path.end = paths.length;
  path.now += path.selfNow;
  path.old += path.selfOld;
  if (path.caller) {
    path.caller.now += path.now;
    path.caller.old += path.old;
  }
}

// A frame is a path that is drawn.
const root = paths[0], frames = [...area.children].map(g => {
  const [title, rect, text] = g.children;
  return Object.assign(paths[g.dataset.path], { g, title, rect, text,
    figures: title.textContent.split('\n')[1],
    x: parseFloat(rect.getAttribute('x')), width: parseFloat(rect.getAttribute('width')) });
});
const within = (inner, outer) => inner.index >= outer.index && inner.index < outer.end;

// Zooming, and describing the frame that is selected.
const character = +area.dataset.character, margin = +area.getAttribute('x');
const pixels = () => Math.max(page.clientWidth - 2 * margin, 1);
const length = text => [...text].length;
let zoomed = root, selected = null;

// A label loses the paths inside Rust's "<impl a::B>" first, then its scope, and then its end.
function fit({ label, own }, room) {
  if (room < 3) return '';
  if (length(own) > room) return [...own].slice(0, room - 1).join('') + '\u2026';
  if (length(label) > room) label = label.replace(/<.*>/, inner => inner.replace(/\w+::/g, ''));
  const component = label.includes('::') ? /^.*?::/ : /^[^/]*[/]|^.*?[.]/;
  while (length(label) > room && component.test(label)) label = label.replace(component, '');
  return length(label) > room || label.length < own.length ? own : label;
}

function draw() {
  const span = pixels(), padding = +root.text.getAttribute('dx');
  area.setAttribute('width', span);
  page.classList.toggle('zoomed', zoomed != root);
  for (const frame of frames) {
    const inside = within(frame, zoomed), below = !inside && within(zoomed, frame);
    frame.g.classList.toggle('hidden', !inside && !below);
    frame.g.classList.toggle('ancestor', below);
    if (!inside && !below) continue;
    const x = below ? 0 : (frame.x - zoomed.x) / zoomed.width;
    const width = below ? 1 : frame.width / zoomed.width;
    frame.rect.setAttribute('x', 100 * x + '%');
    frame.rect.setAttribute('width', 100 * width + '%');
    frame.rect.style.strokeOpacity = width * span < 2 ? 0 : '';
    frame.text.setAttribute('x', 100 * x + '%');
    const room = Math.floor((width * span - 2 * padding) / character);
    frame.text.textContent = fit(frame.name, room);
  }
}

// With no frame, the one that was zoomed to is selected.
function select(frame) {
  selected?.g.classList.remove('selected');
  selected = frame ?? (zoomed == root ? null : zoomed);
  if (!selected) {
    $('details').textContent =
      'Click a frame to zoom. Keys: arrows select, Enter zooms, C copies the name.';
    return;
  }
  const { name, figures, g, title } = selected;
  const room = Math.max(Math.floor(pixels() / character) - figures.length - 3, 30);
  g.classList.add('selected');
  $('details').textContent =
    (length(name.short) <= room ? name.short : fit(name, room)) + ' \u00b7 ' + figures;
  title.textContent =
    name.short + '\n' + figures + (name.whole == name.short ? '' : '\n\n' + name.whole);
}

// The frame that an arrow key leads to from the selected one.
function neighbor(key) {
  const from = selected ?? zoomed, rootAtTop = root.rect.getAttribute('y') == 0;
  const shown = frames.filter(frame => within(frame, zoomed) || within(zoomed, frame));
  const row = shown.filter(frame => frame.g.dataset.depth == from.g.dataset.depth);
  if (key == 'ArrowLeft' || key == 'ArrowRight')
    return row[row.indexOf(from) + (key == 'ArrowLeft' ? -1 : 1)] ?? from;
  if ((key == 'ArrowUp') == rootAtTop) return from.caller ?? from;
  return shown.filter(frame => frame.caller == from).sort((a, b) => b.now - a.now)[0] ?? from;
}

// Fitting the header to the window.
// Put a text of the header at `y`, broken at its dots where the window is too narrow. SVG does not
// wrap text, so the first character of each new line is shifted. Returns the `y` of the next text.
function wrap(text, y) {
  const dx = [], dy = [], pitch = 18;
  let lineStart = margin;
  text.removeAttribute('dx');
  text.removeAttribute('dy');
  text.setAttribute('y', y);
  for (const { index, 0: part } of text.textContent.matchAll(/[^\u00b7\u2003]*[^\u00b7\s]/g)) {
    const last = Math.min(index + part.length, text.getNumberOfChars()) - 1;
    if (!index || index > last || text.getEndPositionOfChar(last).x - lineStart <= pixels()) continue;
    const start = text.getStartPositionOfChar(index).x;
    [dx[index], dy[index], lineStart] = [lineStart - start, pitch, start];
    y += pitch;
  }
  text.setAttribute('dx', Array.from(dx, shift => shift ?? 0).join(' '));
  text.setAttribute('dy', Array.from(dy, shift => shift ?? 0).join(' '));
  return y + pitch;
}

// Give the header the lines that it needs, and move the frames to stand below it.
function arrangeHeader() {
  const summary = $('summary'), details = $('details');
  const y = wrap($('matched').parentNode, wrap(summary, +summary.getAttribute('y'))) + 1;
  const growth = y - details.getAttribute('y');
  for (const [element, name] of
      [[details, 'y'], [area, 'y'], [page, 'height'], [$('header').firstChild, 'height']])
    element.setAttribute(name, +element.getAttribute(name) + growth);
}

// Searching. It goes through all paths, so its figures do not depend on what is drawn.
// The names that hold the text. If there are none, it is taken as a regular expression, unless
// it is a word in brackets such as [unknown]. Throws if the expression is bad.
function matchingNames(typed) {
  const exact = typed != typed.toLowerCase();
  const having = test => new Set(names.filter(name => Object.values(name).some(test)));
  const found = having(text => (exact ? text : text.toLowerCase()).includes(typed));
  if (found.size || /^\[[\w. ]{4,}\]$/.test(typed)) return found;
  const expression = new RegExp(typed, exact ? '' : 'i');
  return having(text => expression.test(text));
}

// A test for paths. The name of a library, or one such as [kernel], also finds all of its code.
function testFor(typed) {
  const found = matchingNames(typed), isLibrary = /^\[|\.so\b/.test(typed);
  return path => path != root && (found.has(path.name) || (isLibrary && path.origin == typed));
}

// A sample counts once, however many of its frames match.
function addUp(matches) {
  const sum = { now: 0, old: 0, selfNow: 0, selfOld: 0, undrawn: 0 };
  let countedUpTo = 0;
  for (const path of paths) {
    if (!matches(path)) continue;
    sum.selfNow += path.selfNow;
    sum.selfOld += path.selfOld;
    if (path.index < countedUpTo) continue;
    sum.now += path.now;
    sum.old += path.old;
    sum.undrawn += path.g ? 0 : path.now;
    countedUpTo = path.end;
  }
  return sum;
}

const share = (part, whole) => whole ? 100 * part / whole : 0;
const percent = part => share(part, root.now).toFixed(2) + '%';
const number = value => Math.abs(value) >= 1000 ? Math.round(value) : +value.toPrecision(4);

function change(old, now) {
  if (has('shares')) [old, now] = [share(old, root.old), share(now, root.now)];
  return `old ${number(old)}, new ${number(now)}, difference ${now >= old ? '+' : ''}` +
    number(+now.toPrecision(12) - +old.toPrecision(12)) +
    (has('shares') ? ' percent of all' : ' ' + worth.unit);
}

function describe(sum) {
  const text = `Matched ${percent(sum.now)} of all`;
  if (has('compared'))
    return `${text} \u00b7 total: ${change(sum.old, sum.now)} \u00b7 ` +
      `self: ${change(sum.selfOld, sum.selfNow)}`;
  return `${text} \u00b7 self ${percent(sum.selfNow)}` +
    (sum.undrawn ? ` \u00b7 ${percent(sum.undrawn)} is in frames too narrow to draw` : '');
}

function search() {
  const typed = box.value;
  let matches = () => false, problem = '';
  try {
    if (typed) matches = testFor(typed);
  } catch (error) {
    problem = 'No name holds this text, and it is not a valid regular expression: ' +
      error.message.split(': ').pop();
  }
  for (const frame of frames) frame.g.classList.toggle('match', matches(frame));
  page.classList.toggle('searching', typed != '' && !problem);
  $('matched').classList.toggle('error', problem != '');
  $('matched').textContent = problem || (typed && describe(addUp(matches)));
  arrangeHeader();
}

// The page's address, the mouse and the keys.
// The address holds the zoom and the search, so that a reload, a link and Back keep them.
function address() {
  const state = new URLSearchParams({ zoom: zoomed.index });
  if (box.value) state.set('search', box.value);
  if (has('by-total')) state.set('color', 'total');
  return '#' + state;
}

function restore() {
  const state = new URLSearchParams(location.hash.slice(1)), path = paths[+state.get('zoom')];
  zoomed = path?.g ? path : root;
  box.value = state.get('search') ?? '';
  colorBy(state.get('color') == 'total' && has('compared'));
  draw();
  search();
  select();
}

function colorBy(total) {
  page.classList.toggle('by-total', total);
  $('colors').textContent = `Colour by ${total ? 'self' : 'total'} time`;
  $('colored')?.replaceChildren(total ? 'total' : 'self');
}

// Each zoom is a step for Back. A search or a change of colours replaces the present one.
function zoom(frame) {
  if (frame == zoomed) return;
  zoomed = frame;
  draw();
  select();
  location.hash = address();
}

function searchChanged() {
  search();
  location.replace(address());
}

function switchColors() {
  colorBy(!has('by-total'));
  location.replace(address());
}

// Browsers keep the clipboard from pages that come over plain HTTP. There a prompt offers the name.
async function copyName() {
  const name = selected.name.whole;
  try {
    await navigator.clipboard.writeText(name);
    $('details').textContent = 'Copied the whole name.';
  } catch {
    prompt('The whole name:', name);
  }
}

function move(key) {
  select(neighbor(key));
  const { top, bottom } = selected.rect.getBoundingClientRect(), header = +area.getAttribute('y');
  scrollBy(0, Math.min(top - header, 0) + Math.max(bottom + margin - innerHeight, 0));
}

function cancel() {
  box.blur();
  if (!box.value) return zoom(root);
  box.value = '';
  searchChanged();
}

// What a key does, if anything.
function actionOf({ key, ctrlKey, metaKey, altKey, target }) {
  if (ctrlKey || metaKey || altKey) return key == 'f' && !altKey && (() => box.focus());
  if (key == 'Escape') return cancel;
  if (target == box) return key == 'Enter' && (() => box.blur());
  if (key == '/') return () => box.focus();
  if (key.startsWith('Arrow')) return () => move(key);
  if (key == 'Enter') return selected && target.localName != 'button' && (() => zoom(selected));
  if (key == 'Backspace') return () => zoom(zoomed.caller ?? root);
  if (key.toLowerCase() == 'c') return selected && copyName;
  return key.toLowerCase() == 't' && has('compared') && switchColors;
}

const frameAt = event => paths[event.target.closest('g')?.dataset.path];
area.addEventListener('click', event => zoom(frameAt(event) ?? zoomed));
area.addEventListener('mouseover', event => select(frameAt(event)));
area.addEventListener('mouseout', () => select());
$('reset').addEventListener('click', () => zoom(root));
$('copy').addEventListener('click', copyName);
$('colors').addEventListener('click', switchColors);
box.addEventListener('input', searchChanged);
addEventListener('hashchange', () => location.hash == address() || restore());
addEventListener('resize', draw);
addEventListener('resize', arrangeHeader);
addEventListener('scroll', () => $('header').setAttribute('transform', `translate(0 ${scrollY})`));
addEventListener('keydown', event => {
  const action = actionOf(event);
  if (!action) return;
  event.preventDefault();
  action();
});

page.removeAttribute('viewBox');
page.setAttribute('width', '100%');
page.classList.add('live');
restore();
// A tall graph opens at the frame that it is zoomed to, which at first is the root.
if (window == top) scrollTo(0, zoomed.rect.getAttribute('y') - innerHeight / 2);
