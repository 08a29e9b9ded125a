/* SPDX-License-Identifier: 0BSD */
/*
 * libprof-record, the sampler that prof-record preloads into every process.
 *
 * Each thread has a timer on its own CPU clock. At the timer's signal the thread copies its
 * registers and its stack into the session (session.h), and the recorder does the rest. The
 * library wraps the C library's calls for threads, signals and exec, to follow the program and to
 * hide the signal from it.
 *
 * The signal handler takes no lock, allocates nothing and calls only syscall(), so it is safe at
 * any instruction and sanitizers do not see it.
 *
 * This header has the state that all parts share. Each of these uses only those before it: timer,
 * sample, signals, thread_life, and then process.c, which starts it all, and exec.c.
 */
#ifndef PROF_RUNTIME_SAMPLER_H
#define PROF_RUNTIME_SAMPLER_H
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <threads.h>

#include "session.h"

/* It is ignored by default, so it cannot kill a program that has lost the handler. */
#define SAMPLE_SIGNAL SIGURG

/* Marks a function that takes the place of the C library's. */
#define WRAPPER [[gnu::visibility("default")]]
/* Other models call the loader at each access, which a signal handler must not do. */
#define THREAD_LOCAL thread_local __attribute__((tls_model("initial-exec")))

/* clang-format off */
/* The C library's functions, or those of the next preloaded library. */
#define NEXT_FUNCTIONS(F)                                                                        \
	F(pthread_create) F(thrd_create) F(sigaction) F(signal) F(sysv_signal) F(sigaltstack)    \
	F(pthread_sigmask) F(execve) F(execvpe) F(fexecve) F(posix_spawn) F(posix_spawnp)        \
	F(dlclose) F(_exit) F(mlockall)
/* clang-format on */

struct next_functions {
#define DECLARE(name) typeof(name) *name;
	NEXT_FUNCTIONS(DECLARE)
#undef DECLARE
};

struct process {
	struct session *session; /* Null if this process is not being sampled */
	_Atomic size_t n_rings;
	_Atomic unsigned sampling; /* how many threads may be using a ring */
	const char *setting;	   /* the value of SESSION_VARIABLE */
	pid_t pid;
	_Atomic uint64_t address_space;
	_Atomic uint64_t known_space; /* the last one that the recorder has had a sample of */
	_Atomic unsigned unloading;   /* how many threads are in dlclose() */
	_Atomic bool has_unread;      /* there may be samples that the recorder has not read */
};

struct thread {
	uint32_t pid, tid; /* as the recorder knows them; 0 before the first sample */
	bool has_timer;
	int timer;
	uintptr_t stack_low, stack_high;
	stack_t signal_stack;  /* ours */
	stack_t program_stack; /* the signal stack that the program has set, if any */
	uint64_t program_mask; /* as the program set it; up to date only if it blocks our signal */
	bool paused;	       /* the signal is really blocked; see defer_signal() */
	bool has_sample;
	unsigned exit_rounds;
	int64_t accounted; /* the reading of its CPU clock that its samples add up to */
};

extern struct process process;
extern THREAD_LOCAL struct thread thread;

const struct next_functions *next(void);
/* False also in a child of vfork(), which shares our variables and must leave them alone. */
bool process_is_sampled(void);

#endif
