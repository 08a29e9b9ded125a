#include "binary/disassemble.h"

#include <elf.h>
#include <stdarg.h>

#include "base/cursor.h"
#include "base/output.h"
#include "binary/function_names.h"
#include "binary/libbfd.h"
#include "binary/padding.h"

#include <dis-asm.h>

enum {
	MNEMONIC_WIDTH = 7,
	FRAGMENT_MAX = 256,
};

struct libopcodes {
	typeof(disassembler) *choose;
	typeof(init_disassemble_info) *init_info;
	typeof(disassemble_init_for_target) *init_for_target;
	typeof(disassemble_free_target) *free_target;
};

struct disassembly {
	struct binary *binary;
	struct libbfd libbfd;
	struct libopcodes libopcodes;
	bfd *file;
	struct disassemble_info info;
	disassembler_ftype decode;
	const struct section *section; /* the one that `info` reads */
	struct instruction *insn;      /* being decoded */
	struct output text;
	bool has_operands, in_comment;
};

/* Targets lay their text out with tabs or runs of spaces. Give them all one layout. */
static void add_text(struct disassembly *dis, const char *text)
{
	struct output *out = &dis->text;

	for (; *text; text++) {
		if ((unsigned char)*text > ' ') {
			output_char(out, *text);
		} else if (out->buffer.n && *vec_last(&out->buffer) != ' ') {
			if (!dis->has_operands && out->buffer.n < MNEMONIC_WIDTH)
				output_repeat(out, ' ', MNEMONIC_WIDTH - out->buffer.n);
			output_char(out, ' ');
			dis->has_operands = true;
		}
	}
}

[[gnu::format(printf, 2, 0)]] static int add_formatted(struct disassembly *dis, const char *format,
						       va_list args)
{
	char text[FRAGMENT_MAX];
	int len = vsnprintf(text, sizeof(text), format, args);

	add_text(dis, len > 0 ? text : "");
	return len;
}

PRINTF_LIKE(2) static int print_plain(void *dis, const char *format, ...)
{
	va_list args;

	va_start(args, format);

	int len = add_formatted(dis, format, args);

	va_end(args);
	return len;
}

PRINTF_LIKE(3)
static int print_styled(void *dis, enum disassembler_style style, const char *format, ...)
{
	va_list args;

	((struct disassembly *)dis)->in_comment |= style == dis_style_comment_start;
	va_start(args, format);

	int len = add_formatted(dis, format, args);

	va_end(args);
	return len;
}

static void print_address(bfd_vma address, struct disassemble_info *info)
{
	struct disassembly *dis = info->stream;
	struct symtab *tab = &dis->binary->symtab;
	struct output *out = &dis->text;

	if (dis->binary->pointer == 4)
		address &= UINT32_MAX;
	dis->insn->target = address;
	dis->insn->has_target = true;
	dis->insn->indirect = dis->in_comment;
	output_hex(out, address);

	uint32_t part = spans_find(&tab->spans, address).id;

	if (part == NO_ID)
		return;
	output_str(out, STR(" <"));
	output_str(out, symtab_name(tab, symtab_function(tab, part)));
	if (tab->symbols.v[part].flags & SYMBOL_COLD)
		output_str(out, STR(".cold"));
	if (address > tab->symbols.v[part].address) {
		output_char(out, '+');
		output_hex(out, address - tab->symbols.v[part].address);
	}
	output_char(out, '>');
}

static int load_libraries(struct disassembly *dis, struct error *err)
{
	static const char *const names[] = { "disassembler", "init_disassemble_info",
					     "disassemble_init_for_target",
					     "disassemble_free_target" };

	static_assert(sizeof(names) == sizeof(dis->libopcodes), "one name for each function");
	if (libbfd_load(&dis->libbfd, err) < 0)
		return -1;
	return library_load(LIBOPCODES, names, ARRAY_SIZE(names), &dis->libopcodes, err);
}

