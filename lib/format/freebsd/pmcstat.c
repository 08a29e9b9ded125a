/*
 * The map that FreeBSD's `pmcstat -m` writes: "0xPC FUNCTION 0xSTART 0xEND" for each sample.
 *
 * PC is a run-time address, and START and END are link-time addresses. The map does not name the
 * program or library, but each was loaded at its own bias, a whole number of pages. So lines are
 * grouped into modules by the bias that brings PC between START and END.
 */
#include <inttypes.h>

#include "base/sort.h"
#include "format/common/collector.h"
#include "format/common/text.h"

#define PAGE ((uint64_t)4096)
#define NO_BIAS UINT64_MAX

struct map_line {
	uint64_t pc, start, end;
	struct str function;
	uint64_t count, bias;
};

struct map {
	struct strings lines;
	VEC(struct map_line) parsed; /* one for each distinct line */
};

static bool parse_address(struct str word, uint64_t *value)
{
	return word.len > 2 && (word.p[1] | 0x20) == 'x' && parse_hex(word, value);
}

static bool parse_line(struct str line, struct map_line *entry)
{
	bool parsed = parse_address(take_last_word(&line), &entry->end) &&
		      parse_address(take_last_word(&line), &entry->start) &&
		      parse_address(str_word(&line), &entry->pc);

	entry->function = str_trim(line);
	return parsed && entry->function.len;
}

static bool fits_pmcstat(struct str line)
{
	return parse_line(line, &(struct map_line){});
}

static bool probe_pmcstat(struct str head)
{
	return text_probe(head, fits_pmcstat);
}

/* Most lines are repeats, which are counted without being parsed again. */
static int count_lines(struct map *map, struct input *in, struct str lines, struct error *err)
{
	while (lines.len) {
		uint32_t id = strings_add(&map->lines, str_cut(&lines, '\n'));

		in->line++;
		if (id == map->parsed.n) {
			struct str line = line_trim(map->lines.keys.v[id]);
			struct map_line entry = {};

			if (line.len && line.p[0] != '#' &&
			    (memchr(line.p, '\r', line.len) || !parse_line(line, &entry)))
				return error_line(err, in->path, in->line,
						  "expected '0xPC FUNCTION 0xSTART 0xEND' and a "
						  "newline, not '%.*s'",
						  STR_BRIEF(line));
			vec_add(&map->parsed, entry);
		}
		map->parsed.v[id].count++;
	}
	return 0;
}

/* The greatest bias that brings the pc into its function, or NO_BIAS. Sets *@least too. */
static uint64_t bias_range(const struct map_line *entry, uint64_t *least)
{
	uint64_t size = entry->end - entry->start, distance = entry->pc - entry->start;

	*least = 0;
	if (entry->end <= entry->start || entry->pc < entry->start)
		return NO_BIAS;
	if (distance < size)
		return 0;
	*least = (distance - size) / PAGE * PAGE + PAGE;
	return *least && *least <= distance ? distance / PAGE * PAGE : NO_BIAS;
}

/*
 * Several biases fit a function that is larger than a page. It takes one only if that is the single
 * candidate which some smaller function has proved.
 */
static void find_biases(struct map *map)
{
	VEC(struct keyed) proved = {};
	uint64_t least;

	vec_each(entry, &map->parsed) {
		entry->bias = bias_range(entry, &least);
		if (entry->bias == least)
			vec_add(&proved, (struct keyed){ least, 0 });
	}
	sort_keyed(proved.v, proved.n);
	vec_each(entry, &map->parsed) {
		uint64_t most = bias_range(entry, &least);

		if (most == NO_BIAS || most == least)
			continue;

		size_t first = vec_count_up_to(&proved, least - 1),
		       end = vec_count_up_to(&proved, most);

		entry->bias = first < end && proved.v[first].key == proved.v[end - 1].key
				      ? proved.v[first].key
				      : NO_BIAS;
	}
	vec_free(&proved);
}

/*
 * The module of a line. The main program is taken to be the module with the @lowest address. If
 * only the kernel was sampled, it counts as the main program, since the user will name its binary.
 */
static struct str image_of(const struct map_line *entry, const struct map_line *lowest,
			   struct arena *arena)
{
	bool in_kernel = entry->pc >> 63;

	if (entry->bias == NO_BIAS)
		return UNKNOWN_MODULE;
	if (entry->bias == lowest->bias && in_kernel == lowest->pc >> 63)
		return STR("");
	if (!entry->bias)
		return in_kernel ? KERNEL_MODULE : STR("");
	return arena_printf(arena, "[image 0x%" PRIx64 "]", entry->bias);
}

static int add_all(const struct map *map, struct collector *collector, struct error *err)
{
	uint32_t event = collector_clock(collector, collector->options->rate);
	const struct map_line *lowest = nullptr;

	vec_each(entry, &map->parsed) {
		if (entry->bias != NO_BIAS && (!lowest || entry->pc < lowest->pc))
			lowest = entry;
	}
	vec_each(entry, &map->parsed) {
		if (!entry->function.len)
			continue;

		struct str image = image_of(entry, lowest, &collector->arena);
		struct frame frame = {};

		if (entry->bias != NO_BIAS)
			frame = frame_at(image, entry->pc - entry->bias, 1);
		frame.function = entry->function;
		collector_begin(collector, nullptr);
		collector_push(collector,
			       collector_frame(collector,
					       collector_module(collector, image, STR("")), frame));
		if (collector_end(collector, event, entry->count, entry->count, err) < 0)
			return -1;
	}
	return 0;
}

static int read_pmcstat(struct input *in, const struct decode_options *options, struct sink *sink,
			struct error *err)
{
	struct map map = {};
	struct collector collector;
	struct str lines;
	int rc;

	collector_init(&collector, in->path, options);
	while ((rc = input_lines(in, &lines, err)) > 0 && !(rc = count_lines(&map, in, lines, err)))
		continue;
	if (rc && map.parsed.n)
		rc = format_salvage(options, err);
	find_biases(&map);
	rc = rc ? rc : add_all(&map, &collector, err);
	rc = rc ? rc : collector_emit(&collector, sink, err);
	collector_free(&collector);
	strings_free(&map.lines);
	vec_free(&map.parsed);
	return rc;
}

const struct format format_pmcstat = {
	.name = "pmcstat",
	.probe = probe_pmcstat,
	.read = read_pmcstat,
};
