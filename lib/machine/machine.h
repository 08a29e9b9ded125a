/*
 * What we know of each instruction set: where its instructions end, and where they send control.
 *
 * To add one, write a file that defines a struct machine, list it in machine.c, and add its
 * compiler to tests/cli/calls.bats, which holds it to objdump.
 */
#ifndef PROF_MACHINE_MACHINE_H
#define PROF_MACHINE_MACHINE_H
#include "base/cursor.h"

struct decoder;
struct insn;

/* Some bytes of a program, and their address in it. */
struct region {
	uint64_t address, size;
	const uint8_t *bytes;
};

struct machine {
	uint16_t number;     /* ELF's */
	uint8_t alignment;   /* of instructions */
	uint8_t call_size;   /* of the longest direct call */
	uint8_t entry_mask;  /* bytes at the start of a function that are not instructions */
	uint8_t local_entry; /* the offset of a function's local entry point, or 0 */
	uint16_t got_bias;   /* the offset into the GOT that the GOT register points to */
	uint32_t lasting;    /* a bit for each register whose value survives calls and jumps */

	/*
	 * Fill in @insn, which is zeroed but for its address, from the bytes at decoder->at.
	 * Return its size, or 0 if it is invalid. The caller checks that it fits.
	 */
	unsigned (*decode)(struct decoder *decoder, struct insn *insn);
	/* Optional: move decoder->at past instructions that neither call nor leave the code. */
	void (*skip_to_exit)(struct decoder *decoder);
	/* Optional: decoder_find_call(), faster than by decoding. */
	uint64_t (*find_call)(const struct region *code, uint64_t first, uint64_t last,
			      uint64_t callee);
	/* Optional: a quick test that answers most of the questions to decoder_call_ends_at(). */
	bool (*ends_with_usual_call)(const struct region *code, uint64_t end);
};

extern const struct machine machine_x86_64, machine_i386, machine_aarch64, machine_arm,
	machine_riscv, machine_powerpc, machine_powerpc64, machine_s390, machine_mips, machine_m68k,
	machine_vax;

/* By ELF's number; null if we cannot decode it. */
const struct machine *machine_find(unsigned number);

/* The name of a machine that we cannot decode, or null if we do not know that either. */
const char *machine_unsupported_name(unsigned number);

/* The @size bytes at @address, or null if @region does not have them all. */
static inline const uint8_t *region_at(const struct region *region, uint64_t address, uint64_t size)
{
	uint64_t at = address - region->address;

	return region->bytes && at <= region->size && size <= region->size - at ? region->bytes + at
										: nullptr;
}

#endif
