/* gprof's listings of execution counts. Scripts read them, so the layout is gprof's. */
#include "report/annotate/marks.h"
#include "report/annotate/visible.h"
#include "report/figures.h"

#define ARROW STR(" -> ")

enum {
	COUNT_WIDTH = 12,
	TOP_LINES = 10,
};

/* What the marks of one line come to. */
struct counted_line {
	count_t count;
	const struct mark *first, *end;
	uint32_t line;
	enum mark_kind kind; /* the best among them */
	bool one_copy;
};

struct listing {
	const struct annotate_options *options;
	struct output *out;
	VEC(struct counted_line) lines;
	struct output margin;
};

int annotate_counts(struct subject *subject, const struct annotate_options *options,
		    struct output *out, struct error *err)
{
	struct marks marks = { 0 };
	int rc = marks_gather(&marks, subject, options->filter, !options->min_count, err);

	vec_each(mark, &marks.list) {
		if (rc < 0 || mark->kind < MARK_CALLS || mark->count < count_of(options->min_count))
			continue;
		output_str(out, mark->path.len ? mark->path : STR("<unknown>"));
		output_char(out, ':');
		output_decimal(out, mark->line);
		output_str(out, STR(": ("));
		output_str(out, mark->function);
		output_char(out, ':');
		output_hex(out, mark->address);
		output_str(out, STR(") "));
		column_count(out, mark->count, 0);
		output_str(out, STR(" executions\n"));
	}
	marks_free(&marks);
	return rc;
}

static bool says_more(const struct mark *a, const struct mark *b)
{
	return a->kind != b->kind ? a->kind > b->kind : a->count > b->count;
}

/* A line ran as often as its most-run block, added up over the copies of its code. */
static struct counted_line count_line(const struct mark *first, const struct mark *limit)
{
	struct counted_line line = { .first = first, .end = first, .line = first->line };

	while (line.end < limit && line.end->line == line.line)
		line.end++;
	line.one_copy = line.end[-1].copy == first->copy;
	for (const struct mark *mark = first; mark < line.end;) {
		const struct mark *best = mark;

		for (; mark < line.end && mark->copy == best->copy; mark++)
			best = says_more(mark, best) ? mark : best;
		line.count += best->count;
		line.kind = MAX(line.kind, best->kind);
	}
	return line;
}

static bool was_run(const struct listing *listing, const struct counted_line *line)
{
	return line->kind == MARK_ENTERED || line->count >= count_of(listing->options->min_count);
}

/* The counts of the line's blocks with commas between, if they differ and fit. */
static void print_margin(struct listing *listing, const struct counted_line *line)
{
	struct output *margin = &listing->margin;
	const struct mark *last = NULL;

	margin->buffer.n = 0;
	for (const struct mark *mark = line->first; line->one_copy && mark < line->end; mark++) {
		if (mark->kind != MARK_BLOCK || (last && last->count == mark->count))
			continue;
		output_str(margin, last ? STR(",") : STR(""));
		column_count(margin, mark->count, 0);
		last = mark;
	}
	if (!was_run(listing, line))
		column_text(listing->out, STR("#####"), COUNT_WIDTH);
	else if (last && margin->buffer.n <= COUNT_WIDTH)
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

		if (counted && line->kind != MARK_ENTERED)
			print_margin(listing, line);
		else
			column_text(listing->out, STR(""), COUNT_WIDTH + ARROW.len);
		line += counted;
		visible_print(listing->out, source_raw_line(source, number));
		output_char(listing->out, '\n');
	}
	/* The file is missing, or shorter than it was. */
	for (; line < end; line++) {
		if (line->kind == MARK_ENTERED)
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

static void print_summary(struct listing *listing)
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
static bool count_file(struct listing *listing, const struct mark *mark, const struct mark *end)
{
	bool ran = false;

	listing->lines.n = 0;
	while (mark < end) {
		struct counted_line line = count_line(mark, end);

		if (line.kind != MARK_CARRIED || listing->options->all_lines)
			vec_add(&listing->lines, line);
		ran |= line.count > 0;
		mark = line.end;
	}
	return ran && listing->lines.n;
}

int annotate_listing(struct subject *subject, const struct annotate_options *options,
		     struct output *out, struct error *err)
{
	struct listing listing = { .options = options, .out = out };
	struct marks marks = { 0 };
	int rc = marks_gather(&marks, subject, options->filter, true, err);
	size_t files = 0;

	for (size_t i = 0, end = 0; !rc && i < marks.list.n; i = end) {
		const struct mark *first = &marks.list.v[i];

		while (end < marks.list.n && marks.list.v[end].path.p == first->path.p)
			end++;
		if (!first->line || !count_file(&listing, first, marks.list.v + end))
			continue;
		output_printf(out, "%s*** File %.*s:\n", files++ ? "\f\n" : "",
			      STR_FMT(first->path));

		struct source *source = image_source(subject, first->image, first->file);

		source_expect(source, marks.list.v[end - 1].line);
		print_source(&listing, source);
		print_summary(&listing);
		rc = output_check(out, err);
	}
	if (!rc && marks.list.n && !vec_last(&marks.list)->line)
		error_warn(err, "there are no lines to list; compile the program with -g");
	vec_free(&listing.lines);
	output_free(&listing.margin);
	marks_free(&marks);
	return rc;
}
