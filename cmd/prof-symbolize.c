#include "cli/search_options.h"
#include "stream/writer.h"
#include "symbolize/symbolize.h"

enum {
	OPT_FULL_PATHS = OPT_FIRST_OWN,
};

static const struct cli_program program = {
	.name = "prof-symbolize",
	.may_write_stream = true,
	.operands = "[BINARY...]",
	.summary = "Give the frames of the stream on standard input their functions and lines.",
	.options =
		(const struct cli_option[]){
			{ 'l', "lines", nullptr, "add source files and lines" },
			{ 'i', "inlines", nullptr, "add lines, and frames for inlined calls" },
			{ 'S', "symbols", "FILE",
			  "take the main program's symbols from nm's output or a linker map" },
			{ OPT_FULL_PATHS, "full-paths", nullptr,
			  "give source files their absolute paths" },
			SEARCH_OPTIONS,
			NO_DEMANGLE_OPTION,
			NO_STATIC_OPTION,
			{},
		},
};

int main(int argc, char **argv)
{
	struct symbolize_options options = {};
	struct search search = {};
	struct writer writer;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		options.lines |= key == 'l' || key == 'i';
		options.inlines |= key == 'i';
		if (key == 'S')
			search.options.symbols = cli.arg;
		search.options.full_paths |= key == OPT_FULL_PATHS;
		search_option(&search, &cli, key);
	}
	for (char **path = cli.operands; *path; path++)
		vec_add(&search.binaries, *path);
	cli_writes_stream(&cli);
	writer_init(&writer, &cli.out);

	struct symbolizer *symbolizer = symbolizer_create(&search, &options, &writer.sink);
	int rc = search_check(&search, &cli.err);

	if (!rc) {
		search_load_ahead(&search);
		rc = cli_read_stream(&cli, "-", symbolizer_sink(symbolizer));
	}
	if (!rc)
		rc = symbolizer_finish(symbolizer, &cli.err);

	/* First, so that the next program need not wait while this one tidies up. */
	int status = cli_finish(&cli, writer_close(&writer, rc));

	symbolizer_destroy(symbolizer);
	search_free(&search);
	return status;
}
