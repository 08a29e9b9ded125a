#include "base/file.h"
#include "binary/open.h"
#include "cli/search_options.h"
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
			{ OPT_FUNCTIONS, "functions", "[all]",
			  "also print the functions that are in no arc, or all" },
			{ 'S', "symbols", "FILE",
			  "take the main program's symbols from nm's output or a linker map" },
			DEBUG_DIR_OPTION,
			NO_DEMANGLE_OPTION,
			NO_STATIC_OPTION,
			{},
		},
};

/* With no @path, there are only the symbols of -S. */
static int print_calls(const char *path, const struct binary_options *options,
		       enum listed_functions listed, struct sink *sink, struct error *err)
{
	struct binary *binary = path ? binary_open(path, options, err)
				     : binary_open_symbols(options->symbols, options, err);
	int rc = binary ? static_calls_emit(binary, listed, sink, err) : -1;

	binary_close(binary);
	return rc;
}

int main(int argc, char **argv)
{
	struct search search = {};
	struct binary_options *options = &search.options;
	enum listed_functions listed = LIST_NONE;
	struct writer writer;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));) {
		if (key == OPT_FUNCTIONS && cli.arg && strcmp(cli.arg, "all") != 0)
			cli_misuse(&cli, "--functions takes 'all' or nothing, not '%s'", cli.arg);
		if (key == OPT_FUNCTIONS)
			listed = cli.arg ? LIST_ALL : LIST_UNCALLED;
		if (key == 'S')
			options->symbols = cli.arg;
		search_option(&search, &cli, key);
	}
	cli_writes_stream(&cli);
	writer_init(&writer, &cli.out);

	char **path = cli.operands;
	bool symbols_alone = options->symbols && listed && !file_is_regular("a.out");
	int rc = print_calls(*path	     ? *path++
			     : symbols_alone ? nullptr
					     : "a.out",
			     options, listed, &writer.sink, &cli.err);

	options->symbols = nullptr;
	for (; !rc && *path; path++)
		rc = print_calls(*path, options, listed, &writer.sink, &cli.err);
	return cli_finish(&cli, writer_close(&writer, rc));
}
