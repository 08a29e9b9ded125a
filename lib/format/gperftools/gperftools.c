/*
 * The CPU profiles of gperftools. Binary stacks are followed by text: the process's mappings or, in
 * the Java variant, the names of the frames.
 */
#include <fnmatch.h>
#include <stdckdint.h>

#include "base/cursor.h"
#include "format/common/chains.h"
#include "format/common/text.h"

enum {
	HEADER_WORDS = 3,
	VERSION_JAVA = 1,
	/* The profiler's signal adds a frame for its handler and one for the trampoline. */
	SIGNAL_FRAMES_MAX = 2,
};

struct stack {
	uint64_t count;
	size_t at, depth; /* in the file */
};

struct cpu_profile {
	struct collector collector;
	struct chains chains;
	struct cursor cur;
	unsigned word;
	bool java;
	uint64_t period; /* in nanoseconds */
	VEC(struct stack) stacks;
};

/* Find the word size and byte order, and step over the header. */
static bool take_header(struct cpu_profile *profile, struct str bytes)
{
	for (unsigned form = 0; form < 4; form++) {
		struct cursor *cur = &profile->cur;
		unsigned word = form < 2 ? 8 : 4;

		*cur = cursor_over(profile->collector.path, bytes, form % 2);
		if (cursor_uint(cur, word) || cursor_uint(cur, word) != HEADER_WORDS)
			continue;

		uint64_t version = cursor_uint(cur, word), microseconds = cursor_uint(cur, word);

		profile->word = word;
		profile->java = version == VERSION_JAVA;
		profile->period = microseconds * 1000;
		if (!cursor_uint(cur, word) && version <= VERSION_JAVA &&
		    microseconds <= UINT32_MAX && !cur->overrun)
			return true;
	}
	return false;
}

static bool probe_gperftools(struct str head)
{
	return take_header(&(struct cpu_profile){}, head);
}

static uint64_t address_at(const struct cpu_profile *profile, const struct stack *stack,
			   size_t level)
{
	return load_uint(profile->cur.data + stack->at + level * profile->word, profile->word,
			 profile->cur.big_endian);
}

static int read_stacks(struct cpu_profile *profile, struct error *err)
{
	struct cursor *cur = &profile->cur;

	while (cursor_left(cur)) {
		size_t start = cur->at;
		struct stack stack = { .count = cursor_uint(cur, profile->word) };

		stack.depth = cursor_uint(cur, profile->word);
		stack.at = cur->at;
		cursor_take(cur, MIN(stack.depth, UINT32_MAX) * profile->word);
		if (cursor_check(cur, start, "a stack", err) < 0)
			return -1;
		if (!stack.count && stack.depth == 1 && !address_at(profile, &stack, 0))
			return 0;
		if (stack.count > UINT32_MAX)
			return error_at(err, cur->path, start, "a stack has an impossible count");
		vec_add(&profile->stacks, stack);
	}
	return error_at(err, cur->path, cur->at,
			"the profile has no end, as when its process is killed");
}

/* Take a line of /proc/PID/maps. Other lines, and mappings that hold no code, are ignored. */
static void read_mapping(struct cpu_profile *profile, struct str line)
{
	struct str range = str_word(&line), access = str_word(&line);
	uint64_t start, end, offset;

	if (!parse_hex(str_cut(&range, '-'), &start) || !parse_hex(range, &end) || access.len < 3 ||
	    access.p[2] != 'x' || !parse_hex(str_word(&line), &offset))
		return;
	str_word(&line);
	str_word(&line);

	struct str path = str_trim(line);
	struct module_mapping mapping = {
		.module = collector_module(&profile->collector, path.len ? path : STR("[anon]"),
					   STR("")),
		.kind = path.len ? ADDRESS_OFFSET : ADDRESS_LINKED,
		.bias = path.len ? start - offset : 0,
	};

	processes_map(&profile->chains.processes, 0, start, end, &mapping);
}

static bool can_deliver_signals(const struct cpu_profile *profile, uint64_t address)
{
	static const char *const libraries[] = { "libc[-.]*", "libpthread*", "*profiler.so*",
						 "\\[vdso]" };
	const struct processes *processes = &profile->chains.processes;
	const struct module_mapping *mapping =
		processes_mapping(processes, processes_get(processes, 0).space, address);

	for (size_t i = 0; mapping && i < ARRAY_SIZE(libraries); i++) {
		struct str path = profile->collector.modules.v[mapping->module].path;

		if (!fnmatch(libraries[i], str_basename(path).p, 0))
			return true;
	}
	return false;
}

/* The address that all but 1/32 of the stacks have at @level, or 0. It uses Boyer-Moore's vote. */
static uint64_t common_at(const struct cpu_profile *profile, size_t level)
{
	uint64_t leader = 0;
	size_t lead = 0, others = 0;

	vec_each(stack, &profile->stacks) {
		uint64_t address = level < stack->depth ? address_at(profile, stack, level) : 0;

		leader = lead ? leader : address;
		lead = address == leader ? lead + 1 : lead - 1;
	}
	vec_each(stack, &profile->stacks)
		others += level >= stack->depth || address_at(profile, stack, level) != leader;
	return others <= profile->stacks.n / 32 ? leader : 0;
}

/*
 * Some versions leave the frames of the profiler's signal after the leaf. Returns how many there
 * are. They lie in the system's libraries, are common to all stacks, and are followed by frames
 * that vary. That last test tells them from the C library's frames under a main() that does all the
 * work.
 */
static size_t find_signal_frames(const struct cpu_profile *profile,
				 uint64_t signal_frames[static SIGNAL_FRAMES_MAX + 1])
{
	for (size_t n = 0; n <= SIGNAL_FRAMES_MAX; n++) {
		signal_frames[n] = common_at(profile, 1 + n);
		if (!signal_frames[n])
			return n;
		if (!can_deliver_signals(profile, signal_frames[n]))
			break;
	}
	return 0;
}

