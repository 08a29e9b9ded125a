#include "cli/reporting.h"
#include "report/graph/graph.h"

static const struct cli_program program = {
	.name = "prof-graph",
	.operands = "[FILE...]",
	.summary = "Print the call graph of a stream.",
	.options = (const struct cli_option[]){ OPTION_ONLY,
						OPTION_EXCLUDE,
						OPTION_UNIT,
						OPTION_FOLD_TEMPLATES,
						OPTION_TSV,
						{ 0 } },
};

int main(int argc, char **argv)
{
	struct reporting reporting = { .profile.stack_edges = true };
	struct graph_options options = { GRAPH_TSV, .filter = &reporting.filter,
					 .depth = SIZE_MAX };
	struct profile profile;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));)
		reporting_option(&reporting, &cli, key);

	int rc = reporting_read(&reporting, &cli, &profile);

	if (!rc)
		graph_report(&profile, &options, &cli.out, &cli.err);
	profile_free(&profile);
	name_filter_free(&reporting.filter);
	return cli_finish(&cli, rc);
}
