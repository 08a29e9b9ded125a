/* What a binary says of the code at an address that its unwind tables do not cover. */
#ifndef PROF_UNWIND_CODE_H
#define PROF_UNWIND_CODE_H
#include "binary/binary.h"

/* Zero it, and set `binary`. */
struct code {
	struct binary *binary;
	/* The functions in each megabyte of addresses that was asked about. */
	struct pairs windows;
	VEC(struct spans) functions;
};

void code_free(struct code *code);

/* The @size bytes at @address, or null if they are not all code. */
const uint8_t *code_bytes(const struct code *code, uint64_t address, uint64_t size);

/* Whether the code at @address is @bytes. */
bool code_matches(const struct code *code, uint64_t address, struct str bytes);

/* Whether @address is in a PLT stub, and not in the @header_size bytes that start the PLT. */
bool code_is_stub(const struct code *code, uint64_t address, uint64_t header_size);

/*
 * The @bytes of the function at @address, from its start up to @pc. False if there is no symbol for
 * it, or if it was generated and so need not have a prologue of its own.
 */
bool code_before(struct code *code, uint64_t address, uint64_t pc, struct str *bytes);

#endif
