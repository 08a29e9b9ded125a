#include <unistd.h>

#include "filter/filter.h"
#include "filter/meter.h"
#include "pipeline/inputs.h"
#include "stream/writer.h"

/* The key of the option for a kind of step. */
#define KEY(kind) (OPT_FIRST_OWN + (kind))

static const struct cli_program program = {
	.name = "prof-filter",
	.may_write_stream = true,
	.operands = "[FILE...] [BINARY...]",
	.summary = "Keep, cut and rename the stacks of a profile. The steps apply in order.",
	.options =
		(const struct cli_option[]){
			{ KEY(FILTER_FOCUS), "focus", "PATTERN",
			  "keep the samples whose stack has a match" },
			{ KEY(FILTER_IGNORE), "ignore", "PATTERN",
			  "drop the samples whose stack has a match" },
			{ KEY(FILTER_FROM), "from", "PATTERN",
			  "as --focus, and cut off the callers of the match" },
			{ KEY(FILTER_HIDE), "hide", "PATTERN",
			  "give the time of the frames that match to their callers" },
			{ KEY(FILTER_SHOW), "show", "PATTERN",
			  "hide all frames but those that match" },
			{ KEY(FILTER_REVERSE), "reverse", nullptr,
			  "turn each stack over, for a bottom-up view" },
			{ KEY(FILTER_COLLAPSE_RECURSION), "collapse-recursion", nullptr,
			  "keep one frame for a recursion" },
			{ KEY(FILTER_FOLD_CLONES), "fold-clones", nullptr,
			  "count clones and OpenMP regions as their function" },
			{ KEY(FILTER_FOLD_TEMPLATES), "fold-templates", nullptr,
			  "count instances as their template" },
			INPUT_OPTIONS,
			{},
		},
};

static void add_step(struct filter *filter, enum filter_kind kind, struct inputs *inputs,
		     struct cli *cli)
{
	bool has_pattern = kind < FILTER_REVERSE;
	struct error err = {};

	if (filter_add(filter, kind, &cli->arg, has_pattern, &err) < 0)
		cli_misuse(cli, "%s", err.text);
	if (!has_pattern)
		return;

	struct pattern pattern = pattern_parse(cli->arg);

	inputs->lines |= pattern.kind == PATTERN_FILE;
	if (pattern.kind == PATTERN_LABEL)
		inputs_need_label(inputs, pattern.key);
}

static int run(struct filter *filter, struct inputs *inputs, struct cli *cli, struct sink *out)
{
	struct meter all = {}, kept = {};
	struct output shares = {};
	bool tells_share = isatty(STDERR_FILENO);
	struct sink *in = filter_open(filter, tells_share ? meter_init(&kept, out) : out);
	int rc = inputs_read(inputs, cli, tells_share ? meter_init(&all, in) : in);

	if (!rc)
		rc = filter_finish(filter, &cli->err);
	meter_compare(&kept, &all, &shares);
	if (!rc && shares.buffer.n)
		error_warn(&cli->err, "kept %.*s", STR_FMT(output_bytes(&shares)));
	output_free(&shares);
	meter_free(&kept);
	meter_free(&all);
	return rc;
}

int main(int argc, char **argv)
{
	struct filter filter = {};
	struct inputs inputs = {};
	struct writer writer;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		if (key >= KEY(0) && key < KEY(FILTER_KINDS))
			add_step(&filter, (enum filter_kind)(key - KEY(0)), &inputs, &cli);
		inputs_option(&inputs, &cli, key);
	}
	cli_writes_stream(&cli);
	writer_init(&writer, &cli.out);

	int rc = run(&filter, &inputs, &cli, &writer.sink);
	int status = cli_finish(&cli, writer_close(&writer, rc));

	filter_free(&filter);
	inputs_free(&inputs);
	return status;
}
