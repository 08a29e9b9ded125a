/* Writing pprof. */
#include "base/compress.h"
#include "base/escape.h"
#include "format/common/integer_counts.h"
#include "format/pprof/pprof.h"
#include "format/pprof/wire.h"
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

struct writer {
	const struct tally *tally;
	struct weights weights;
	struct output profile, message, inner;
	struct arena arena;
	struct names strings;
	struct pairs functions;	   /* a name and a file */
	struct pairs mapping_keys; /* a path, and whether its addresses are offsets */
	VEC(struct written_mapping) mappings;
	struct names locations; /* the frames of each, and whether it is a caller */
	VEC(uint32_t) key;
};

static uint32_t string_of(struct writer *writer, struct str escaped)
{
	bool plain = !escaped.len || !memchr(escaped.p, '\\', escaped.len);

	return names_add(&writer->strings, plain ? escaped : unescape(&writer->arena, escaped));
}

static void write_type(struct writer *writer, unsigned field, struct value_type type)
{
	put_integer(&writer->message, VALUE_TYPE, string_of(writer, type.type));
	put_integer(&writer->message, VALUE_UNIT, string_of(writer, type.unit));
	put_message(&writer->profile, field, &writer->message);
}

static void write_types(struct writer *writer)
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
		if (weights->columns.n > 1 || !column->uniform || !column->period)
			continue;
		write_type(writer, PROFILE_PERIOD_TYPE, type);
		put_integer(&writer->profile, PROFILE_PERIOD, column->period);
		if (column->fractions && !column->plain)
			put_integer(&writer->profile, PROFILE_COMMENT,
				    string_of(writer, PPROF_ROUNDED));
	}
}

static uint64_t function_of(struct writer *writer, const struct frame *frame)
{
	size_t seen = writer->functions.keys.n;
	uint32_t name = string_of(writer, frame->function), file = string_of(writer, frame->file);
	uint64_t id = pairs_add(&writer->functions, name, file) + 1;

	if (id > seen) {
		struct output function = { 0 };

		put_integer(&function, FUNCTION_ID, id);
		put_integer(&function, FUNCTION_NAME, name);
		put_integer(&function, FUNCTION_FILE, file);
		put_message(&writer->profile, PROFILE_FUNCTION, &function);
		output_free(&function);
	}
	return id;
}

static uint32_t mapping_of(struct writer *writer, const struct frame *frame)
{
	uint32_t index = pairs_add(&writer->mapping_keys, string_of(writer, frame->module),
				   frame->address_kind == ADDRESS_OFFSET);

	vec_extend(&writer->mappings, index + 1);
	return index;
}

/* @frames are @n, all inlined into the last. */
static void write_location(struct writer *writer, uint64_t id, const uint32_t *frames, size_t n,
			   bool is_caller)
{
	const struct frame *real = &writer->tally->frames.v[frames[n - 1]];
	uint32_t index = mapping_of(writer, real);
	struct written_mapping *mapping = &writer->mappings.v[index];
	struct output location = { 0 }, line = { 0 };
	uint64_t address = real->address + (real->address_kind == ADDRESS_OFFSET ? OFFSET_BASE : 0);

	put_integer(&location, LOCATION_ID, id);
	put_integer(&location, LOCATION_MAPPING, index + 1);
	put_integer(&location, LOCATION_ADDRESS, address - (is_caller && address));
	mapping->module = real->module;
	mapping->anchor = frame_anchor(real);
	mapping->highest = MAX(mapping->highest, address);
	mapping->unnamed |= !real->function.len;
	mapping->has_inlines |= n > 1;
	for (size_t i = 0; real->function.len && i < n; i++) {
		const struct frame *frame = &writer->tally->frames.v[frames[i]];

		mapping->has_files |= frame->file.len > 0;
		mapping->has_lines |= frame->line > 0;
		put_integer(&line, LINE_FUNCTION, function_of(writer, frame));
		put_integer(&line, LINE_NUMBER, frame->line);
		put_message(&location, LOCATION_LINE, &line);
	}
	put_message(&writer->profile, PROFILE_LOCATION, &location);
	output_free(&location);
	output_free(&line);
}

static uint64_t location_of(struct writer *writer, const uint32_t *frames, size_t n, bool is_caller)
{
	size_t seen = writer->locations.keys.n;

	vec_reserve(&writer->key, n + 1);
	memcpy(writer->key.v, frames, n * sizeof(*frames));
	writer->key.v[n] = is_caller;

	struct str key = { (const char *)writer->key.v, (n + 1) * sizeof(*frames) };
	uint64_t id = names_add(&writer->locations, key) + 1;

	if (id > seen)
		write_location(writer, id, frames, n, is_caller);
	return id;
}

