/*
 * Stepping through code, one instruction at a time.
 *
 * On the way the decoder learns two things from the instructions it has passed. One is which bytes
 * ahead are data, such as literals and jump tables; it steps over those. The other is which
 * registers hold an address or the contents of one, so that a call through a register has a target.
 */
#ifndef PROF_MACHINE_DECODER_H
#define PROF_MACHINE_DECODER_H
#include "base/mem.h"
#include "machine/machine.h"

/* How a program is encoded. */
struct target {
	const struct machine *machine; /* Null if we cannot decode it */
	uint32_t flags;		       /* from the ELF header */
	unsigned pointer;
	bool big_endian;
	struct region got;
	uint64_t got_pointer; /* the value of the GOT register, or 0 */
};

enum value_kind {
	VALUE_UNKNOWN,
	VALUE_CONSTANT,
	VALUE_LOADED, /* the pointer that is stored at `address` */
};

struct value {
	uint64_t address;
	enum value_kind kind;
};

enum flow {
	FLOW_NEXT,
	FLOW_FILL, /* what assemblers and linkers pad with */
	FLOW_CALL,
	FLOW_BRANCH, /* a jump that may not be taken */
	FLOW_JUMP,
	FLOW_RETURN,
};

struct insn {
	uint64_t address, end; /* a delay slot is part of its branch */
	enum flow flow;
	struct value to;
};

/* Zero all but `target`, and release it with decoder_free(). */
struct decoder {
	const struct target *target;
	struct region code;
	uint64_t at;
	bool compact; /* Thumb, or MIPS16 */
	bool in_stub; /* the code is a linker's, which may count on registers that its caller set */

	/* For the machines. */
	uint64_t got_pointer;
	uint32_t known; /* a bit for each of `registers` */
	struct value registers[32];
	struct carried {
		uint64_t to;
		struct value value;
	} carried[16];	   /* what a register will hold where a branch goes */
	VEC(uint8_t) data; /* for each byte of `code`, as far as any is marked */
};

/* Begin at the first byte of @code, knowing nothing. */
void decoder_start(struct decoder *decoder, struct region code, bool compact);
void decoder_free(struct decoder *decoder);

/* False at the end of the code, and at an invalid instruction, after which none can be trusted. */
static inline bool decoder_next(struct decoder *decoder, struct insn *insn)
{
	uint64_t offset = decoder->at - decoder->code.address;

	while (offset < decoder->data.n && decoder->data.v[offset])
		offset++;
	if (offset >= decoder->code.size)
		return false;
	decoder->at = decoder->code.address + offset;
	*insn = (struct insn){ .address = decoder->at };

	unsigned size = decoder->target->machine->decode(decoder, insn);

	if (!size || size > decoder->code.size - offset)
		return false;
	insn->end = decoder->at += size;
	if (insn->flow == FLOW_CALL || insn->flow >= FLOW_JUMP)
		decoder->known &= decoder->target->machine->lasting;
	return true;
}

/* The same, but it may pass over instructions that neither call nor jump out of the code. */
static inline bool decoder_next_exit(struct decoder *decoder, struct insn *insn)
{
	if (decoder->target->machine->skip_to_exit &&
	    decoder->at - decoder->code.address >= decoder->data.n)
		decoder->target->machine->skip_to_exit(decoder);
	return decoder_next(decoder, insn);
}

/*
 * The first return address, from @first to @last, of what reads as a direct call of @callee in
 * @code; or 0. Where instructions begin is not checked, since the target is proof enough.
 */
uint64_t decoder_search_call(struct decoder *decoder, const struct region *code, bool compact,
			     uint64_t first, uint64_t last, uint64_t callee);

/* The same, by the machine's own quicker way if it has one. */
static inline uint64_t decoder_find_call(struct decoder *decoder, const struct region *code,
					 bool compact, uint64_t first, uint64_t last,
					 uint64_t callee)
{
	if (decoder->target->machine->find_call)
		return decoder->target->machine->find_call(code, first, last, callee);
	return decoder_search_call(decoder, code, compact, first, last, callee);
}

/* Whether the bytes of @code before @end read as a call of any kind. */
bool decoder_call_ends_at(const struct target *target, const struct region *code, bool compact,
			  uint64_t end);

/* The rest is for the machines. */

/* The @n bits of @word from bit @low up. */
static inline uint32_t bits(uint32_t word, unsigned low, unsigned n)
{
	return word >> low & ((1U << n) - 1);
}

/* sign_extend(), ready to add to an address. */
static inline uint64_t displacement(uint64_t value, unsigned n)
{
	return (uint64_t)sign_extend(value, n);
}

/* The integer of @size bytes at @offset in the current instruction; 0 past the end of the code. */
static inline uint32_t fetch(const struct decoder *decoder, uint64_t offset, unsigned size,
			     bool big_endian)
{
	const uint8_t *bytes = region_at(&decoder->code, decoder->at + offset, size);

	return bytes ? (uint32_t)load_uint(bytes, size, big_endian) : 0;
}

static inline struct value constant(const struct decoder *decoder, uint64_t address)
{
	return (struct value){ decoder->target->pointer == 4 ? (uint32_t)address : address,
			       VALUE_CONSTANT };
}

static inline struct value value_plus(const struct decoder *decoder, struct value value,
				      uint64_t addend)
{
	return value.kind == VALUE_CONSTANT ? constant(decoder, value.address + addend)
					    : (struct value){};
}

/* The pointer at @offset from @base. */
static inline struct value value_load(const struct decoder *decoder, struct value base,
				      uint64_t offset)
{
	struct value value = value_plus(decoder, base, offset);

	value.kind = value.kind ? VALUE_LOADED : VALUE_UNKNOWN;
	return value;
}

static inline struct value register_get(const struct decoder *decoder, unsigned number)
{
	return decoder->known >> number & 1 ? decoder->registers[number] : (struct value){};
}

static inline void register_set(struct decoder *decoder, unsigned number, struct value value)
{
	decoder->known |= 1U << number;
	decoder->registers[number] = value;
}

static inline void register_forget(struct decoder *decoder, unsigned number)
{
	decoder->known &= ~(1U << number);
}

static inline void transfer(struct insn *insn, enum flow flow, struct value to)
{
	insn->flow = flow;
	insn->to = to;
}

/* Say that the @size bytes at @address are no instructions. */
void decoder_mark_data(struct decoder *decoder, uint64_t address, uint64_t size);

/*
 * The same for a jump table of unknown length, whose entries of @width bytes count from its start
 * in units of @scale. They are signed if that is 1. It ends where an entry points, or at the first
 * that points out of the code.
 */
void decoder_mark_table(struct decoder *decoder, uint64_t table, unsigned width, unsigned scale);

#endif
