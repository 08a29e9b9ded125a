/* What the programs that write other formats share. */
#ifndef PROF_CLI_ENCODING_H
#define PROF_CLI_ENCODING_H
#include "cli/cli.h"
#include "format/format.h"

/* clang-format off */
#define ENCODING_OPTIONS \
	{ 'o', "output", "FILE", "write FILE, in the format that its name implies" }, \
	{ 't', "to", "gmon|pprof|folded|callgrind|stream", "write this format" }
/* clang-format on */

/* NULL where the user did not say, or chose standard output. */
struct encoding {
	const char *path;
	const struct format *format;
};

/* Take the current option and return true, if @key is one of ENCODING_OPTIONS. */
bool encoding_option(struct encoding *encoding, struct cli *cli, int key);

/* Say that @format goes to standard output. It is misuse if that is a terminal and it is binary. */
void cli_writes_format(struct cli *cli, const struct format *format);

#endif
