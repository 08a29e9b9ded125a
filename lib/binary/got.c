#include "binary/got.h"

#include "binary/libbfd.h"

/* The sections that hold entries. On PowerPC, .plt holds pointers and not code. */
static const char *const table_names[] = { ".got", ".got.plt", ".igot.plt", ".plt", ".iplt" };

struct got_loader {
	struct got *got;
	Elf *elf;
	struct region tables[ARRAY_SIZE(table_names)];
};

static void add_entry(struct got *got, uint64_t address, struct got_entry entry)
{
	if (pairs_add(&got->addresses, address, 0) == got->list.n)
		vec_add(&got->list, entry);
}

static uint64_t pointer_at(const struct target *target, const struct region *table,
			   uint64_t address)
{
	const uint8_t *bytes = region_at(table, address, target->pointer);

	return bytes ? load_uint(bytes, target->pointer, target->big_endian) : 0;
}

static void find_tables(struct got_loader *loader)
{
	GElf_Shdr header;

	for (Elf_Scn *scn = nullptr;
	     (scn = elf_nextscn(loader->elf, scn)) && gelf_getshdr(scn, &header);) {
		const char *name = elf_section_name(loader->elf, &header);

		for (size_t i = 0; i < ARRAY_SIZE(table_names); i++) {
			Elf_Data *data =
				strcmp(name, table_names[i]) ? nullptr : elf_rawdata(scn, nullptr);

			if (data)
				loader->tables[i] = (struct region){ header.sh_addr, data->d_size,
								     data->d_buf };
		}
	}
}

static const struct region *table_at(const struct got_loader *loader, uint64_t address)
{
	for (size_t i = 0; i < ARRAY_SIZE(loader->tables); i++) {
		if (address - loader->tables[i].address < loader->tables[i].size)
			return &loader->tables[i];
	}
	return nullptr;
}

/* The entry for symbol number @index in @symbols. False if there is none. */
static bool symbol_entry(Elf *elf, Elf_Scn *symbols, uint64_t index, struct got_entry *entry)
{
	GElf_Shdr header;
	GElf_Sym sym;

	if (index > INT32_MAX || !gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, nullptr), (int)index, &sym))
		return false;
	entry->name = elf_strptr(elf, header.sh_link, sym.st_name);
	entry->function = sym.st_shndx == SHN_UNDEF ? 0 : sym.st_value;
	return entry->name && entry->name[0];
}

static bool get_relocation(Elf_Data *data, int index, GElf_Rela *rela)
{
	GElf_Rel rel;

	if (data->d_type == ELF_T_RELA)
		return gelf_getrela(data, index, rela);
	if (!gelf_getrel(data, index, &rel))
		return false;
	*rela = (GElf_Rela){ rel.r_offset, rel.r_info, 0 };
	return true;
}

static void add_relocations(const struct got_loader *loader, Elf_Scn *scn, const GElf_Shdr *header)
{
	Elf_Scn *symbols = elf_getscn(loader->elf, header->sh_link);
	Elf_Data *data = elf_getdata(scn, nullptr);
	GElf_Rela rela;

	for (int i = 0; data && get_relocation(data, i, &rela); i++) {
		const struct region *table = table_at(loader, rela.r_offset);
		struct got_entry entry = { .function = (uint64_t)rela.r_addend };

		if (!table)
			continue;
		if (header->sh_type == SHT_REL)
			entry.function = pointer_at(&loader->got->target, table, rela.r_offset);
		if (!GELF_R_SYM(rela.r_info) ||
		    symbol_entry(loader->elf, symbols, GELF_R_SYM(rela.r_info), &entry))
			add_entry(loader->got, rela.r_offset, entry);
	}
}

static uint64_t dynamic_value(Elf *elf, int64_t tag)
{
	Elf_Data *data = elf_getdata(elf_section_of_type(elf, SHT_DYNAMIC), nullptr);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		if (entry.d_tag == tag)
			return entry.d_un.d_val;
	}
	return 0;
}

