#include "cli/reporting.h"
#include "report/explain.h"
#include "report/flat.h"

enum {
	OPT_ZEROS = OPT_FIRST_OWN,
	OPT_LEGEND,
	OPT_SPREAD,
	OPT_SORT,
	OPT_LAYOUT,
};

static const struct cli_program program = {
	.name = "prof-sum",
	.operands = "[FILE...] [BINARY...]",
	.summary = "Print the flat profile.",
	.options =
		(const struct cli_option[]){
			OPTION_BY,
			OPTION_TOP,
			OPTION_MIN,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			{ OPT_SORT, "sort", "self|total|calls|name", "what orders the rows" },
			{ OPT_ZEROS, "zeros", nullptr, "list what never ran, too" },
			{ OPT_SPREAD, "spread", "[KEY]",
			  "show least, mean and greatest time over files, or this label" },
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_DROP_ARC,
			OPTION_FULL_NAMES,
			OPTION_COLUMNS,
			{ OPT_LAYOUT, "layout", "plain|gprof|bsd", "whose layout the report has" },
			{ OPT_LEGEND, "legend", nullptr, "explain the columns" },
			OPTION_TSV,
			INPUT_OPTIONS,
			{},
		},
};

static enum arc_use arc_use_of(const struct reporting *reporting,
			       const struct flat_options *options)
{
	const struct profile_options *profile = &reporting->profile;

	if (options->zeros)
		return USE_EDGES;
	/* The table of the spread of self time shows no calls and no totals. */
	if (profile->breakdown == BREAKDOWN_BY_LABEL && !reporting->tsv &&
	    options->order != ORDER_CALLS && options->layout == FLAT_PLAIN && !profile->selection)
		return USE_LABELS;
	return is_by_place(profile->by) ? USE_CALLS : USE_EDGES;
}

static void take_options(struct cli *cli, struct reporting *reporting, struct inputs *inputs,
			 struct flat_options *options)
{
	struct profile_options *profile = &reporting->profile;

	for (int key; (key = cli_next(cli));) {
		options->zeros |= key == OPT_ZEROS;
		options->legend |= key == OPT_LEGEND;
		if (key == OPT_SPREAD)
			profile->breakdown_key =
				cli->arg && *cli->arg ? str_of(cli->arg) : FILE_LABEL;
		if (key == OPT_SORT)
			options->order = cli_choice(cli);
		if (key == OPT_LAYOUT)
			options->layout = cli_choice(cli);
		reporting_option(reporting, cli, key);
		inputs_option(inputs, cli, key);
	}
	if (profile->breakdown_key.len)
		profile->breakdown = options->order == ORDER_TOTAL ? BREAKDOWN_TOTALS_BY_LABEL
								   : BREAKDOWN_BY_LABEL;
	profile->arcs = arc_use_of(reporting, options);
	profile->full_names |= options->layout != FLAT_PLAIN;
	inputs->lists_functions = options->zeros;
	reporting_prepare(reporting, cli, inputs);
	options->top = reporting->top;
	options->min_percent = reporting->min_percent;
	options->columns = reporting->columns;
	options->tsv = reporting->tsv;
}

int main(int argc, char **argv)
{
	struct reporting reporting = {};
	struct flat_options options = {};
	struct inputs inputs = {};
	struct profile profile;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	take_options(&cli, &reporting, &inputs, &options);
	profile_init(&profile, &reporting.profile);

	int rc = inputs_read(&inputs, &cli, &profile.sink);

	if (!rc)
		rc = reporting_finish(&profile, &cli.err);
	if (!rc && options.zeros)
		explain_zeros(&profile, &cli.err);
	if (!rc)
		flat_report(&profile, &options, &cli.out);
	profile_free(&profile);
	inputs_free(&inputs);
	reporting_free(&reporting);
	return cli_finish(&cli, rc);
}
