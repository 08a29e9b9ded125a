#include "elf_builder.h"

#include <elf.h>
#include <sys/mman.h>

#include "base/file.h"

enum {
	TEXT = 1,
	PLT,
	EH_FRAME,
	DEBUG_FRAME,
	SYMTAB,
	STRTAB,
	SECTIONS
};

static void put(struct output *out, uint64_t value, size_t size)
{
	output_uint(out, value, size, false);
}

static void put_padded(struct output *out, struct str bytes, size_t size)
{
	output_str(out, bytes);
	output_repeat(out, 0, size - bytes.len);
}

static uint32_t put_name(struct output *out, const char *name)
{
	size_t at = out->buffer.n;

	put_padded(out, str_of(name), strlen(name) + 1);
	return (uint32_t)at;
}

/* An entry of a table: its length, then @body, which is left empty. */
static void put_entry(struct output *table, struct output *body)
{
	size_t size = (body->buffer.n + 4 + 7) / 8 * 8 - 4;

	put(table, size, 4);
	put_padded(table, output_bytes(body), size);
	body->buffer.n = 0;
}

/* A CIE and an FDE. Code is counted in bytes, and data in steps of -8. */
static void put_frame(struct output *table, uint16_t machine, const struct built_function *function,
		      uint64_t address)
{
	bool eh = !function->in_debug_frame;
	size_t cie = table->buffer.n;
	struct output body = {};

	put(&body, eh ? 0 : UINT32_MAX, 4);
	put(&body, 1, 1);
	output_str(&body, eh ? STR("z") : STR(""));
	put_name(&body, function->augmentation ? function->augmentation : "");
	output_str(&body, machine == EM_X86_64 ? STR("\x01\x78\x10") : STR("\x01\x78\x1e"));
	output_repeat(&body, 0, eh);
	output_str(&body, machine == EM_X86_64 ? STR("\x0c\x07\x08\x90\x01") : STR("\x0c\x1f\x00"));
	put_entry(table, &body);

	put(&body, eh ? table->buffer.n + 4 - cie : cie, 4);
	put(&body, address, 8);
	put(&body, FUNCTION_SIZE, 8);
	output_repeat(&body, 0, eh);
	output_str(&body, function->cfi);
	put_entry(table, &body);
	output_free(&body);
}

#define BYTES_OF(object) ((struct str){ (const char *)&(object), sizeof(object) })

static void fill_sections(const struct built_program *program, struct output *data)
{
	put_name(&data[STRTAB], "");
	output_repeat(&data[SYMTAB], 0, sizeof(Elf64_Sym));
	for (size_t i = 0; program->functions[i].name; i++) {
		const struct built_function *function = &program->functions[i];
		Elf64_Sym symbol = { .st_name = put_name(&data[STRTAB], function->name),
				     .st_info = ELF64_ST_INFO(STB_GLOBAL, STT_FUNC),
				     .st_shndx = TEXT,
				     .st_value = FUNCTION_AT(i),
				     .st_size = FUNCTION_SIZE };

		output_str(&data[SYMTAB], BYTES_OF(symbol));
		put_padded(&data[TEXT], function->code, FUNCTION_SIZE);
		if (function->cfi.p)
			put_frame(&data[function->in_debug_frame ? DEBUG_FRAME : EH_FRAME],
				  program->machine, function, FUNCTION_AT(i));
	}
	put_padded(&data[PLT], program->plt, PLT_SIZE);
}

/* The headers are in the host's byte order, so this is for little-endian hosts. */
int elf_build(const struct built_program *program)
{
	static const char *const names[] = { "",	  ".text",	  ".plt",
					     ".eh_frame", ".debug_frame", ".symtab",
					     ".strtab" };
	Elf64_Shdr sections[SECTIONS] = {
		[TEXT] = { 0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, FUNCTION_AT(0) },
		[PLT] = { 0, SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, PLT_AT },
		[EH_FRAME] = { 0, SHT_PROGBITS, SHF_ALLOC, 0x3000 },
		[DEBUG_FRAME] = { 0, SHT_PROGBITS },
		[SYMTAB] = { 0, SHT_SYMTAB, .sh_link = STRTAB, .sh_entsize = sizeof(Elf64_Sym) },
		[STRTAB] = { 0, SHT_STRTAB },
	};
	Elf64_Ehdr header = { .e_ident = ELFMAG "\2\1\1",
			      .e_type = ET_DYN,
			      .e_machine = program->machine,
			      .e_version = EV_CURRENT,
			      .e_phoff = sizeof(header),
			      .e_shoff = sizeof(header) + sizeof(Elf64_Phdr),
			      .e_ehsize = sizeof(header),
			      .e_phentsize = sizeof(Elf64_Phdr),
			      .e_phnum = 1,
			      .e_shentsize = sizeof(Elf64_Shdr),
			      .e_shnum = SECTIONS,
			      .e_shstrndx = STRTAB };
	Elf64_Phdr segment = { PT_LOAD, PF_R | PF_X, 0, 0, 0, 0x4000, 0x4000, 0x1000 };
	struct output data[SECTIONS] = {}, file = {};
	int fd = memfd_create("program", MFD_CLOEXEC);

	fill_sections(program, data);
	/* Each section has a page of its own. */
	for (size_t i = TEXT; i < SECTIONS; i++) {
		sections[i].sh_name = put_name(&data[STRTAB], names[i]);
		sections[i].sh_offset = 0x1000 * i;
		sections[i].sh_size = data[i].buffer.n;
	}
	output_str(&file, BYTES_OF(header));
	output_str(&file, BYTES_OF(segment));
	put_padded(&file, BYTES_OF(sections), 0x1000 - file.buffer.n);
	for (size_t i = TEXT; i < SECTIONS; i++) {
		put_padded(&file, output_bytes(&data[i]), 0x1000);
		output_free(&data[i]);
	}
	file_write(fd, output_bytes(&file));
	output_free(&file);
	return fd;
}
