/* What reports for people adapt to: whether to use colour, and how wide a line may be. */
#ifndef PROF_CLI_TERMINAL_H
#define PROF_CLI_TERMINAL_H
#include "cli/cli.h"

enum {
	OPT_COLOR = OPT_FIRST_SHARED + 192,
};

/* In the order of the option's choices. */
enum color_choice {
	COLOR_AUTO,
	COLOR_ALWAYS,
	COLOR_NEVER,
};

/* clang-format off */
#define OPTION_COLOR { OPT_COLOR, "color", "auto|always|never", "when to use colour" }
/* clang-format on */

/* Whether standard output gets colour. @choice is what cli_choice() gave for OPT_COLOR. */
bool terminal_color(const struct cli *cli, enum color_choice choice);

/* The columns of the terminal that output goes to, or 80 if it does not say. 0 if there is none. */
size_t terminal_width(const struct cli *cli);

#endif
