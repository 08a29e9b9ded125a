/* Sections, segments and symbols from an ELF file of any target. */
#include "base/cursor.h"
#include "binary/debug_file.h"
#include "binary/digest.h"
#include "binary/load.h"

struct elf_loader {
	struct binary *binary;
	/* For a relocatable file, such as a kernel module: each section's address, or NO_PLACE. */
	VEC(uint64_t) placed;
	/* 64-bit PowerPC's function descriptors, which function symbols point to. */
	struct section descriptors;
	const char *file; /* the source file that the next local symbols come from */
};

#define NO_PLACE UINT64_MAX

/*
 * objcopy's debug files keep the addresses of the segments but not their offsets. Linkers put each
 * segment at the next offset that is congruent to its address, so the offsets can be found again.
 */
static void restore_offsets(struct binary *binary)
{
	uint64_t end = 0;

	vec_each(segment, &binary->segments) {
		segment->offset = end + (segment->address - end) % MAX(segment->align, 1);
		end = segment->offset + segment->size;
	}
}

static void add_segments(struct binary *binary)
{
	bool emptied = false;
	GElf_Phdr header;

	for (int i = 0; gelf_getphdr(binary->file.elf, i, &header); i++) {
		bool executable = header.p_flags & PF_X;

		if (header.p_type != PT_LOAD)
			continue;
		if (!binary->segments.n || header.p_vaddr < binary->base)
			binary->base = header.p_vaddr;
		emptied |= executable && header.p_filesz < header.p_memsz &&
			   binary_is_debug_file(binary);
		vec_add(&binary->segments,
			(struct segment){ header.p_offset, header.p_vaddr,
					  binary_is_debug_file(binary) ? header.p_memsz
								       : header.p_filesz,
					  header.p_align, executable });
	}
	if (emptied)
		restore_offsets(binary);
}

static struct section section_of(const struct binary *binary, const GElf_Shdr *header)
{
	return (struct section){ header->sh_addr, header->sh_size,
				 header->sh_type == SHT_NOBITS
					 ? nullptr
					 : elf_file_bytes(&binary->file, header->sh_offset,
							  header->sh_size),
				 elf_section_name(binary->file.elf, header) };
}

static bool is_code(const GElf_Shdr *header)
{
	return header->sh_flags & SHF_EXECINSTR && header->sh_flags & SHF_ALLOC;
}

/*
 * Where the kernel puts a module's section, counted from the start of the module; or NO_PLACE. Code
 * is laid out in the order of the file, apart from the .init sections, which go elsewhere.
 */
static uint64_t place_section(Elf *elf, const GElf_Shdr *header, uint64_t *next_free)
{
	uint64_t align = MAX(header->sh_addralign, 1);
	uint64_t address = (*next_free + align - 1) / align * align;

	if (!is_code(header) || str_starts(str_of(elf_section_name(elf, header)), STR(".init")))
		return NO_PLACE;
	*next_free = address + header->sh_size;
	return address;
}

static void add_sections(struct binary *binary, bool relocatable)
{
	Elf *elf = binary->file.elf;
	uint64_t next_free = 0;
	GElf_Shdr header;

	for (Elf_Scn *scn = nullptr; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		struct section section = section_of(binary, &header);

		if (relocatable)
			section.address = place_section(elf, &header, &next_free);
		if (is_code(&header) && section.address + section.size > section.address)
			vec_add(&binary->sections, section);
	}
	if (relocatable)
		vec_add(&binary->segments, (struct segment){ 0, 0, next_free, 1, true });
	binary_sort(binary);
}

static struct section find_descriptors(const struct binary *binary)
{
	GElf_Shdr header;

	if (binary->machine != EM_PPC64 ||
	    !gelf_getshdr(elf_section_named(binary->file.elf, ".opd"), &header))
		return (struct section){};
	return section_of(binary, &header);
}

