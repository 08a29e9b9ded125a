/* What prof-encode and prof-merge share: choosing the format to write. */
#ifndef PROF_CLI_ENCODING_H
#define PROF_CLI_ENCODING_H
#include "cli/cli.h"
#include "format/format.h"

/* The option -t. @more_formats is "" or has the form "|name". */
/* clang-format off */
#define ENCODING_OPTION(more_formats) \
	{ 't', "to", "gmon|pprof|folded|callgrind|stream" more_formats, \
	  "write this format, whatever the name of the file implies" }
/* clang-format on */

/* The format that the current option, -t, names. Null for one of its @more_formats. */
const struct format *encoding_format(struct cli *cli);

/*
 * The format for cli->out: @chosen if it is not null, or the one that the name after -o implies, or
 * the stream. A binary format on a terminal is misuse. Call it before any input is read.
 */
const struct format *encoding_start(struct cli *cli, const struct format *chosen);

#endif
