/*
 * A program or library: its code, its symbols, and the facts that tie a profile to it. open.h makes
 * one, from an object file or from a list of symbols.
 */
#ifndef PROF_BINARY_BINARY_H
#define PROF_BINARY_BINARY_H
#include "binary/elf_file.h"
#include "binary/symtab.h"

/* An executable section. */
struct section {
	uint64_t address, size;
	const uint8_t *bytes; /* Null in a debug file */
	const char *name;
};

static inline bool section_is_plt(const struct section *section)
{
	return !strcmp(section->name, ".plt") || !strcmp(section->name, ".iplt") ||
	       str_starts(str_of(section->name), STR(".plt."));
}

/* A loadable segment: @size bytes at @offset in the file. */
struct segment {
	uint64_t offset, address, size, align;
	bool executable;
};

/* An Arm, AArch64 or RISC-V mapping symbol, which says what the bytes from its address on are. */
struct mapping_symbol {
	uint64_t address;
	char kind; /* 'a' Arm, 't' Thumb, 'x' other code, 'd' data */
};

/* Any of the paths may be null. */
struct binary_options {
	const char *symbols;	/* nm's output or a linker map, to replace the binary's symbols */
	const char *debug_dir;	/* searched before /usr/lib/debug */
	const char *debug_file; /* known to be its own, so no search is needed */
	bool raw_names;		/* do not demangle */
	bool no_static;		/* a local function counts as the global one before it */
	bool full_paths;	/* name source files absolutely */
	bool is_vdso;
};

struct binary {
	const char *path;
	struct binary_options options;
	bool is_elf;
	uint16_t machine; /* ELF's EM_ number, for PE too; 0 for a list of symbols */
	uint32_t machine_flags;
	unsigned pointer; /* bytes in an address */
	bool big_endian;
	struct str build_id; /* hex, or else a digest (digest.h), or empty */
	uint64_t base;	     /* the lowest address that is loaded */
	uint64_t entry;
	VEC(struct section) sections; /* by address */
	VEC(struct segment) segments;

	/* These are filled in when the symbols are loaded. */
	bool has_symbols;
	bool is_stripped; /* only its dynamic symbols are known */
	struct symtab symtab;
	VEC(struct mapping_symbol) mappings; /* by address */
	uint64_t etext;			     /* 0 if there is no such symbol */
	bool glibc_profiling;		     /* it was linked with -pg against glibc */
	bool calls_mcount;
	bool threads; /* it can start threads */

	struct got *got; /* see binary_got() */

	struct elf_file file;	   /* for PE, an ELF image made of its debug sections */
	struct elf_file debug;	   /* the separate debug file, once found */
	struct elf_file minidebug; /* the symbols that were in .gnu_debugdata */
	const char *debug_problem; /* why a debug file could not be read, or null */
	bool debug_searched;
	struct arena arena;
};

/* For loaders: note what the symbol @name says about the whole program. */
void binary_observe(struct binary *binary, const char *name, uint64_t address, bool defined);
/* For loaders: sort the sections and the mapping symbols. */
void binary_sort(struct binary *binary);

/* Whether @name is a hook that -pg makes each function call, such as mcount. */
bool is_profiling_hook(const char *name);

/* Whether it is a debug file: it has the sections of a program, but not their bytes. */
static inline bool binary_is_debug_file(const struct binary *binary)
{
	return binary->sections.n && !binary->sections.v->bytes;
}

#define RELEASE_STEP ((uint64_t)1 << 20)

void binary_release(const struct binary *binary, uint64_t address, uint64_t *released);

/*
 * Call it while reading through the code in order, on reaching @address. It lets the kernel drop
 * the pages behind, so that the code does not all stay resident. They can still be read. *@released
 * starts at 0.
 */
static inline void binary_release_before(const struct binary *binary, uint64_t address,
					 uint64_t *released)
{
	if (address >= *released + RELEASE_STEP)
		binary_release(binary, address, released);
}

/* Fail if its file or its debug file was written to since it was opened. */
int binary_check_unchanged(const struct binary *binary, struct error *err);

/* The executable section that holds @address, or null. */
static inline const struct section *binary_section_at(const struct binary *binary, uint64_t address)
{
	size_t n = vec_count_up_to(&binary->sections, address);
	const struct section *section = n ? &binary->sections.v[n - 1] : nullptr;

	return section && address - section->address < section->size ? section : nullptr;
}

/* Whether @address is in an executable section or in a function, which may lie outside them. */
static inline bool binary_has_code_at(const struct binary *binary, uint64_t address)
{
	return binary_section_at(binary, address) || symtab_function_at(&binary->symtab, address);
}

/* The link-time address of the byte at @offset in the file. False if no segment holds it. */
bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address);

#endif
