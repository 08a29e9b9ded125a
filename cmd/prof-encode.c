#include "cli/encoding.h"
#include "encode/encode.h"
#include "encode/intake.h"

enum {
	OPT_UNIT = OPT_FIRST_OWN,
};

static const struct cli_program program = {
	.name = "prof-encode",
	.may_write_stream = true,
	.no_output_option = true,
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

	int rc = cli_read_streams(&cli, &intake.sink);

	if (!rc)
		rc = intake_finish(&intake, &cli.err);
	if (!rc)
		rc = deliver(&cli, to, (struct encodable){ .sorted = &intake.tally });
	intake_free(&intake);
	return cli_finish(&cli, rc);
}
