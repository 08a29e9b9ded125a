/* Writing pprof. Functions and locations are written as samples first need them. */
#include "base/compress.h"
#include "base/escape.h"
#include "format/common/export_names.h"
#include "format/common/integer_counts.h"
#include "format/pprof/pprof.h"
#include "format/pprof/wire.h"
#include "stream/clocks.h"
#include "stream/fact_line.h"

/* A module's file offsets are written as addresses in a mapping that starts here. */
#define OFFSET_BASE ((uint64_t)1 << 32)
#define PAGE_MASK ((uint64_t)0xfff)

/* A module, with one kind of address. */
struct written_mapping {
	uint64_t highest;
	struct str module, anchor;
	bool unnamed; /* some frame lacks its function */
	bool has_files, has_lines, has_inlines;
};

struct pprof_writer {
	const struct tally *tally;
	struct weights weights;
	struct output profile;
	struct output sample, message, inner; /* the messages that are being built */
	struct arena arena;
	struct strings strings;
	struct strings label_keys;
	struct pairs functions;		/* a name and a file */
	const struct frame *last_frame; /* the one whose function was looked up last */
	uint64_t last_function;
	struct pairs mapping_keys; /* a path, and whether its addresses are offsets */
	VEC(struct written_mapping) mappings;

	/* Locations, by id. An id of 0 is one that has not been written. */
	uint32_t last_location;
	uint32_t (*plain_locations)[2]; /* with no inlined frame: by frame, as leaf and as caller */
	struct strings inlined_keys;	/* the frame numbers of the others */
	VEC(struct location_ids { uint32_t as[2]; }) inlined_locations;
};

static uint32_t string_of(struct pprof_writer *writer, struct str escaped)
{
	bool plain = !escaped.len || !memchr(escaped.p, '\\', escaped.len);

	return strings_add(&writer->strings, plain ? escaped : unescape(&writer->arena, escaped));
}

static void write_comment(struct pprof_writer *writer, struct str text)
{
	put_integer(&writer->profile, PROFILE_COMMENT, strings_add(&writer->strings, text));
}

static void write_type(struct pprof_writer *writer, unsigned field, struct value_type type)
{
	put_integer(&writer->message, VALUE_TYPE, string_of(writer, type.type));
	put_integer(&writer->message, VALUE_UNIT, string_of(writer, type.unit));
	put_message(&writer->profile, field, &writer->message);
}

static bool is_default_unit(const struct tally *tally, struct str name)
{
	vec_each(fact, &tally->facts.list) {
		if (fact->kind == FACT_DEFAULT_UNIT && units_add_up(fact->default_unit, name))
			return true;
	}
	return false;
}

static void write_types(struct pprof_writer *writer)
{
	const struct weights *weights = &writer->weights;

	if (!weights->columns.n)
		write_type(writer, PROFILE_SAMPLE_TYPE, pprof_value_type(STR("samples")));
	vec_each(column, &weights->columns) {
		struct value_type type = pprof_value_type(column->name), count = type;

		count.unit = STR("count");
		count.type = weights->columns.n == 1 && !str_eq(type.type, STR("samples"))
				     ? STR("samples")
				     : arena_printf(&writer->arena, "%.*s%.*s", STR_FMT(type.type),
						    STR_FMT(PPROF_COUNT_SUFFIX));
		if (!column->plain)
			write_type(writer, PROFILE_SAMPLE_TYPE, count);
		write_type(writer, PROFILE_SAMPLE_TYPE, type);
		if (is_default_unit(writer->tally, column->name))
			put_integer(&writer->profile, PROFILE_DEFAULT_TYPE,
				    string_of(writer, type.type));
		if (weights->columns.n > 1 || !column->uniform || !column->period)
			continue;
		write_type(writer, PROFILE_PERIOD_TYPE, type);
		put_integer(&writer->profile, PROFILE_PERIOD, column->period);
		if (column->fractions && !column->plain)
			write_comment(writer, PPROF_ROUNDED);
	}
}

static uint64_t function_of(struct pprof_writer *writer, const struct frame *frame)
{
	if (writer->last_frame && frames_share_names(frame, writer->last_frame))
		return writer->last_function;

	size_t seen = writer->functions.keys.n;
	uint32_t name = string_of(writer, frame->function), file = string_of(writer, frame->file);
	uint64_t id = pairs_add(&writer->functions, name, file) + 1;

	if (id > seen) {
		put_integer(&writer->inner, FUNCTION_ID, id);
		put_integer(&writer->inner, FUNCTION_NAME, name);
		put_integer(&writer->inner, FUNCTION_FILE, file);
		put_message(&writer->profile, PROFILE_FUNCTION, &writer->inner);
	}
	writer->last_frame = frame;
	writer->last_function = id;
	return id;
}

static uint32_t mapping_of(struct pprof_writer *writer, const struct frame *frame)
{
	uint32_t index = pairs_add(&writer->mapping_keys, string_of(writer, frame->module),
				   frame->address_kind == ADDRESS_OFFSET);

	vec_extend(&writer->mappings, index + 1);
	return index;
}

