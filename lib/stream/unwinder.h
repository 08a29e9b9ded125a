/*
 * The interface of a stack unwinder, which turns a thread's registers and a copy of its stack into
 * a list of callers. A reader of samples is handed one, and so needs to know nothing of binaries.
 * unwind/unwind.h makes one.
 */
#ifndef PROF_STREAM_UNWINDER_H
#define PROF_STREAM_UNWINDER_H
#include "base/table.h"
#include "stream/record.h"

/*
 * Registers have their DWARF numbers. On x86-64, 0 to 15 are rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp
 * and r8 to r15. On AArch64, 0 to 30 are x0 to x30, and 31 is sp.
 */
#define UNWIND_REGISTERS 32

/* A thread in user mode, at the moment of a sample. */
struct thread_state {
	uint16_t machine; /* ELF's EM_ number */
	uint64_t pc;
	uint64_t registers[UNWIND_REGISTERS];
	uint32_t known;	  /* bit N is set if register N was recorded */
	struct str stack; /* a copy of the memory from the stack pointer upward */
};

/* Where a run-time address lies. */
struct code_location {
	uint32_t
		module; /* from unwinder.module(), or NO_ID for generated code, which has no file */
	uint64_t offset; /* in the module's file */
};

/* The code that the thread's process had mapped. */
struct code_map {
	/* Maps with the same id must have the same mappings: the unwinder remembers the answers. */
	uint64_t id;
	/* False if no code is mapped at @address. */
	bool (*locate)(const struct code_map *map, uint64_t address,
		       struct code_location *location);
};

struct unwound_stack {
	/*
	 * The return addresses, innermost first, without the thread's own pc. One less than each is
	 * in the frame's current instruction, even where a signal and not a call left the frame.
	 */
	const uint64_t *callers;
	size_t depth;
	bool truncated; /* the outermost frame was not reached */
};

struct unwinder {
	/* The number of a module. Its binary is not looked for until a stack passes through it. */
	uint32_t (*module)(struct unwinder *unwinder, const struct module_facts *facts);
	/* The result lasts until the next call. On other machines, every stack is truncated. */
	struct unwound_stack (*unwind)(struct unwinder *unwinder, const struct thread_state *thread,
				       const struct code_map *map);
	/*
	 * On AArch64, a function that has not saved its link register is without a frame, so a
	 * chain of frame pointers skips its caller. This returns the return address that belongs
	 * after the pc in such a chain, or 0 if none is missing. It needs only the pc and x30.
	 */
	uint64_t (*leaf_caller)(struct unwinder *unwinder, const struct thread_state *thread,
				const struct code_map *map);
	/*
	 * Call it after the last stack of the input @path. It warns what share of the stacks was
	 * truncated and why, and starts a new count. @copy_advice says how to record larger copies
	 * of the stack. It fails if a binary that the user named is bad.
	 */
	int (*finish)(struct unwinder *unwinder, const char *path, const char *copy_advice,
		      struct error *err);
};

#endif