static void write_sample(struct writer *writer, const struct tally_entry *entry,
			 const struct weight *weight)
{
	const struct frame *frames = writer->tally->frames.v;
	const struct frame *last = &frames[entry->frames[entry->depth - 1]];
	size_t depth = entry->depth;

	while (frames[entry->frames[depth - 1]].role == FRAME_LABEL)
		depth--;

	for (size_t first = 0, end = 1; end <= depth; end++) {
		if (end < depth && frames[entry->frames[end - 1]].role == FRAME_INLINE)
			continue;
		put_varint(&writer->inner,
			   location_of(writer, entry->frames + first, end - first, first > 0));
		first = end;
	}
	put_message(&writer->message, SAMPLE_LOCATION, &writer->inner);
	for (size_t i = 0; i < writer->weights.columns.n; i++) {
		if (!writer->weights.columns.v[i].plain)
			put_varint(&writer->inner, i == weight->column ? weight->count : 0);
		put_varint(&writer->inner, i == weight->column ? weight->amount : 0);
	}
	put_message(&writer->message, SAMPLE_VALUE, &writer->inner);
	if (last->role == FRAME_LABEL) {
		put_integer(&writer->inner, LABEL_KEY, string_of(writer, PPROF_LABEL));
		put_integer(&writer->inner, LABEL_TEXT, string_of(writer, last->function));
		put_message(&writer->message, SAMPLE_LABEL, &writer->inner);
	}
	put_message(&writer->profile, PROFILE_SAMPLE, &writer->message);
}

/* What a mapping has no field for goes in a comment. pprof does not show those that start with '#'.
 */
static void write_comment(struct writer *writer, struct module_facts module)
{
	struct output line = { 0 };

	fact_write(&line, &(struct fact){ .kind = FACT_MODULE, .module = module });
	put_integer(&writer->profile, PROFILE_COMMENT,
		    names_add(&writer->strings, output_bytes(&line)));
	output_free(&line);
}

/* Fill @build_ids, by the string of each module's path. */
static void read_facts(struct writer *writer, struct pairs *paths, uint32_t *build_ids)
{
	vec_each(fact, &writer->tally->facts.list) {
		if (fact->kind != FACT_MODULE)
			continue;
		if (fact->module.build_id.len) {
			uint32_t id = pairs_add(paths, string_of(writer, fact->module.path), 0);

			build_ids[id] = string_of(writer, fact->module.build_id);
		}
		if (fact->module.source.len)
			write_comment(writer, fact->module);
	}
}

static void write_mappings(struct writer *writer)
{
	uint32_t *build_ids = mem_zero(writer->tally->facts.list.n, sizeof(*build_ids));
	struct output *out = &writer->message;
	struct pairs paths = { 0 };

	read_facts(writer, &paths, build_ids);
	for (size_t i = 0; i < writer->mappings.n; i++) {
		const struct written_mapping *mapping = &writer->mappings.v[i];
		struct pair key = writer->mapping_keys.keys.v[i];
		uint32_t noted = pairs_find(&paths, key.a, 0);
		uint64_t end = MIN(mapping->highest | PAGE_MASK, UINT64_MAX - 1) + 1;

		if (mapping->anchor.len)
			write_comment(writer, (struct module_facts){ .path = mapping->module,
								     .base = mapping->anchor });
		put_integer(out, MAPPING_ID, i + 1);
		put_integer(out, MAPPING_START, key.b ? OFFSET_BASE : 0);
		put_integer(out, MAPPING_LIMIT, key.b ? end : UINT64_MAX);
		put_integer(out, MAPPING_FILE, key.a);
		put_integer(out, MAPPING_BUILD_ID, noted == NO_ID ? 0 : build_ids[noted]);
		put_integer(out, MAPPING_HAS_FUNCTIONS, !mapping->unnamed);
		put_integer(out, MAPPING_HAS_FILES, mapping->has_files);
		put_integer(out, MAPPING_HAS_LINES, mapping->has_lines);
		put_integer(out, MAPPING_HAS_INLINES, mapping->has_inlines);
		put_message(&writer->profile, PROFILE_MAPPING, out);
	}
	pairs_free(&paths);
	free(build_ids);
}

/* pprof takes the first mapping for the program. Libraries and bracketed names are not it. */
static void put_program_first(struct writer *writer)
{
	vec_each(frame, &writer->tally->frames) {
		struct str name = str_basename(frame->module);

		if (frame->role == FRAME_RECORDED &&
		    (!name.len || (name.p[0] != '[' && !memmem(name.p, name.len, ".so", 3) &&
				   !memmem(name.p, name.len, ".ko", 3)))) {
			mapping_of(writer, frame);
			return;
		}
	}
}

static int write_profile(struct writer *writer, struct error *err)
{
	const struct tally *tally = writer->tally;

	if (weights_init(&writer->weights, tally, false, err) < 0)
		return -1;
	string_of(writer, STR(""));
	write_types(writer);
	put_program_first(writer);
	for (size_t i = 0; i < tally->entries.n; i++) {
		const struct weight *weight = &writer->weights.entries[i];

		if (weight->count || weight->amount)
			write_sample(writer, &tally->entries.v[i], weight);
	}
	write_mappings(writer);
	vec_each(string, &writer->strings.keys)
		put_bytes(&writer->profile, PROFILE_STRING, *string);
	return 0;
}

int pprof_write(struct tally *tally, struct output *out, struct error *err)
{
	struct writer writer = { .tally = tally };
	int rc = write_profile(&writer, err);

	if (!rc)
		compress_gzip(out, output_bytes(&writer.profile));
	weights_free(&writer.weights);
	output_free(&writer.profile);
	output_free(&writer.message);
	output_free(&writer.inner);
	arena_free(&writer.arena);
	names_free(&writer.strings);
	pairs_free(&writer.functions);
	pairs_free(&writer.mapping_keys);
	vec_free(&writer.mappings);
	names_free(&writer.locations);
	vec_free(&writer.key);
	return rc;
}
