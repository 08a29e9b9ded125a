#include "cli/reporting.h"
#include "cli/terminal.h"
#include "report/diff/gate.h"
#include "report/diff/print.h"
#include "report/explain.h"

enum {
	OPT_SHARES = OPT_FIRST_OWN,
	OPT_SORT,
	OPT_FAIL_ABOVE,
};

enum {
	EXIT_REGRESSION = 3,
};

static const struct cli_program program = {
	.name = "prof-diff",
	.operands = "OLD NEW",
	.summary = "Show what changed between two symbolized streams.",
	.options =
		(const struct cli_option[]){
			{ OPT_BY, "by", "function|line|file|module", "what one row stands for" },
			{ OPT_SHARES, "shares", NULL, "compare shares of each profile, not times" },
			{ OPT_SORT, "sort", "self|total|calls", "which change orders the rows" },
			{ OPT_FAIL_ABOVE, "fail-above", "PERCENT",
			  "exit with 3 if a time really grew by this much of OLD" },
			OPTION_TOP,
			OPTION_MIN,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_COLOR,
			OPTION_TSV,
			{ 0 },
		},
};

static int read_profile(struct cli *cli, const char *path, struct profile *profile)
{
	if (cli_read_stream(cli, path, &profile->sink) < 0)
		return -1;
	if (profile_finish(profile, &cli->err) < 0)
		return error_prefix(&cli->err, "%s", path);
	explain_profile(profile, &cli->err);
	return 0;
}

/* Returns 1 for a regression of more than @limit, unless that is negative. */
static int compare(struct cli *cli, const struct profile_options *grouping,
		   const struct diff_options *options, const struct diff_layout *layout,
		   double limit)
{
	struct profile profiles[SIDES];
	struct diff diff = { 0 };
	int rc = 0;

	for (enum side side = OLD; side < SIDES; side++) {
		profile_init(&profiles[side], grouping);
		if (!rc)
			rc = read_profile(cli, cli->operands[side], &profiles[side]);
	}
	if (!rc)
		rc = diff_init(&diff, profiles, options, &cli->err);
	if (!rc && limit >= 0)
		rc = diff_regressed(&diff, limit, &cli->err);
	if (rc >= 0)
		diff_print(&diff, layout, &cli->out);
	diff_free(&diff);
	for (enum side side = OLD; side < SIDES; side++)
		profile_free(&profiles[side]);
	return rc;
}

int main(int argc, char **argv)
{
	struct reporting reporting = { .profile.strip_clones = true };
	struct diff_options options = { .filter = &reporting.filter };
	enum color_choice color = COLOR_AUTO;
	double limit = -1;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		options.shares |= key == OPT_SHARES;
		if (key == OPT_SORT)
			options.order = cli_choice(&cli);
		if (key == OPT_COLOR)
			color = cli_choice(&cli);
		if (key == OPT_FAIL_ABOVE)
			limit = cli_percent(&cli);
		reporting_option(&reporting, &cli, key);
	}
	if (!cli.operands[OLD] || !cli.operands[NEW] || cli.operands[SIDES])
		cli_misuse(&cli, "give two streams, the old and the new");
	if (!strcmp(cli.operands[OLD], "-") && !strcmp(cli.operands[NEW], "-"))
		cli_misuse(&cli, "only one of the streams can be standard input");

	struct diff_layout layout = { reporting.top, reporting.min_percent, reporting.tsv,
				      terminal_color(&cli, color) };
	int rc = compare(&cli, &reporting.profile, &options, &layout, limit);

	name_filter_free(&reporting.filter);

	int status = cli_finish(&cli, rc);

	return !status && rc ? EXIT_REGRESSION : status;
}
