/* Reading pprof. Fields come in any order, so one pass finds messages and a second reads them. */
#include "base/escape.h"
#include "base/limits.h"
#include "format/common/collector.h"
#include "format/pprof/pprof.h"
#include "format/pprof/wire.h"
#include "stream/fact_line.h"

enum {
	/* More than the fields that are read of any message but the profile. */
	SCALARS = 8,
};

typedef VEC(uint64_t) integers;

/* Where the body of a message or a string is in the file. */
struct extent {
	size_t at, end;
};

/* The messages of one kind, and their positions by id. */
struct messages {
	VEC(struct extent) extents;
	struct pairs ids;
	bool scattered; /* the ids are not 1, 2, 3 and so on */
};

/* A location's frames in reader.frames, as the leaf and as a caller; made when first met. */
struct location {
	struct frame_run {
		size_t first, n;
	} runs[2];
};

struct sample_type {
	uint32_t event;
	bool paired; /* the column before it has the count */
	bool is_count;
};

struct reader {
	struct samples samples;
	struct cursor file;
	struct messages messages[PROFILE_STRING + 1];
	integers comments;
	uint64_t period;
	bool rounded; /* the counts were, so they are worked out again from the period */

	VEC(struct sample_type) types;
	VEC(struct mapping) mappings;
	struct mapping unmapped;
	struct location *locations;
	VEC(uint32_t) frames;
	integers ids, values;
	const char *fault; /* the first thing found wrong in the message being read */
};

bool pprof_probe(struct str head)
{
	struct cursor cur = cursor_over(NULL, head, false);
	struct field field = { 0 };
	size_t fields = 0, whole = 0;
	bool has_strings = false;

	for (; take_field(&cur, &field); fields++, whole = cur.at) {
		bool nested = field.number <= PROFILE_STRING || field.number == PROFILE_PERIOD_TYPE;

		if (!field.number || field.number > 2 * PROFILE_FIELDS ||
		    (nested && field.wire != WIRE_BYTES))
			return false;
		has_strings |= field.number == PROFILE_STRING;
	}
	/* The last field may be cut off, by the probe or by a failed copy. */
	return whole == head.len ? has_strings || fields >= 4
				 : fields >= 4 && field.wire <= WIRE_BYTES;
}

static void complain(struct reader *reader, const char *fault)
{
	reader->fault = reader->fault ? reader->fault : fault;
}

static void check_end(struct reader *reader, const struct cursor *cur)
{
	if (cur->overrun)
		complain(reader, "a message is damaged");
}

static struct cursor cursor_at(const struct reader *reader, struct extent extent)
{
	struct cursor cur = reader->file;

	cur.at = extent.at;
	cur.end = extent.end;
	return cur;
}

/* The integer fields of a message, by number. */
struct scalars {
	uint64_t of[SCALARS];
};

static struct scalars scalars_of(struct reader *reader, struct cursor cur)
{
	struct scalars scalars = { 0 };

	for (struct field field; take_field(&cur, &field);) {
		if (field.number < SCALARS)
			scalars.of[field.number] = field.value;
	}
	check_end(reader, &cur);
	return scalars;
}

static struct scalars scalars_at(struct reader *reader, unsigned kind, size_t index)
{
	return scalars_of(reader, cursor_at(reader, reader->messages[kind].extents.v[index]));
}

static struct str string_at(struct reader *reader, uint64_t index)
{
	const struct messages *strings = &reader->messages[PROFILE_STRING];
	const char *file = (const char *)reader->file.data;

	if (index < strings->extents.n)
		return str_between(file + strings->extents.v[index].at,
				   file + strings->extents.v[index].end);
	complain(reader, "a string is not in the table of strings");
	return STR("");
}

/* A repeated integer comes singly or packed. */
static void add_integers(struct reader *reader, integers *list, struct field *field)
{
	if (field->wire != WIRE_BYTES) {
		vec_add(list, field->value);
		return;
	}
	while (cursor_left(&field->body))
		vec_add(list, take_varint(&field->body));
	check_end(reader, &field->body);
}

