#include "cli/diagnose.h"

#include <signal.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/number.h"
#include "base/table.h"
#include "stream/words.h"

enum {
	LINE_MAX_SIZE = 4096,
};

static const char *program_name = "proftools";
static bool on_stream;

/* Write the strings in @parts, ended by null, as one line. */
static void write_line(int fd, const char *const *parts)
{
	char line[LINE_MAX_SIZE + 32], *to = line;

	for (; *parts; parts++) {
		for (struct str text = str_of(*parts); text.len && to < line + LINE_MAX_SIZE;)
			to = put_visible(to, &text);
	}
	*to++ = '\n';
	file_write(fd, str_between(line, to));
}

void diagnose(const char *text)
{
	write_line(STDERR_FILENO, (const char *[]){ program_name, ": ", text, nullptr });
}

/* A number for where our messages go. The programs of one pipeline mostly have the same. */
static uint64_t message_destination(void)
{
	struct stat status = {};

	fstat(STDERR_FILENO, &status);
	return hash_pair(status.st_ino, status.st_dev ^ (uint64_t)getpgrp() << 32) | 1;
}

static void end_stream(const struct error *err)
{
	char destination[NUMBER_MAX];
	struct stat status;

	*put_hex(destination, message_destination()) = '\0';
	if (!fstat(STDOUT_FILENO, &status) && S_ISFIFO(status.st_mode))
		write_line(STDOUT_FILENO,
			   (const char *[]){ PRINTED_WORD " ", destination, nullptr });
	write_line(STDOUT_FILENO, (const char *[]){ "#error ", err->relayed ? "" : program_name,
						    err->relayed ? "" : ": ", err->text, nullptr });
}

void diagnose_failure(const struct error *err)
{
	const char *joint = err->relayed ? ": the input is incomplete: " : ": ";

	if (!err->relayed || err->printed_on != message_destination())
		write_line(STDERR_FILENO,
			   (const char *[]){ program_name, joint, err->text, nullptr });
	if (on_stream && !isatty(STDOUT_FILENO))
		end_stream(err);
}

void diagnose_on_stream(void)
{
	on_stream = true;
}

static void memory_exhausted(int)
{
	diagnose_failure(&(struct error){ .text = "out of memory" });
	_exit(1);
}

/* Binaries and perf recordings are mapped, and a page that a file has lost raises SIGBUS. */
static void mapped_file_shrank(int)
{
	diagnose_failure(&(struct error){ .text = "a file was cut short while it was read" });
	_exit(1);
}

void diagnose_init(const char *program)
{
	program_name = program;
	sigaction(MEM_EXHAUSTED, &(struct sigaction){ .sa_handler = memory_exhausted }, nullptr);
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = mapped_file_shrank }, nullptr);
	/* Past a file size limit, fail as on a full disk. */
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN }, nullptr);
}
