/* Writing the format of Callgrind, for KCachegrind, callgrind_annotate and gprof2dot. */
#include <ctype.h>

#include "base/sort.h"
#include "format/common/export_names.h"
#include "format/common/integer_counts.h"
#include "format/format.h"
#include "stream/facts.h"

/* Each name is written once, and known by its number from then on. */
struct name_space {
	struct names names;
	VEC(bool) written;
};

struct function {
	uint32_t object, file, name;
	const struct frame *first; /* its lowest frame */
	size_t mark;		   /* one more than the last entry whose stack had it */
	bool called;
};

/* Where a frame is, once the frames that were inlined there are taken with it. */
struct site {
	uint32_t function, frame;
};

/* A line of self cost, or the calls from one site to one function. */
struct row {
	struct site site;
	uint32_t callee; /* or NO_ID */
	count_t calls, samples;
};

struct callgrind {
	const struct tally *tally;
	struct output *out;
	struct weights weights;
	size_t width; /* two for each column: its samples and their worth */
	struct name_space objects, files, names;
	struct pairs function_keys, row_keys;
	VEC(struct function) functions;
	uint32_t *function_of, *file_of; /* by frame */
	VEC(struct row) rows;
	VEC(uint64_t) costs; /* `width` of them for each row */
	VEC(struct site) sites;
	VEC(struct str) sources; /* by object */
	struct arena arena;
};

/* Frames go by their numbers in the tally. One more stands for whatever called a stack's root. */
static const struct frame *frame_numbered(const struct callgrind *cg, size_t id)
{
	static const char name[] = "[unknown caller]";
	static const struct frame above_roots = { .function = { name, sizeof(name) - 1 } };

	return id < cg->tally->frames.n ? &cg->tally->frames.v[id] : &above_roots;
}

static uint32_t name_of(struct name_space *space, struct output *text)
{
	uint32_t id = names_add(&space->names, text->buffer.n ? output_bytes(text) : STR("???"));

	vec_extend(&space->written, id + 1);
	text->buffer.n = 0;
	return id;
}

static uint32_t object_of(struct callgrind *cg, struct str module, struct output *text)
{
	output_name(text, module);

	uint32_t object = name_of(&cg->objects, text);

	vec_extend(&cg->sources, object + 1);
	return object;
}

static void find_sources(struct callgrind *cg, struct output *text)
{
	vec_each(fact, &cg->tally->facts.list) {
		if (fact->kind == FACT_MODULE && fact->module.source.len) {
			uint32_t object = object_of(cg, fact->module.path, text);

			cg->sources.v[object] = fact->module.source;
		}
	}
}

static void name_frames(struct callgrind *cg, struct output *text)
{
	for (size_t i = 0; i <= cg->tally->frames.n; i++) {
		const struct frame *frame = frame_numbered(cg, i);
		struct frame label = { .function = frame->function };

		/* A label that the user asked for is written as a caller. It has no module. */
		if (frame->role == FRAME_LABEL && label_is_tag(frame))
			continue;

		const struct frame *first = frame;

		frame = frame->role == FRAME_LABEL ? &label : frame;

		uint32_t object = object_of(cg, frame->module, text);

		if (frame->file.len && frame->file.p[0] != '/' && cg->sources.v[object].len) {
			output_name(text, cg->sources.v[object]);
			output_char(text, '/');
		}
		output_name(text, frame->file);
		cg->file_of[i] = name_of(&cg->files, text);
		if (frame->role == FRAME_INLINE)
			continue;
		output_function(text, frame);

		uint32_t name = name_of(&cg->names, text);

		cg->function_of[i] = pairs_add(&cg->function_keys, object, name);
		if (cg->function_of[i] == cg->functions.n)
			vec_add(&cg->functions,
				(struct function){ object, cg->file_of[i], name, first, 0, false });
	}
}

/* Fill `sites` from the frames of @entry, innermost first. */
static void find_sites(struct callgrind *cg, const struct tally_entry *entry)
{
	cg->sites.n = 0;
	for (size_t first = 0, i = 0; i < entry->depth; i++) {
		const struct frame *frame = &cg->tally->frames.v[entry->frames[i]];

		if (frame->role == FRAME_INLINE ||
		    (frame->role == FRAME_LABEL && label_is_tag(frame)))
			continue;
		vec_add(&cg->sites,
			(struct site){ cg->function_of[entry->frames[i]], entry->frames[first] });
		first = i + 1;
	}
}

