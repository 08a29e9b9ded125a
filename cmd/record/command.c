#include "record/command.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

enum {
	CANNOT_EXECUTE = 126,
	NOT_FOUND = 127
};

/* How long the witness waits for its copy of a signal. A job scheduler sends them one by one. */
#define WITNESS_PATIENCE (NANOSECONDS / 50)

/* The signals that people and job schedulers send to a program. */
static const int passed_on[] = { SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM };

static volatile sig_atomic_t received[NSIG];
static const struct rings *volatile rings_to_wake;

static void on_signal(int number)
{
	received[number] = true;
	if (rings_to_wake)
		rings_wake(rings_to_wake);
}

void command_init(struct command *command)
{
	struct sigaction action;

	*command = (struct command){};
	sigprocmask(SIG_BLOCK, nullptr, &command->blocked);
	for (int number = 1; number < NSIG; number++) {
		if (!sigaction(number, nullptr, &action) && action.sa_handler == SIG_IGN)
			sigaddset(&command->ignored, number);
	}
}

/* Answer each signal number that comes through @socket with whether that signal came here too. */
[[noreturn]] static void be_witness(int socket)
{
	sigset_t set;
	char number;

	/* Under our name, it would be found by pkill and killall. */
	prctl(PR_SET_NAME, "signal-witness");
	for (int fd = 0; fd < socket; fd++)
		close(fd);
	while (read(socket, &number, 1) == 1) {
		sigemptyset(&set);
		sigaddset(&set, number);

		bool came =
			sigtimedwait(&set, nullptr, &(struct timespec){ 0, WITNESS_PATIENCE }) > 0;

		send(socket, &came, 1, MSG_NOSIGNAL);
	}
	_exit(0);
}

static int start_witness(struct command *command)
{
	int ends[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
		return -1;
	if (!(command->witness = fork()))
		be_witness(ends[1]);
	close(ends[1]);
	command->witness_socket = ends[0];
	return command->witness < 0 ? -1 : 0;
}

static void stop_witness(struct command *command)
{
	kill(command->witness, SIGKILL);
	waitpid(command->witness, nullptr, 0);
	close(command->witness_socket);
}

/* In the child. The errno of a failure goes to @report. */
[[noreturn]] static void exec_command(const struct command *command, char **argv,
				      char **environment, int report)
{
	for (int number = 1; number < NSIG; number++)
		signal(number, sigismember(&command->ignored, number) ? SIG_IGN : SIG_DFL);
	sigprocmask(SIG_SETMASK, &command->blocked, nullptr);
	execvpe(argv[0], argv, environment);

	int code = errno;

	_exit(write(report, &code, sizeof(code)) < 0);
}

/* Returns 0 or an errno. */
static int fork_and_exec(struct command *command, char **argv, char **environment)
{
	int report[2], code = 0;

	if (pipe2(report, O_CLOEXEC) < 0)
		return errno;
	if (!(command->pid = fork()))
		exec_command(command, argv, environment, report[1]);
	if (command->pid < 0)
		code = errno;
	close(report[1]);
	if (read(report[0], &code, sizeof(code)) > 0)
		waitpid(command->pid, nullptr, 0);
	close(report[0]);
	return code;
}

int command_start(struct command *command, char **argv, char **environment,
		  const struct rings *rings, struct error *err)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };
	sigset_t set;

	sigfillset(&set);
	sigprocmask(SIG_SETMASK, &set, nullptr);
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++)
		sigaction(passed_on[i], &action, nullptr);
	sigaction(SIGCHLD, &action, nullptr);
	/* A warning to a closed pipe must not cost the profile. */
	signal(SIGPIPE, SIG_IGN);

	int code = start_witness(command) < 0 ? errno : fork_and_exec(command, argv, environment);

	rings_to_wake = code ? nullptr : rings;
	sigemptyset(&set);
	sigprocmask(SIG_SETMASK, &set, nullptr);
	if (!code)
		return 0;
	if (command->witness > 0)
		stop_witness(command);
	command->status = W_EXITCODE(code == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, 0);
	return error_errno(err, argv[0], code);
}

static bool witness_received(const struct command *command, char number)
{
	bool came = false;

	return write(command->witness_socket, &number, 1) == 1 &&
	       read(command->witness_socket, &came, 1) == 1 && came;
}

/*
 * A signal for the whole process group, such as Ctrl-C, has reached the command already, and many
 * programs take a second one as an order to stop at once. Nothing in a signal says whom it was sent
 * to. But if the witness has it too, it was not for us alone.
 */
static void pass_on_signals(const struct command *command)
{
	for (size_t i = 0; i < ARRAY_SIZE(passed_on); i++) {
		int number = passed_on[i];

		if (!received[number])
			continue;

		bool for_group = witness_received(command, (char)number);

		received[number] = false;
		if (!for_group || getpgid(command->pid) != getpgrp())
			kill(command->pid, number);
	}
}

static uint64_t nanoseconds_of(struct timeval time)
{
	return (uint64_t)time.tv_sec * NANOSECONDS + (uint64_t)time.tv_usec * 1000;
}

bool command_is_running(struct command *command)
{
	struct rusage usage = {};

	pass_on_signals(command);
	if (!wait4(command->pid, &command->status, WNOHANG, &usage))
		return true;
	command->cpu_time = nanoseconds_of(usage.ru_utime) + nanoseconds_of(usage.ru_stime);
	rings_to_wake = nullptr;
	stop_witness(command);
	return false;
}

int command_exit_status(const struct command *command)
{
	if (!WIFSIGNALED(command->status))
		return WEXITSTATUS(command->status);

	int number = WTERMSIG(command->status);

	/* A core dump of ours would replace the command's. */
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	raise(number);
	return 128 + number;
}