static int find_messages(struct reader *reader, struct error *err)
{
	struct cursor cur = reader->file;
	size_t start = 0;

	for (struct field field; take_field(&cur, &field); start = cur.at) {
		if (field.number == PROFILE_PERIOD)
			reader->period = field.value;
		if (field.number == PROFILE_COMMENT)
			add_integers(reader, &reader->comments, &field);
		if (field.number > PROFILE_STRING || field.wire != WIRE_BYTES)
			continue;

		struct messages *messages = &reader->messages[field.number];
		bool has_id = field.number >= PROFILE_MAPPING && field.number <= PROFILE_FUNCTION;

		if (has_id) {
			uint64_t id = scalars_of(reader, field.body).of[1];

			messages->scattered |= id != messages->extents.n + 1;
			if (pairs_add(&messages->ids, id, 0) != messages->extents.n)
				complain(reader, "an id is used twice");
		}
		if (reader->fault)
			return error_at(err, cur.path, start, "%s", reader->fault);
		vec_add(&messages->extents, (struct extent){ field.body.at, field.body.end });
	}
	return cursor_check(&cur, start, "a field of the pprof profile", err);
}

static bool counts_samples_of(struct value_type count, struct str name)
{
	if (!str_eq(count.unit, STR("count")))
		return false;
	return str_eq(count.type, STR("samples")) ||
	       (str_starts(count.type, name) &&
		str_eq(str_from(count.type, name.len), PPROF_COUNT_SUFFIX));
}

static void read_type(struct reader *reader, size_t index)
{
	struct samples *samples = &reader->samples;
	struct value_type both[2] = { 0 };

	for (size_t i = 0; i < 2 && index + i < reader->messages[PROFILE_SAMPLE_TYPE].extents.n;
	     i++) {
		struct scalars type = scalars_at(reader, PROFILE_SAMPLE_TYPE, index + i);

		both[i].type = string_at(reader, type.of[VALUE_TYPE]);
		both[i].unit = string_at(reader, type.of[VALUE_UNIT]);
	}

	struct sample_type type = { .paired = index && vec_last(&reader->types)->is_count };

	type.is_count =
		!type.paired && both[1].type.len && counts_samples_of(both[0], both[1].type);
	if (!type.is_count) {
		type.event = samples_event(samples, pprof_unit_name(&samples->arena, both[0]),
					   both[0].type);
		samples->events.v[type.event].unit.varying |= type.paired;
	}
	vec_add(&reader->types, type);
}

static void read_mapping(struct reader *reader, size_t index)
{
	struct scalars fields = scalars_at(reader, PROFILE_MAPPING, index);
	struct str path = string_at(reader, fields.of[MAPPING_FILE]);
	uint64_t start = fields.of[MAPPING_START], limit = fields.of[MAPPING_LIMIT];
	uint64_t offset = fields.of[MAPPING_OFFSET];
	struct str symbol = { 0 };

	if (str_starts(path, PERF_KERNEL_NAME)) {
		symbol = str_from(path, PERF_KERNEL_NAME.len);
		path = KERNEL_MODULE;
	} else if (!path.len && index && limit != UINT64_MAX) {
		path = UNKNOWN_MODULE;
	}

	struct mapping mapping = {
		.module = samples_module(&reader->samples, path,
					 string_at(reader, fields.of[MAPPING_BUILD_ID])),
		.kind = ADDRESS_OFFSET,
		.bias = symbol.len ? offset : start - offset,
	};

	/* A mapping of everything, or of nothing, stands for link-time addresses. */
	if (!start && !offset && (!limit || limit == UINT64_MAX))
		mapping.kind = ADDRESS_LINKED;
	else if (symbol.len)
		reader->samples.modules.v[mapping.module].base =
			escape(&reader->samples.arena, symbol);
	vec_add(&reader->mappings, mapping);
}

