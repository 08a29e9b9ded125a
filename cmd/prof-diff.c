#include <sys/stat.h>

#include "cli/reporting.h"
#include "cli/terminal.h"
#include "name/namesakes.h"
#include "pipeline/inputs.h"
#include "pipeline/probe.h"
#include "report/diff/gate.h"
#include "report/diff/print.h"
#include "report/explain.h"
#include "sink/inline_folder.h"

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
			{ OPT_SHARES, "shares", nullptr,
			  "compare shares of each profile, not times" },
			{ OPT_SORT, "sort", "self|total|calls", "which change orders the rows" },
			{ OPT_FAIL_ABOVE, "fail-above", "PERCENT",
			  "exit with 3 if a time really grew by this much of OLD" },
			{ OPT_MARKDOWN, "markdown", nullptr,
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
			{},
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

/* The two profiles, as far as they have been read. */
struct sides {
	struct profile profiles[SIDES];
	struct diff_runs runs[SIDES];
	bool has_inlined[SIDES];
	struct strings namesakes; /* the functions that only one side tells apart by file */
};

static void side_free(struct sides *sides, enum side side)
{
	runs_free(&sides->runs[side]);
	profile_free(&sides->profiles[side]);
}

/* Add up the runs of one side, and keep their spread. */
static int read_side(struct request *request, struct cli *cli, struct sides *sides, enum side side,
		     bool folds_inlined)
{
	const char *operand = cli->operands[side];
	struct profile *profile = &sides->profiles[side];
	struct inline_folder folder;
	struct paths paths = {};
	int rc = list_runs(&paths, operand, &cli->err);

	profile_init(profile, &request->reporting.profile);
	sides->runs[side] = (struct diff_runs){ .shares = request->options.shares };
	request->options.runs[side] = &sides->runs[side];
	inline_folder_init(&folder, folds_inlined, &profile->sink);
	vec_each(path, &paths.list) {
		/* The program may be kept beside its runs. */
		if (rc < 0 || (*path != operand && probe_is_binary(*path)))
			continue;
		rc = inputs_read_side(&request->inputs, cli, *path, request->binaries[side],
				      &folder.sink);
		if (!rc && paths.list.n > 1)
			runs_add(&sides->runs[side], profile, *path);
	}
	sides->has_inlined[side] = folder.has_seen_inlined;
	inline_folder_free(&folder);
	paths_free(&paths);
	if (!rc && profile_finish(profile, &cli->err) < 0)
		return error_prefix(&cli->err, "%s", operand);
	return rc;
}

/* Whether @side was named without debug information, and so cannot show its inlined functions. */
static bool hides_inlined(const struct sides *sides, enum side side)
{
	const struct profile *profile = &sides->profiles[side];

	return profile->options.by == BY_FUNCTION && !profile->has_lines &&
	       !sides->has_inlined[side];
}

static bool can_read_again(const char *path)
{
	struct stat status;

	return strcmp(path, "-") != 0 && !stat(path, &status) &&
	       (S_ISREG(status.st_mode) || S_ISDIR(status.st_mode));
}

static int read_again(struct request *request, struct cli *cli, struct sides *sides, enum side side)
{
	bool folds_inlined = hides_inlined(sides, !side);

	side_free(sides, side);
	return read_side(request, cli, sides, side, folds_inlined);
}

/* Whether some namesakes would look like changes unless they are joined. */
static bool find_namesakes(struct sides *sides)
{
	struct strings names[SIDES] = {};

	for (enum side side = OLD; side < SIDES; side++) {
		vec_each(name, &sides->profiles[side].changed_names)
			strings_add(&names[side], *name);
	}
	namesakes_find(names, &sides->namesakes);
	strings_free(&names[OLD]);
	strings_free(&names[NEW]);
	return sides->namesakes.keys.n;
}

/* If one side hides its inlined functions, fold the other's. They would look like changes. */
static int read_sides(struct request *request, struct cli *cli, struct sides *sides)
{
	if (read_side(request, cli, sides, OLD, false) < 0 ||
	    read_side(request, cli, sides, NEW, hides_inlined(sides, OLD)) < 0)
		return -1;
	if (sides->has_inlined[OLD] && hides_inlined(sides, NEW)) {
		if (!can_read_again(cli->operands[OLD]))
			return error_set(&cli->err, "only the old profile has inlined frames; to "
						    "compare without them, give it as a file");
		if (read_again(request, cli, sides, OLD) < 0)
			return -1;
	}
	if (can_read_again(cli->operands[OLD]) && can_read_again(cli->operands[NEW]) &&
	    find_namesakes(sides)) {
		request->reporting.profile.namesakes = &sides->namesakes;
		if (read_again(request, cli, sides, OLD) < 0 ||
		    read_again(request, cli, sides, NEW) < 0)
			return -1;
	}
	for (enum side side = OLD; side < SIDES; side++) {
		explain_profile(&sides->profiles[side], &cli->err);
		if (sides->has_inlined[side] && hides_inlined(sides, !side))
			error_warn(&cli->err,
				   "only the %s profile has inlined frames, so they count as the "
				   "function that holds them",
				   side_name(side));
	}
	/* A pattern need match on one side only. */
	explain_patterns(&sides->profiles[NEW], &cli->err);
	return 0;
}

/* Returns 1 for a regression. */
static int compare(struct request *request, struct cli *cli)
{
	struct sides sides = {};
	struct diff diff = {};
	int rc = read_sides(request, cli, &sides);

	if (!rc)
		rc = diff_init(&diff, sides.profiles, &request->options, &cli->err);
	if (!rc && request->layout.fail_above)
		rc = diff_regressed(&diff, request->fail_above, &cli->err);
	if (rc >= 0)
		diff_print(&diff, &request->layout, &cli->out);
	diff_free(&diff);
	side_free(&sides, OLD);
	side_free(&sides, NEW);
	strings_free(&sides.namesakes);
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
	struct strings warnings = {};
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
