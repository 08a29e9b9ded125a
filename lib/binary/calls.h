/* The calls that a function's instructions make, and the jumps by which it leaves. */
#ifndef PROF_BINARY_CALLS_H
#define PROF_BINARY_CALLS_H
#include "binary/got.h"

enum callee_kind : uint8_t {
	CALLEE_FUNCTION,
	CALLEE_IMPORT,	 /* a function of another module, reached with no named stub */
	CALLEE_UNNAMED,	 /* code that no symbol covers */
	CALLEE_INDIRECT, /* whatever a pointer holds */
	CALLEE_COMPUTED, /* a jump through a register: a switch, or else a tail call */
};

struct call {
	uint64_t end; /* the end of the instruction, which is the return address */
	union {
		struct symbol *function;
		const char *import; /* raw */
		uint64_t address;   /* of unnamed code */
	};
	uint8_t size;
	enum callee_kind kind;
	bool tail;
};

struct calls {
	VEC(struct call) list;
	bool calls_hook; /* calls_find() sets it when it leaves out a call of mcount */
};

/*
 * Append to @calls, in order, those of the code in @span, less the compiler's calls to mcount.
 * The machine must be one that we decode. Threads may share every argument but @calls.
 */
void calls_find(const struct binary *binary, const struct got *got, struct span span,
		struct calls *calls);

#endif
