#include <unistd.h>

#include "base/file.h"
#include "cli/decoding.h"
#include "encode/encode.h"
#include "encode/intake.h"
#include "stream/reader.h"

enum {
	OPT_UNIT = OPT_FIRST_OWN,
};

static const struct cli_program program = {
	.name = "prof-encode",
	.operands = "[FILE...]",
	.summary =
		"Turn the stream into a file for gprof, pprof, KCachegrind or flame graph tools.",
	.options =
		(const struct cli_option[]){
			{ 't', "to", "gmon|pprof|folded|callgrind|stream", "write this format" },
			{ 'o', "output", "FILE",
			  "write FILE, in the format that its name implies" },
			{ OPT_UNIT, "unit", "NAME", "keep only the samples of this unit" },
			{ 0 },
		},
};

/* Even an empty profile has its "#prof" line, so no bytes at all mean that its program died. */
static int read_input(struct cli *cli, const char *path, const char *output, struct sink *sink)
{
	struct input in = { 0 };
	int rc = input_open(&in, path, &cli->err);

	if (!rc)
		rc = stream_read(&in, sink, &cli->err);
	if (!rc && !in.offset && output && file_is_regular(output))
		rc = error_set(&cli->err, "%s is empty, so %s is left as it is", in.path, output);
	input_close(&in);
	input_free(&in);
	return rc;
}

int main(int argc, char **argv)
{
	const struct format *format = NULL;
	const char *output = NULL, *unit = NULL;
	struct intake intake;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		if (key == 't')
			format = cli_format(&cli, true);
		else if (key == 'o')
			output = strcmp(cli.arg, "-") != 0 ? cli.arg : NULL;
		else
			unit = cli.arg;
	}
	if (!format && !output)
		cli_misuse(&cli, "give a format with -t, or a file with -o");
	if (!format)
		format = format_by_path(output);
	if (!output && format->binary && isatty(STDOUT_FILENO))
		cli_misuse(&cli, "%s is not for a terminal; use -o or a pipe", format->name);
	if (!output && format == format_by_name("stream"))
		cli_writes_stream(&cli);
	intake_init(&intake, str_of(unit));

	int rc = *cli.operands ? 0 : read_input(&cli, "-", output, &intake.sink);

	for (char **path = cli.operands; !rc && *path; path++)
		rc = read_input(&cli, *path, output, &intake.sink);
	if (!rc)
		rc = intake_finish(&intake, &cli.err);
	if (!rc)
		rc = output ? encode_to_file(&intake.tally, format, output, &cli.err)
			    : encode(&intake.tally, format, &cli.out, &cli.err);
	intake_free(&intake);
	return cli_finish(&cli, rc);
}
