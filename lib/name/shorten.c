#include "name/shorten.h"

#include "base/clip.h"
#include "name/marks.h"
#include "name/syntax.h"

#define ELLIPSIS STR("...")

enum {
	/* What a bounded name has room for before its hash. */
	BOUNDED_ROOM = NAME_LIMIT - HASH_SIZE,
	/* How much longer a bounded name may be for showing what is in its lists. */
	LIST_ROOM = 32,
	/* A shortened name shows no list that is nested deeper. */
	DEEPEST_LIST = 16,
};

/* The bytes that are saved by writing "..." for the contents of @pair. */
static size_t saving(const struct bracket *pair)
{
	size_t len = bracket_inside(pair).len;

	return pair->is_list && len > ELLIPSIS.len ? len - ELLIPSIS.len : 0;
}

static bool is_within(const struct bracket *pair, struct str text)
{
	return pair->open >= text.p && pair->close < str_end(text);
}

/* Append what lies between *@at and @pair, then @pair with "..." in it. */
static void put_elided(const char **at, const struct bracket *pair, struct output *out)
{
	output_str(out, str_between(*at, pair->open + 1));
	output_str(out, ELLIPSIS);
	*at = pair->close;
}

/* The bytes that it costs to show the contents of @list, with "..." in the lists that it holds. */
static size_t cost_of_showing(const struct bracket *list)
{
	size_t cost = saving(list);

	for (const struct bracket *pair = list + 1; pair < bracket_after(list); pair++)
		cost -= pair->depth == list->depth + 1 ? saving(pair) : 0;
	return cost;
}

/*
 * Append the signature in at most @room bytes, by eliding its lists from the deepest out. Returns
 * false, having appended nothing, if that is not enough.
 */
static bool put_with_fewer_lists(const struct syntax *syntax, size_t room, struct output *out)
{
	struct str text = syntax->signature;
	size_t saved[DEEPEST_LIST + 1] = {}, depth = DEEPEST_LIST;
	const char *at = text.p;

	vec_each(pair, &syntax->brackets.pairs) {
		if (pair->depth <= DEEPEST_LIST && is_within(pair, text))
			saved[pair->depth] += saving(pair);
	}
	while (depth && text.len - saved[depth] > room)
		depth--;
	if (!depth)
		return false;

	/* Eliding all lists at this depth leaves some room, in which the first can be shown. */
	size_t spare = room - (text.len - saved[depth]);

	vec_each(pair, &syntax->brackets.pairs) {
		if (pair->depth < depth || !saving(pair) || !is_within(pair, text))
			continue;

		size_t cost = pair->depth == depth ? cost_of_showing(pair) : SIZE_MAX;

		if (cost <= spare) {
			spare -= cost;
		} else {
			put_elided(&at, pair, out);
			pair += pair->inner;
		}
	}
	output_str(out, str_between(at, str_end(text)));
	return true;
}

/* Append the signature with "..." in each list, or only in those that it makes shorter. */
static void put_all_elided(const struct syntax *syntax, bool all, struct output *out)
{
	const char *at = syntax->signature.p;

	vec_each(pair, &syntax->brackets.pairs) {
		if (pair->open >= at && is_within(pair, syntax->signature) &&
		    (all ? pair->is_list : saving(pair)))
			put_elided(&at, pair, out);
	}
	output_str(out, str_between(at, str_end(syntax->signature)));
}

void drop_inner_paths(struct output *name)
{
	struct str text = output_bytes(name);
	struct brackets brackets = brackets_find(text);
	struct output shorter = {};
	const char *at = text.p;

	vec_each(pair, &brackets.pairs) {
		if (pair->open < at || *pair->open != '<')
			continue;
		output_str(&shorter, str_between(at, pair->open));

		size_t word = 0; /* the bytes of a word that were last copied */

		for (at = pair->open; at < pair->close; at++) {
			if (word && str_starts(str_between(at, pair->close), STR("::")) &&
			    is_word_byte(at[2])) {
				shorter.buffer.n -= word;
				word = 0;
				at++;
				continue;
			}
			output_char(&shorter, *at);
			word = is_word_byte(*at) ? word + 1 : 0;
		}
	}
	output_str(&shorter, str_between(at, str_end(text)));
	vec_free(&brackets.pairs);
	output_free(name);
	*name = shorter;
}

