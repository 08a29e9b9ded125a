#include "cli/reporting.h"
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
	.operands = "[FILE...]",
	.summary = "Print the flat profile of a stream.",
	.options =
		(const struct cli_option[]){
			OPTION_BY,
			OPTION_TOP,
			OPTION_MIN,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_DROP_ARC,
			{ OPT_LEGEND, "legend", NULL, "explain the columns" },
			OPTION_TSV,
			{ OPT_LAYOUT, "layout", "plain|gprof|bsd",
			  "add that program's title lines" },
			{ OPT_SORT, "sort", "self|total", "which time orders the rows" },
			{ OPT_ZEROS, "zeros", NULL, "list what never ran, too" },
			{ OPT_SPREAD, "spread", NULL,
			  "show least, mean and greatest time over the labels" },
			{ 0 },
		},
};

int main(int argc, char **argv)
{
	struct reporting reporting = { 0 };
	struct flat_options options = { .filter = &reporting.filter };
	struct profile profile;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		options.zeros |= key == OPT_ZEROS;
		options.legend |= key == OPT_LEGEND;
		options.spread |= key == OPT_SPREAD;
		if (key == OPT_SORT)
			options.by_total = cli_choice(&cli);
		if (key == OPT_LAYOUT)
			options.layout = cli_choice(&cli);
		reporting_option(&reporting, &cli, key);
	}
	options.top = reporting.top;
	options.min_percent = reporting.min_percent;
	options.tsv = reporting.tsv;
	reporting.profile.breakdown = options.spread ? BREAKDOWN_BY_LABEL : NO_BREAKDOWN;
	reporting.profile.callees_only = is_by_place(reporting.profile.by) && !options.zeros;

	int rc = reporting_read(&reporting, &cli, &profile);

	if (!rc)
		rc = flat_report(&profile, &options, &cli.out, &cli.err);
	profile_free(&profile);
	arc_filter_free(&reporting.dropped);
	name_filter_free(&reporting.filter);
	return cli_finish(&cli, rc);
}
