/*
 * Running other proftools programs, joined by pipes. They are the ones installed in the same
 * directory as this program, and no shell is used.
 *
 * A pipeline fails if any stage does. The first stage to fail gives the error, and the messages of
 * the stages after it are dropped, so one fault is reported once.
 */
#ifndef PROF_PIPELINE_PIPELINE_H
#define PROF_PIPELINE_PIPELINE_H
#include <sys/types.h>

#include "base/input.h"
#include "base/table.h"
#include "cli/cli.h"

/* Arguments for a program. The strings are borrowed. */
typedef VEC(const char *) arguments;

struct stage {
	arguments argv;
	struct input *source; /* if set, the stage is no program: it copies this input */
	pid_t pid;	      /* 0 unless it was started */
	int messages;	      /* a temporary file that holds its standard error */
};

/* Empty when zeroed. */
struct pipeline {
	VEC(struct stage) stages;
	/* If set, the warnings printed so far. One that is in the set is not printed again. */
	struct strings *warnings;
};

/* Add a stage that runs @program. */
void pipeline_add(struct pipeline *pipeline, const char *program);
/* Add a first stage that writes the unread bytes of @source. */
void pipeline_add_source(struct pipeline *pipeline, struct input *source);

/* Each of these adds arguments to the last stage. */
void pipeline_arg(struct pipeline *pipeline, const char *arg);
void pipeline_args(struct pipeline *pipeline, const arguments *args);
/* Adds @flag if it is @wanted. */
void pipeline_flag(struct pipeline *pipeline, bool wanted, const char *flag);
/* Adds @option and @value, unless @value is null. */
void pipeline_option(struct pipeline *pipeline, const char *option, const char *value);

/*
 * Run the pipeline with the descriptor @in as its input, print its warnings and free it. The last
 * stage writes a stream, which is fed to @sink. If a stage refuses its options, this program exits
 * as on misuse.
 */
int pipeline_read(struct pipeline *pipeline, struct cli *cli, int in, struct sink *sink);

/* The same, but whatever the last stage writes is appended to @out. */
int pipeline_capture(struct pipeline *pipeline, struct cli *cli, int in, struct output *out);

/* Free a pipeline that is not going to run. It is harmless after one has. */
void pipeline_free(struct pipeline *pipeline);

/*
 * Put a descriptor that cannot be used in the place of any closed standard one. Otherwise the next
 * file to be opened would take its number, and the stages would use that file by mistake.
 */
void pipeline_reserve_standard_fds(void);

#endif