/* Parse the signature of @syntax anew, without its lists. The text goes to @text. */
static struct syntax parse_outline(const struct syntax *syntax, bool all_lists, size_t room,
				   struct output *text)
{
	put_all_elided(syntax, all_lists, text);
	if (text->buffer.n > room)
		drop_inner_paths(text);
	return syntax_parse(output_bytes(text));
}

/*
 * The longest end of the scope and own name that fits in @room with @extra bytes more, and has at
 * least @least components of the scope if there are so many. Empty if none does.
 */
static struct str path_within(const struct syntax *syntax, size_t least, size_t room, size_t extra)
{
	for (size_t i = 0; !i || i + least < syntax->components.n; i++) {
		struct str path = str_between(syntax->components.v[i], str_end(syntax->parts.own));

		if (path.len + extra <= room)
			return path;
	}
	return STR("");
}

/* Whether @text can be cut before @at without dividing a character or an escape. */
static bool is_boundary(struct str text, size_t at)
{
	if (at < text.len && (text.p[at] & 0xc0) == 0x80)
		return false;
	for (size_t back = 1; back <= MIN(at, strlen("xff")); back++) {
		if (text.p[at - back] == '\\' && (back == 1 || text.p[at - back + 1] == 'x'))
			return false;
	}
	return true;
}

/* Append @text in at most @room bytes, with "..." for its middle if need be. */
static void put_cut(struct str text, size_t room, struct output *out)
{
	if (text.len <= room) {
		output_str(out, text);
		return;
	}

	struct str gap = room > 2 * ELLIPSIS.len ? ELLIPSIS : STR("");
	size_t tail = gap.len ? (room - gap.len) / 3 : 0, head = room - gap.len - tail;

	while (head && !is_boundary(text, head))
		head--;
	while (tail && !is_boundary(text, text.len - tail))
		tail--;
	output_str(out, (struct str){ text.p, head });
	output_str(out, gap);
	output_str(out, str_from(text, text.len - tail));
}

/* Append the end of @outline, which is too long for a bounded name, after "...". */
static void put_end_of_outline(const struct syntax *outline, struct output *out)
{
	const struct name_parts *parts = &outline->parts;
	size_t room = BOUNDED_ROOM - ELLIPSIS.len;
	struct str tail = str_between(parts->arguments.p, str_end(outline->signature));
	struct str path = path_within(outline, 1, room, tail.len);

	if (!path.len) {
		tail = parts->arguments.len < room / 2 ? parts->arguments : STR("");
		path = path_within(outline, 0, room, tail.len);
	}
	if (!path.len)
		path = parts->own;
	if (path.p != parts->scope.p)
		output_str(out, ELLIPSIS);
	put_cut(path, room - tail.len, out);
	output_str(out, tail);
}

void syntax_put_outline(const struct syntax *syntax, struct output *out)
{
	struct output text = {};
	struct syntax outline = parse_outline(syntax, true, BOUNDED_ROOM, &text);

	if (text.buffer.n <= BOUNDED_ROOM)
		output_str(out, output_bytes(&text));
	else
		put_end_of_outline(&outline, out);
	syntax_free(&outline);
	output_free(&text);
}

/* The manglings of C++, Rust, D, Swift and Microsoft's compiler. */
static bool is_mangled(struct str name)
{
	static const char *const prefixes[] = { "_Z", "__Z", "_R", "__R", "_D", "$s", "_$s", "?" };
	bool has_prefix = false;

	for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++)
		has_prefix |= *name.p == *prefixes[i] && str_starts(name, str_of(prefixes[i]));
	for (size_t i = 0; has_prefix && i < name.len; i++) {
		if (name.p[i] == ' ' || name.p[i] == ':' || name.p[i] == '(')
			return false;
	}
	return has_prefix;
}

