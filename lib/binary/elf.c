/* Sections, segments and symbols from an ELF file of any target. */
#include <errno.h>
#include <sys/mman.h>

#include "base/cursor.h"
#include "binary/elf_file.h"
#include "binary/load.h"

struct loader {
	struct binary *binary;
	/* In a relocatable file, such as a kernel module: each section's address, or NO_PLACE. */
	VEC(uint64_t) placed;
	/* 64-bit PowerPC's function descriptors, which function symbols point to. */
	struct section descriptors;
	const char *file; /* the source that the local symbols now come from */
};

#define NO_PLACE UINT64_MAX

/* The @size bytes at @offset in the file, or NULL if they are not all there. */
static const uint8_t *file_bytes(const struct binary *binary, uint64_t offset, uint64_t size)
{
	struct str image = binary->image;

	return offset <= image.len && size <= image.len - offset ? (const uint8_t *)image.p + offset
								 : NULL;
}

/* libelf's own view may be a copy, from which pages could not be released. */
static int map_image(struct binary *binary, struct error *err)
{
	struct stat status = { 0 };

	fstat(binary->file.fd, &status);

	size_t size = (size_t)status.st_size;
	const char *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, binary->file.fd, 0);

	if (bytes == MAP_FAILED)
		return error_errno(err, binary->path, errno);
	binary->image = (struct str){ bytes, size };
	return 0;
}

static void add_segments(struct binary *binary)
{
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->file.elf, i, &header); i++) {
		if (header.p_type != PT_LOAD)
			continue;
		if (!binary->segments.n || header.p_vaddr < binary->base)
			binary->base = header.p_vaddr;
		vec_add(&binary->segments,
			(struct segment){ header.p_offset, header.p_vaddr, header.p_filesz,
					  header.p_align, header.p_flags & PF_X });
	}
}

static void add_sections(struct loader *loader, bool relocatable)
{
	struct binary *binary = loader->binary;
	Elf *elf = binary->file.elf;
	uint64_t next_free = 0;
	GElf_Shdr header;

	if (relocatable)
		vec_add(&loader->placed, NO_PLACE);
	for (Elf_Scn *scn = NULL; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		bool code = header.sh_flags & SHF_EXECINSTR && header.sh_flags & SHF_ALLOC;
		struct section section = { header.sh_addr, header.sh_size, NULL,
					   elf_section_name(elf, &header) };

		if (header.sh_type != SHT_NOBITS)
			section.bytes = file_bytes(binary, header.sh_offset, header.sh_size);
		if (relocatable && code) {
			uint64_t align = MAX(header.sh_addralign, 1);

			section.address = (next_free + align - 1) / align * align;
			next_free = section.address + section.size;
		}
		if (relocatable)
			vec_add(&loader->placed, code ? section.address : NO_PLACE);
		if (code && section.address + section.size > section.address)
			vec_add(&binary->sections, section);
		else if (binary->machine == EM_PPC64 && !strcmp(section.name, ".opd"))
			loader->descriptors = section;
	}
	if (relocatable)
		vec_add(&binary->segments, (struct segment){ 0, 0, next_free, 1, true });
	binary_sort(binary);
}

/* The code that the descriptor at @address stands for, or @address if none is there. */
static uint64_t through_descriptor(const struct loader *loader, uint64_t address)
{
	const struct section *table = &loader->descriptors;
	uint64_t at = address - table->address;

	if (!table->bytes || at >= table->size || table->size - at < 8)
		return address;
	return load_uint(table->bytes + at, 8, loader->binary->big_endian);
}

static bool is_mapping_symbol(const struct binary *binary, const char *name)
{
	return name[0] == '$' && name[1] && strchr("atdx", name[1]) &&
	       (binary->machine == EM_RISCV ||
		((binary->machine == EM_ARM || binary->machine == EM_AARCH64) &&
		 (!name[2] || name[2] == '.')));
}

/* The linker names PowerPC's call stubs, as in "0000004b.plt_call.puts@@GLIBC_2.3". */
static void rename_ppc_stub(struct binary *binary, struct symbol *symbol)
{
	const char *mark = strstr(symbol->raw, ".plt_");
	const char *name = mark ? strchr(mark + 1, '.') : NULL;

	if (binary->machine == EM_PPC64 && symbol->raw[0] == '.' && !name)
		symbol->raw++;
	if (!name)
		return;
	symbol->raw =
		arena_printf(&binary->arena, "%.*s@plt", (int)strcspn(name + 1, "@+"), name + 1).p;
	symbol->flags |= SYMBOL_PLT;
}

static uint8_t flags_of(const GElf_Sym *sym)
{
	int type = GELF_ST_TYPE(sym->st_info), binding = GELF_ST_BIND(sym->st_info);

	return (uint8_t)((type == STT_FUNC || type == STT_GNU_IFUNC ? SYMBOL_TYPED : 0) |
			 (type == STT_OBJECT ? SYMBOL_BOUNDARY : 0) |
			 (binding != STB_LOCAL ? SYMBOL_GLOBAL : 0) |
			 (binding == STB_WEAK ? SYMBOL_WEAK : 0) |
			 (sym->st_size && type != STT_OBJECT ? SYMBOL_SIZED : 0));
}

