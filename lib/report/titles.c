#include "report/titles.h"

#include "report/figures.h"

enum {
	LEGEND_COLUMNS = 80,
	TERM_WIDTH = 13,
};

void print_unit_title(const struct profile *profile, const struct measure *measure,
		      const char *separator, struct output *out)
{
	if (profile->measures.n > 1)
		output_printf(out, "%s%.*s:\n", measure == profile->measures.v ? "" : separator,
			      STR_FMT(measure->unit.name));
}

void print_flat_title(const struct profile *profile, const struct measure *measure,
		      struct output *out)
{
	struct display display = display_of(measure->unit.name);
	double worth = profile->clock_rate ? 1 / (double)profile->clock_rate : 0;

	if (measure->samples)
		worth = displayed(&display, measure->sum) / count_value(measure->samples);
	output_printf(out, "Flat profile:\n\nEach sample counts as %g %.*s.\n", worth,
		      STR_FMT(display.name));
	if (!measure->sum)
		output_str(out, STR(" no time accumulated\n\n"));
}

void print_granularity(const struct measure *measure, const char *if_none, struct output *out)
{
	struct display display = display_of_measure(measure, false);

	output_str(out, STR("\ngranularity: each sample hit covers "));
	output_decimal(out, MAX(measure->widest_bin, 1));
	if (measure->sum)
		output_printf(out, " byte(s) for %.2f%% of %.*f %.*s\n\n",
			      percent_of(COUNT_ONE, measure->samples), (int)display.decimals,
			      displayed(&display, measure->sum), STR_FMT(display.name));
	else
		output_printf(out, " byte(s) no time %s\n\n", if_none);
}

/* Print @term, and then @text from the column @indent on, broken between words. */
static void print_definition(const char *term, size_t indent, const char *text, size_t columns,
			     struct output *out)
{
	size_t width = columns ? MIN(columns, LEGEND_COLUMNS) : LEGEND_COLUMNS, at = indent;
	struct str rest = str_of(text);

	output_printf(out, " %-*s", (int)indent - 1, term);
	for (struct str word; (word = str_word(&rest)).len; at += word.len) {
		if (at > indent && at + 1 + word.len > width) {
			output_printf(out, "\n%*s", (int)indent, "");
			at = indent;
		} else if (at > indent) {
			output_char(out, ' ');
			at++;
		}
		output_str(out, word);
	}
	output_char(out, '\n');
}

/* Each of the @n @entries is a term and its text. */
static void print_terms(const char *const entries[][2], size_t n, size_t columns,
			struct output *out)
{
	for (size_t i = 0; i < n; i++)
		print_definition(entries[i][0], TERM_WIDTH, entries[i][1], columns, out);
}

static void print_paragraph(const char *text, size_t columns, struct output *out)
{
	output_char(out, '\n');
	print_definition("", 1, text, columns, out);
}

void print_flat_legend(const struct measure *measure, size_t columns, struct output *out)
{
	static const char *const common[][2] = {
		{ "%", "The row's share of all samples." },
		{ "cumulative", "The self time of this row and the rows above it." },
		{ "self", "The time in the function's own code." },
	};
	static const char *const of_stacks[][2] = {
		{ "total", "The time that it was anywhere on the stack." },
	};
	static const char *const of_arcs[][2] = {
		{ "calls", "How often other functions called it, where that was counted." },
		{ "self/call", "The self time of an average call." },
		{ "total/call", "The same with its callees' time, estimated from the calls." },
	};

	output_char(out, '\n');
	print_terms(common, ARRAY_SIZE(common), columns, out);
	if (measure->has_stacks)
		print_terms(of_stacks, ARRAY_SIZE(of_stacks), columns, out);
	else
		print_terms(of_arcs, ARRAY_SIZE(of_arcs), columns, out);
}

void print_graph_legend(const struct measure *measure, bool has_times, bool has_counts,
			size_t columns, struct output *out)
{
	static const char *const with_times[][2] = {
		{ "% time", "The share of all samples that is in the function or its callees." },
		{ "self", "The time in its own code. On other lines, the part of the callee's "
			  "own time that belongs to that caller." },
		{ "children", "Likewise for the time further down." },
	};
	static const char *const without_times[][2] = {
		{ "% time",
		  "The share of all samples that is in the function or its callees. On other lines, "
		  "the part of the callee's share that belongs to that caller." },
	};
	static const char *const called[][2] = {
		{ "called", "Calls from others, and after a \"+\" from itself. On other lines, "
			    "that caller's calls over all the callee's." },
	};
	static const char *const name[][2] = {
		{ "name", "With the number of its entry, in parentheses if that is not shown. "
			  "<spontaneous> means that no caller is known." },
	};

	print_paragraph("Each entry is about the function on the line that starts with an index. "
			"Its callers are above that line, and its callees are below.",
			columns, out);
	output_char(out, '\n');
	if (has_times)
		print_terms(with_times, ARRAY_SIZE(with_times), columns, out);
	else
		print_terms(without_times, ARRAY_SIZE(without_times), columns, out);
	if (has_counts)
		print_terms(called, ARRAY_SIZE(called), columns, out);
	print_terms(name, ARRAY_SIZE(name), columns, out);
	if (!measure->has_stacks)
		print_paragraph(
			"A caller's part is an estimate, which takes all calls to cost the same. "
			"Functions that call one another form a cycle, which counts as one "
			"callee and has an entry that lists its members. Calls inside it show "
			"no time.",
			columns, out);
}