/* The @n @frames are all inlined into the last. Returns the new location's id. */
static uint32_t write_location(struct pprof_writer *writer, const uint32_t *frames, size_t n,
			       bool is_caller)
{
	const struct frame *real = &writer->tally->frames.v[frames[n - 1]];
	uint32_t index = mapping_of(writer, real);
	struct written_mapping *mapping = &writer->mappings.v[index];
	uint64_t address = real->address + (real->address_kind == ADDRESS_OFFSET ? OFFSET_BASE : 0);

	put_integer(&writer->message, LOCATION_ID, ++writer->last_location);
	put_integer(&writer->message, LOCATION_MAPPING, index + 1);
	put_integer(&writer->message, LOCATION_ADDRESS, address - (is_caller && address));
	mapping->module = real->module;
	mapping->anchor = frame_anchor(real);
	mapping->highest = MAX(mapping->highest, address);
	mapping->unnamed |= !real->function.len;
	mapping->has_inlines |= n > 1;
	for (size_t i = 0; real->function.len && i < n; i++) {
		const struct frame *frame = &writer->tally->frames.v[frames[i]];
		uint64_t function = function_of(writer, frame);

		mapping->has_files |= frame->file.len > 0;
		mapping->has_lines |= frame->line > 0;
		put_integer(&writer->inner, LINE_FUNCTION, function);
		put_integer(&writer->inner, LINE_NUMBER, frame->line);
		put_message(&writer->message, LOCATION_LINE, &writer->inner);
	}
	put_message(&writer->profile, PROFILE_LOCATION, &writer->message);
	return writer->last_location;
}

static uint32_t location_of(struct pprof_writer *writer, const uint32_t *frames, size_t n,
			    bool is_caller)
{
	uint32_t *id = &writer->plain_locations[*frames][is_caller];

	if (n > 1) {
		size_t key = strings_add(&writer->inlined_keys,
					 (struct str){ (const char *)frames, n * sizeof(*frames) });

		vec_extend(&writer->inlined_locations, key + 1);
		id = &writer->inlined_locations.v[key].as[is_caller];
	}
	if (!*id)
		*id = write_location(writer, frames, n, is_caller);
	return *id;
}

/* Whether @label is a tag that was read as a number. If so, get that and its unit. */
static bool number_of(const struct frame *label, uint64_t *number, struct str *unit)
{
	bool negative = str_starts(label->function, STR("-"));

	*unit = label->file;
	if (!str_eq(str_cut(unit, ':'), PPROF_NUMBER_TAG) ||
	    !parse_decimal(str_from(label->function, negative), number))
		return false;
	*number = negative ? -*number : *number;
	return true;
}

static void put_label(struct pprof_writer *writer, const struct frame *label)
{
	struct str key = label->module.len ? label->module : PPROF_NO_KEY, unit;
	uint64_t number;

	if (!label_is_tag(label) && label->module.len)
		strings_add(&writer->label_keys, key);
	put_integer(&writer->inner, LABEL_KEY, string_of(writer, key));
	if (number_of(label, &number, &unit)) {
		put_integer(&writer->inner, LABEL_NUMBER, number);
		put_integer(&writer->inner, LABEL_NUMBER_UNIT, string_of(writer, unit));
	} else {
		put_integer(&writer->inner, LABEL_TEXT, string_of(writer, label->function));
	}
	put_message(&writer->message, SAMPLE_LABEL, &writer->inner);
}

static void write_sample(struct pprof_writer *writer, const struct tally_entry *entry,
			 const struct weight *weight)
{
	const struct frame *frames = writer->tally->frames.v;
	size_t depth = entry->depth;

	while (frames[entry->frames[depth - 1]].role == FRAME_LABEL)
		depth--;
	for (size_t first = 0, end = 1; end <= depth; end++) {
		if (end < depth && frames[entry->frames[end - 1]].role == FRAME_INLINE)
			continue;
		put_varint(&writer->sample,
			   location_of(writer, entry->frames + first, end - first, first > 0));
		first = end;
	}
	put_message(&writer->message, SAMPLE_LOCATION, &writer->sample);
	for (size_t i = 0; i < writer->weights.columns.n; i++) {
		if (!writer->weights.columns.v[i].plain)
			put_varint(&writer->inner, i == weight->column ? weight->count : 0);
		put_varint(&writer->inner, i == weight->column ? weight->amount : 0);
	}
	put_message(&writer->message, SAMPLE_VALUE, &writer->inner);
	for (size_t i = depth; i < entry->depth; i++)
		put_label(writer, &frames[entry->frames[i]]);
	put_message(&writer->profile, PROFILE_SAMPLE, &writer->message);
}

/* What pprof has no field for goes in a comment, as the line that a stream would have. */
static void write_fact(struct pprof_writer *writer, const struct fact *fact)
{
	struct output line = {};

	fact_write(&line, fact);
	write_comment(writer, output_bytes(&line));
	output_free(&line);
}

