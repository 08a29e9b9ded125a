#include "cli/diagnose.h"

#include <signal.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"

enum {
	LINE_MAX_SIZE = 4096,
};

static const char *program_name = "proftools";
static bool on_stream;

/* Write the strings in @parts, ended by NULL, as one line. */
static void write_line(int fd, const char *const *parts)
{
	char line[LINE_MAX_SIZE + 8], *to = line;

	for (; *parts; parts++) {
		for (const char *at = *parts; *at && to < line + LINE_MAX_SIZE; at++)
			to = put_visible(to, *at);
	}
	*to++ = '\n';
	file_write(fd, str_between(line, to));
}

void diagnose(const char *text)
{
	write_line(STDERR_FILENO, (const char *[]){ program_name, ": ", text, NULL });
}

void diagnose_failure(const char *text, bool relayed)
{
	const char *joint = relayed ? ": the input is incomplete: " : ": ";

	write_line(STDERR_FILENO, (const char *[]){ program_name, joint, text, NULL });
	if (on_stream && relayed)
		write_line(STDOUT_FILENO, (const char *[]){ "#error ", text, NULL });
	else if (on_stream)
		write_line(STDOUT_FILENO,
			   (const char *[]){ "#error ", program_name, ": ", text, NULL });
}

void diagnose_on_stream(void)
{
	on_stream = true;
}

static void memory_exhausted(int signal)
{
	(void)signal;
	diagnose_failure("out of memory", false);
	_exit(1);
}

/* Binaries are mapped, and a page that a file has lost raises SIGBUS. */
static void mapped_file_shrank(int signal)
{
	(void)signal;
	diagnose_failure("a binary was cut short while it was read", false);
	_exit(1);
}

void diagnose_init(const char *program)
{
	program_name = program;
	sigaction(MEM_EXHAUSTED, &(struct sigaction){ .sa_handler = memory_exhausted }, NULL);
	sigaction(SIGBUS, &(struct sigaction){ .sa_handler = mapped_file_shrank }, NULL);
	/* Past a file size limit, fail as on a full disk. */
	sigaction(SIGXFSZ, &(struct sigaction){ .sa_handler = SIG_IGN }, NULL);
}
