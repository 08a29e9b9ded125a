/* Instructions as text, for any target that libopcodes has. It is loaded at the first use. */
#ifndef PROF_BINARY_DISASSEMBLE_H
#define PROF_BINARY_DISASSEMBLE_H
#include "binary/binary.h"

struct instruction {
	uint64_t size;	 /* at least 1 */
	struct str text; /* fit for a terminal; it lasts until the next call */
	uint64_t target; /* the last address that it names, if `has_target` */
	bool has_target;
	bool indirect; /* it loads from the target or computes it, and does not go there */
};

struct disassembly;

/* Null on failure. @binary must outlive the result. */
struct disassembly *disassembly_open(struct binary *binary, struct error *err);
void disassembly_close(struct disassembly *dis); /* accepts null */

/*
 * Decode what starts at @address and ends by @end. Data among the code, and bytes that are no
 * instruction, come out as directives. False if the binary holds no code there.
 */
bool disassemble(struct disassembly *dis, uint64_t address, uint64_t end, struct instruction *insn);

#endif
