#include "gprof/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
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

static int spawn(const char **words, int in, int out, int messages, pid_t *pid, struct error *err)
{
	char *path = file_beside("/proc/self/exe", words[0]);
	posix_spawn_file_actions_t actions;

	if (posix_spawn_file_actions_init(&actions) ||
	    (in != STDIN_FILENO && posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO)) ||
	    (out != STDOUT_FILENO &&
	     posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO)) ||
	    posix_spawn_file_actions_adddup2(&actions, messages, STDERR_FILENO))
		out_of_memory();

	int code = posix_spawn(pid, path, &actions, NULL, (char *const *)words, environ);

	if (code)
		error_errno(err, path, code);
	posix_spawn_file_actions_destroy(&actions);
	free(path);
	return code ? -1 : 0;
}

static int start_stages(struct pipeline *pipeline, int in, int out, int messages, struct error *err)
{
	for (size_t i = 0; i < pipeline->stages.n; i++) {
		bool last = i + 1 == pipeline->stages.n;
		int ends[2] = { -1, out };
		int rc = last || !pipe2(ends, O_CLOEXEC) ? 0 : error_errno(err, "pipe", errno);
		pid_t pid;

		if (!rc)
			rc = spawn(pipeline->words.v + pipeline->stages.v[i], in, ends[1], messages,
				   &pid, err);
		if (i)
			close(in);
		if (ends[1] != out)
			close(ends[1]);
		in = ends[0];
		if (rc < 0) {
			close(in);
			return -1;
		}
		vec_add(&pipeline->running, pid);
	}
	return 0;
}

int pipeline_start(struct pipeline *pipeline, int in, int out, struct error *err)
{
	int ends[2];

	/* If it came in ignored, there would be no statuses to wait for. */
	signal(SIGCHLD, SIG_DFL);
	if (pipe2(ends, O_CLOEXEC) < 0)
		return error_errno(err, "pipe", errno);

	int rc = start_stages(pipeline, in, out, ends[1], err);

	close(ends[1]);
	pipeline->messages = ends[0];
	if (!pipeline->running.n)
		close(ends[0]);
	return rc;
}

/* Filters that read one stream have the same doubts about it, each under its own name. */
static void relay_messages(int fd, struct names *said)
{
	FILE *messages = fdopen(fd, "r");
	char *text = NULL;
	size_t room = 0;

	if (!messages)
		out_of_memory();
	for (ssize_t len; (len = getline(&text, &room, messages)) > 0;) {
		struct str line = { text, (size_t)len }, cause = line;
		bool ours = str_starts(str_cut(&cause, ' '), STR("prof-"));
		size_t known = said->keys.n;

		if (!ours || names_add(said, cause) == known)
			file_write(STDERR_FILENO, line);
	}
	free(text);
	fclose(messages);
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

int pipeline_wait(struct pipeline *pipeline, struct names *said, struct error *err)
{
	int rc = 0;

	if (pipeline->running.n)
		relay_messages(pipeline->messages, said);
	for (size_t i = 0; i < pipeline->running.n; i++) {
		const char *program = pipeline->words.v[pipeline->stages.v[i]];
		int status;

		if (waitpid(pipeline->running.v[i], &status, 0) < 0)
			rc = error_errno(err, program, errno);
		else if (status)
			rc = stage_failure(program, status, i + 1 == pipeline->stages.n, err);
	}
	vec_free(&pipeline->words);
	vec_free(&pipeline->stages);
	vec_free(&pipeline->running);
	return rc;
}

int pipeline_execute(struct pipeline *pipeline, int in, int out, struct names *said,
		     struct error *err)
{
	int rc = pipeline_start(pipeline, in, out, err);

	return pipeline_wait(pipeline, said, err) < 0 ? -1 : rc;
}
