/* PE, and any other object format that libbfd reads. */
#include "base/limits.h"
#include "base/output.h"
#include "binary/libbfd.h"
#include "binary/load.h"

struct pe_loader {
	struct binary *binary;
	struct libbfd lib;
	bfd *file;
};

/* In the binary's arena, or null. */
static const uint8_t *contents_of(const struct pe_loader *loader, asection *section)
{
	bfd_byte *bytes = nullptr;

	if (!(section->flags & SEC_HAS_CONTENTS) ||
	    !loader->lib.get_full_section_contents(loader->file, section, &bytes) || !bytes)
		return nullptr;

	struct str copy =
		arena_copy(&loader->binary->arena, (struct str){ (char *)bytes, section->size });

	free(bytes);
	return (const uint8_t *)copy.p;
}

/* Sections may be compressed, or share their bytes, and each is copied. */
static bool sections_fit(const struct pe_loader *loader)
{
	u128 total = 0;

	for (const asection *s = loader->file->sections; s; s = s->next)
		total += s->flags & SEC_HAS_CONTENTS ? s->size : 0;
	return total <= (uint64_t)loader->binary->file.opened.st_size + LIMIT_INFLATED;
}

static uint16_t elf_machine(const struct pe_loader *loader)
{
	switch (loader->lib.get_arch(loader->file)) {
	case bfd_arch_i386:
		return loader->binary->pointer == 8 ? EM_X86_64 : EM_386;
	case bfd_arch_aarch64:
		return EM_AARCH64;
	case bfd_arch_arm:
		return EM_ARM;
	default:
		return EM_NONE;
	}
}

static void add_sections(const struct pe_loader *loader)
{
	struct binary *binary = loader->binary;

	for (asection *s = loader->file->sections; s; s = s->next) {
		if (!(s->flags & SEC_CODE) || s->vma + s->size <= s->vma)
			continue;
		vec_add(&binary->sections,
			(struct section){ s->vma, s->size, contents_of(loader, s),
					  arena_copy(&binary->arena, str_of(s->name)).p });
		vec_add(&binary->segments,
			(struct segment){ (uint64_t)s->filepos, s->vma, s->size, 1, true });
	}
	binary_sort(binary);
	binary->base = binary->sections.n ? binary->sections.v->address & ~(uint64_t)0xffff : 0;
}

static void add_symbol(const struct pe_loader *loader, const asymbol *sym, const char *file)
{
	struct binary *binary = loader->binary;
	const char *name = sym->name + (sym->name[0] &&
					sym->name[0] == loader->file->xvec->symbol_leading_char);
	bool global = sym->flags & (BSF_GLOBAL | BSF_WEAK), typed = sym->flags & BSF_FUNCTION;
	/* ".text" marks where an object file's code begins. Other dotted names are labels. */
	bool boundary = name[0] == '.' || strstr(name, "TOR_LIST__");

	binary_observe(binary, name, bfd_asymbol_value(sym), true);
	if (!(sym->section->flags & SEC_CODE) || !name[0] ||
	    (name[0] == '.' && strncmp(name, ".text", 5) != 0))
		return;
	symtab_add(&binary->symtab, (struct symbol){
					    .address = bfd_asymbol_value(sym),
					    .end = sym->section->vma + sym->section->size,
					    .raw = arena_copy(&binary->arena, str_of(name)).p,
					    .file = global ? nullptr : file,
					    .flags = (uint8_t)((global ? SYMBOL_GLOBAL : 0) |
							       (typed ? SYMBOL_TYPED : 0) |
							       (boundary ? SYMBOL_BOUNDARY : 0)),
				    });
}

static int add_symbols(const struct pe_loader *loader, struct error *err)
{
	long room = bfd_get_symtab_upper_bound(loader->file);
	asymbol **symbols = mem_zero((size_t)MAX(room, 0), 1);
	long n = room > 0 ? bfd_canonicalize_symtab(loader->file, symbols) : room;
	const char *file = nullptr;

	for (long i = 0; i < n; i++) {
		if (symbols[i]->flags & BSF_FILE)
			file = arena_copy(&loader->binary->arena, str_of(symbols[i]->name)).p;
		else if (symbols[i]->name)
			add_symbol(loader, symbols[i], file);
	}
	free(symbols);
	return n < 0 ? error_set(err, "%s: its symbol table cannot be read", loader->binary->path)
		     : 0;
}

/* libdw reads only ELF, so copy the DWARF sections into an ELF image in memory. */
static void wrap_dwarf(const struct pe_loader *loader)
{
	struct binary *binary = loader->binary;
	struct output image = {}, names = {};
	VEC(Elf64_Shdr) headers = {};

	output_repeat(&image, 0, sizeof(Elf64_Ehdr));
	output_char(&names, 0);
	vec_add(&headers, (Elf64_Shdr){});
	for (asection *s = loader->file->sections; s && headers.n < SHN_LORESERVE - 1;
	     s = s->next) {
		const uint8_t *bytes =
			strncmp(s->name, ".debug_", 7) ? nullptr : contents_of(loader, s);

		if (!bytes)
			continue;
		vec_add(&headers, (Elf64_Shdr){ .sh_name = (uint32_t)names.buffer.n,
						.sh_type = SHT_PROGBITS,
						.sh_offset = image.buffer.n,
						.sh_size = s->size });
		output_str(&names, (struct str){ s->name, strlen(s->name) + 1 });
		output_str(&image, (struct str){ (const char *)bytes, s->size });
	}
	vec_add(&headers, (Elf64_Shdr){ .sh_type = SHT_STRTAB,
					.sh_offset = image.buffer.n,
					.sh_size = names.buffer.n });
	output_str(&image, output_bytes(&names));
	output_repeat(&image, 0, -image.buffer.n % 8);

	Elf64_Ehdr header = {
		.e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
			     BYTE_ORDER == BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB, EV_CURRENT },
		.e_type = ET_EXEC,
		.e_version = EV_CURRENT,
		.e_shoff = image.buffer.n,
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = (uint16_t)headers.n,
		.e_shstrndx = (uint16_t)(headers.n - 1),
	};

	memcpy(image.buffer.v, &header, sizeof(header));
	output_str(&image, (struct str){ (const char *)headers.v, headers.n * sizeof(*headers.v) });
	elf_version(EV_CURRENT);
	binary->file.elf = elf_memory((char *)arena_copy(&binary->arena, output_bytes(&image)).p,
				      image.buffer.n);
	output_free(&image);
	output_free(&names);
	vec_free(&headers);
}

int load_with_bfd(struct binary *binary, struct error *err)
{
	struct pe_loader loader = { .binary = binary };

	if (libbfd_load(&loader.lib, err) < 0)
		return error_prefix(err, "%s", binary->path);
	loader.file = libbfd_open(&loader.lib, binary, err);
	if (!loader.file)
		return -1;
	if (!sections_fit(&loader)) {
		loader.lib.close(loader.file);
		return error_set(
			err, "%s: its sections exceed its size by more than the limit of %zu MiB",
			binary->path, LIMIT_INFLATED >> 20);
	}
	binary->pointer = loader.lib.arch_bits_per_address(loader.file) > 32 ? 8 : 4;
	binary->big_endian = bfd_big_endian(loader.file);
	binary->machine = elf_machine(&loader);
	binary->entry = bfd_get_start_address(loader.file);
	add_sections(&loader);

	int rc = add_symbols(&loader, err);

	if (!rc)
		wrap_dwarf(&loader);
	loader.lib.close(loader.file);
	return rc;
}
