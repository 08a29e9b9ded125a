#include "pipeline/pipeline.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "stream/reader.h"

enum {
	EXIT_MISUSE = 2,
	COPY_SIZE = 32 << 10,
};

void pipeline_add(struct pipeline *pipeline, const char *program)
{
	vec_add(&pipeline->stages, (struct stage){ .messages = -1 });
	pipeline_arg(pipeline, program);
}

void pipeline_add_source(struct pipeline *pipeline, struct input *source)
{
	pipeline_add(pipeline, source->path);
	vec_last(&pipeline->stages)->source = source;
}

void pipeline_arg(struct pipeline *pipeline, const char *arg)
{
	vec_add(&vec_last(&pipeline->stages)->argv, arg);
}

void pipeline_args(struct pipeline *pipeline, const arguments *args)
{
	vec_each(arg, args)
		pipeline_arg(pipeline, *arg);
}

void pipeline_flag(struct pipeline *pipeline, bool wanted, const char *flag)
{
	if (wanted)
		pipeline_arg(pipeline, flag);
}

void pipeline_option(struct pipeline *pipeline, const char *option, const char *value)
{
	pipeline_flag(pipeline, value, option);
	pipeline_flag(pipeline, value, value);
}

void pipeline_reserve_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
	}
}

/* The body of a source stage, which runs in a child process. Returns its exit status. */
static int copy_source(const struct stage *stage, int out)
{
	struct error err = {};
	struct str bytes;

	signal(SIGPIPE, SIG_DFL);
	while (input_peek(stage->source, 1, &bytes, &err) == 0) {
		if (!bytes.len)
			return 0;
		if (file_write(out, bytes))
			return 1;
		input_consume(stage->source, bytes.len);
	}
	dprintf(stage->messages, "%s\n", err.text);
	return 1;
}

/* @ends is the pipe to the next stage, and @results the one from the last stage. */
static int start_source(struct stage *stage, const int ends[2], const int results[2],
			struct error *err)
{
	pid_t pid = fork();

	if (pid < 0)
		return error_errno(err, "fork", errno);
	if (!pid) {
		/* A writer gets no SIGPIPE while any process has its pipe open to read. */
		close(ends[0]);
		close(results[0]);
		close(results[1]);
		_exit(copy_source(stage, ends[1]));
	}
	stage->pid = pid;
	return 0;
}

static int start_program(struct stage *stage, int in, int out, struct error *err)
{
	char *path = file_beside("/proc/self/exe", stage->argv.v[0]);
	posix_spawn_file_actions_t actions;
	posix_spawnattr_t attributes;
	sigset_t defaults;

	/* Death by SIGPIPE is how a stage that lost its reader is told from one that failed. */
	sigemptyset(&defaults);
	sigaddset(&defaults, SIGPIPE);
	if (posix_spawnattr_init(&attributes) ||
	    posix_spawnattr_setsigdefault(&attributes, &defaults) ||
	    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF) ||
	    posix_spawn_file_actions_init(&actions) ||
	    posix_spawn_file_actions_adddup2(&actions, in, STDIN_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, out, STDOUT_FILENO) ||
	    posix_spawn_file_actions_adddup2(&actions, stage->messages, STDERR_FILENO))
		out_of_memory();
	vec_add(&stage->argv, nullptr);

	int code = posix_spawn(&stage->pid, path, &actions, &attributes,
			       (char *const *)stage->argv.v, environ);

	if (code) {
		stage->pid = 0;
		error_errno(err, path, code);
	}
	posix_spawn_file_actions_destroy(&actions);
	posix_spawnattr_destroy(&attributes);
	free(path);
	return code ? -1 : 0;
}

static int start_stage(struct stage *stage, int in, const int ends[2], const int results[2],
		       struct error *err)
{
	stage->messages = memfd_create("messages", MFD_CLOEXEC);
	if (stage->messages < 0)
		return error_errno(err, "memfd_create", errno);
	return stage->source ? start_source(stage, ends, results, err)
			     : start_program(stage, in, ends[1], err);
}

static int start_stages(struct pipeline *pipeline, int in, const int results[2], struct error *err)
{
	int rc = 0;

	/* If this signal was inherited as ignored, there would be no statuses to wait for. */
	signal(SIGCHLD, SIG_DFL);
	for (size_t i = 0; !rc && i < pipeline->stages.n; i++) {
		int ends[2] = { -1, results[1] };

		if (i + 1 < pipeline->stages.n && pipe2(ends, O_CLOEXEC) < 0)
			rc = error_errno(err, "pipe", errno);
		else
			rc = start_stage(&pipeline->stages.v[i], in, ends, results, err);
		if (i)
			close(in);
		if (ends[1] != results[1])
			close(ends[1]);
		in = ends[0];
	}
	if (in >= 0)
		close(in);
	return rc;
}

/* @message without the "prof-decode: " that it starts with. */
static struct str without_program(const struct stage *stage, struct str message)
{
	struct str rest = message;

	if (!stage->source && str_eq(str_cut(&rest, ':'), str_of(stage->argv.v[0])))
		return str_trim(rest);
	return message;
}

