/*
 * The map that FreeBSD's `pmcstat -m` writes: "0xPC FUNCTION 0xSTART 0xEND" for each sample.
 *
 * PC is a run-time address and the others are link-time ones. Nothing names the image, but each
 * image was moved by its own whole number of pages, and that tells them apart.
 */
#include <inttypes.h>

#include "base/sort.h"
#include "format/common/collector.h"
#include "format/common/text.h"

#define PAGE ((uint64_t)4096)
#define NO_BIAS UINT64_MAX

struct place {
	uint64_t pc, start, end;
	struct str function;
	uint64_t count, bias;
};

struct map {
	struct names lines;
	VEC(struct place) places; /* one for each distinct line */
};

static bool parse_address(struct str word, uint64_t *value)
{
	return word.len > 2 && (word.p[1] | 0x20) == 'x' && parse_hex(word, value);
}

static bool parse_line(struct str line, struct place *place)
{
	bool parsed = parse_address(take_last_word(&line), &place->end) &&
		      parse_address(take_last_word(&line), &place->start) &&
		      parse_address(str_word(&line), &place->pc);

	place->function = str_trim(line);
	return parsed && place->function.len;
}

static bool fits_pmcstat(struct str line)
{
	return parse_line(line, &(struct place){ 0 });
}

static bool probe_pmcstat(struct str head)
{
	return text_probe(head, fits_pmcstat);
}

/* Only a line that is new is parsed. */
static int count_lines(struct map *map, struct input *in, struct str lines, struct error *err)
{
	while (lines.len) {
		uint32_t id = names_add(&map->lines, str_cut(&lines, '\n'));

		in->line++;
		if (id == map->places.n) {
			struct str line = line_trim(map->lines.keys.v[id]);
			struct place place = { 0 };

			if (line.len && line.p[0] != '#' &&
			    (memchr(line.p, '\r', line.len) || !parse_line(line, &place)))
				return error_line(err, in->path, in->line,
						  "expected '0xPC FUNCTION 0xSTART 0xEND' and a "
						  "newline, not '%.*s'",
						  STR_BRIEF(line));
			vec_add(&map->places, place);
		}
		map->places.v[id].count++;
	}
	return 0;
}

/* The biases that bring the pc into its function lie from *@least to the result, if any do. */
static uint64_t bias_range(const struct place *place, uint64_t *least)
{
	uint64_t size = place->end - place->start, distance = place->pc - place->start;

	*least = 0;
	if (place->end <= place->start || place->pc < place->start)
		return NO_BIAS;
	if (distance < size)
		return 0;
	*least = (distance - size) / PAGE * PAGE + PAGE;
	return *least && *least <= distance ? distance / PAGE * PAGE : NO_BIAS;
}

/* A function larger than a page takes the one bias that fits it among those of the others. */
static void find_biases(struct map *map)
{
	VEC(struct keyed) sure = { 0 };
	uint64_t least;

	vec_each(place, &map->places) {
		place->bias = bias_range(place, &least);
		if (place->bias == least)
			vec_add(&sure, (struct keyed){ least, 0 });
	}
	sort_keyed(sure.v, sure.n);
	vec_each(place, &map->places) {
		uint64_t most = bias_range(place, &least);

		if (most == NO_BIAS || most == least)
			continue;

		size_t first = vec_count_up_to(&sure, least - 1),
		       end = vec_count_up_to(&sure, most);

		place->bias = first < end && sure.v[first].key == sure.v[end - 1].key
				      ? sure.v[first].key
				      : NO_BIAS;
	}
	vec_free(&sure);
}

/*
 * The program is the image that lay lowest. That is the kernel only if nothing else was sampled,
 * and then the kernel is what the user will name.
 */
static struct str image_of(const struct place *place, const struct place *lowest,
			   struct arena *arena)
{
	bool in_kernel = place->pc >> 63;

	if (place->bias == NO_BIAS)
		return UNKNOWN_MODULE;
	if (place->bias == lowest->bias && in_kernel == lowest->pc >> 63)
		return STR("");
	if (!place->bias)
		return in_kernel ? KERNEL_MODULE : STR("");
	return arena_printf(arena, "[image 0x%" PRIx64 "]", place->bias);
}

static int add_all(const struct map *map, struct samples *samples, struct error *err)
{
	uint32_t event = samples_clock(samples, samples->options->rate);
	const struct place *lowest = NULL;

	vec_each(place, &map->places) {
		if (place->bias != NO_BIAS && (!lowest || place->pc < lowest->pc))
			lowest = place;
	}
	vec_each(place, &map->places) {
		if (!place->function.len)
			continue;

		struct str image = image_of(place, lowest, &samples->arena);
		struct frame frame = { 0 };

		if (place->bias != NO_BIAS)
			frame = frame_at(image, place->pc - place->bias, 1);
		frame.function = place->function;
		samples_begin(samples, NULL);
		samples_push(
			samples,
			samples_frame(samples, samples_module(samples, image, STR("")), frame));
		if (samples_end(samples, event, place->count, place->count, err) < 0)
			return -1;
	}
	return 0;
}

static int read_pmcstat(struct input *in, const struct decode_options *options, struct sink *sink,
			struct error *err)
{
	struct map map = { 0 };
	struct samples samples;
	struct str lines;
	int rc;

	samples_init(&samples, in->path, options);
	while ((rc = input_lines(in, &lines, err)) > 0 && !(rc = count_lines(&map, in, lines, err)))
		continue;
	if (rc && map.places.n)
		rc = format_salvage(options, err);
	find_biases(&map);
	rc = rc ? rc : add_all(&map, &samples, err);
	rc = rc ? rc : samples_emit(&samples, sink, err);
	samples_free(&samples);
	names_free(&map.lines);
	vec_free(&map.places);
	return rc;
}

const struct format format_pmcstat = {
	.name = "pmcstat",
	.probe = probe_pmcstat,
	.read = read_pmcstat,
};
