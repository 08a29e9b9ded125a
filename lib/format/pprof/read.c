/* Reading pprof. */
#include <inttypes.h>

#include "base/escape.h"
#include "base/limits.h"
#include "format/common/collector.h"
#include "format/pprof/functions.h"
#include "format/pprof/messages.h"
#include "stream/fact_line.h"

/* A location stands for a function and those that were inlined there, innermost first. */
struct pprof_location {
	size_t first, n; /* its frames in reader.frames; n is 0 until they are made */
	size_t kept;	 /* how many of them lie outside the outermost dropped one */
};

/* One value of each sample. */
struct value_column {
	uint32_t event;
	bool is_count;	/* it is the number of samples behind the next column */
	bool has_count; /* the column before it is such a count */
};

struct pprof_reader {
	struct collector collector;
	struct messages messages;
	/* What the comments of our own writer say. */
	bool rounded, unique_names;
	struct strings label_keys;
	struct facts histograms;

	VEC(struct value_column) columns;
	VEC(struct module_mapping) mappings;
	struct module_mapping unmapped;
	VEC(struct pprof_function) functions;
	bool drops_frames;
	struct pprof_location (*locations)[2]; /* each as a leaf and as a caller */
	VEC(uint32_t) frames;

	/* Of the current sample. */
	integers location_ids, values;
	VEC(struct frame) labels;
	struct arena label_text;
};