/* The row of @site and @callee, with @weight added to it unless that is NULL. */
static struct row *charge(struct callgrind *cg, struct site site, uint32_t callee,
			  const struct weight *weight)
{
	uint32_t id = pairs_add(&cg->row_keys, (uint64_t)site.function << 32 | site.frame, callee);

	if (id == cg->rows.n) {
		vec_add(&cg->rows, (struct row){ .site = site, .callee = callee });
		vec_extend(&cg->costs, cg->rows.n * cg->width);
		if (callee != NO_ID)
			cg->functions.v[callee].called = true;
	}
	if (weight && weight->column != NO_ID) {
		cg->costs.v[id * cg->width + 2 * weight->column] += weight->count;
		cg->costs.v[id * cg->width + 2 * weight->column + 1] += weight->amount;
	}
	return &cg->rows.v[id];
}

/* Readers add up the calls into a function, so in a recursion only the outermost has the cost. */
static void add_stack(struct callgrind *cg, size_t index)
{
	const struct weight *weight = &cg->weights.entries[index];
	const struct site *sites = cg->sites.v;

	charge(cg, sites[0], NO_ID, weight);
	for (size_t i = cg->sites.n - 1; i; i--) {
		uint32_t callee = sites[i - 1].function;

		cg->functions.v[sites[i].function].mark = index + 1;
		charge(cg, sites[i], callee,
		       cg->functions.v[callee].mark == index + 1 ? NULL : weight)
			->samples += cg->tally->entries.v[index].count;
	}
}

/* Readers take the calls into a function, if it has any, for all of its inclusive cost. */
static void call_roots(struct callgrind *cg)
{
	uint32_t above = (uint32_t)cg->tally->frames.n;

	for (size_t i = 0; i < cg->tally->entries.n; i++) {
		const struct tally_entry *entry = &cg->tally->entries.v[i];

		if (!entry->count || tally_kind(cg->tally, entry) != RECORD_SAMPLE)
			continue;
		find_sites(cg, entry);
		if (cg->sites.n && cg->functions.v[vec_last(&cg->sites)->function].called)
			charge(cg, (struct site){ cg->function_of[above], above },
			       vec_last(&cg->sites)->function, &cg->weights.entries[i])
				->samples += entry->count;
	}
}

static void add_entries(struct callgrind *cg)
{
	bool has_stacks = false;

	for (size_t i = 0; i < cg->tally->entries.n; i++) {
		const struct tally_entry *entry = &cg->tally->entries.v[i];
		enum record_kind kind = tally_kind(cg->tally, entry);
		const struct weight *weight = &cg->weights.entries[i];

		find_sites(cg, entry);
		if (!entry->count)
			continue;
		has_stacks |= kind == RECORD_SAMPLE && cg->sites.n > 1;
		if (kind == RECORD_SAMPLE && cg->sites.n)
			add_stack(cg, i);
		else if (kind == RECORD_ARC && cg->sites.n > 1)
			charge(cg, cg->sites.v[1], cg->sites.v[0].function, weight)->calls +=
				weight->column == NO_ID ? entry->count : 0;
	}
	if (has_stacks)
		call_roots(cg);
}

static void write_name(struct callgrind *cg, struct str key, struct name_space *space, uint32_t id)
{
	output_str(cg->out, key);
	output_str(cg->out, STR("=("));
	output_decimal(cg->out, id + 1);
	output_char(cg->out, ')');
	if (!space->written.v[id]) {
		output_char(cg->out, ' ');
		output_str(cg->out, space->names.keys.v[id]);
	}
	space->written.v[id] = true;
	output_char(cg->out, '\n');
}

static void write_position(struct output *out, const struct frame *frame)
{
	output_hex(out, frame->address);
	output_char(out, ' ');
	output_decimal(out, frame->line);
}

/* The number of samples is worth a column where all are worth the same, and that is not one. */
static bool shows_count(const struct column *column)
{
	return column->uniform && !column->plain;
}

static void write_costs(struct callgrind *cg, const uint64_t *costs)
{
	for (size_t i = 0; i < cg->width; i++) {
		if (i % 2 || shows_count(&cg->weights.columns.v[i / 2])) {
			output_char(cg->out, ' ');
			output_decimal(cg->out, costs[i]);
		}
	}
	output_str(cg->out, cg->width ? STR("\n") : STR(" 0\n"));
}

static void write_event(struct output *out, struct str name, struct str suffix)
{
	output_char(out, ' ');
	for (size_t i = 0; i < name.len; i++)
		output_char(out, (char)(isalnum((unsigned char)name.p[i]) ? name.p[i] : '_'));
	output_str(out, suffix);
}