static void print_warnings(struct pipeline *pipeline, const struct stage *stage, struct str text)
{
	struct strings *seen = pipeline->warnings;

	while (text.len) {
		struct str line = str_cut(&text, '\n'), warning = without_program(stage, line);
		/* Lines from elsewhere, such as a sanitizer's report, may well repeat. */
		bool ours = seen && warning.len < line.len;

		if (ours && strings_find(seen, warning) != NO_ID)
			continue;
		if (ours)
			strings_add(seen, warning);
		dprintf(STDERR_FILENO, "%.*s\n", STR_FMT(line));
	}
}

static struct str read_messages(const struct stage *stage, struct arena *arena)
{
	off_t size = lseek(stage->messages, 0, SEEK_END);

	if (size <= 0)
		return STR("");

	char *text = arena_alloc(arena, (size_t)size);
	ssize_t got = pread(stage->messages, text, (size_t)size, 0);

	return (struct str){ text, got < 0 ? 0 : (size_t)got };
}

/* Take the last line off @text, and return it without its newline. */
static struct str cut_last_line(struct str *text)
{
	struct str line = { text->p, text->len - str_ends(*text, STR("\n")) };
	const char *newline = memrchr(line.p, '\n', line.len);

	text->len = newline ? (size_t)(newline + 1 - line.p) : 0;
	return str_from(line, text->len);
}

static bool lost_reader(int status)
{
	return WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE;
}

/* Print the warnings of a stage that has ended. If it failed, put the cause in cli->err. */
static int report_stage(struct pipeline *pipeline, const struct stage *stage, int status,
			struct cli *cli)
{
	const char *program = stage->argv.v[0];
	struct arena arena = {};
	struct str text = read_messages(stage, &arena);
	int code = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
	struct str cause = code ? without_program(stage, cut_last_line(&text)) : STR("");

	/* After misuse the last line is the usage, and the cause comes before it. */
	if (code == EXIT_MISUSE && text.len) {
		cause = without_program(stage, cut_last_line(&text));
		cli->err.relayed = false;
		cli_misuse(cli, "%.*s", STR_FMT(cause));
	}
	print_warnings(pipeline, stage, text);

	bool failed = status && !lost_reader(status);

	if (failed && (cause.len || !cli->err.relayed)) {
		cli->err = (struct error){ .warn = cli->err.warn };
		if (cause.len)
			error_set(&cli->err, "%.*s", STR_FMT(cause));
		else if (code)
			error_set(&cli->err, "%s: exit status %d", program, code);
		else
			error_set(&cli->err, "%s: %s", program, strsignal(WTERMSIG(status)));
	}
	arena_free(&arena);
	return failed ? -1 : 0;
}

/* Wait for the stages. @rc is negative if this program has failed already. */
static int wait_for_stages(struct pipeline *pipeline, struct cli *cli, int rc)
{
	int failure = 0, status = 0;

	vec_each(stage, &pipeline->stages) {
		if (stage->pid && waitpid(stage->pid, &status, 0) < 0)
			failure = error_errno(&cli->err, stage->argv.v[0], errno);
		if (stage->pid && !failure)
			failure = report_stage(pipeline, stage, status, cli);
	}
	if (!rc && !failure && status)
		return error_errno(&cli->err, vec_last(&pipeline->stages)->argv.v[0], EPIPE);
	return MIN(rc, failure);
}

void pipeline_free(struct pipeline *pipeline)
{
	vec_each(stage, &pipeline->stages) {
		if (stage->messages >= 0)
			close(stage->messages);
		vec_free(&stage->argv);
	}
	vec_free(&pipeline->stages);
}

/* Takes what the program @writer sends to the pipe @fd. */
typedef int consumer(int fd, const char *writer, void *target, struct error *err);

static int run(struct pipeline *pipeline, struct cli *cli, int in, consumer *consume, void *target)
{
	int ends[2], rc;

	pipeline_reserve_standard_fds();
	if (pipe2(ends, O_CLOEXEC) < 0) {
		rc = error_errno(&cli->err, "pipe", errno);
	} else {
		rc = start_stages(pipeline, in, ends, &cli->err);
		close(ends[1]);
		if (!rc)
			rc = consume(ends[0], vec_last(&pipeline->stages)->argv.v[0], target,
				     &cli->err);
		close(ends[0]);
		rc = wait_for_stages(pipeline, cli, rc);
	}
	pipeline_free(pipeline);
	return rc;
}

static int read_stream(int fd, const char *writer, void *sink, struct error *err)
{
	struct input in = {};
	char path[32];

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fd);

	int rc = input_open(&in, path, err);

	in.path = writer;
	if (!rc)
		rc = stream_read(&in, sink, err);
	input_close(&in);
	input_free(&in);
	return rc;
}

int pipeline_read(struct pipeline *pipeline, struct cli *cli, int in, struct sink *sink)
{
	return run(pipeline, cli, in, read_stream, sink);
}

static int copy_bytes(int fd, const char *writer, void *out, struct error *err)
{
	for (;;) {
		char *to = output_reserve(out, COPY_SIZE);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, to, COPY_SIZE));

		if (got <= 0)
			return got < 0 ? error_errno(err, writer, errno) : 0;
		output_commit(out, to + got);
		if (output_check(out, err) < 0)
			return -1;
	}
}

int pipeline_capture(struct pipeline *pipeline, struct cli *cli, int in, struct output *out)
{
	return run(pipeline, cli, in, copy_bytes, out);
}
