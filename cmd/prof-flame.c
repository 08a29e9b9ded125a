#include "cli/reporting.h"
#include "report/flame/svg.h"

enum {
	OPT_BASE = OPT_FIRST_OWN,
	OPT_SHARES,
	OPT_TITLE,
	OPT_ICICLE,
	OPT_SORT,
};

#define DEFAULT_MIN_PERCENT 0.01

static const struct cli_program program = {
	.name = "prof-flame",
	.operands = "[FILE...] [BINARY...]",
	.summary = "Draw the flame graph of a profile, as an SVG file with zoom and search.",
	.options =
		(const struct cli_option[]){
			{ OPT_BASE, "base", "FILE",
			  "colour by the change from this older profile" },
			{ OPT_SHARES, "shares", nullptr,
			  "compare shares of each profile, not times" },
			{ OPT_BY, "by", "function|line|file|module|label=KEY",
			  "what one frame stands for" },
			{ OPT_TITLE, "title", "TEXT", "the graph's heading" },
			{ OPT_ICICLE, "icicle", nullptr, "put the root at the top" },
			{ OPT_SORT, "sort", "name|total", "what orders a frame's callees" },
			OPTION_MIN,
			{ OPT_TOP, "top", "N", "draw only the N widest frames" },
			{ OPT_ONLY, "only", "PATTERN",
			  "draw only the stacks that have a match; may be repeated" },
			{ OPT_EXCLUDE, "exclude", "PATTERN",
			  "leave out the stacks that have a match; may be repeated" },
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			{ OPT_WHOLE_NAMES, "full-names", nullptr,
			  "put whole names in all tooltips" },
			INPUT_OPTIONS,
			{},
		},
};

static bool reads_stdin(char **operands)
{
	bool found = !*operands;

	for (; *operands; operands++)
		found |= !strcmp(*operands, "-");
	return found;
}

static int read_tree(struct inputs *inputs, struct cli *cli, const char *base,
		     struct flame_tree *tree)
{
	if (base && inputs_read_side(inputs, cli, base, nullptr, &tree->sink) < 0)
		return -1;
	if (base && flame_tree_finish(tree, &cli->err) < 0)
		return error_prefix(&cli->err, "%s", base);
	return inputs_read(inputs, cli, &tree->sink) < 0 ? -1 : flame_tree_finish(tree, &cli->err);
}

int main(int argc, char **argv)
{
	struct reporting reporting = { .min_percent = DEFAULT_MIN_PERCENT };
	struct flame_options options = {};
	struct inputs inputs = {};
	const char *base = nullptr;
	struct flame_tree tree;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		options.shares |= key == OPT_SHARES;
		options.icicle |= key == OPT_ICICLE;
		if (key == OPT_BASE)
			base = cli.arg;
		if (key == OPT_TITLE)
			options.title = cli.arg;
		if (key == OPT_SORT)
			options.layout.widest_first = cli_choice(&cli);
		reporting_option(&reporting, &cli, key);
		inputs_option(&inputs, &cli, key);
	}
	if (options.shares && !base)
		cli_misuse(&cli, "--shares needs --base");
	if (base && !strcmp(base, "-") && reads_stdin(cli.operands))
		cli_misuse(&cli, "only one of the streams can be standard input");
	options.layout.min_percent = reporting.min_percent;
	options.layout.top = reporting.top;
	options.full_names = reporting.profile.full_names;
	reporting_prepare(&reporting, &cli, &inputs);
	flame_tree_init(&tree, &reporting.profile, base);

	int rc = read_tree(&inputs, &cli, base, &tree);

	if (!rc)
		flame_svg(&tree, &options, &cli.out);
	flame_tree_free(&tree);
	inputs_free(&inputs);
	reporting_free(&reporting);
	return cli_finish(&cli, rc);
}
