#include "gprof/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"

void pipeline_stage(struct pipeline *pipeline, const char *program)
{
	vec_add(&pipeline->stages, pipeline->words.n);
	vec_add(&pipeline->words, program);
	vec_add(&pipeline->words, NULL);
}

void pipeline_word(struct pipeline *pipeline, const char *word)
{
	*vec_last(&pipeline->words) = word;
	vec_add(&pipeline->words, NULL);
}

void pipeline_free(struct pipeline *pipeline)
{
	vec_free(&pipeline->words);
	vec_free(&pipeline->stages);
}

static int spawn(const char **words, int in, int out, pid_t *pid, struct error *err)
{
	char *path = file_beside("/proc/self/exe", words[0]);
	posix_spawn_file_actions_t actions;

	if (posix_spawn_file_actions_init(&actions) ||
	    (in != STDIN_FILENO && posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO)) ||
	    (out != STDOUT_FILENO &&
	     posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO)))
		out_of_memory();

	int code = posix_spawn(pid, path, &actions, NULL, (char *const *)words, environ);

	if (code)
		error_errno(err, path, code);
	posix_spawn_file_actions_destroy(&actions);
	free(path);
	return code ? -1 : 0;
}

/* Returns how many stages were started: all, unless @err says why not. */
static size_t start(const struct pipeline *pipeline, int in, int out, pid_t *pids,
		    struct error *err)
{
	for (size_t i = 0; i < pipeline->stages.n; i++) {
		bool last = i + 1 == pipeline->stages.n;
		int ends[2] = { -1, out };
		int rc = last || !pipe2(ends, O_CLOEXEC) ? 0 : error_errno(err, "pipe", errno);

		if (!rc)
			rc = spawn(pipeline->words.v + pipeline->stages.v[i], in, ends[1], &pids[i],
				   err);
		if (i)
			close(in);
		if (ends[1] != out)
			close(ends[1]);
		in = ends[0];
		if (rc < 0) {
			close(in);
			return i;
		}
	}
	return pipeline->stages.n;
}

static int stage_failure(const char *program, int status, bool last, struct error *err)
{
	bool unread = WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE;

	if (WIFSIGNALED(status) && !unread)
		return error_set(err, "%s: %s", program, strsignal(WTERMSIG(status)));
	if (unread && last)
		err->code = EPIPE;
	return -1;
}

int pipeline_run(struct pipeline *pipeline, int in, int out, struct error *err)
{
	size_t n = pipeline->stages.n;
	pid_t *pids = mem_zero(n, sizeof(*pids));

	/* If it came in ignored, there would be no statuses to wait for. */
	signal(SIGCHLD, SIG_DFL);
	err->text[0] = '\0';

	size_t started = start(pipeline, in, out, pids, err);
	int rc = started == n ? 0 : -1;

	for (size_t i = 0; i < started; i++) {
		const char *program = pipeline->words.v[pipeline->stages.v[i]];
		int status;

		if (waitpid(pids[i], &status, 0) < 0)
			rc = error_errno(err, program, errno);
		else if (status)
			rc = stage_failure(program, status, i + 1 == n, err);
	}
	free(pids);
	pipeline_free(pipeline);
	return rc;
}
