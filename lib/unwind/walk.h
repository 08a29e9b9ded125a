/* A walk up a copy of a stack: the registers of the current frame, and the memory it may read. */
#ifndef PROF_UNWIND_WALK_H
#define PROF_UNWIND_WALK_H
#include "base/cursor.h"
#include "unwind/abi.h"

/* How a step ended. All but the first two leave the stack truncated. */
enum walk_status {
	WALK_GOING,
	WALK_FINISHED,
	WALK_SHORT_COPY, /* the frame lies beyond the end of the copy */
	WALK_NO_BINARY,
	WALK_NO_TABLE,	  /* and no frame pointer */
	WALK_OTHER_STACK, /* such as a signal stack or a coroutine's */
	WALK_BAD_FRAME,	  /* the rule needs a register that is lost, or leads nowhere */
	WALK_BAD_MACHINE,
};

struct walk {
	const struct abi *abi;
	uint64_t pc;
	bool exact; /* the pc is not a return address */
	uint64_t registers[UNWIND_REGISTERS];
	uint32_t known;
	struct str stack;
	uint64_t stack_address;
	size_t fetched; /* how much of the copy has been prefetched */
	uint64_t floor; /* no frame that is still to come lies below this address */
};

static inline void walk_start(struct walk *walk, const struct abi *abi,
			      const struct thread_state *thread)
{
	walk->abi = abi;
	walk->pc = thread->pc;
	walk->exact = true;
	memcpy(walk->registers, thread->registers, sizeof(walk->registers));
	walk->known = thread->known;
	walk->stack = thread->stack;
	walk->floor = walk->stack_address = thread->registers[abi->sp];
	walk->fetched = 0;
}

/* These two return WALK_GOING if they have found the @value. */
static inline enum walk_status walk_register(const struct walk *walk, uint64_t number,
					     uint64_t *value)
{
	if (number >= UNWIND_REGISTERS || !(walk->known >> number & 1))
		return WALK_BAD_FRAME;
	*value = walk->registers[number];
	return WALK_GOING;
}

static inline enum walk_status walk_read(const struct walk *walk, uint64_t address, uint64_t *value)
{
	/* An address further than this from the stack pointer is taken to be in another stack. */
	const uint64_t largest_stack = 64 << 20;
	uint64_t offset = address - walk->stack_address;

	if (offset >= walk->stack.len || walk->stack.len - offset < 8)
		return offset < largest_stack ? WALK_SHORT_COPY : WALK_OTHER_STACK;
	*value = load_uint(walk->stack.p + offset, 8, false);
	return WALK_GOING;
}

#endif