static void write_header(struct callgrind *cg)
{
	uint64_t *totals = mem_zero(cg->width, sizeof(*totals));
	struct output *out = cg->out;

	output_str(out, STR("# callgrind format\nversion: 1\ncreator: proftools\n"
			    "positions: instr line\nevents:"));
	vec_each(column, &cg->weights.columns) {
		if (shows_count(column) && cg->weights.columns.n == 1)
			write_event(out, STR("samples"), STR(""));
		else if (shows_count(column))
			write_event(out, column->name, STR("_samples"));
		write_event(out, column->name, STR(""));
	}
	output_str(out, cg->width ? STR("\nsummary:") : STR(" samples\nsummary:"));
	for (size_t i = 0; i < cg->costs.n; i++)
		totals[i % cg->width] +=
			cg->rows.v[i / cg->width].callee == NO_ID ? cg->costs.v[i] : 0;
	write_costs(cg, totals);
	free(totals);
}

static void write_call(struct callgrind *cg, const struct row *row)
{
	const struct function *callee = &cg->functions.v[row->callee];
	/* Stacks do not count calls, and a reader takes the cost after "calls=0" for self cost. */
	uint64_t calls = count_whole(MIN(row->calls ? row->calls : row->samples, COUNT_MAX));

	write_name(cg, STR("cob"), &cg->objects, callee->object);
	write_name(cg, STR("cfi"), &cg->files, callee->file);
	write_name(cg, STR("cfn"), &cg->names, callee->name);
	output_str(cg->out, STR("calls="));
	output_decimal(cg->out, MAX(calls, 1));
	output_char(cg->out, ' ');
	write_position(cg->out, callee->first);
	output_char(cg->out, '\n');
}

static void write_rows(struct callgrind *cg)
{
	struct keyed *order = mem_zero(cg->rows.n, sizeof(*order));
	uint32_t current = NO_ID, file = NO_ID;

	for (size_t i = 0; i < cg->rows.n; i++)
		order[i] = (struct keyed){ cg->row_keys.keys.v[i].a, i };
	sort_keyed(order, cg->rows.n);
	for (size_t i = 0; i < cg->rows.n; i++) {
		const struct row *row = &cg->rows.v[order[i].item];
		const struct function *function = &cg->functions.v[row->site.function];

		if (row->site.function != current) {
			current = row->site.function;
			file = function->file;
			output_char(cg->out, '\n');
			write_name(cg, STR("ob"), &cg->objects, function->object);
			write_name(cg, STR("fl"), &cg->files, file);
			write_name(cg, STR("fn"), &cg->names, function->name);
		}
		if (file != cg->file_of[row->site.frame]) {
			file = cg->file_of[row->site.frame];
			write_name(cg, file == function->file ? STR("fe") : STR("fi"), &cg->files,
				   file);
		}
		if (row->callee != NO_ID)
			write_call(cg, row);
		write_position(cg->out, frame_numbered(cg, row->site.frame));
		write_costs(cg, cg->width ? &cg->costs.v[order[i].item * cg->width] : NULL);
	}
	free(order);
}

static void name_space_free(struct name_space *space)
{
	names_free(&space->names);
	vec_free(&space->written);
}

static int write_callgrind(struct tally *tally, struct output *out, struct error *err)
{
	struct callgrind cg = {
		.tally = tally,
		.out = out,
		.function_of = mem_zero(tally->frames.n + 1, sizeof(uint32_t)),
		.file_of = mem_zero(tally->frames.n + 1, sizeof(uint32_t)),
	};
	struct output text = { 0 };
	int rc = weights_init(&cg.weights, tally, true, err);

	if (!rc) {
		find_sources(&cg, &text);
		cg.width = 2 * cg.weights.columns.n;
		name_frames(&cg, &text);
		add_entries(&cg);
		write_header(&cg);
		write_rows(&cg);
	}
	output_free(&text);
	weights_free(&cg.weights);
	name_space_free(&cg.objects);
	name_space_free(&cg.files);
	name_space_free(&cg.names);
	pairs_free(&cg.function_keys);
	pairs_free(&cg.row_keys);
	vec_free(&cg.functions);
	vec_free(&cg.rows);
	vec_free(&cg.costs);
	vec_free(&cg.sites);
	vec_free(&cg.sources);
	free(cg.function_of);
	free(cg.file_of);
	arena_free(&cg.arena);
	return rc;
}

const struct format format_callgrind = {
	.name = "callgrind",
	.write = write_callgrind,
	.file_names = (const char *const[]){ "callgrind.*", "*.callgrind", NULL },
	.arcs = ARCS_WITH_COSTS,
};
