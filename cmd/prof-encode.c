#include "base/file.h"
#include "cli/encoding.h"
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
			ENCODING_OPTIONS,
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

static int deliver(struct cli *cli, struct encoding to, struct encodable profile)
{
	if (!to.path)
		return encode(profile, to.format, &cli->out, &cli->err);
	return encode_to_file(profile, to.format ? to.format : format_by_path(to.path), to.path,
			      &cli->err);
}

int main(int argc, char **argv)
{
	struct encoding to = { 0 };
	const char *unit = NULL;
	struct intake intake;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		if (!encoding_option(&to, &cli, key))
			unit = cli.arg;
	}
	if (!to.format && !to.path)
		cli_misuse(&cli, "give a format with -t, or a file with -o");
	if (!to.path)
		cli_writes_format(&cli, to.format);
	intake_init(&intake, str_of(unit));

	int rc = *cli.operands ? 0 : read_input(&cli, "-", to.path, &intake.sink);

	for (char **path = cli.operands; !rc && *path; path++)
		rc = read_input(&cli, *path, to.path, &intake.sink);
	if (!rc)
		rc = intake_finish(&intake, &cli.err);
	if (!rc)
		rc = deliver(&cli, to, (struct encodable){ .sorted = &intake.tally });
	intake_free(&intake);
	return cli_finish(&cli, rc);
}
