/* gprof's listings of execution counts. Scripts read them, so the layout is gprof's. */
#include "report/annotate/exec_counts.h"
#include "report/annotate/layout.h"
#include "report/annotate/visible.h"

#define ARROW STR(" -> ")

enum {
	COUNT_WIDTH = 12,
	TOP_LINES = 10,
};

/* The counts of one line, taken together. */
struct counted_line {
	count_t count;
	const struct exec_count *first, *end;
	uint32_t line;
	enum count_origin kind; /* the greatest of their kinds */
	bool one_copy;		/* it has code in only one function or inlined call */
};

struct listing {
	const struct annotate_options *options;
	struct output *out;
	VEC(struct counted_line) lines;
	struct output margin;
};

int annotate_counts(struct annotate_input *input, const struct annotate_options *options,
		    struct output *out, struct error *err)
{
	struct exec_counts counts = {};
	int rc = exec_counts_gather(&counts, input, options, !options->min_count, err);

	vec_each(item, &counts.list) {
		if (rc < 0 || item->kind < FROM_CALLS || item->count < count_of(options->min_count))
			continue;
		print_line_name(out, item->path.len ? item->path : STR("<unknown>"), item->line);
		output_str(out, STR(": ("));
		output_str(out, item->function);
		output_char(out, ':');
		output_hex(out, item->address);
		output_str(out, STR(") "));
		column_count(out, item->count, 0);
		output_str(out, STR(" executions\n"));
	}
	exec_counts_free(&counts);
	return rc;
}

/* A line ran as often as its most-run code, added up over the copies of its code. */
static struct counted_line count_line(const struct exec_count *first,
				      const struct exec_count *limit)
{
	struct counted_line line = { .first = first, .end = first, .line = first->line };
	bool is_entered = false, is_in_doubt = false;

	while (line.end < limit && line.end->line == line.line)
		line.end++;
	/* Skip the items of kind FROM_NOTHING. Their copy is 0, so they come first. */
	while (line.first + 1 < line.end && line.first->kind == FROM_NOTHING)
		line.first++;
	line.one_copy = line.end[-1].copy == line.first->copy;
	for (const struct exec_count *item = first; item < line.end;) {
		uint64_t copy = item->copy;
		count_t most = 0;

		for (; item < line.end && item->copy == copy; item++) {
			most = MAX(most, item->count);
			line.kind = MAX(line.kind, item->kind);
			is_entered |= item->kind == FROM_ENTRY;
			is_in_doubt |= item->kind == FROM_NOTHING;
		}
		line.count += most;
	}
	if (!line.count && (is_entered || is_in_doubt))
		line.kind = is_entered ? FROM_ENTRY : FROM_NOTHING;
	return line;
}

static bool was_run(const struct listing *listing, const struct counted_line *line)
{
	return line->kind == FROM_ENTRY || line->count >= count_of(listing->options->min_count);
}

static void add_to_margin(struct output *margin, count_t count)
{
	output_str(margin, margin->buffer.n ? STR(",") : STR(""));
	column_count(margin, count, 0);
}

/*
 * The counts of the line's blocks with commas between, if they differ and fit. In "if (x) return;"
 * only the return starts a block, so the line's own count comes first unless a block has it too.
 */
static void print_margin(struct listing *listing, const struct counted_line *line)
{
	struct output *margin = &listing->margin;
	const struct exec_count *last = nullptr, *end = line->one_copy ? line->end : line->first;
	bool is_of_a_block = false;

	margin->buffer.n = 0;
	for (const struct exec_count *item = line->first; item < end; item++)
		is_of_a_block |= item->kind == FROM_BLOCK && item->count == line->count;
	if (!is_of_a_block)
		add_to_margin(margin, line->count);
	for (const struct exec_count *item = line->first; item < end; item++) {
		if (item->kind != FROM_BLOCK || (last && last->count == item->count))
			continue;
		add_to_margin(margin, item->count);
		last = item;
	}
	if (!was_run(listing, line))
		column_text(listing->out, STR("#####"), COUNT_WIDTH);
	else if (margin->buffer.n <= COUNT_WIDTH)
		column_text(listing->out, output_bytes(margin), COUNT_WIDTH);
	else
		column_count(listing->out, line->count, COUNT_WIDTH);
	output_str(listing->out, ARROW);
}

