#include "cli/reporting.h"
#include "report/explain.h"
#include "report/graph/focus.h"

enum {
	OPT_LAYOUT = OPT_FIRST_OWN,
	OPT_PART,
	OPT_DOT,
	OPT_FOCUS,
	OPT_FROM,
	OPT_DEPTH,
	OPT_SORT,
	OPT_ZEROS,
	OPT_LEGEND,
};

/* What a drawing is pruned to, unless --top or --min is given. */
#define DOT_TOP 60
#define DOT_MIN_PERCENT 0.5

static const struct cli_program program = {
	.name = "prof-graph",
	.operands = "[FILE...] [BINARY...]",
	.summary = "Print the call graph.",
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
			{ OPT_SORT, "sort", "self|total", "which time orders the entries" },
			{ OPT_ZEROS, "zeros", nullptr, "list what never ran, too" },
			OPTION_BY,
			OPTION_DROP_ARC,
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_FULL_NAMES,
			OPTION_COLUMNS,
			{ OPT_LAYOUT, "layout", "plain|gprof|bsd", "whose layout the report has" },
			{ OPT_PART, "part", "entries|index", "print only this part of the report" },
			{ OPT_DOT, "dot", nullptr, "print a drawing for Graphviz" },
			{ OPT_LEGEND, "legend", nullptr, "explain the columns" },
			OPTION_TSV,
			INPUT_OPTIONS,
			{},
		},
};

struct request {
	struct reporting reporting;
	struct inputs inputs;
	struct graph_focus focus;
	struct graph_options options;
	bool chooses_functions; /* so a drawing shows light ones too */
};

static void take_option(struct request *request, struct cli *cli, int key)
{
	struct graph_options *options = &request->options;

	request->chooses_functions |=
		key == OPT_FOCUS || key == OPT_FROM || key == OPT_ONLY || key == OPT_ZEROS;
	options->zeros |= key == OPT_ZEROS;
	options->legend |= key == OPT_LEGEND;
	options->all_edges |= key == OPT_MIN;
	switch (key) {
	case OPT_FOCUS:
	case OPT_FROM:
		if (graph_focus_add(&request->focus, key == OPT_FOCUS ? FILTER_FOCUS : FILTER_FROM,
				    cli->arg, &cli->err) < 0)
			cli_misuse(cli, "%s", cli->err.text);
		reporting_need_pattern(&request->reporting, &request->inputs, cli->arg);
		break;
	case OPT_DEPTH:
		options->depth = cli_number(cli, 0, UINT32_MAX);
		break;
	case OPT_SORT:
		options->by_self = cli_choice(cli) == 0;
		break;
	case OPT_LAYOUT:
		options->layout = cli_choice(cli);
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
		reporting_option(&request->reporting, cli, key);
		inputs_option(&request->inputs, cli, key);
		break;
	}
}

static void take_options(struct request *request, struct cli *cli)
{
	struct graph_options *options = &request->options;
	struct reporting *reporting = &request->reporting;

	for (int key; (key = cli_next(cli));)
		take_option(request, cli, key);
	reporting->profile.full_names |=
		options->layout == GRAPH_GPROF || options->layout == GRAPH_BSD;
	reporting_prepare(reporting, cli, &request->inputs);
	request->inputs.lists_functions = options->zeros;
	options->top = reporting->top;
	options->min_percent = reporting->min_percent;
	options->columns = reporting->columns;
	if (options->layout == GRAPH_DOT && !options->top && !options->all_edges) {
		options->top = DOT_TOP;
		options->min_percent = request->chooses_functions ? 0 : DOT_MIN_PERCENT;
	}
}

static int report(struct request *request, struct cli *cli, struct profile *profile)
{
	struct graph_focus *focus = &request->focus;

	if (inputs_read(&request->inputs, cli, graph_focus_open(focus, &profile->sink)) < 0 ||
	    graph_focus_finish(focus, &cli->err) < 0 || reporting_finish(profile, &cli->err) < 0)
		return -1;
	if (request->options.zeros)
		explain_zeros(profile, &cli->err);
	graph_focus_choose(focus, profile, &request->options, &cli->err);
	graph_report(profile, &request->options, &cli->out, &cli->err);
	return 0;
}

int main(int argc, char **argv)
{
	struct request request = { .reporting.profile.stack_edges = true,
				   .options.depth = SIZE_MAX };
	struct profile profile;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	take_options(&request, &cli);
	profile_init(&profile, &request.reporting.profile);

	int rc = report(&request, &cli, &profile);

	profile_free(&profile);
	graph_focus_free(&request.focus);
	inputs_free(&request.inputs);
	reporting_free(&request.reporting);
	return cli_finish(&cli, rc);
}