bool pprof_probe(struct str head)
{
	struct cursor cur = cursor_over(nullptr, head, false);
	struct field field = {};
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

static struct str string_at(struct pprof_reader *reader, uint64_t index)
{
	return messages_string(&reader->messages, index);
}

static struct scalars scalars_at(struct pprof_reader *reader, unsigned kind, size_t index)
{
	return messages_scalars(&reader->messages, messages_body(&reader->messages, kind, index));
}

/* Empty past the last. */
static struct value_type type_at(struct pprof_reader *reader, size_t index)
{
	struct scalars type = {};

	if (index < messages_count(&reader->messages, PROFILE_SAMPLE_TYPE))
		type = scalars_at(reader, PROFILE_SAMPLE_TYPE, index);
	return (struct value_type){ string_at(reader, type.of[VALUE_TYPE]),
				    string_at(reader, type.of[VALUE_UNIT]) };
}

static bool counts_samples_of(struct value_type count, struct str name)
{
	if (!name.len || !str_eq(count.unit, STR("count")))
		return false;
	return str_eq(count.type, STR("samples")) ||
	       (str_starts(count.type, name) &&
		str_eq(str_from(count.type, name.len), PPROF_COUNT_SUFFIX));
}

/* The default is the column that the profile names, or else the last. */
static void read_columns(struct pprof_reader *reader)
{
	struct collector *collector = &reader->collector;
	struct str named = string_at(reader, reader->messages.scalars[PROFILE_DEFAULT_TYPE]);
	bool default_found = false;

	for (size_t i = 0; i < messages_count(&reader->messages, PROFILE_SAMPLE_TYPE); i++) {
		struct value_type type = type_at(reader, i);
		struct value_column column = { .has_count =
						       i && vec_last(&reader->columns)->is_count };

		column.is_count =
			!column.has_count && counts_samples_of(type, type_at(reader, i + 1).type);
		if (!column.is_count) {
			column.event = collector_event(
				collector, pprof_unit_name(&collector->arena, type), type.type);
			collector->events.v[column.event].unit.varying |= column.has_count;
			if (!default_found)
				collector->default_event = column.event;
			default_found |=
				str_eq(type.type, named) ||
				(column.has_count && str_eq(type_at(reader, i - 1).type, named));
		}
		vec_add(&reader->columns, column);
	}
}

static void read_mapping(struct pprof_reader *reader, size_t index)
{
	struct scalars fields = scalars_at(reader, PROFILE_MAPPING, index);
	struct str path = string_at(reader, fields.of[MAPPING_FILE]);
	uint64_t start = fields.of[MAPPING_START], limit = fields.of[MAPPING_LIMIT];
	uint64_t offset = fields.of[MAPPING_OFFSET];
	struct str symbol = {};

	if (str_starts(path, PERF_KERNEL_NAME)) {
		symbol = str_from(path, PERF_KERNEL_NAME.len);
		path = KERNEL_MODULE;
	} else if (!path.len && index && limit != UINT64_MAX) {
		path = UNKNOWN_MODULE;
	}

	struct module_mapping mapping = {
		.module = collector_module(&reader->collector, path,
					   string_at(reader, fields.of[MAPPING_BUILD_ID])),
		.kind = ADDRESS_OFFSET,
		.bias = symbol.len ? offset : start - offset,
	};

	/* A mapping of everything, or of nothing, stands for link-time addresses. */
	if (!start && !offset && (!limit || limit == UINT64_MAX))
		mapping.kind = ADDRESS_LINKED;
	else if (symbol.len)
		reader->collector.modules.v[mapping.module].base =
			escape(&reader->collector.arena, symbol);
	vec_add(&reader->mappings, mapping);
}

static void complete_module(struct collector *collector, const struct module_facts *more)
{
	uint32_t id = collector_module(collector, unescape(&collector->arena, more->path), STR(""));
	struct module_facts *module = &collector->modules.v[id];

	module->base = more->base.len ? more->base : module->base;
	module->source = more->source.len ? more->source : module->source;
	module->release = more->release.len ? more->release : module->release;
	module->mtime = more->mtime ? more->mtime : module->mtime;
}

/* Our own writer keeps in comments what pprof has no field for. */
static void read_comment(struct pprof_reader *reader, struct str comment)
{
	struct collector *collector = &reader->collector;
	struct fact fact;
	struct error ignored;

	reader->rounded |=
		reader->messages.scalars[PROFILE_PERIOD] && str_eq(comment, PPROF_ROUNDED);
	reader->unique_names |= str_eq(comment, PPROF_UNIQUE_NAMES);
	if (str_starts(comment, PPROF_LABEL_KEY))
		strings_add(&reader->label_keys, str_from(comment, PPROF_LABEL_KEY.len));
	for (size_t i = 0; i < comment.len; i++) {
		if ((unsigned char)comment.p[i] < ' ' || comment.p[i] == 0x7f)
			return;
	}
	if (fact_parse(comment, &collector->arena, &fact, &ignored) < 0)
		return;
	if (fact.kind == FACT_HISTOGRAM)
		facts_add(&reader->histograms, &fact);
	if (fact.kind == FACT_MODULE)
		complete_module(collector, &fact.module);
}

static struct module_mapping mapping_of(struct pprof_reader *reader, struct scalars location)
{
	uint64_t id = location.of[LOCATION_MAPPING];
	uint32_t index = id ? messages_find(&reader->messages, PROFILE_MAPPING, id) : NO_ID;

	return index == NO_ID ? reader->unmapped : reader->mappings.v[index];
}

/* Take the next line of the location at @cur. *@function is null if the line names none. */
static bool next_line(struct pprof_reader *reader, struct cursor *cur,
		      struct pprof_function **function, uint32_t *number)
{
	for (struct field field; take_field(cur, &field);) {
		if (field.number != LOCATION_LINE || field.wire != WIRE_BYTES)
			continue;

		struct scalars line = messages_scalars(&reader->messages, field.body);
		uint64_t id = line.of[LINE_FUNCTION];
		uint32_t index =
			id ? messages_find(&reader->messages, PROFILE_FUNCTION, id) : NO_ID;

		*function = index == NO_ID ? nullptr : &reader->functions.v[index];
		*number = line.of[LINE_NUMBER] <= UINT32_MAX ? (uint32_t)line.of[LINE_NUMBER] : 0;
		return true;
	}
	return false;
}

static void find_modules_of_functions(struct pprof_reader *reader)
{
	for (size_t i = 0; i < messages_count(&reader->messages, PROFILE_LOCATION); i++) {
		struct cursor cur = messages_body(&reader->messages, PROFILE_LOCATION, i);
		uint32_t module =
			mapping_of(reader, scalars_at(reader, PROFILE_LOCATION, i)).module;
		struct pprof_function *function;

		for (uint32_t line; next_line(reader, &cur, &function, &line);) {
			if (function)
				function->module = module;
		}
	}
}

static void read_functions(struct pprof_reader *reader, const struct error *err)
{
	const struct messages *messages = &reader->messages;
	struct str drop = string_at(reader, messages->scalars[PROFILE_DROP_FRAMES]);
	struct str keep = string_at(reader, messages->scalars[PROFILE_KEEP_FRAMES]);

	for (size_t i = 0; i < messages_count(messages, PROFILE_FUNCTION); i++) {
		struct scalars fields = scalars_at(reader, PROFILE_FUNCTION, i);
		struct pprof_function function = {
			.name = string_at(reader, fields.of[FUNCTION_NAME]),
			.file = string_at(reader, fields.of[FUNCTION_FILE]),
			.start_line = fields.of[FUNCTION_START_LINE],
			.module = NO_ID,
		};

		if (!function.name.len)
			function.name = string_at(reader, fields.of[FUNCTION_SYSTEM_NAME]);
		vec_add(&reader->functions, function);
	}
	if (!reader->functions.n)
		return;
	reader->drops_frames = drop.len && pprof_mark_dropped(reader->functions.v,
							      reader->functions.n, drop, keep);
	if (drop.len && !reader->drops_frames)
		error_warn(err, "%s: drop_frames is too complex an expression; keeping all frames",
			   messages->file.path);
	if (!reader->unique_names) {
		find_modules_of_functions(reader);
		pprof_rename_namesakes(reader->functions.v, reader->functions.n,
				       &reader->collector.arena);
	}
}

/* pprof puts a caller's address inside its call instruction, one byte before the return address. */
static struct pprof_location read_location(struct pprof_reader *reader, uint32_t index,
					   bool is_caller)
{
	struct cursor cur = messages_body(&reader->messages, PROFILE_LOCATION, index);
	struct scalars fields = scalars_at(reader, PROFILE_LOCATION, index);
	struct module_mapping mapping = mapping_of(reader, fields);
	struct frame frame = { .role = FRAME_INLINE };
	struct pprof_location location = { .first = reader->frames.n };
	struct pprof_function *function;
	size_t lines = 0, dropped = 0;

	if (fields.of[LOCATION_ADDRESS]) {
		frame.address = fields.of[LOCATION_ADDRESS] - mapping.bias + is_caller;
		frame.address_kind = mapping.kind;
	}
	for (uint32_t line; next_line(reader, &cur, &function, &line);) {
		if (lines++)
			vec_add(&reader->frames,
				collector_frame(&reader->collector, mapping.module, frame));
		frame.function = function ? function->name : STR("");
		frame.file = function ? function->file : STR("");
		frame.line = line;
		dropped = function && function->dropped ? lines : dropped;
	}
	frame.role = FRAME_RECORDED;
	if (!fields.of[LOCATION_ADDRESS] && !frame.function.len)
		frame.function = UNKNOWN_FUNCTION;
	vec_add(&reader->frames, collector_frame(&reader->collector, mapping.module, frame));
	location.n = reader->frames.n - location.first;
	location.kept = location.n - dropped;
	return location;
}

static struct pprof_location location_at(struct pprof_reader *reader, size_t level, bool is_caller)
{
	uint32_t index =
		messages_find(&reader->messages, PROFILE_LOCATION, reader->location_ids.v[level]);

	if (index == NO_ID)
		return (struct pprof_location){};
	if (!reader->locations[index][is_caller].n)
		reader->locations[index][is_caller] = read_location(reader, index, is_caller);
	return reader->locations[index][is_caller];
}

/*
 * Where drop_frames cuts the stack: at its outermost dropped function, which goes with all that it
 * called. As in pprof, dropped functions at the root are kept, so that no stack becomes empty.
 * Returns the level of the new leaf, and sets *@skipped to the inlined frames that it loses.
 */
static size_t find_leaf(struct pprof_reader *reader, size_t *skipped)
{
	bool below_root = false;

	*skipped = 0;
	for (size_t level = reader->location_ids.n; reader->drops_frames && level--;) {
		struct pprof_location location = location_at(reader, level, true);

		if (location.kept < location.n && below_root) {
			*skipped = location.kept ? location.n - location.kept : 0;
			return level + !location.kept;
		}
		below_root |= location.kept == location.n;
	}
	return 0;
}

static void push_locations(struct pprof_reader *reader)
{
	struct collector *collector = &reader->collector;
	size_t skipped, leaf = find_leaf(reader, &skipped);

	for (size_t level = leaf;
	     level < reader->location_ids.n && collector->stack.n <= LIMIT_FRAMES; level++) {
		struct pprof_location location = location_at(reader, level, level > leaf);

		for (size_t i = level == leaf ? skipped : 0; i < location.n; i++)
			collector_push(collector, reader->frames.v[location.first + i]);
	}
}

static void read_label(struct pprof_reader *reader, struct cursor body)
{
	struct scalars fields = messages_scalars(&reader->messages, body);
	struct str key = string_at(reader, fields.of[LABEL_KEY]);
	struct str unit = string_at(reader, fields.of[LABEL_NUMBER_UNIT]);
	struct frame label = frame_tag(key, string_at(reader, fields.of[LABEL_TEXT]));

	if (!label.function.len) {
		/* pprof, too, passes over a label that has neither text nor a number. */
		if (!fields.of[LABEL_NUMBER] && !unit.len)
			return;
		label.function = arena_printf(&reader->label_text, "%" PRId64,
					      (int64_t)fields.of[LABEL_NUMBER]);
		label.file =
			arena_printf(&reader->label_text, "%.*s%s%.*s", STR_FMT(PPROF_NUMBER_TAG),
				     unit.len ? ":" : "", STR_FMT(unit));
	} else if (str_eq(key, PPROF_NO_KEY)) {
		label = frame_label(STR(""), label.function);
	} else if (strings_find(&reader->label_keys, key) != NO_ID) {
		label = frame_label(key, label.function);
	}
	vec_add(&reader->labels, label);
}

/* Sort tags, so that equal sets add up. Labels that the user asked for keep their order. */
static void add_labels(struct pprof_reader *reader)
{
	if (!reader->label_keys.keys.n)
		vec_sort(&reader->labels, tally_frame_cmp);
	vec_each(label, &reader->labels)
		collector_add_label(&reader->collector, *label);
	reader->labels.n = 0;
	arena_free(&reader->label_text);
}

static void read_sample_fields(struct pprof_reader *reader, struct cursor cur)
{
	struct messages *messages = &reader->messages;

	reader->location_ids.n = reader->values.n = 0;
	for (struct field field; take_field(&cur, &field);) {
		if (field.number == SAMPLE_LOCATION)
			messages_add_integers(messages, &field, &reader->location_ids);
		else if (field.number == SAMPLE_VALUE)
			messages_add_integers(messages, &field, &reader->values);
		else if (field.number == SAMPLE_LABEL && field.wire == WIRE_BYTES)
			read_label(reader, field.body);
	}
	messages_check_end(messages, &cur);
	if (reader->values.n != reader->columns.n)
		messages_complain(messages,
				  "a sample does not have one value for each sample type");
}

/* Add the current stack with its value in column @index. */
static int add_value(struct pprof_reader *reader, size_t index, size_t offset, struct error *err)
{
	struct collector *collector = &reader->collector;
	const struct value_column *column = &reader->columns.v[index];
	uint64_t total = reader->values.v[index];
	uint64_t count = reader->values.v[index - column->has_count];

	if (column->is_count || !collector->events.v[column->event].wanted)
		return 0;
	if (MAX(total, count) > INT64_MAX)
		return error_at(err, collector->path, offset,
				"%.*s has a negative value, as in the difference of two profiles; "
				"give prof-diff the two, or choose other columns with --event",
				STR_BRIEF(collector->events.v[column->event].unit.name));
	if (reader->rounded)
		return collector_end_share(collector, column->event,
					   reader->messages.scalars[PROFILE_PERIOD], total, err);
	/* A total whose count was rounded to 0 must not be lost. */
	return collector_end(collector, column->event, count + (total && !count), total, err);
}

static int read_sample(struct pprof_reader *reader, struct cursor body, struct error *err)
{
	collector_begin(&reader->collector, nullptr);
	read_sample_fields(reader, body);
	push_locations(reader);
	add_labels(reader);
	if (reader->messages.damage)
		return error_at(err, body.path, body.at, "%s", reader->messages.damage);
	for (size_t i = 0; i < reader->columns.n; i++) {
		if (add_value(reader, i, body.at, err) < 0)
			return -1;
	}
	return 0;
}

static int read_profile(struct pprof_reader *reader, struct error *err)
{
	const struct messages *messages = &reader->messages;

	read_columns(reader);
	for (size_t i = 0; i < messages_count(messages, PROFILE_MAPPING); i++)
		read_mapping(reader, i);
	vec_each(comment, &messages->comments)
		read_comment(reader, string_at(reader, *comment));
	reader->unmapped.kind = ADDRESS_LINKED;
	reader->unmapped.module = collector_module(
		&reader->collector, reader->mappings.n ? UNKNOWN_MODULE : STR(""), STR(""));
	read_functions(reader, err);
	if (messages->damage)
		return error_set(err, "%s: %s", messages->file.path, messages->damage);
	reader->locations =
		mem_zero(messages_count(messages, PROFILE_LOCATION), sizeof(*reader->locations));
	for (size_t i = 0; i < messages_count(messages, PROFILE_SAMPLE); i++) {
		if (read_sample(reader, messages_body(messages, PROFILE_SAMPLE, i), err) < 0)
			return -1;
	}
	return 0;
}

int pprof_read(struct input *in, const struct decode_options *options, struct sink *sink,
	       struct error *err)
{
	struct pprof_reader reader = {};
	struct str bytes;

	if (input_all(in, &bytes, err) < 0)
		return -1;
	collector_init(&reader.collector, in->path, options);

	int rc = messages_index(&reader.messages, cursor_over(in->path, bytes, false), err);

	if (!rc)
		rc = read_profile(&reader, err);
	if (!rc)
		rc = sink_facts(sink, &reader.histograms, err);
	if (!rc)
		rc = collector_emit(&reader.collector, sink, err);
	messages_free(&reader.messages);
	strings_free(&reader.label_keys);
	facts_free(&reader.histograms);
	vec_free(&reader.columns);
	vec_free(&reader.mappings);
	vec_free(&reader.functions);
	free(reader.locations);
	vec_free(&reader.frames);
	vec_free(&reader.location_ids);
	vec_free(&reader.values);
	vec_free(&reader.labels);
	collector_free(&reader.collector);
	return rc;
}
