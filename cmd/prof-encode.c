#include "cli/encoding.h"
#include "encode/encode.h"
#include "encode/order.h"
#include "merge/sum.h"
#include "pipeline/inputs.h"
#include "sink/unit_filter.h"

enum {
	OPT_UNIT = OPT_FIRST_OWN,
	OPT_FULL_NAMES,
};

static const struct cli_program program = {
	.name = "prof-encode",
	.may_write_stream = true,
	.operands = "[FILE...] [BINARY...]",
	.summary = "Turn a profile into a file for gprof, pprof, KCachegrind, flame graph tools or "
		   "a linker.",
	.options =
		(const struct cli_option[]){
			ENCODING_OPTION("|order"),
			{ OPT_UNIT, "unit", "NAME", "keep only the samples of this unit" },
			{ OPT_FULL_NAMES, "full-names", nullptr,
			  "do not shorten the names in folded stacks" },
			INPUT_OPTIONS,
			{},
		},
};

/* Link order is written from binaries as well as records, so it is not in the table of formats. */
static const struct format link_order = { .name = "order" };

struct request {
	const struct format *format;
	struct inputs inputs;
	const char *unit;
	bool full_names;
};

static void parse_options(struct cli *cli, struct request *request)
{
	for (int key; (key = cli_next(cli));) {
		if (key == 't')
			request->format = encoding_format(cli) ? encoding_format(cli) : &link_order;
		else if (key == OPT_UNIT)
			request->unit = cli->arg;
		else if (key == OPT_FULL_NAMES)
			request->full_names = true;
		else
			inputs_option(&request->inputs, cli, key);
	}
	if (!request->format && !cli->output_path)
		cli_misuse(cli, "give a format with -t, or a file with -o");
}

static int read_inputs(struct cli *cli, struct request *request, struct sink *sink)
{
	struct unit_filter filter;
	int rc = inputs_read(&request->inputs, cli,
			     unit_filter_init(&filter, request->unit, ALL_UNITS, sink));

	if (!rc)
		rc = unit_filter_finish(&filter, &cli->err);
	unit_filter_free(&filter);
	return rc;
}

/* A gmon file is of one build at one load address, so its input is added as prof-merge adds it. */
static int write_gmon(struct cli *cli, struct request *request)
{
	struct encode_options options = { .format = request->format };
	struct sum sum;

	request->inputs.unsymbolized_ok = true;
	sum_init(&sum, BY_ADDRESS);
	sum_begin(&sum, "the input");

	bool failed = read_inputs(cli, request, &sum.sink) < 0 || sum_end(&sum, &cli->err) < 0 ||
		      builds_check(&sum.builds, &cli->err) < 0 || sum_finish(&sum, &cli->err) < 0 ||
		      encode_tally(&sum.total, &options, &cli->out, &cli->err) < 0;

	sum_free(&sum);
	return failed ? -1 : 0;
}

static int write_order(struct tally *tally, const struct inputs *inputs, struct output *out,
		       struct error *err)
{
	struct order_options options = {
		.binary = inputs->binaries.n ? inputs->binaries.v[0] : nullptr,
		.symbols = inputs->symbols,
		.debug_dir = inputs->debug_dir,
	};

	tally_sort(tally);
	return order_write(tally, &options, out, err);
}

static int write_other(struct cli *cli, struct request *request)
{
	const struct format *format = request->format;
	struct encode_options options = { .format = format, .full_names = request->full_names };
	struct coarsener by_function;
	struct tally tally;

	request->inputs.lines = format->arcs != ARCS_AS_THEY_ARE && !format->names_only;
	tally_init(&tally);
	coarsener_init(&by_function, BY_FUNCTION, &tally.sink);

	int rc = read_inputs(cli, request, format->names_only ? &by_function.sink : &tally.sink);

	/* These formats cannot say later that the addresses are of two builds. */
	if (!rc && format->arcs != ARCS_AS_THEY_ARE)
		rc = builds_check_unnamed(&tally, "the input", &cli->err);
	if (!rc)
		rc = format == &link_order
			     ? write_order(&tally, &request->inputs, &cli->out, &cli->err)
			     : encode_tally(&tally, &options, &cli->out, &cli->err);
	coarsener_free(&by_function);
	tally_free(&tally);
	return rc;
}

int main(int argc, char **argv)
{
	struct request request = {};
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	parse_options(&cli, &request);
	request.format = encoding_start(&cli, request.format);

	bool is_gmon = request.format == format_by_name("gmon");
	int rc = is_gmon ? write_gmon(&cli, &request) : write_other(&cli, &request);

	inputs_free(&request.inputs);
	return cli_finish(&cli, rc);
}