static void print_source(struct listing *listing, const struct source *source)
{
	const struct counted_line *line = listing->lines.v, *end = line + listing->lines.n;

	for (uint64_t number = 1; number <= source->lines.n; number++) {
		bool counted = line < end && line->line == number;

		if (counted && line->kind != FROM_ENTRY)
			print_margin(listing, line);
		else
			column_text(listing->out, STR(""), COUNT_WIDTH + ARROW.len);
		line += counted;
		visible_print(listing->out, source_raw_line(source, number));
		output_char(listing->out, '\n');
	}
	/* The file is missing, or shorter than it was. */
	for (; line < end; line++) {
		if (line->kind == FROM_ENTRY)
			continue;
		print_margin(listing, line);
		output_printf(listing->out, "(line %u)\n", line->line);
	}
}

static int by_count(const void *left, const void *right)
{
	const struct counted_line *a = left, *b = right;

	return a->count != b->count ? COMPARE(b->count, a->count) : COMPARE(a->line, b->line);
}

static void print_file_summary(struct listing *listing)
{
	size_t top = listing->options->top ? listing->options->top : TOP_LINES;
	size_t n = listing->lines.n, executed = 0;
	struct output *out = listing->out;
	count_t total = 0;

	output_printf(out, "\n\nTop %zu Lines:\n\n     Line      Count\n\n", top);
	vec_sort(&listing->lines, by_count);
	for (size_t i = 0; i < n; i++) {
		const struct counted_line *line = &listing->lines.v[i];

		executed += was_run(listing, line);
		total += line->count;
		if (i < top && line->count) {
			output_printf(out, "%9u ", line->line);
			column_count(out, line->count, 10);
			output_char(out, '\n');
		}
	}
	output_printf(out, "\nExecution Summary:\n\n%9zu   Executable lines in this file\n", n);
	output_printf(out, "%9zu   Lines executed\n", executed);
	column_number(out, percent_of(executed, n), 9, 2);
	output_str(out, STR("   Percent of the file executed\n\n"));
	column_count(out, total, 9);
	output_str(out, STR("   Total number of line executions\n"));
	column_number(out, count_value(total) / (double)n, 9, 2);
	output_str(out, STR("   Average executions per line\n"));
}

/* Count the lines of one file. False if nothing in it ran. */
static bool count_file(struct listing *listing, const struct exec_count *item,
		       const struct exec_count *end)
{
	bool ran = false;

	listing->lines.n = 0;
	while (item < end) {
		struct counted_line line = count_line(item, end);

		if (line.kind != FROM_NOTHING &&
		    (line.kind != FROM_FLOW || listing->options->all_lines))
			vec_add(&listing->lines, line);
		ran |= line.count > 0;
		item = line.end;
	}
	return ran && listing->lines.n;
}

int annotate_listing(struct annotate_input *input, const struct annotate_options *options,
		     struct output *out, struct error *err)
{
	struct listing listing = { .options = options, .out = out };
	struct exec_counts counts = {};
	int rc = exec_counts_gather(&counts, input, options, true, err);
	size_t files = 0;

	for (size_t i = 0, end = 0; !rc && i < counts.list.n; i = end) {
		const struct exec_count *first = &counts.list.v[i];

		while (end < counts.list.n && counts.list.v[end].path.p == first->path.p)
			end++;
		if (!first->line || !count_file(&listing, first, counts.list.v + end))
			continue;
		output_printf(out, "%s*** File %.*s:\n", files++ ? "\f\n" : "",
			      STR_FMT(first->path));

		struct source *source =
			binaries_source(&input->binaries, first->module, first->file);

		source_expect(source, counts.list.v[end - 1].line);
		print_source(&listing, source);
		print_file_summary(&listing);
		rc = output_check(out, err);
	}
	if (!rc && counts.list.n && !vec_last(&counts.list)->line)
		error_warn(err, "there are no lines to list; compile the program with -g");
	vec_free(&listing.lines);
	output_free(&listing.margin);
	exec_counts_free(&counts);
	return rc;
}
