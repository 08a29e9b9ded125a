#include "cli/reporting.h"
#include "report/graph/graph.h"

enum {
	OPT_LAYOUT = OPT_FIRST_OWN,
	OPT_PART,
	OPT_DOT,
	OPT_FOCUS,
	OPT_FROM,
	OPT_DEPTH,
	OPT_ZEROS,
	OPT_LEGEND,
};

/* What a drawing is pruned to, unless --top or --min is given. */
#define DOT_TOP 60
#define DOT_MIN_PERCENT 0.5

static const struct cli_program program = {
	.name = "prof-graph",
	.operands = "[FILE...]",
	.summary = "Print the call graph of a stream.",
	.options =
		(const struct cli_option[]){
			{ OPT_FOCUS, "focus", "PATTERN",
			  "show these, their callers and their callees" },
			{ OPT_FROM, "from", "PATTERN", "show these and their callees" },
			{ OPT_DEPTH, "depth", "N",
			  "go at most N calls from those, or from the roots" },
			OPTION_ONLY,
			OPTION_EXCLUDE,
			OPTION_TOP,
			OPTION_MIN,
			{ OPT_ZEROS, "zeros", NULL, "list what never ran, too" },
			OPTION_DROP_ARC,
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			{ OPT_LAYOUT, "layout", "gprof|bsd", "whose layout the report has" },
			{ OPT_PART, "part", "entries|index", "print only this part of the report" },
			{ OPT_DOT, "dot", NULL, "print a drawing for Graphviz" },
			{ OPT_LEGEND, "legend", NULL, "explain the columns" },
			OPTION_TSV,
			{ 0 },
		},
};

static void take_option(struct graph_options *options, struct cli *cli, int key)
{
	switch (key) {
	case OPT_FOCUS:
		vec_add(&options->focus.only, cli->arg);
		break;
	case OPT_FROM:
		vec_add(&options->from.only, cli->arg);
		break;
	case OPT_DEPTH:
		options->depth = cli_number(cli, 0, UINT32_MAX);
		break;
	case OPT_ZEROS:
		options->zeros = true;
		break;
	case OPT_LEGEND:
		options->legend = true;
		break;
	case OPT_LAYOUT:
		options->layout = cli_choice(cli) ? GRAPH_BSD : GRAPH_GPROF;
		break;
	case OPT_PART:
		options->no_entries = cli_choice(cli);
		options->no_index = !options->no_entries;
		break;
	case OPT_DOT:
	case OPT_TSV:
		options->layout = key == OPT_DOT ? GRAPH_DOT : GRAPH_TSV;
		break;
	default:
		options->all_edges |= key == OPT_MIN;
		break;
	}
}

int main(int argc, char **argv)
{
	struct reporting reporting = { .profile.stack_edges = true };
	struct graph_options options = { .filter = &reporting.filter, .depth = SIZE_MAX };
	struct profile profile;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		take_option(&options, &cli, key);
		reporting_option(&reporting, &cli, key);
	}
	options.top = reporting.top;
	options.min_percent = reporting.min_percent;
	if (options.layout == GRAPH_DOT && !options.top && !options.all_edges) {
		bool chosen = options.focus.only.n || options.from.only.n ||
			      reporting.filter.only.n || options.zeros;

		options.top = DOT_TOP;
		options.min_percent = chosen ? 0 : DOT_MIN_PERCENT;
	}

	int rc = reporting_read(&reporting, &cli, &profile);

	if (!rc)
		graph_report(&profile, &options, &cli.out, &cli.err);
	profile_free(&profile);
	arc_filter_free(&reporting.dropped);
	name_filter_free(&options.focus);
	name_filter_free(&options.from);
	name_filter_free(&reporting.filter);
	return cli_finish(&cli, rc);
}
