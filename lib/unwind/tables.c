#include "unwind/tables.h"

#include <dwarf.h>

#include "binary/debug_file.h"
#include "unwind/code.h"

/* The entry point of the dynamic loader has no table, and makes its calls within this distance. */
#define ENTRY_CODE_SIZE 96

struct unwind_tables {
	struct code code;
	const struct abi *abi;
	Dwarf_CFI *eh_frame;
	Dwarf *dwarf; /* for .debug_frame, which is opened when .eh_frame first lacks an address */
	bool dwarf_tried;
};

/*
 * libdw overlooks the search table, .eh_frame_hdr, if it comes after .eh_frame, as it does with
 * gold and BOLT. It then reads every entry in the binary. If it sees no section names, it finds the
 * table through the program headers instead.
 */
static Dwarf_CFI *open_eh_frame(Elf *elf)
{
	Elf64_Ehdr *header = elf64_getehdr(elf);

	if (!header)
		return dwarf_getcfi_elf(elf);

	Elf64_Half names = header->e_shstrndx;

	header->e_shstrndx = SHN_UNDEF;

	Dwarf_CFI *cfi = dwarf_getcfi_elf(elf);

	header->e_shstrndx = names;
	return cfi ? cfi : dwarf_getcfi_elf(elf);
}

struct unwind_tables *unwind_tables_open(struct binary *binary, const struct abi *abi)
{
	struct unwind_tables *tables = mem_zero(1, sizeof(*tables));

	tables->code.binary = binary;
	tables->abi = abi;
	tables->eh_frame = open_eh_frame(binary->file.elf);
	return tables;
}

void unwind_tables_close(struct unwind_tables *tables)
{
	if (!tables)
		return;
	dwarf_cfi_end(tables->eh_frame);
	dwarf_end(tables->dwarf);
	code_free(&tables->code);
	free(tables);
}

static bool has_debug_frame(Elf *elf)
{
	return elf &&
	       (elf_section_named(elf, ".debug_frame") || elf_section_named(elf, ".zdebug_frame"));
}

static Dwarf_CFI *debug_frame(struct unwind_tables *tables)
{
	if (!tables->dwarf_tried) {
		Elf *elf = tables->code.binary->file.elf;

		if (has_debug_frame(elf) ||
		    has_debug_frame(elf = binary_debug_elf(tables->code.binary)))
			tables->dwarf = dwarf_begin_elf(elf, DWARF_C_READ, nullptr);
		tables->dwarf_tried = true;
	}
	return dwarf_getcfi(tables->dwarf);
}

static bool fits_offset(Dwarf_Word value, int32_t *offset)
{
	*offset = (int32_t)value;
	return (Dwarf_Word)*offset == value;
}

enum register_place {
	PLACE_UNDEFINED,
	PLACE_UNCHANGED,
	PLACE_OFFSET, /* in memory, at an offset from the CFA */
	PLACE_OTHER,
};

/* Where @frame has the caller's value of the register @number. */
static enum register_place find_register(Dwarf_Frame *frame, int number, int32_t *offset)
{
	Dwarf_Op room[3], *ops;
	size_t n;

	if (dwarf_frame_register(frame, number, room, &ops, &n) < 0)
		return PLACE_OTHER;
	if (!n)
		return ops ? PLACE_UNDEFINED : PLACE_UNCHANGED;
	if (n == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_plus_uconst &&
	    fits_offset(ops[1].number, offset))
		return PLACE_OFFSET;
	return PLACE_OTHER;
}

/* Whether the caller's stack pointer is the CFA, as it is in all but a few functions. */
static bool sp_is_cfa(Dwarf_Frame *frame, const struct abi *abi)
{
	Dwarf_Op room[3], *ops;
	size_t n;

	if (dwarf_frame_register(frame, abi->sp, room, &ops, &n) < 0)
		return false;
	return !n ||
	       (n == 2 && ops[0].atom == DW_OP_call_frame_cfa && ops[1].atom == DW_OP_stack_value);
}

/* Fill in the CFA and the saved registers of @rule. False if offsets cannot describe them. */
static bool find_offsets(Dwarf_Frame *frame, const struct abi *abi, struct rule *rule)
{
	Dwarf_Op *cfa;
	size_t n;

	if (dwarf_frame_cfa(frame, &cfa, &n) < 0 || n != 1 || cfa->atom != DW_OP_bregx ||
	    cfa->number >= UNWIND_REGISTERS || !fits_offset(cfa->number2, &rule->cfa_offset))
		return false;
	rule->cfa_register = (uint8_t)cfa->number;
	for (uint32_t rest = abi->callee_saved; rest; rest &= rest - 1) {
		struct saved_register saved = { .number = (uint8_t)__builtin_ctz(rest) };
		enum register_place place = find_register(frame, saved.number, &saved.offset);

		if (place == PLACE_OTHER)
			return false;
		if (place == PLACE_OFFSET)
			rule->saved[rule->n_saved++] = saved;
	}
	return sp_is_cfa(frame, abi);
}

/* It frees @frame, or hands it on in the result. */
static struct rule rule_from(Dwarf_Frame *frame, const struct abi *abi)
{
	struct rule rule = { .kind = RULE_OFFSETS };
	int column = dwarf_frame_info(frame, nullptr, nullptr, &rule.signal);
	enum register_place place = find_register(frame, column, &rule.return_offset);

	rule.return_in_link = place == PLACE_UNCHANGED && column == abi->link;
	if (place == PLACE_UNDEFINED) {
		rule.kind = RULE_OUTERMOST;
	} else if (rule.signal || (place != PLACE_OFFSET && !rule.return_in_link) ||
		   !find_offsets(frame, abi, &rule)) {
		rule.kind = RULE_EXPRESSIONS;
		rule.frame = frame;
		return rule;
	}
	free(frame);
	return rule;
}

struct rule unwind_tables_rule(struct unwind_tables *tables, uint64_t pc, bool exact)
{
	struct binary *binary = tables->code.binary;
	const struct abi *abi = tables->abi;
	/* A call may be the last instruction of a function, so look inside it. */
	uint64_t address = pc - !exact;
	Dwarf_Frame *frame;
	struct rule rule;

	/* In old AArch64 kernels, the signal trampoline's rule skips the interrupted frame. */
	if (binary->options.is_vdso && abi->trampoline_rule(&tables->code, pc, &rule))
		return rule;
	if (!dwarf_cfi_addrframe(tables->eh_frame, address, &frame) ||
	    !dwarf_cfi_addrframe(debug_frame(tables), address, &frame))
		return rule_from(frame, abi);
	if (abi->trampoline_rule(&tables->code, pc, &rule))
		return rule;
	if (binary->entry && address - binary->entry < ENTRY_CODE_SIZE &&
	    str_starts(str_basename(str_of(binary->path)), STR("ld-")))
		return (struct rule){ .kind = RULE_OUTERMOST };
	return abi->untabled_rule(&tables->code, pc, exact);
}
