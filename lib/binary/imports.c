#include "binary/imports.h"

/* A section's contents, and the number of the section that holds its strings. */
struct linked_section {
	Elf_Data *data;
	size_t strings;
};

static struct linked_section section_of_type(Elf *elf, uint32_t type)
{
	Elf_Scn *section = elf_section_of_type(elf, type);
	GElf_Shdr header;

	if (!gelf_getshdr(section, &header))
		return (struct linked_section){};
	return (struct linked_section){ elf_getdata(section, nullptr), header.sh_link };
}

void imports_load(struct imports *imports, const struct binary *binary)
{
	struct linked_section dynamic = section_of_type(binary->file.elf, SHT_DYNAMIC);
	GElf_Dyn entry;

	*imports = (struct imports){};
	for (int i = 0; gelf_getdyn(dynamic.data, i, &entry) && entry.d_tag != DT_NULL; i++) {
		const char *text = elf_strptr(binary->file.elf, dynamic.strings, entry.d_un.d_val);

		imports->has_soname |= entry.d_tag == DT_SONAME;
		if (entry.d_tag == DT_NEEDED && text)
			vec_add(&imports->needed, (struct needed_library){ .soname = text });
		else if (entry.d_tag == DT_RUNPATH || entry.d_tag == DT_RPATH)
			imports->run_path = text;
	}
}

/* By version number: 1 plus the position of its library, or 0. */
typedef VEC(uint32_t) version_libraries;

static void read_needed_versions(struct imports *imports, Elf *elf, version_libraries *libraries)
{
	struct linked_section needs = section_of_type(elf, SHT_GNU_verneed);
	/* A crafted file could share one long list among all its entries. */
	size_t left = UINT16_MAX;
	GElf_Verneed need;
	GElf_Vernaux version;

	for (size_t at = 0; left && gelf_getverneed(needs.data, (int)MIN(at, INT32_MAX), &need);
	     at += need.vn_next) {
		struct str soname = str_of(elf_strptr(elf, needs.strings, need.vn_file));
		uint32_t library = 0;

		while (library < imports->needed.n &&
		       !str_eq(str_of(imports->needed.v[library].soname), soname))
			library++;
		for (size_t aux = at + need.vn_aux;
		     library < imports->needed.n && left &&
		     gelf_getvernaux(needs.data, (int)MIN(aux, INT32_MAX), &version);
		     aux += version.vna_next) {
			vec_extend(libraries, (size_t)version.vna_other + 1);
			libraries->v[version.vna_other] = library + 1;
			imports->needed.v[library].versioned = true;
			left--;
			if (!version.vna_next)
				break;
		}
		if (!need.vn_next)
			break;
	}
}

void imports_load_versions(struct imports *imports, const struct binary *binary)
{
	Elf *elf = binary->file.elf;
	struct linked_section symbols = section_of_type(elf, SHT_DYNSYM);
	Elf_Data *versions = section_of_type(elf, SHT_GNU_versym).data;
	version_libraries libraries = {};
	GElf_Versym version;
	GElf_Sym sym;

	read_needed_versions(imports, elf, &libraries);
	for (int i = 0; gelf_getsym(symbols.data, i, &sym) && gelf_getversym(versions, i, &version);
	     i++) {
		struct str name = str_of(elf_strptr(elf, symbols.strings, sym.st_name));

		if (version < libraries.n && libraries.v[version] &&
		    strings_add(&imports->versioned, name) == imports->providers.n)
			vec_add(&imports->providers, libraries.v[version] - 1);
	}
	vec_free(&libraries);
}

void imports_free(struct imports *imports)
{
	vec_free(&imports->needed);
	strings_free(&imports->versioned);
	vec_free(&imports->providers);
}
