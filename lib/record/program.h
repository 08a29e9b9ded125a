/* The files that a recording starts from: the command's program, and the sampler's library. */
#ifndef PROF_RECORD_PROGRAM_H
#define PROF_RECORD_PROGRAM_H
#include <elf.h>

#include "base/mem.h"

#if defined(__x86_64__)
#define HOST_MACHINE EM_X86_64
#elif defined(__aarch64__)
#define HOST_MACHINE EM_AARCH64
#else
#define HOST_MACHINE EM_NONE
#endif

/* The path of the sampler, in ../lib/proftools from this program. The caller frees it. */
char *program_find_sampler(struct error *err);

/* The file that execvp() would run for @name, or null. The caller frees it. */
char *program_find(const char *name);

/* Why the program at @path cannot be sampled, as in "is statically linked". Null if it can. */
const char *program_obstacle(const char *path);

/* @argv as a command for a shell. The caller frees it. */
char *program_quote(char *const *argv);

#endif