/* Whether @module has addresses that a binary has yet to name, and so to be checked for. */
static bool awaits_names(struct pprof_writer *writer, struct str module)
{
	uint32_t index = pairs_find(&writer->mapping_keys, string_of(writer, module), false);

	return index != NO_ID && writer->mappings.v[index].unnamed;
}

static void write_mapping(struct pprof_writer *writer, size_t index, uint32_t build_id)
{
	const struct written_mapping *mapping = &writer->mappings.v[index];
	struct pair key = writer->mapping_keys.keys.v[index];
	uint64_t end = MIN(mapping->highest | PAGE_MASK, UINT64_MAX - 1) + 1;
	struct output *out = &writer->message;

	if (mapping->anchor.len)
		write_fact(writer, &(struct fact){ .kind = FACT_MODULE,
						   .module = { .path = mapping->module,
							       .base = mapping->anchor } });
	put_integer(out, MAPPING_ID, index + 1);
	put_integer(out, MAPPING_START, key.b ? OFFSET_BASE : 0);
	put_integer(out, MAPPING_LIMIT, key.b ? end : UINT64_MAX);
	put_integer(out, MAPPING_FILE, key.a);
	put_integer(out, MAPPING_BUILD_ID, build_id);
	put_integer(out, MAPPING_HAS_FUNCTIONS, !mapping->unnamed);
	put_integer(out, MAPPING_HAS_FILES, mapping->has_files);
	put_integer(out, MAPPING_HAS_LINES, mapping->has_lines);
	put_integer(out, MAPPING_HAS_INLINES, mapping->has_inlines);
	put_message(&writer->profile, PROFILE_MAPPING, out);
}

static void write_mappings(struct pprof_writer *writer)
{
	uint32_t *build_ids = mem_zero(writer->mappings.n, sizeof(*build_ids));

	vec_each(fact, &writer->tally->facts.list) {
		if (fact->kind == FACT_HISTOGRAM && awaits_names(writer, fact->histogram.module))
			write_fact(writer, fact);
		if (fact->kind != FACT_MODULE)
			continue;
		if (fact->module.source.len || fact->module.mtime || fact->module.release.len)
			write_fact(writer, fact);
		for (unsigned has_offsets = 0;
		     linker_build_id(fact->module.build_id).len && has_offsets < 2; has_offsets++) {
			uint32_t index =
				pairs_find(&writer->mapping_keys,
					   string_of(writer, fact->module.path), has_offsets);

			if (index != NO_ID)
				build_ids[index] = string_of(writer, fact->module.build_id);
		}
	}
	for (size_t i = 0; i < writer->mappings.n; i++)
		write_mapping(writer, i, build_ids[i]);
	free(build_ids);
}

/* pprof takes the first mapping for the program. Libraries and bracketed names are not it. */
static void put_program_first(struct pprof_writer *writer)
{
	vec_each(frame, &writer->tally->frames) {
		if (frame->role == FRAME_RECORDED && !str_starts(frame->module, STR("[")) &&
		    !str_eq(frame->function, TRUNCATED_FUNCTION) &&
		    !is_library_path(frame->module)) {
			mapping_of(writer, frame);
			return;
		}
	}
}

static void write_profile(struct pprof_writer *writer)
{
	const struct tally *tally = writer->tally;

	string_of(writer, STR(""));
	write_types(writer);
	put_program_first(writer);
	for (size_t i = 0; i < tally->entries.n; i++) {
		const struct weight *weight = &writer->weights.entries[i];

		if (weight->count || weight->amount)
			write_sample(writer, &tally->entries.v[i], weight);
	}
	write_mappings(writer);
	write_comment(writer, PPROF_UNIQUE_NAMES);
	vec_each(key, &writer->label_keys.keys)
		write_comment(writer,
			      arena_printf(&writer->arena, "%.*s%s", STR_FMT(PPROF_LABEL_KEY),
					   unescape(&writer->arena, *key).p));
	vec_each(string, &writer->strings.keys)
		put_bytes(&writer->profile, PROFILE_STRING, *string);
}

int pprof_write(struct tally *tally, struct output *out, struct error *err)
{
	struct pprof_writer writer = {
		.tally = tally,
		.plain_locations = mem_zero(tally->frames.n, sizeof(*writer.plain_locations)),
	};
	int rc = weights_init(&writer.weights, tally, false, err);

	if (!rc) {
		write_profile(&writer);
		compress_gzip(out, output_bytes(&writer.profile));
	}
	weights_free(&writer.weights);
	output_free(&writer.profile);
	output_free(&writer.sample);
	output_free(&writer.message);
	output_free(&writer.inner);
	arena_free(&writer.arena);
	strings_free(&writer.strings);
	strings_free(&writer.label_keys);
	pairs_free(&writer.functions);
	pairs_free(&writer.mapping_keys);
	vec_free(&writer.mappings);
	free(writer.plain_locations);
	strings_free(&writer.inlined_keys);
	vec_free(&writer.inlined_locations);
	return rc;
}
