/* Writing the format of Callgrind, for KCachegrind, callgrind_annotate and gprof2dot. */
#include <ctype.h>

#include "base/sort.h"
#include "format/callgrind/costs.h"
#include "format/format.h"

/* Each name is written once, and goes by its number from then on. */
struct name_list {
	const struct strings *names;
	bool *written;
};

struct callgrind {
	struct costs costs;
	struct output *out;
	struct name_list objects, files, names;
};

static struct name_list name_list_of(const struct strings *names)
{
	return (struct name_list){ names, mem_zero(names->keys.n, sizeof(bool)) };
}

static void write_name(struct callgrind *cg, struct str key, struct name_list *list, uint32_t id)
{
	output_str(cg->out, key);
	output_str(cg->out, STR("=("));
	output_decimal(cg->out, id + 1);
	output_char(cg->out, ')');
	if (!list->written[id]) {
		output_char(cg->out, ' ');
		output_str(cg->out, list->names->keys.v[id]);
	}
	list->written[id] = true;
	output_char(cg->out, '\n');
}

static void write_position(struct output *out, const struct frame *frame)
{
	output_hex(out, frame->address);
	output_char(out, ' ');
	output_decimal(out, frame->line);
}

/* The number of samples gets a column of its own if they have one period, other than 1. */
static bool shows_count(const struct column *column)
{
	return column->uniform && !column->plain;
}

static void write_costs(struct callgrind *cg, const uint64_t *costs)
{
	for (size_t i = 0; i < cg->costs.width; i++) {
		if (i % 2 || shows_count(&cg->costs.weights.columns.v[i / 2])) {
			output_char(cg->out, ' ');
			output_decimal(cg->out, costs[i]);
		}
	}
	output_str(cg->out, cg->costs.width ? STR("\n") : STR(" 0\n"));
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
	uint64_t *totals = mem_zero(cg->costs.width, sizeof(*totals));
	struct output *out = cg->out;

	output_str(out, STR("# callgrind format\nversion: 1\ncreator: proftools\n"
			    "positions: instr line\nevents:"));
	vec_each(column, &cg->costs.weights.columns) {
		if (shows_count(column) && cg->costs.weights.columns.n == 1)
			write_event(out, STR("samples"), STR(""));
		else if (shows_count(column))
			write_event(out, column->name, STR("_samples"));
		write_event(out, column->name, STR(""));
	}
	output_str(out, cg->costs.width ? STR("\nsummary:") : STR(" samples\nsummary:"));
	for (size_t i = 0; i < cg->costs.values.n; i++)
		totals[i % cg->costs.width] += cg->costs.rows.v[i / cg->costs.width].callee == NO_ID
						       ? cg->costs.values.v[i]
						       : 0;
	write_costs(cg, totals);
	free(totals);
}

static void write_call(struct callgrind *cg, const struct cost_row *row)
{
	const struct cost_function *callee = &cg->costs.functions.v[row->callee];
	/* Stacks do not count calls, and a reader takes the cost after "calls=0" for self cost. */
	uint64_t calls = count_whole(MIN(row->calls ? row->calls : row->samples, COUNT_MAX));

	write_name(cg, STR("cob"), &cg->objects, callee->object);
	write_name(cg, STR("cfi"), &cg->files, callee->file);
	write_name(cg, STR("cfn"), &cg->names, callee->name);
	output_str(cg->out, STR("calls="));
	output_decimal(cg->out, MAX(calls, 1));
	output_char(cg->out, ' ');
	write_position(cg->out, costs_frame(&cg->costs, callee->entry_frame));
	output_char(cg->out, '\n');
}

static void write_rows(struct callgrind *cg)
{
	struct keyed *order = mem_zero(cg->costs.rows.n, sizeof(*order));
	uint32_t current = NO_ID, file = NO_ID;

	for (size_t i = 0; i < cg->costs.rows.n; i++)
		order[i] = (struct keyed){ (uint64_t)cg->costs.rows.v[i].site.function << 32 |
						   cg->costs.rows.v[i].site.frame,
					   i };
	sort_keyed(order, cg->costs.rows.n);
	for (size_t i = 0; i < cg->costs.rows.n; i++) {
		const struct cost_row *row = &cg->costs.rows.v[order[i].item];
		const struct cost_function *function = &cg->costs.functions.v[row->site.function];

		if (row->site.function != current) {
			current = row->site.function;
			file = function->file;
			output_char(cg->out, '\n');
			write_name(cg, STR("ob"), &cg->objects, function->object);
			write_name(cg, STR("fl"), &cg->files, file);
			write_name(cg, STR("fn"), &cg->names, function->name);
		}
		if (file != cg->costs.frames[row->site.frame].file) {
			file = cg->costs.frames[row->site.frame].file;
			write_name(cg, file == function->file ? STR("fe") : STR("fi"), &cg->files,
				   file);
		}
		if (row->callee != NO_ID)
			write_call(cg, row);
		write_position(cg->out, costs_frame(&cg->costs, row->site.frame));
		write_costs(cg, cg->costs.width
					? &cg->costs.values.v[order[i].item * cg->costs.width]
					: nullptr);
	}
	free(order);
}

static int write_callgrind(struct tally *tally, struct output *out, struct error *err)
{
	struct callgrind cg = { .out = out };
	int rc = costs_init(&cg.costs, tally, err);

	cg.objects = name_list_of(&cg.costs.objects);
	cg.files = name_list_of(&cg.costs.files);
	cg.names = name_list_of(&cg.costs.names);
	if (!rc) {
		write_header(&cg);
		write_rows(&cg);
	}
	free(cg.objects.written);
	free(cg.files.written);
	free(cg.names.written);
	costs_free(&cg.costs);
	return rc;
}

const struct format format_callgrind = {
	.name = "callgrind",
	.write = write_callgrind,
	.file_names = (const char *const[]){ "callgrind.*", "*.callgrind", nullptr },
	.arcs = ARCS_WITH_COSTS,
};