/* The code that the descriptor at @address stands for, or @address if none is there. */
static uint64_t through_descriptor(const struct binary *binary, const struct section *table,
				   uint64_t address)
{
	uint64_t at = address - table->address;

	if (!table->bytes || at >= table->size || table->size - at < 8)
		return address;
	return load_uint(table->bytes + at, 8, binary->big_endian);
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
	const char *name = mark ? strchr(mark + 1, '.') : nullptr;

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

static void add_code_symbol(struct elf_loader *loader, const GElf_Sym *sym, const char *name)
{
	struct binary *binary = loader->binary;
	struct symbol symbol = { .address = sym->st_value, .raw = name, .flags = flags_of(sym) };
	bool typed = symbol.flags & SYMBOL_TYPED;
	const char *version = strchr(name, '@');

	/* "pow@@GLIBC_2.29" is the default version: the pow that programs are linked to. */
	if (version && version[1] == '@' && version > name)
		symbol.raw = arena_copy(&binary->arena, str_between(name, version)).p;
	if (typed)
		symbol.address = through_descriptor(binary, &loader->descriptors, symbol.address);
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
	symbol.file = symbol.flags & SYMBOL_GLOBAL ? nullptr : loader->file;
	symtab_add(&binary->symtab, symbol);
}

static void add_symbol(struct elf_loader *loader, GElf_Sym *sym, const char *name)
{
	struct binary *binary = loader->binary;
	int type = GELF_ST_TYPE(sym->st_info);

	if (type == STT_FILE)
		loader->file = name[0] ? name : nullptr;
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
		vec_add(&binary->mappings, (struct mapping_symbol){ sym->st_value, name[1] });
	else if (type != STT_NOTYPE || (strcmp(name, "etext") != 0 && strcmp(name, "_etext") != 0 &&
					strcmp(name, "__etext") != 0))
		add_code_symbol(loader, sym, name);
}

/* In .dynsym, a function that is kept only for old programs has the name of the current one. */
static bool is_old_version(Elf_Data *versions, int index)
{
	GElf_Versym version;

	return versions && gelf_getversym(versions, index, &version) && version & 0x8000;
}

static int add_symbols(struct elf_loader *loader, const struct elf_file *file, Elf_Scn *table,
		       struct error *err)
{
	GElf_Shdr header;
	Elf_Data *symbols = gelf_getshdr(table, &header) ? elf_getdata(table, nullptr) : nullptr;
	Elf_Data *names =
		symbols ? elf_getdata(elf_getscn(file->elf, header.sh_link), nullptr) : nullptr;
	GElf_Sym sym;

	if (!table)
		return 0;
	if (!names || !names->d_buf || !names->d_size ||
	    ((const char *)names->d_buf)[names->d_size - 1])
		return error_set(err, "%s: damaged ELF file: its symbol table cannot be read",
				 file->path);

	Elf_Data *versions =
		header.sh_type == SHT_DYNSYM
			? elf_getdata(elf_section_of_type(file->elf, SHT_GNU_versym), nullptr)
			: nullptr;
	struct binary *binary = loader->binary;

	loader->file = nullptr;
	vec_reserve(&binary->symtab.symbols,
		    symbols->d_size / gelf_fsize(file->elf, ELF_T_SYM, 1, EV_CURRENT));
	for (int i = 0; gelf_getsym(symbols, i, &sym); i++) {
		if (sym.st_name >= names->d_size)
			continue;

		const char *name = (const char *)names->d_buf + sym.st_name;

		if (is_old_version(versions, i) && sym.st_shndx != SHN_UNDEF)
			name = arena_printf(&binary->arena, "%s@compat", name).p;
		add_symbol(loader, &sym, name);
	}
	return 0;
}

/* MiniDebugInfo: a compressed ELF file with the functions that .dynsym lacks. */
static int add_minidebug_symbols(struct elf_loader *loader, struct error *err)
{
	struct binary *binary = loader->binary;
	Elf_Data *data =
		elf_getdata(elf_section_named(binary->file.elf, ".gnu_debugdata"), nullptr);

	if (!data || !data->d_buf)
		return 0;

	struct elf_file *file = &binary->minidebug;
	const char *name = arena_printf(&binary->arena, "%s(.gnu_debugdata)", binary->path).p;
	int rc = elf_file_open_memory(file, name, (struct str){ data->d_buf, data->d_size }, err);

	return rc > 0 ? add_symbols(loader, file, elf_section_of_type(file->elf, SHT_SYMTAB), err)
		      : rc;
}

/* Use the fullest table there is: the debug file's, the binary's own, or the dynamic one. */
static int add_best_symbols(struct elf_loader *loader, struct error *err)
{
	struct binary *binary = loader->binary;
	Elf *elf = binary->file.elf;
	Elf_Scn *table = elf_section_of_type(elf, SHT_SYMTAB);

	if ((!table || binary->options.debug_file || elf_section_named(elf, ".gnu_debuglink")) &&
	    binary_debug_elf(binary)) {
		Elf_Scn *full = elf_section_of_type(binary->debug.elf, SHT_SYMTAB);

		if (full)
			return add_symbols(loader, &binary->debug, full, err);
	}
	if (table)
		return add_symbols(loader, &binary->file, table, err);
	binary->is_stripped = !binary->options.symbols && !elf_section_named(elf, ".gnu_debugdata");
	if (add_minidebug_symbols(loader, err) < 0)
		binary->debug_problem = arena_copy(&binary->arena, str_of(err->text)).p;
	return add_symbols(loader, &binary->file, elf_section_of_type(elf, SHT_DYNSYM), err);
}

int load_elf_symbols(struct binary *binary, struct error *err)
{
	struct elf_loader loader = { .binary = binary, .descriptors = find_descriptors(binary) };
	Elf *elf = binary->file.elf;
	uint64_t next_free = 0;
	GElf_Shdr section;
	GElf_Ehdr header;

	gelf_getehdr(elf, &header);
	for (size_t i = 0; header.e_type == ET_REL && gelf_getshdr(elf_getscn(elf, i), &section);
	     i++)
		vec_add(&loader.placed, place_section(elf, &section, &next_free));

	int rc = add_best_symbols(&loader, err);

	if (!rc) {
		load_plt(binary);
		load_fortran_hosts(binary);
	}
	vec_free(&loader.placed);
	return rc;
}

void load_elf_headers(struct binary *binary)
{
	GElf_Ehdr header;

	gelf_getehdr(binary->file.elf, &header);
	binary->is_elf = true;
	binary->machine = header.e_machine;
	binary->machine_flags = header.e_flags;
	binary->pointer = header.e_ident[EI_CLASS] == ELFCLASS64 ? 8 : 4;
	binary->big_endian = header.e_ident[EI_DATA] == ELFDATA2MSB;
	binary->build_id = elf_build_id(binary->file.elf, &binary->arena);
	add_sections(binary, header.e_type == ET_REL);
	add_segments(binary);
	if (!binary->build_id.len)
		binary->build_id = binary_digest(binary);

	struct section descriptors = find_descriptors(binary);

	binary->entry = through_descriptor(binary, &descriptors, header.e_entry);
}
