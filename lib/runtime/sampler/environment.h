/* SPDX-License-Identifier: 0BSD */
/*
 * The environment that makes a program load the sampler. prof-record builds it for the command, and
 * the sampler builds it again at each exec. Nothing here allocates, so it is safe after vfork().
 */
#ifndef PROF_RUNTIME_ENVIRONMENT_H
#define PROF_RUNTIME_ENVIRONMENT_H
#include <stddef.h>

/* Its value is NAME:PATH:LIBRARY: the session's memfd, its link in /proc, and the sampler. */
#define SESSION_VARIABLE "PROF_RECORD_SESSION"

#pragma GCC visibility push(hidden)

/* The value of the variable @name in @environment, or null. */
const char *environment_value(char *const *environment, const char *name);

/* How many pointers' worth of room environment_build() needs. @setting is the variable's value. */
size_t environment_room(char *const *environment, const char *setting);

/*
 * Make @room a copy of @environment, which may be null, with what the sampler needs added. If not
 * @preload, the sampler is taken out of LD_PRELOAD instead.
 */
void environment_build(char **room, char *const *environment, const char *setting, bool preload);

/* Whether the file @path is a program whose loader would fail to load the sampler. */
bool program_is_foreign(const char *path);

#pragma GCC visibility pop
#endif