/* A signature that has to be cut keeps only short lists, as each of its frames repeats it. */
static size_t bounded_room(const struct syntax *syntax)
{
	size_t len = syntax->signature.len;

	if (len <= BOUNDED_ROOM)
		return len;
	vec_each(pair, &syntax->brackets.pairs) {
		len -= is_within(pair, syntax->signature) ? saving(pair) : 0;
		pair += pair->is_list ? pair->inner : 0;
	}
	return MIN(len + LIST_ROOM, BOUNDED_ROOM);
}

struct str name_bound(struct str name, struct output *scratch)
{
	if (name.len <= NAME_LIMIT)
		return name;

	struct str text = name_without_marks(name);

	if (text.len <= NAME_LIMIT || is_mangled(text))
		return name;

	struct syntax syntax = syntax_parse(name);

	scratch->buffer.n = 0;
	output_reserve(scratch, NAME_LIMIT + syntax.parts.marks.len);
	if (!put_with_fewer_lists(&syntax, bounded_room(&syntax), scratch))
		syntax_put_outline(&syntax, scratch);
	hash_append(text, scratch);
	output_str(scratch, syntax.parts.marks);
	syntax_free(&syntax);
	return output_bytes(scratch);
}

struct str bounded_name_hash(struct str name, struct str *marks)
{
	*marks = name_marks(name);
	name.len -= marks->len;
	return name.len <= NAME_LIMIT ? str_trim(hash_find(name)) : STR("");
}

/* Append the class, the own name and the three @endings, if they fit in @room. */
static bool put_if_room(const struct syntax *syntax, const struct str endings[static 3],
			size_t room, struct output *out)
{
	size_t n = syntax->components.n;
	/* A class such as "{lambda#2}" says nothing without the function that holds it. */
	bool is_unnamed = n > 2 && *syntax->components.v[n - 2] == '{';
	struct str path = path_within(syntax, 1 + is_unnamed, room,
				      endings[0].len + endings[1].len + endings[2].len);

	output_str(out, path);
	for (size_t i = 0; path.len && i < 3; i++)
		output_str(out, endings[i]);
	return path.len;
}

/* For a name that does not fit even with "..." in all its lists. */
static void put_narrow(const struct syntax *syntax, size_t room, struct output *out)
{
	struct str hash = syntax->parts.hash, marks = syntax->parts.marks, none = STR("");
	struct output outline_text = {}, bare_text = {};
	struct syntax outline = parse_outline(syntax, false, 0, &outline_text);
	struct str arguments = outline.parts.arguments;
	struct str lists = str_between(arguments.p, str_end(outline.signature));

	syntax_put_bare(&outline, &bare_text);

	struct syntax bare = syntax_parse(output_bytes(&bare_text));
	/* Short arguments, as in "K<3>::run", tell instances apart. */
	struct str instance = str_between(outline.parts.scope.p, str_end(arguments));
	bool is_told = memchr(instance.p, '<', instance.len) && *instance.p != '<' &&
		       !memmem(instance.p, instance.len, ELLIPSIS.p, ELLIPSIS.len);

	if (!put_if_room(&outline, (struct str[]){ lists, hash, marks }, room, out) &&
	    !(is_told &&
	      put_if_room(&outline, (struct str[]){ arguments, none, marks }, room, out)) &&
	    !put_if_room(&bare, (struct str[]){ none, hash, marks }, room, out) &&
	    !put_if_room(&bare, (struct str[]){ none, none, marks }, room, out)) {
		struct str path = path_within(&bare, 0, room, 0);

		put_cut(path.len ? path : bare.parts.own, room, out);
	}
	syntax_free(&bare);
	syntax_free(&outline);
	output_free(&bare_text);
	output_free(&outline_text);
}

struct str name_fit(struct str name, size_t width, struct output *scratch)
{
	if (name.len <= width || (name.len / 4 <= width && text_width(name) <= width))
		return name;

	struct syntax syntax = syntax_parse(name);
	struct str ending = str_between(syntax.parts.hash.p, str_end(name));

	scratch->buffer.n = 0;
	if (ending.len < width && put_with_fewer_lists(&syntax, width - ending.len, scratch))
		output_str(scratch, ending);
	else
		put_narrow(&syntax, width, scratch);
	syntax_free(&syntax);
	return output_bytes(scratch);
}
