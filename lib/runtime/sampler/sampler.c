/* SPDX-License-Identifier: 0BSD */
#include "sampler.h"

struct process process;
THREAD_LOCAL struct thread thread;

const struct next_functions *next(void)
{
	static struct next_functions functions;
	static _Atomic bool found;

	if (!found) {
#define FIND(name) functions.name = dlsym(RTLD_NEXT, #name);
		NEXT_FUNCTIONS(FIND)
#undef FIND
		found = true;
	}
	return &functions;
}

bool process_is_sampled(void)
{
	return process.session && process.pid == getpid();
}