/* Our own writer keeps in comments what a mapping cannot say about its module. */
static void read_comment(struct reader *reader, struct str comment)
{
	struct samples *samples = &reader->samples;
	struct fact fact;
	struct error ignored;

	reader->rounded |= reader->period && str_eq(comment, PPROF_ROUNDED);
	for (size_t i = 0; i < comment.len; i++) {
		if ((unsigned char)comment.p[i] < ' ' || comment.p[i] == 0x7f)
			return;
	}
	if (fact_parse(comment, &samples->arena, &fact, &ignored) < 0 || fact.kind != FACT_MODULE)
		return;

	struct module_facts facts = fact.module;
	uint32_t module = samples_module(samples, unescape(&samples->arena, facts.path), STR(""));

	if (facts.base.len)
		samples->modules.v[module].base = facts.base;
	if (facts.source.len)
		samples->modules.v[module].source = facts.source;
}

static uint32_t position_of(struct reader *reader, unsigned kind, uint64_t id)
{
	const struct messages *messages = &reader->messages[kind];

	if (!messages->scattered && id - 1 < messages->extents.n)
		return (uint32_t)(id - 1);

	uint32_t index = pairs_find(&messages->ids, id, 0);

	if (index == NO_ID)
		complain(reader, "an id refers to no mapping, location or function");
	return index;
}

static void read_line(struct reader *reader, struct cursor cur, struct frame *frame)
{
	struct scalars line = scalars_of(reader, cur), function = { 0 };
	uint64_t id = line.of[LINE_FUNCTION];
	uint32_t index = id ? position_of(reader, PROFILE_FUNCTION, id) : NO_ID;

	if (index != NO_ID)
		function = scalars_at(reader, PROFILE_FUNCTION, index);
	frame->function = string_at(reader, function.of[FUNCTION_NAME]);
	if (!frame->function.len)
		frame->function = string_at(reader, function.of[FUNCTION_SYSTEM_NAME]);
	frame->file = string_at(reader, function.of[FUNCTION_FILE]);
	frame->line = line.of[LINE_NUMBER] <= UINT32_MAX ? (uint32_t)line.of[LINE_NUMBER] : 0;
}

/* pprof puts a caller's address inside its call instruction, one byte before the return address. */
static struct frame_run read_location(struct reader *reader, uint32_t index, bool is_caller)
{
	struct cursor cur = cursor_at(reader, reader->messages[PROFILE_LOCATION].extents.v[index]);
	struct scalars fields = scalars_of(reader, cur);
	uint64_t id = fields.of[LOCATION_MAPPING], address = fields.of[LOCATION_ADDRESS];
	uint32_t position = id ? position_of(reader, PROFILE_MAPPING, id) : NO_ID;
	struct mapping mapping =
		position == NO_ID ? reader->unmapped : reader->mappings.v[position];
	struct frame frame = { .role = FRAME_INLINE };
	struct frame_run run = { .first = reader->frames.n };

	if (address) {
		frame.address = address - mapping.bias + is_caller;
		frame.address_kind = (uint8_t)mapping.kind;
	}
	for (struct field field; take_field(&cur, &field);) {
		if (field.number != LOCATION_LINE || field.wire != WIRE_BYTES)
			continue;
		if (run.n++)
			vec_add(&reader->frames,
				samples_frame(&reader->samples, mapping.module, frame));
		read_line(reader, field.body, &frame);
	}
	frame.role = FRAME_RECORDED;
	if (!address && !frame.function.len)
		frame.function = UNKNOWN_FUNCTION;
	vec_add(&reader->frames, samples_frame(&reader->samples, mapping.module, frame));
	run.n = reader->frames.n - run.first;
	return run;
}

static void push_locations(struct reader *reader)
{
	for (size_t i = 0; i < reader->ids.n && reader->samples.stack.n <= LIMIT_FRAMES; i++) {
		uint32_t index = position_of(reader, PROFILE_LOCATION, reader->ids.v[i]);

		if (index == NO_ID)
			return;

		struct frame_run *run = &reader->locations[index].runs[i > 0];

		if (!run->n)
			*run = read_location(reader, index, i > 0);
		for (size_t n = 0; n < run->n; n++)
			samples_push(&reader->samples, reader->frames.v[run->first + n]);
	}
}

