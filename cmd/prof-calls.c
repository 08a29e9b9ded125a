#include "binary/open.h"
#include "cli/searching.h"
#include "stream/writer.h"
#include "symbolize/static_calls.h"

enum {
	OPT_FUNCTIONS = OPT_FIRST_OWN,
};

static const struct cli_program program = {
	.name = "prof-calls",
	.may_write_stream = true,
	.operands = "[BINARY...]",
	.summary = "Print the calls in machine code as arcs of count 0.",
	.options =
		(const struct cli_option[]){
			{ OPT_FUNCTIONS, "functions", NULL,
			  "also print the functions that are in no arc" },
			{ 'S', "symbols", "FILE",
			  "take the main program's symbols from this output of nm" },
			{ OPT_DEBUG_DIR, "debug-dir", "DIR",
			  "find debug files here before /usr/lib/debug" },
			{ OPT_RAW_NAMES, "no-demangle", NULL, "keep names as the linker has them" },
			{ 0 },
		},
};

static int print_calls(const char *path, const struct binary_options *options, bool functions,
		       struct sink *sink, struct error *err)
{
	struct binary *binary = binary_open(path, options, err);
	int rc = binary ? static_calls_emit(binary, functions, sink, err) : -1;

	binary_close(binary);
	return rc;
}

int main(int argc, char **argv)
{
	struct binary_options options = { 0 };
	bool functions = false;
	struct writer writer;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		functions |= key == OPT_FUNCTIONS;
		options.raw_names |= key == OPT_RAW_NAMES;
		if (key == 'S')
			options.symbols = cli.arg;
		if (key == OPT_DEBUG_DIR)
			options.debug_dir = cli.arg;
	}
	cli_writes_stream(&cli);
	writer_init(&writer, &cli.out);

	char **path = cli.operands;
	int rc =
		print_calls(*path ? *path++ : "a.out", &options, functions, &writer.sink, &cli.err);

	options.symbols = NULL;
	for (; !rc && *path; path++)
		rc = print_calls(*path, &options, functions, &writer.sink, &cli.err);
	return cli_finish(&cli, writer_close(&writer, rc));
}
