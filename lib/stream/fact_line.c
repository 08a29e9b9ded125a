#include "stream/fact_line.h"

#include <inttypes.h>

#define SPACE_ESCAPE STR("\\x20")

static const char *const origin_words[] = {
	[ORIGIN_CHOSEN] = "chosen",
	[ORIGIN_GNU] = "gnu",
	[ORIGIN_BSD] = "bsd",
	[ORIGIN_LD_PROFILE] = "ld-profile",
};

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

/* A number that may be left out, and is then 0. */
static bool optional_number(struct str text, uint64_t *number)
{
	*number = 0;
	return !text.len || parse_decimal(text, number);
}

static void write_number(struct output *line, const char *key, uint64_t number)
{
	if (number)
		output_printf(line, " %s=%" PRIu64, key, number);
}

static int parse_module(struct str line, struct arena *arena, struct module_facts *module,
			struct error *err)
{
	uint64_t pointer;

	*module = (struct module_facts){
		.path = value_of(line, "path", arena),
		.build_id = value_of(line, "build-id", arena),
		.binary = value_of(line, "binary", arena),
		.source = value_of(line, "source", arena),
		.release = value_of(line, "release", arena),
		.big_endian = str_eq(value_of(line, "order", arena), STR("big")),
		.base = value_of(line, "base", arena),
	};
	if (!optional_number(value_of(line, "pointer", arena), &pointer) ||
	    (pointer && pointer != 4 && pointer != 8))
		return error_set(err, "#module: pointer must be 4 or 8");
	module->pointer = (unsigned)pointer;
	if (!optional_number(value_of(line, "mtime", arena), &module->mtime))
		return error_set(err, "#module: mtime must be a whole number");
	return 0;
}

static void write_module(struct output *line, const struct module_facts *module)
{
	output_str(line, STR("#module"));
	write_value(line, "path", module->path.len ? module->path : STR("-"));
	if (module->pointer)
		output_printf(line, " pointer=%u order=%s", module->pointer,
			      module->big_endian ? "big" : "little");
	write_value(line, "build-id", module->build_id);
	write_value(line, "binary", module->binary);
	write_value(line, "source", module->source);
	write_value(line, "release", module->release);
	write_value(line, "base", module->base);
	write_number(line, "mtime", module->mtime);
}

static int parse_histogram(struct str line, struct arena *arena, struct histogram *hist,
			   struct error *err)
{
	struct str origin = value_of(line, "origin", arena);
	uint64_t scale;

	*hist = (struct histogram){
		.module = value_of(line, "module", arena),
		.whole_text = str_eq(value_of(line, "covers", arena), STR("text")),
		.rebinned = str_eq(value_of(line, "rebinned", arena), STR("yes")),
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
	if (!unit_parse(value_of(line, "unit", arena), &hist->unit))
		return error_set(err, "#histogram: needs a unit= such as seconds/100");
	if (!optional_number(value_of(line, "scale", arena), &scale) || scale > 65536)
		return error_set(err, "#histogram: scale must be at most 65536");
	hist->scale = (uint32_t)scale;
	return 0;
}

static void write_histogram(struct output *line, const struct histogram *hist)
{
	char *unit = mem_resize(nullptr, hist->unit.name.len + 2 * (size_t)NUMBER_MAX, 1);

	output_str(line, STR("#histogram"));
	write_value(line, "module", hist->module);
	output_printf(line, " low=0x%" PRIx64 " high=0x%" PRIx64 " bins=%" PRIu64, hist->low,
		      hist->high, hist->bins);
	write_value(line, "unit", str_between(unit, put_unit(unit, &hist->unit)));
	write_number(line, "scale", hist->scale);
	output_printf(line, " origin=%s%s%s", origin_words[hist->origin],
		      hist->whole_text ? " covers=text" : "",
		      hist->rebinned ? " rebinned=yes" : "");
	free(unit);
}

int fact_parse(struct str line, struct arena *arena, struct fact *fact, struct error *err)
{
	if (str_starts(line, STR("#module "))) {
		fact->kind = FACT_MODULE;
		return parse_module(line, arena, &fact->module, err);
	}
	if (str_starts(line, STR("#histogram "))) {
		fact->kind = FACT_HISTOGRAM;
		return parse_histogram(line, arena, &fact->histogram, err);
	}
	if (str_starts(line, STR("#default unit="))) {
		fact->kind = FACT_DEFAULT_UNIT;
		fact->default_unit = value_of(line, "unit", arena);
	} else if (str_starts(line, STR("#name {"))) {
		fact->kind = FACT_NAME;
		fact->name.text = str_from(line, strlen("#name "));
		fact->name.hash = str_cut(&fact->name.text, ' ');
	} else {
		fact->kind = FACT_REMARK;
		fact->remark = line;
	}
	return 0;
}

size_t fact_line_room(const struct fact *fact)
{
	constexpr size_t KEYS_AND_NUMBERS = 1024;

	return (fact->kind == FACT_NAME ? 1 : SPACE_ESCAPE.len) * fact_text_size(fact) +
	       KEYS_AND_NUMBERS;
}

void fact_write(struct output *out, const struct fact *fact)
{
	switch (fact->kind) {
	case FACT_MODULE:
		write_module(out, &fact->module);
		break;
	case FACT_HISTOGRAM:
		write_histogram(out, &fact->histogram);
		break;
	case FACT_DEFAULT_UNIT:
		output_str(out, STR("#default"));
		write_value(out, "unit", fact->default_unit.len ? fact->default_unit : STR("-"));
		break;
	case FACT_NAME:
		output_str(out, STR("#name "));
		output_str(out, fact->name.hash);
		output_repeat(out, ' ', fact->name.text.len > 0);
		output_str(out, fact->name.text);
		/* A reader drops the blanks that end a line. */
		if (str_ends(fact->name.text, STR(" "))) {
			out->buffer.n--;
			output_str(out, STR("\\x20"));
		}
		break;
	case FACT_REMARK:
		output_str(out, fact->remark);
		break;
	}
}