static void read_fields(struct reader *reader, struct cursor cur)
{
	reader->ids.n = reader->values.n = 0;
	for (struct field field; take_field(&cur, &field);) {
		if (field.number == SAMPLE_LOCATION || field.number == SAMPLE_VALUE) {
			add_integers(reader,
				     field.number == SAMPLE_VALUE ? &reader->values : &reader->ids,
				     &field);
		} else if (field.number == SAMPLE_LABEL && field.wire == WIRE_BYTES) {
			struct scalars label = scalars_of(reader, field.body);
			struct str text = string_at(reader, label.of[LABEL_TEXT]);

			if (text.len && str_eq(string_at(reader, label.of[LABEL_KEY]), PPROF_LABEL))
				samples_label(&reader->samples, STR(""), text);
		}
	}
	check_end(reader, &cur);
	if (reader->values.n != reader->types.n)
		complain(reader, "a sample does not have one value for each sample type");
	vec_each(value, &reader->values) {
		if (*value > INT64_MAX)
			complain(reader,
				 "a sample has a negative value, as in the difference of two "
				 "profiles; give prof-diff the two profiles");
	}
}

static int read_sample(struct reader *reader, struct extent extent, struct error *err)
{
	samples_begin(&reader->samples, NULL);
	read_fields(reader, cursor_at(reader, extent));
	push_locations(reader);
	if (reader->fault)
		return error_at(err, reader->file.path, extent.at, "%s", reader->fault);
	for (size_t i = 0; i < reader->types.n; i++) {
		const struct sample_type *type = &reader->types.v[i];
		uint64_t total = reader->values.v[i];
		uint64_t count = type->paired ? reader->values.v[i - 1] : total;

		if (type->is_count)
			continue;
		/* What has a worth but no count must not be lost. */
		count += total && !count;
		if ((reader->rounded
			     ? samples_end_share(&reader->samples, type->event, reader->period,
						 total, err)
			     : samples_end(&reader->samples, type->event, count, total, err)) < 0)
			return -1;
	}
	return 0;
}

static int read_profile(struct reader *reader, struct error *err)
{
	const struct messages *messages = reader->messages;

	if (find_messages(reader, err) < 0)
		return -1;
	if (!messages[PROFILE_STRING].extents.n || string_at(reader, 0).len)
		complain(reader, "the table of strings is missing or cut short");
	for (size_t i = 0; i < messages[PROFILE_SAMPLE_TYPE].extents.n; i++)
		read_type(reader, i);
	for (size_t i = 0; i < messages[PROFILE_MAPPING].extents.n; i++)
		read_mapping(reader, i);
	vec_each(comment, &reader->comments)
		read_comment(reader, string_at(reader, *comment));
	if (reader->fault)
		return error_set(err, "%s: %s", reader->file.path, reader->fault);
	reader->unmapped.kind = ADDRESS_LINKED;
	reader->unmapped.module = samples_module(
		&reader->samples, reader->mappings.n ? UNKNOWN_MODULE : STR(""), STR(""));
	reader->locations =
		mem_zero(messages[PROFILE_LOCATION].extents.n, sizeof(*reader->locations));
	vec_each(extent, &messages[PROFILE_SAMPLE].extents) {
		if (read_sample(reader, *extent, err) < 0)
			return -1;
	}
	return 0;
}

int pprof_read(struct input *in, const struct decode_options *options, struct sink *sink,
	       struct error *err)
{
	struct str bytes;

	if (input_all(in, &bytes, err) < 0)
		return -1;

	struct reader reader = { .file = cursor_over(in->path, bytes, false) };

	samples_init(&reader.samples, in->path, options);

	int rc = read_profile(&reader, err) < 0 ? -1 : samples_emit(&reader.samples, sink, err);

	for (size_t i = 0; i < ARRAY_SIZE(reader.messages); i++) {
		vec_free(&reader.messages[i].extents);
		pairs_free(&reader.messages[i].ids);
	}
	vec_free(&reader.comments);
	vec_free(&reader.types);
	vec_free(&reader.mappings);
	vec_free(&reader.frames);
	vec_free(&reader.ids);
	vec_free(&reader.values);
	free(reader.locations);
	samples_free(&reader.samples);
	return rc;
}
