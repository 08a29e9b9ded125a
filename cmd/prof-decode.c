#include <unistd.h>

#include "cli/decoding.h"
#include "cli/search_options.h"
#include "format/decode.h"
#include "format/gmon/doubts.h"
#include "stream/writer.h"
#include "unwind/unwind.h"

enum {
	OPT_NO_CALLERS = OPT_FIRST_OWN,
};

static const struct cli_option options[] = {
	DECODING_OPTIONS,
	{ OPT_NO_CALLERS, "no-callers", nullptr,
	  "keep only the frame that was sampled; unwind nothing" },
	SEARCH_OPTIONS,
	{},
};

static const struct cli_program program = {
	.name = "prof-decode",
	.may_write_stream = true,
	.gathers_inputs = true,
	.operands = "[FILE...]",
	.summary = "Turn sample files of any format into the stream.",
	.options = options,
};

int main(int argc, char **argv)
{
	struct gmon_doubts doubts = {};
	struct decoding decoding = { .options.gmon_doubts = &doubts };
	struct search search = {};
	struct input in = {};
	struct writer writer;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		decoding_option(&decoding, &cli, key);
		search_option(&search, &cli, key);
		decoding.options.no_callers |= key == OPT_NO_CALLERS;
	}
	cli_writes_stream(&cli);
	writer_init(&writer, &cli.out);
	decoding.options.unwinder = unwinder_create(&search);

	int rc = search_check(&search, &cli.err);

	if (!rc)
		rc = decoding_gather(&decoding, &cli, isatty(STDIN_FILENO) ? "gmon.out" : "-");
	overwrite_note_files(&cli.overwrite, cli.output_path, &decoding.paths);
	for (size_t i = 0; !rc && i < decoding.paths.list.n; i++)
		rc = decode_file(&in, decoding.paths.list.v[i], &decoding.options, &writer.sink,
				 &cli.err);
	if (!rc)
		gmon_doubts_warn(&doubts, &cli.err);
	input_free(&in);
	unwinder_destroy(decoding.options.unwinder);
	search_free(&search);
	decoding_free(&decoding);
	return cli_finish(&cli, writer_close(&writer, rc));
}
