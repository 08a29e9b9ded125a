/* The recorder's side of a session: making the shared memory, and reading samples out of it. */
#ifndef PROF_RECORD_RINGS_H
#define PROF_RECORD_RINGS_H
#include "base/mem.h"
#include "runtime/sampler/session.h"

struct rings {
	struct session *session;
	size_t n_rings, size;
	int fd;
	char name[32]; /* of the memfd; it is random */
	/* The sampled processes can write anywhere in the session, so these are kept here too. */
	uint64_t tails[SESSION_MAX_RINGS];
	uint32_t served;
};

/* The most samples in a second that this kernel can take. */
uint64_t rings_highest_rate(void);

int rings_create(struct rings *rings, uint64_t rate, struct error *err);
/* Tell the processes that are left to stop sampling, and free the memory. */
void rings_close(struct rings *rings);

/* The value of SESSION_VARIABLE that leads to this session. The caller frees it. */
char *rings_setting(const struct rings *rings, const char *library);

/* Wait until a process asks for its samples to be read, or for a few milliseconds. */
void rings_sleep(const struct rings *rings);
/* End that wait. Safe in a signal handler. */
void rings_wake(const struct rings *rings);

/* Call @take with each sample that is waiting, and the copy of its stack, until it fails. */
int rings_read(struct rings *rings,
	       int (*take)(void *context, const struct raw_sample *sample, struct str stack,
			   struct error *err),
	       void *context, struct error *err);

#endif