/* MIPS has no relocations for its GOT, whose last entries match the last dynamic symbols. */
static void add_mips_globals(const struct got_loader *loader)
{
	const struct target *target = &loader->got->target;
	Elf_Scn *symbols = elf_section_of_type(loader->elf, SHT_DYNSYM);
	uint64_t index = dynamic_value(loader->elf, DT_MIPS_GOTSYM);
	uint64_t address = target->got.address +
			   dynamic_value(loader->elf, DT_MIPS_LOCAL_GOTNO) * target->pointer;

	for (struct got_entry entry; symbol_entry(loader->elf, symbols, index++, &entry);
	     address += target->pointer)
		add_entry(loader->got, address, entry);
}

static void load_elf_got(struct got *got, Elf *elf)
{
	struct got_loader loader = { .got = got, .elf = elf };
	struct target *target = &got->target;
	GElf_Shdr header;

	find_tables(&loader);
	target->got = loader.tables[0];
	if (target->machine->got_bias && target->got.size)
		target->got_pointer = target->got.address + target->machine->got_bias;
	else if (target->machine == &machine_i386)
		target->got_pointer = dynamic_value(elf, DT_PLTGOT);
	if (target->machine == &machine_i386 && !target->got_pointer)
		target->got_pointer = loader.tables[1].address;
	if (target->machine == &machine_mips)
		add_mips_globals(&loader);
	for (Elf_Scn *scn = nullptr; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		if ((header.sh_type == SHT_REL || header.sh_type == SHT_RELA) &&
		    header.sh_flags & SHF_ALLOC)
			add_relocations(&loader, scn, &header);
	}
}

static void add_imports(struct got *got, struct binary *binary, bfd *file)
{
	long room = bfd_get_symtab_upper_bound(file);
	asymbol **symbols = mem_zero((size_t)MAX(room, 0), 1);
	long n = room > 0 ? bfd_canonicalize_symtab(file, symbols) : 0;

	for (long i = 0; i < n; i++) {
		struct str name = str_of(symbols[i]->name);

		/* A static library may define such a pointer too, as an ordinary variable. */
		if (!str_starts(name, STR("__imp_")) ||
		    strcmp(symbols[i]->section->name, ".idata") != 0)
			continue;
		name = str_from(name, STR("__imp_").len);
		name = str_from(name, name.len && name.p[0] == file->xvec->symbol_leading_char);
		add_entry(got, bfd_asymbol_value(symbols[i]),
			  (struct got_entry){ .name = arena_copy(&binary->arena, name).p });
	}
	free(symbols);
}

static void load_imports(struct got *got, struct binary *binary)
{
	struct error ignored = {};
	struct libbfd lib;
	bfd *file = libbfd_load(&lib, &ignored) < 0 ? nullptr : libbfd_open(&lib, binary, &ignored);

	got->imports = true;
	if (file) {
		add_imports(got, binary, file);
		lib.close(file);
	}
}

const struct got *binary_got(struct binary *binary)
{
	if (binary->got)
		return binary->got;

	struct got *got = binary->got = mem_zero(1, sizeof(*got));

	got->target = binary_target(binary);
	if (got->target.machine && binary->is_elf)
		load_elf_got(got, binary->file.elf);
	else if (got->target.machine)
		load_imports(got, binary);
	return got;
}

void got_destroy(struct got *got)
{
	if (!got)
		return;
	pairs_free(&got->addresses);
	vec_free(&got->list);
	free(got);
}

struct got_entry got_entry_at(const struct got *got, uint64_t address)
{
	uint32_t id = pairs_find(&got->addresses, address, 0);

	if (id != NO_ID)
		return got->list.v[id];
	return (struct got_entry){ .function =
					   pointer_at(&got->target, &got->target.got, address) };
}
