/* SPDX-License-Identifier: 0BSD */
/* Passing the sampler on to the programs that this one runs, whatever environment it gives them. */
#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "environment.h"
#include "sample.h"
#include "signals.h"

enum call_kind {
	EXECVE,
	EXECVPE,
	FEXECVE,
	SPAWN,
	SPAWNP
};

/* The arguments of any of those calls, but for the environment. */
struct exec_call {
	enum call_kind kind;
	const char *path;
	int fd;
	char *const *argv;
	pid_t *pid;
	const posix_spawn_file_actions_t *actions;
	const posix_spawnattr_t *attributes;
};

static int call_next(const struct exec_call *call, char *const *environment)
{
	switch (call->kind) {
	case EXECVE:
		return next()->execve(call->path, call->argv, environment);
	case EXECVPE:
		return next()->execvpe(call->path, call->argv, environment);
	case FEXECVE:
		return next()->fexecve(call->fd, call->argv, environment);
	default:
		return (call->kind == SPAWN ? next()->posix_spawn : next()->posix_spawnp)(
			call->pid, call->path, call->actions, call->attributes, call->argv,
			environment);
	}
}

/* If not, the new program's loader would print an error. */
static bool can_preload(const struct exec_call *call)
{
	const char *library = strrchr(process.setting, ':') + 1;

	return !process.session->closed && !access(library, R_OK) &&
	       !(call->path && program_is_foreign(call->path));
}

/* A process that has changed its user or its /proc cannot lead a new program to the session. */
static void check_access(void)
{
	const char *path = strchr(process.setting, ':') + 1;
	char copy[strcspn(path, ":") + 1];

	*(char *)mempcpy(copy, path, sizeof(copy) - 1) = '\0';
	if (access(copy, W_OK) < 0)
		process.session->obstacles |= OBSTACLE_NO_ACCESS;
}

static int run(struct exec_call call, char *const *environment)
{
	if (!process.session)
		return call_next(&call, environment);

	char *room[environment_room(environment, process.setting)];

	check_access();
	environment_build(room, environment, process.setting, can_preload(&call));
	if (call.kind >= SPAWN)
		return call_next(&call, room);
	samples_flush();
	if (!signals_blocked_by_program() || !process_is_sampled())
		return call_next(&call, room);

	/* The new program inherits the mask that this one believes it has. */
	bool was_blocked = signals_block(true);
	int result = call_next(&call, room);

	signals_block(was_blocked);
	return result;
}

WRAPPER int execve(const char *path, char *const argv[], char *const environment[])
{
	return run((struct exec_call){ EXECVE, path, .argv = argv }, environment);
}

WRAPPER int execv(const char *path, char *const argv[])
{
	return run((struct exec_call){ EXECVE, path, .argv = argv }, environ);
}

WRAPPER int execvpe(const char *file, char *const argv[], char *const environment[])
{
	return run((struct exec_call){ EXECVPE, file, .argv = argv }, environment);
}

WRAPPER int execvp(const char *file, char *const argv[])
{
	return run((struct exec_call){ EXECVPE, file, .argv = argv }, environ);
}

WRAPPER int fexecve(int fd, char *const argv[], char *const environment[])
{
	return run((struct exec_call){ FEXECVE, .fd = fd, .argv = argv }, environment);
}

WRAPPER int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
			const posix_spawnattr_t *attributes, char *const argv[],
			char *const environment[])
{
	return run((struct exec_call){ SPAWN, path, -1, argv, pid, actions, attributes },
		   environment);
}

WRAPPER int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
			 const posix_spawnattr_t *attributes, char *const argv[],
			 char *const environment[])
{
	return run((struct exec_call){ SPAWNP, file, -1, argv, pid, actions, attributes },
		   environment);
}

/* Run @call with the arguments @first and @rest, which an environment may follow. */
static int run_with_list(struct exec_call call, const char *first, va_list rest,
			 bool has_environment)
{
	size_t n = 1;
	va_list copy;

	va_copy(copy, rest);
	for (const char *argument = first; argument; argument = va_arg(copy, const char *))
		n++;
	va_end(copy);

	char *argv[n];

	argv[0] = (char *)first;
	for (size_t i = 1; i < n; i++)
		argv[i] = va_arg(rest, char *);
	call.argv = argv;
	return run(call, has_environment ? va_arg(rest, char *const *) : environ);
}

#define LIST_WRAPPER(name, call_kind, has_environment)                                         \
	WRAPPER int name(const char *path, const char *first, ...)                             \
	{                                                                                      \
		va_list rest;                                                                  \
                                                                                               \
		va_start(rest, first);                                                         \
		int result =                                                                   \
			run_with_list((struct exec_call){ .kind = (call_kind), .path = path }, \
				      first, rest, has_environment);                           \
		va_end(rest);                                                                  \
		return result;                                                                 \
	}

LIST_WRAPPER(execl, EXECVE, false)
LIST_WRAPPER(execle, EXECVE, true)
LIST_WRAPPER(execlp, EXECVPE, false)
