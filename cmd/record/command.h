/*
 * Running the recorded command as if prof-record were not there: it inherits the signal state that
 * we did, gets the signals that are sent to us, and decides how we end.
 */
#ifndef PROF_CMD_RECORD_COMMAND_H
#define PROF_CMD_RECORD_COMMAND_H
#include "record/rings.h"

struct command {
	sigset_t ignored, blocked; /* as we inherited them */
	pid_t pid;
	int status;	   /* as wait() gives it */
	uint64_t cpu_time; /* in nanoseconds, with that of the children that it waited for */
	/* A process in our group that does nothing but receive signals; see pass_on_signals(). */
	pid_t witness;
	int witness_socket;
};

/* Call it before anything changes a signal's action. */
void command_init(struct command *command);

/*
 * Start @argv in @environment. From now on a signal ends the sleep of @rings. On failure `status`
 * is 126 or 127, as a shell would have it.
 */
int command_start(struct command *command, char **argv, char **environment,
		  const struct rings *rings, struct error *err);

/* Pass on any signals, and return whether the command is still running. */
bool command_is_running(struct command *command);

/* Returns the command's exit status, or ends this process with the signal that killed it. */
int command_exit_status(const struct command *command);

#endif
