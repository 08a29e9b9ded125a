/*
 * What every program does alike: options, --help, diagnostics and the exit status.
 *
 * A program's table of options is the one source of its parser, its --help and, through that, its
 * shell completions. A test holds the manual page to it.
 */
#ifndef PROF_CLI_CLI_H
#define PROF_CLI_CLI_H
#include <getopt.h>

#include "base/output.h"
#include "cli/overwrite.h"
#include "stream/record.h"

/* Keys for options that have no letter. A program numbers its own from OPT_FIRST_OWN. */
enum {
	OPT_VERSION = 256,
	OPT_FIRST_SHARED,
	OPT_FIRST_OWN = 512,
};

struct cli_option {
	int key;	  /* its letter, if it has one */
	const char *name; /* Null ends the table */
	/* Null for a flag. "a|b|c" lists the choices, and "[ARG]" is optional. */
	const char *arg;
	const char *help;
};

struct cli_program {
	const char *name;
	const char *operands;
	const char *summary;
	const struct cli_option *options;
	bool no_output_option; /* it has an -o of its own, or must have none */
	bool gathers_inputs;   /* with decoding_gather(), and then calls overwrite_note_files() */
	bool runs_command;     /* so its options end at the first operand */
	bool may_write_stream; /* so misuse must leave an "#error" line for the next program */
};

struct cli {
	const struct cli_program *program;
	struct error err;
	struct output out;	 /* standard output, or with -o the bytes for that file */
	const char *output_path; /* of -o, or null */
	const char *arg;	 /* of the option that cli_next() returned */
	char **operands;	 /* ended by null; set once cli_next() has returned 0 */
	struct overwrite overwrite;

	VEC(const char *) inputs; /* the operands, and the options that name a FILE */
	int argc;
	char **argv;
	const struct cli_option *option;
	struct output short_options;
	VEC(struct option) long_options;
};

void cli_init(struct cli *cli, const struct cli_program *program, int argc, char **argv);

/* The key of the next option, or 0 after the last. Deals with -o, --help, --version and misuse. */
int cli_next(struct cli *cli);

/* Note an input that the user did not name, so that -o spares it. Returns @path. */
const char *cli_implied_input(struct cli *cli, const char *path);

/* The current option's argument. Each treats a bad one as misuse. */
uint64_t cli_number(struct cli *cli, uint64_t min, uint64_t max);
double cli_percent(struct cli *cli);
/* Its position among the choices, from 0. */
unsigned cli_choice(struct cli *cli);

/* Print the cause and the usage line, and exit with status 2. */
PRINTF_LIKE(2) [[noreturn]] void cli_misuse(struct cli *cli, const char *format, ...);

/* Start the output stream, before waiting for input. A failure ends it with "#error". */
void cli_writes_stream(struct cli *cli);

/* Feed @sink the stream in @path, or those in the operands: standard input if there are none. */
int cli_read_stream(struct cli *cli, const char *path, struct sink *sink);
int cli_read_streams(struct cli *cli, struct sink *sink);

/* Deliver the output, or print cli->err if @rc is negative. Returns the exit status. */
int cli_finish(struct cli *cli, int rc);

#endif
