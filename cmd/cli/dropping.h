/* The option of the reports that propagate time along arcs. */
#ifndef PROF_CLI_DROPPING_H
#define PROF_CLI_DROPPING_H
#include "analysis/arc_filter.h"
#include "cli/cli.h"

enum {
	OPT_DROP_ARC = OPT_FIRST_SHARED + 160,
};

/* clang-format off */
#define OPTION_DROP_ARC \
	{ OPT_DROP_ARC, "drop-arc", "FROM/TO", "ignore the calls between these; may be repeated" }
/* clang-format on */

/* Take the current option, if @key is that one. */
static inline void dropping_option(struct arc_filter *filter, struct cli *cli, int key)
{
	if (key == OPT_DROP_ARC && !arc_filter_add(filter, cli->arg))
		cli_misuse(cli, "--drop-arc takes two patterns with a slash between, not '%s'",
			   cli->arg);
}

#endif
