/*
 * A rule says how to get from a frame to its caller's, at one address in the code.
 *
 * The terms are DWARF's. The CFA, or canonical frame address, is what the stack pointer was just
 * before the call. Saved registers and the return address lie at offsets from it.
 */
#ifndef PROF_UNWIND_RULE_H
#define PROF_UNWIND_RULE_H
#include <elfutils/libdw.h>

#include "stream/unwinder.h"

#define NO_REGISTER UINT8_MAX
/* AArch64 has the most registers that a function must preserve. */
#define RULE_MAX_SAVED 12

enum rule_kind : uint8_t {
	RULE_OFFSETS,	    /* the usual rule of a table */
	RULE_FRAME_POINTER, /* the same fields, for code that has no table */
	RULE_EXPRESSIONS,   /* any other rule of a table; `frame` has it */
	RULE_SIGCONTEXT,    /* the CFA is the address of all registers in order, and then the pc */
	RULE_OUTERMOST,	    /* there is no caller */
	RULE_NO_TABLE,	    /* and the code is not known to keep a frame pointer */
	RULE_NO_BINARY,
	RULE_NO_CODE, /* nothing is mapped at the address */
};

struct rule {
	enum rule_kind kind;
	bool signal;	     /* no call made the frame, so its pc and its caller's follow none */
	bool return_in_link; /* the return address is still in the link register */
	uint8_t cfa_register;
	int32_t cfa_offset, return_offset;
	uint8_t n_saved;
	struct saved_register {
		uint8_t number;
		int32_t offset;
	} saved[RULE_MAX_SAVED];
	uint32_t module;
	Dwarf_Frame *frame; /* the rule's owner frees it */
};

#endif
