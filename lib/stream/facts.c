#include "stream/facts.h"

#include <inttypes.h>

#include "base/output.h"

#define SPACE_ESCAPE STR("\\x20")

static const char *const origin_words[] = {
	[ORIGIN_CHOSEN] = "chosen",
	[ORIGIN_GNU] = "gnu",
	[ORIGIN_BSD] = "bsd",
};

static u128 divide_up(u128 a, uint64_t b)
{
	return (a + b - 1) >> 64 ? (a + b - 1) / b : (uint64_t)(a + b - 1) / b;
}

uint64_t histogram_bin_start(const struct histogram *hist, uint64_t bin)
{
	if (histogram_bin_width(hist))
		return hist->low + histogram_bin_width(hist) * bin;
	if (hist->scale)
		return hist->low + 2 * (uint64_t)divide_up((u128)bin * 65536, hist->scale);
	return hist->low + (uint64_t)divide_up((u128)bin * (hist->high - hist->low), hist->bins);
}

uint64_t histogram_bin_of(const struct histogram *hist, uint64_t address)
{
	u128 offset = address - hist->low;
	u128 bin = hist->scale ? offset / 2 * hist->scale / 65536
			       : offset * hist->bins / (hist->high - hist->low);

	return (uint64_t)MIN(bin, hist->bins);
}

/* The value of @key in @line, with its spaces back; empty if it is absent or "-". */
static struct str value_of(struct str line, const char *key, struct arena *arena)
{
	for (struct str word; (word = str_word(&line)).len;) {
		if (!str_eq(str_cut(&word, '='), str_of(key)) || str_eq(word, STR("-")))
			continue;

		char *value = arena_alloc(arena, word.len), *to = value;

		while (word.len) {
			bool space = str_starts(word, SPACE_ESCAPE);
			struct str taken = { word.p, str_starts(word, STR("\\\\")) ? 2 : 1 };

			to = put_str(to, space ? STR(" ") : taken);
			word = str_from(word, space ? SPACE_ESCAPE.len : taken.len);
		}
		return str_between(value, to);
	}
	return STR("");
}

static void write_value(struct output *line, const char *key, struct str value)
{
	if (!value.len)
		return;
	output_printf(line, " %s=", key);
	for (size_t i = 0; i < value.len; i++)
		output_str(line, value.p[i] == ' ' ? SPACE_ESCAPE : (struct str){ value.p + i, 1 });
}

static int emit(struct output *line, struct sink *sink, struct error *err)
{
	int rc = sink_note(sink, output_bytes(line), err);

	output_free(line);
	return rc;
}

int module_facts_parse(struct str line, struct arena *arena, struct module_facts *facts,
		       struct error *err)
{
	if (!str_starts(line, STR("#module ")))
		return 0;

	struct str pointer = value_of(line, "pointer", arena);

	*facts = (struct module_facts){
		.path = value_of(line, "path", arena),
		.build_id = value_of(line, "build-id", arena),
		.binary = value_of(line, "binary", arena),
		.source = value_of(line, "source", arena),
		.pointer = str_eq(pointer, STR("8"))   ? 8
			   : str_eq(pointer, STR("4")) ? 4
						       : 0,
		.big_endian = str_eq(value_of(line, "order", arena), STR("big")),
		.base = value_of(line, "base", arena),
	};
	if (pointer.len && !facts->pointer)
		return error_set(err, "#module: pointer must be 4 or 8");
	return 1;
}

int module_facts_emit(const struct module_facts *facts, struct sink *sink, struct error *err)
{
	struct output line = { 0 };

	output_str(&line, STR("#module"));
	write_value(&line, "path", facts->path.len ? facts->path : STR("-"));
	if (facts->pointer)
		output_printf(&line, " pointer=%u order=%s", facts->pointer,
			      facts->big_endian ? "big" : "little");
	write_value(&line, "build-id", facts->build_id);
	write_value(&line, "binary", facts->binary);
	write_value(&line, "source", facts->source);
	write_value(&line, "base", facts->base);
	return emit(&line, sink, err);
}

int histogram_parse(struct str line, struct arena *arena, struct histogram *hist, struct error *err)
{
	if (!str_starts(line, STR("#histogram ")))
		return 0;

	struct str origin = value_of(line, "origin", arena), scale = value_of(line, "scale", arena);
	uint64_t number = 0;

	*hist = (struct histogram){
		.module = value_of(line, "module", arena),
		.whole_text = str_eq(value_of(line, "covers", arena), STR("text")),
	};
	for (unsigned i = 0; i < ARRAY_SIZE(origin_words); i++) {
		if (str_eq(origin, str_of(origin_words[i])))
			hist->origin = i;
	}
	if (!parse_hex(value_of(line, "low", arena), &hist->low) ||
	    !parse_hex(value_of(line, "high", arena), &hist->high) || hist->low >= hist->high)
		return error_set(err, "#histogram: needs addresses low= and high=, in that order");
	if (!parse_decimal(value_of(line, "bins", arena), &hist->bins) || !hist->bins ||
	    hist->bins > UINT32_MAX)
		return error_set(err, "#histogram: needs bins= from 1 to 2^32-1");
	if (!unit_parse(value_of(line, "unit", arena), 0, &hist->unit))
		return error_set(err, "#histogram: needs a unit= such as seconds/100");
	if (scale.len && (!parse_decimal(scale, &number) || number > 65536))
		return error_set(err, "#histogram: scale must be at most 65536");
	hist->scale = (uint32_t)number;
	return 1;
}

int histogram_emit(const struct histogram *hist, struct sink *sink, struct error *err)
{
	struct output line = { 0 };
	char *unit = mem_resize(NULL, hist->unit.name.len + 2 * (size_t)NUMBER_MAX, 1);

	output_str(&line, STR("#histogram"));
	write_value(&line, "module", hist->module);
	output_printf(&line, " low=0x%" PRIx64 " high=0x%" PRIx64 " bins=%" PRIu64, hist->low,
		      hist->high, hist->bins);
	write_value(&line, "unit", str_between(unit, put_unit(unit, &hist->unit)));
	if (hist->scale)
		output_printf(&line, " scale=%" PRIu32, hist->scale);
	output_printf(&line, " origin=%s%s", origin_words[hist->origin],
		      hist->whole_text ? " covers=text" : "");
	free(unit);
	return emit(&line, sink, err);
}

struct str build_id_text(struct arena *arena, const uint8_t *id, size_t len)
{
	char *text = arena_alloc(arena, 2 * len);

	for (size_t i = 0; i < 2 * len; i++)
		text[i] = "0123456789abcdef"[id[i / 2] >> (i % 2 ? 0 : 4) & 15];
	return (struct str){ text, 2 * len };
}

bool build_ids_differ(struct str a, struct str b)
{
	size_t shared = MIN(a.len, b.len);

	return shared && strncasecmp(a.p, b.p, shared) != 0;
}