static void add_code_symbol(struct loader *loader, const GElf_Sym *sym, const char *name)
{
	struct binary *binary = loader->binary;
	struct symbol symbol = { .address = sym->st_value, .raw = name, .flags = flags_of(sym) };
	bool typed = symbol.flags & SYMBOL_TYPED;

	if (typed)
		symbol.address = through_descriptor(loader, symbol.address);
	/* The low bit picks an instruction set: Thumb, or MIPS16 and microMIPS. */
	if (typed && symbol.address & 1 &&
	    (binary->machine == EM_ARM || binary->machine == EM_MIPS)) {
		symbol.address--;
		symbol.flags |= SYMBOL_THUMB;
	}
	if (binary->machine == EM_PPC || binary->machine == EM_PPC64)
		rename_ppc_stub(binary, &symbol);

	const struct section *section = binary_section_at(binary, symbol.address);

	/* A function may be copied to RAM from a data section, or lie in a ROM. */
	if (!(typed && sym->st_size) && (!section || sym->st_shndx == SHN_ABS))
		return;
	symbol.end =
		sym->st_size ? symbol.address + sym->st_size : section->address + section->size;
	symbol.file = symbol.flags & SYMBOL_GLOBAL ? NULL : loader->file;
	symtab_add(&binary->symtab, symbol);
}

static void add_symbol(struct loader *loader, GElf_Sym *sym, const char *name)
{
	struct binary *binary = loader->binary;
	int type = GELF_ST_TYPE(sym->st_info);

	if (type == STT_FILE)
		loader->file = name[0] ? name : NULL;
	if (type == STT_FILE || type == STT_SECTION || type == STT_TLS || !name[0])
		return;
	binary_observe(binary, name, sym->st_value, sym->st_shndx != SHN_UNDEF);
	if (sym->st_shndx == SHN_UNDEF || (name[0] == '.' && name[1] == 'L'))
		return;
	if (loader->placed.n) {
		if (sym->st_shndx >= loader->placed.n ||
		    loader->placed.v[sym->st_shndx] == NO_PLACE)
			return;
		sym->st_value += loader->placed.v[sym->st_shndx];
	}
	if (is_mapping_symbol(binary, name))
		vec_add(&binary->mappings, (struct mapping){ sym->st_value, name[1] });
	else if (type != STT_NOTYPE || (strcmp(name, "etext") != 0 && strcmp(name, "_etext") != 0 &&
					strcmp(name, "__etext") != 0))
		add_code_symbol(loader, sym, name);
}

static int add_symbols(struct loader *loader, const struct elf_file *file, Elf_Scn *table,
		       struct error *err)
{
	GElf_Shdr header;
	Elf_Data *symbols = gelf_getshdr(table, &header) ? elf_getdata(table, NULL) : NULL;
	Elf_Data *names = symbols ? elf_getdata(elf_getscn(file->elf, header.sh_link), NULL) : NULL;
	GElf_Sym sym;

	if (!names || !names->d_buf || !names->d_size ||
	    ((const char *)names->d_buf)[names->d_size - 1])
		return error_set(err, "%s: damaged ELF file: its symbol table cannot be read",
				 file->path);
	vec_reserve(&loader->binary->symtab.symbols,
		    symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT));
	for (int i = 0; gelf_getsym(symbols, i, &sym); i++) {
		if (sym.st_name < names->d_size)
			add_symbol(loader, &sym, (const char *)names->d_buf + sym.st_name);
	}
	return 0;
}

/* The fullest table there is: the debug file's, the binary's own, or the dynamic one. */
static int add_best_symbols(struct loader *loader, struct error *err)
{
	struct binary *binary = loader->binary;
	Elf *elf = binary->file.elf;
	Elf_Scn *table = elf_section_of_type(elf, SHT_SYMTAB);

	if ((!table || elf_section_named(elf, ".gnu_debuglink")) && binary_debug_elf(binary)) {
		Elf_Scn *full = elf_section_of_type(binary->debug.elf, SHT_SYMTAB);

		if (full)
			return add_symbols(loader, &binary->debug, full, err);
	}
	if (!table)
		table = elf_section_of_type(elf, SHT_DYNSYM);
	return table ? add_symbols(loader, &binary->file, table, err) : 0;
}

int load_elf(struct binary *binary, struct error *err)
{
	struct loader loader = { .binary = binary };
	GElf_Ehdr header;

	if (elf_file_begin(&binary->file, err) < 0 || map_image(binary, err) < 0)
		return -1;
	gelf_getehdr(binary->file.elf, &header);
	binary->machine = header.e_machine;
	binary->machine_flags = header.e_flags;
	binary->pointer = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	binary->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	binary->build_id = elf_build_id(binary->file.elf, &binary->arena);
	add_segments(binary);
	add_sections(&loader, header.e_type == ET_REL);
	binary->entry = through_descriptor(&loader, header.e_entry);

	int rc = add_best_symbols(&loader, err);

	if (!rc)
		load_plt(binary);
	vec_free(&loader.placed);
	return rc;
}