static int choose_target(struct disassembly *dis, struct error *err)
{
	const struct binary *binary = dis->binary;
	struct disassemble_info *info = &dis->info;

	dis->libopcodes.init_info(info, dis, print_plain, print_styled);
	dis->file = libbfd_open(&dis->libbfd, binary, err);
	if (dis->file) {
		info->arch = dis->file->arch_info->arch;
		info->mach = dis->file->arch_info->mach;
		dis->decode = dis->libopcodes.choose(info->arch, binary->big_endian, info->mach,
						     dis->file);
	}
	if (!dis->decode)
		return error_set(err, "%s: %s has no disassembler for its machine", binary->path,
				 LIBOPCODES);
	info->flavour = bfd_get_flavour(dis->file);
	info->endian = info->endian_code = binary->big_endian ? BFD_ENDIAN_BIG : BFD_ENDIAN_LITTLE;
	if (binary->machine == EM_ARM && binary->machine_flags & EF_ARM_BE8)
		info->endian_code = BFD_ENDIAN_LITTLE;
	info->print_address_func = print_address;
	dis->libopcodes.init_for_target(info);
	return 0;
}

struct disassembly *disassembly_open(struct binary *binary, struct error *err)
{
	if (!binary->sections.n) {
		error_set(err, "%s holds no code", binary->path);
		return nullptr;
	}

	struct disassembly *dis = mem_zero(1, sizeof(*dis));

	dis->binary = binary;
	if (load_libraries(dis, err) < 0 || choose_target(dis, err) < 0) {
		disassembly_close(dis);
		return nullptr;
	}
	return dis;
}

void disassembly_close(struct disassembly *dis)
{
	if (!dis)
		return;
	if (dis->decode)
		dis->libopcodes.free_target(&dis->info);
	if (dis->file)
		dis->libbfd.close(dis->file);
	output_free(&dis->text);
	free(dis);
}

static void enter_section(struct disassembly *dis, const struct section *section)
{
	struct disassemble_info *info = &dis->info;

	dis->section = section;
	info->buffer = (bfd_byte *)section->bytes;
	info->buffer_vma = section->address;
	info->buffer_length = section->size;
	/* Some targets find the file's flags through its section. */
	info->section = dis->file->sections;
	while (info->section && strcmp(info->section->name, section->name) != 0)
		info->section = info->section->next;
}

/* The mapping symbol's kind for the bytes at @address. *@end is cut to where that changes. */
static char kind_at(const struct disassembly *dis, uint64_t address, uint64_t *end)
{
	const struct binary *binary = dis->binary;
	const struct symbol *function = symtab_function_at(&binary->symtab, address);
	size_t next = vec_count_up_to(&binary->mappings, address);

	if (next < binary->mappings.n)
		*end = MIN(*end, binary->mappings.v[next].address);
	if (next && binary->mappings.v[next - 1].address >= dis->section->address)
		return binary->mappings.v[next - 1].kind;
	if (function && address - function->address < entry_mask_size(binary)) {
		*end = MIN(*end, function->address + entry_mask_size(binary));
		return 'd';
	}
	return function && function->flags & SYMBOL_THUMB ? 't' : 'x';
}

/* Show up to @most bytes as one directive, and return how many that was. */
static uint64_t print_data(struct disassembly *dis, uint64_t address, uint64_t most)
{
	size_t size = most >= 4 && address % 4 == 0 ? 4 : most >= 2 && address % 2 == 0 ? 2 : 1;
	const uint8_t *bytes = dis->section->bytes + (address - dis->section->address);

	dis->text.buffer.n = 0;
	dis->has_operands = dis->insn->has_target = false;
	add_text(dis, size == 4 ? ".word " : size == 2 ? ".short " : ".byte ");
	output_hex(&dis->text, load_uint(bytes, size, dis->binary->big_endian));
	return size;
}

bool disassemble(struct disassembly *dis, uint64_t address, uint64_t end, struct instruction *insn)
{
	const struct section *section = binary_section_at(dis->binary, address);

	if (!section || !section->bytes || address >= end)
		return false;
	if (section != dis->section)
		enter_section(dis, section);
	end = MIN(end, section->address + section->size);

	char kind = kind_at(dis, address, &end);

	*insn = (struct instruction){};
	dis->insn = insn;
	dis->text.buffer.n = 0;
	dis->has_operands = dis->in_comment = false;
	if (dis->binary->machine == EM_ARM)
		dis->info.disassembler_options = kind == 't' ? "force-thumb" : "no-force-thumb";

	int size = kind == 'd' ? 0 : dis->decode(address, &dis->info);

	insn->size = size > 0 && (uint64_t)size <= end - address
			     ? (uint64_t)size
			     : print_data(dis, address, end - address);
	insn->text = str_trim(output_bytes(&dis->text));
	return true;
}