static int emit_native(struct cpu_profile *profile, uint32_t event, struct str text,
		       struct sink *sink, struct error *err)
{
	struct chains *chains = &profile->chains;
	uint64_t signal_frames[SIGNAL_FRAMES_MAX + 1];
	struct chain_owner owner = {};
	struct chain chain = {};

	while (text.len)
		read_mapping(profile, line_trim(str_cut(&text, '\n')));
	/* Old Go programs wrote no mappings, and were loaded at their link-time addresses. */
	if (!chains->processes.mappings.n)
		chains->user = (struct module_mapping){
			.module = collector_module(&profile->collector, STR(""), STR("")),
			.kind = ADDRESS_LINKED,
		};

	size_t signal_depth = find_signal_frames(profile, signal_frames);

	chains_select(chains, 0, 0, 0, &owner);
	vec_each(stack, &profile->stacks) {
		chain.words.n = 0;
		vec_add(&chain.words, CHAIN_USER);
		for (size_t level = 0; level < stack->depth; level++) {
			uint64_t address = address_at(profile, stack, level);
			/* The leaf may be there twice: from the signal, and from the unwinder. */
			bool spurious =
				chain.words.n == 2 &&
				(address == chain.words.v[1] ||
				 (level <= signal_depth && address == signal_frames[level - 1]));

			if (!spurious)
				chain_add_address(&chain, address);
		}
		chains_add(chains, owner, &chain, stack->count, 1);
	}
	vec_free(&chain.words);
	vec_add(&chains->counters, (struct chain_counter){ event, profile->period });
	return chains_emit(chains, sink, err);
}

/* Parse "NAME (FILE:LINE)", "NAME (LIBRARY)" or a bare name. */
static struct frame java_frame(struct str text)
{
	const char *open = str_ends(text, STR(")")) ? memrchr(text.p, '(', text.len) : nullptr;
	struct frame frame = { .function = text };

	if (!open || open == text.p || !is_blank(open[-1]))
		return frame;
	frame.function = str_trim(str_between(text.p, open));
	frame.file = str_between(open + 1, text.p + text.len - 1);

	const char *colon = memrchr(frame.file.p, ':', frame.file.len);
	uint64_t line;

	if (colon && parse_decimal(str_between(colon + 1, text.p + text.len - 1), &line) &&
	    line <= UINT32_MAX)
		frame.line = (uint32_t)line;
	if (colon)
		frame.file = str_between(frame.file.p, colon);
	return frame;
}

/* The addresses of a Java profile are keys to the lines that follow the stacks. */
static int emit_java(struct cpu_profile *profile, uint32_t event, struct str text,
		     struct sink *sink, struct error *err)
{
	struct collector *collector = &profile->collector;
	uint32_t module = collector_module(collector, STR("[java]"), STR(""));
	uint32_t unknown =
		collector_frame(collector, module, (struct frame){ .function = UNKNOWN_FUNCTION });
	struct pairs keys = {};
	VEC(uint32_t) frames = {};
	int rc = 0;

	for (uint64_t key; text.len;) {
		struct str line = line_trim(str_cut(&text, '\n'));

		if (parse_hex(str_word(&line), &key) && line.len &&
		    pairs_add(&keys, key, 0) == frames.n)
			vec_add(&frames,
				collector_frame(collector, module, java_frame(str_trim(line))));
	}
	for (size_t i = 0; !rc && i < profile->stacks.n; i++) {
		const struct stack *stack = &profile->stacks.v[i];
		uint64_t total;

		collector_begin(collector, nullptr);
		for (size_t level = 0; level < stack->depth; level++) {
			uint32_t id = pairs_find(&keys, address_at(profile, stack, level), 0);

			collector_push(collector, id == NO_ID ? unknown : frames.v[id]);
		}
		rc = ckd_mul(&total, stack->count, profile->period)
			     ? count_overflow(err)
			     : collector_end(collector, event, stack->count, total, err);
	}
	pairs_free(&keys);
	vec_free(&frames);
	return rc ? rc : collector_emit(collector, sink, err);
}

static int read_profile(struct cpu_profile *profile, struct input *in, struct sink *sink,
			struct error *err)
{
	struct collector *collector = &profile->collector;
	struct str bytes;
	uint32_t event;

	if (input_all(in, &bytes, err) < 0)
		return -1;
	if (!take_header(profile, bytes))
		return error_at(err, in->path, 0, "not the header of a gperftools CPU profile");
	if (read_stacks(profile, err) < 0) {
		if (format_salvage(collector->options, err) < 0)
			return -1;
		profile->cur.at = profile->cur.end;
	}
	if (collector->options->rate || !profile->period) {
		event = collector_clock(collector, collector->options->rate);
		profile->period = 1;
	} else {
		event = collector_event(collector, STR("nanoseconds"), STR("cpu"));
	}
	return (profile->java ? emit_java : emit_native)(
		profile, event, str_from(bytes, profile->cur.at), sink, err);
}

static int read_gperftools(struct input *in, const struct decode_options *options,
			   struct sink *sink, struct error *err)
{
	struct cpu_profile profile = { .chains.collector = &profile.collector };

	collector_init(&profile.collector, in->path, options);

	int rc = read_profile(&profile, in, sink, err);

	vec_free(&profile.stacks);
	chains_free(&profile.chains);
	collector_free(&profile.collector);
	return rc;
}

const struct format format_gperftools = {
	.name = "gperftools",
	.probe = probe_gperftools,
	.read = read_gperftools,
};
