/* What a binary says of the code at an address that its unwind tables do not cover. */
#ifndef PROF_UNWIND_CODE_H
#define PROF_UNWIND_CODE_H
#include "binary/binary.h"

/* The @size bytes at @address, or NULL if they are not all code. */
const uint8_t *code_bytes(const struct binary *binary, uint64_t address, uint64_t size);

/* Whether the bytes at @address are @code. */
bool code_matches(const struct binary *binary, uint64_t address, struct str code);

/* Whether @address is in a PLT stub, and not in the @header_size bytes that start the PLT. */
bool code_is_stub(const struct binary *binary, uint64_t address, uint64_t header_size);

/*
 * The code of the function at @address, from its start up to @pc. False if there is no symbol for
 * it, or if it was generated and so need not have a prologue of its own.
 */
bool code_before(struct binary *binary, uint64_t address, uint64_t pc, struct str *code);

#endif
