#include "cli/reporting.h"
#include "cli/terminal.h"
#include "pipeline/inputs.h"
#include "pipeline/probe.h"
#include "report/diff/gate.h"
#include "report/diff/print.h"
#include "report/explain.h"

enum {
	OPT_SHARES = OPT_FIRST_OWN,
	OPT_SORT,
	OPT_FAIL_ABOVE,
	OPT_MARKDOWN,
	OPT_OLD_BINARY,
	OPT_NEW_BINARY,
};

enum {
	EXIT_REGRESSION = 3,
};

static const struct cli_program program = {
	.name = "prof-diff",
	.operands = "OLD NEW [BINARY...]",
	.summary = "Show what changed between two profiles, or two directories of runs.",
	.options =
		(const struct cli_option[]){
			{ OPT_BY, "by", "function|line|file|module", "what one row stands for" },
			{ OPT_SHARES, "shares", NULL, "compare shares of each profile, not times" },
			{ OPT_SORT, "sort", "self|total|calls", "which change orders the rows" },
			{ OPT_FAIL_ABOVE, "fail-above", "PERCENT",
			  "exit with 3 if a time really grew by this much of OLD" },
			{ OPT_MARKDOWN, "markdown", NULL,
			  "print a short report for a pull request" },
			{ OPT_OLD_BINARY, "old-binary", "FILE", "the program that OLD profiles" },
			{ OPT_NEW_BINARY, "new-binary", "FILE", "the program that NEW profiles" },
			OPTION_TOP,
			OPTION_MIN,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_FULL_NAMES,
			OPTION_COLUMNS,
			OPTION_COLOR,
			OPTION_TSV,
			INPUT_OPTIONS,
			{ 0 },
		},
};

struct request {
	struct reporting reporting;
	struct inputs inputs;
	struct diff_options options;
	struct diff_layout layout;
	const char *binaries[SIDES];
	double fail_above;
};

/* Add up the runs of one side in @profile, and keep their spread in @runs. */
static int read_side(struct request *request, struct cli *cli, enum side side,
		     struct profile *profile, struct diff_runs *runs)
{
	const char *operand = cli->operands[side];
	struct paths paths = { 0 };
	int rc = list_runs(&paths, operand, &cli->err);

	vec_each(path, &paths.list) {
		/* The program may be kept beside its runs. */
		if (rc < 0 || (*path != operand && probe_is_binary(*path)))
			continue;
		rc = inputs_read_side(&request->inputs, cli, *path, request->binaries[side],
				      &profile->sink);
		if (!rc && paths.list.n > 1)
			runs_add(runs, profile, *path);
	}
	paths_free(&paths);
	if (rc < 0)
		return -1;
	if (profile_finish(profile, &cli->err) < 0)
		return error_prefix(&cli->err, "%s", operand);
	explain_profile(profile, &cli->err);
	/* A pattern need match on one side only. */
	if (side == NEW)
		explain_patterns(profile, &cli->err);
	return 0;
}

/* Returns 1 for a regression. */
static int compare(struct request *request, struct cli *cli)
{
	struct profile profiles[SIDES];
	struct diff_runs runs[SIDES];
	struct diff diff = { 0 };
	int rc = 0;

	for (enum side side = OLD; side < SIDES; side++) {
		profile_init(&profiles[side], &request->reporting.profile);
		runs[side] = (struct diff_runs){ .shares = request->options.shares };
		request->options.runs[side] = &runs[side];
		if (!rc)
			rc = read_side(request, cli, side, &profiles[side], &runs[side]);
	}
	if (!rc)
		rc = diff_init(&diff, profiles, &request->options, &cli->err);
	if (!rc && request->layout.fail_above)
		rc = diff_regressed(&diff, request->fail_above, &cli->err);
	if (rc >= 0)
		diff_print(&diff, &request->layout, &cli->out);
	diff_free(&diff);
	for (enum side side = OLD; side < SIDES; side++) {
		runs_free(&runs[side]);
		profile_free(&profiles[side]);
	}
	return rc;
}

static void take_options(struct request *request, struct cli *cli)
{
	struct reporting *reporting = &request->reporting;
	struct diff_layout *layout = &request->layout;
	enum color_choice color = COLOR_AUTO;

	for (int key; (key = cli_next(cli));) {
		request->options.shares |= key == OPT_SHARES;
		layout->markdown |= key == OPT_MARKDOWN;
		if (key == OPT_SORT)
			request->options.order = cli_choice(cli);
		if (key == OPT_COLOR)
			color = cli_choice(cli);
		if (key == OPT_OLD_BINARY || key == OPT_NEW_BINARY)
			request->binaries[key == OPT_OLD_BINARY ? OLD : NEW] = cli->arg;
		if (key == OPT_FAIL_ABOVE) {
			request->fail_above = cli_percent(cli);
			layout->fail_above = &request->fail_above;
			reporting->profile.stack_edges = true;
		}
		reporting_option(reporting, cli, key);
		inputs_option(&request->inputs, cli, key);
	}
	reporting_prepare(reporting, cli, &request->inputs);
	layout->columns = reporting->columns;
	layout->top = reporting->top;
	layout->min_percent = reporting->min_percent;
	layout->tsv = reporting->tsv;
	layout->color = terminal_color(cli, color);
	if (layout->tsv && layout->markdown)
		cli_misuse(cli, "choose one of --tsv and --markdown");
}

int main(int argc, char **argv)
{
	struct strings warnings = { 0 };
	struct request request = { .reporting.profile.strip_clones = true,
				   .inputs.warnings = &warnings };
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	take_options(&request, &cli);
	inputs_take_binaries(&request.inputs, &cli);
	if (!cli.operands[OLD] || !cli.operands[NEW] || cli.operands[SIDES])
		cli_misuse(&cli, "give two profiles, the old and the new");
	if (!strcmp(cli.operands[OLD], "-") && !strcmp(cli.operands[NEW], "-"))
		cli_misuse(&cli, "only one of the profiles can be standard input");

	int rc = compare(&request, &cli);

	reporting_free(&request.reporting);
	inputs_free(&request.inputs);
	strings_free(&warnings);

	int status = cli_finish(&cli, rc);

	return !status && rc ? EXIT_REGRESSION : status;
}
