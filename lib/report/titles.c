#include "report/titles.h"

#include "report/figures.h"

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
	struct display display = display_of(measure->unit.name);

	output_str(out, STR("\ngranularity: each sample hit covers "));
	output_decimal(out, MAX(measure->widest_bin, 1));
	if (measure->sum)
		output_printf(out, " byte(s) for %.2f%% of %.*f %.*s\n\n",
			      percent_of(COUNT_ONE, measure->samples), (int)decimals_of(measure),
			      displayed(&display, measure->sum), STR_FMT(display.name));
	else
		output_printf(out, " byte(s) no time %s\n\n", if_none);
}

void print_flat_legend(const struct measure *measure, struct output *out)
{
	output_str(out, STR("\n"
			    " %           The row's share of all samples.\n"
			    " cumulative  The self time of this row and the rows above it.\n"
			    " self        The time in the function's own code.\n"));
	if (measure->has_stacks)
		output_str(out, STR(" total       The time that it was anywhere on the stack.\n"));
	else
		output_str(
			out,
			STR(" calls       How often other functions called it, where that was counted.\n"
			    " self/call   The self time of an average call.\n"
			    " total/call  The same with its callees' time, estimated from the calls.\n"));
}

void print_graph_legend(const struct measure *measure, struct output *out)
{
	output_str(
		out,
		STR("\n"
		    " Each entry is about the function on the line that starts with an index.\n"
		    " Its callers are above that line, and its callees are below.\n"
		    "\n"
		    " % time    The share of all samples that is in the function or its callees.\n"
		    " self      The time in its own code. On other lines, the part of the callee's\n"
		    "           own time that belongs to that caller.\n"
		    " children  Likewise for the time further down.\n"
		    " called    Calls from others, and after a \"+\" from itself. On other lines,\n"
		    "           that caller's calls over all the callee's.\n"
		    " name      With the number of its entry, in parentheses if that is not shown.\n"
		    "           <spontaneous> means that no caller is known.\n"));
	if (!measure->has_stacks)
		output_str(
			out,
			STR("\n"
			    " A caller's part is an estimate, which takes all calls to cost the same.\n"
			    " Functions that call one another form a cycle, which counts as one callee and\n"
			    " has an entry that lists its members. Calls inside it show only a count.\n"));
}
