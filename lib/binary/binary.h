/* A program or library: its code, its symbols, and the facts that tie a profile to it. */
#ifndef PROF_BINARY_BINARY_H
#define PROF_BINARY_BINARY_H
#include <libelf.h>
#include <sys/stat.h>

#include "binary/symtab.h"

/* An executable section. */
struct section {
	uint64_t address, size;
	const uint8_t *bytes; /* NULL in a file of debug information alone */
	const char *name;
};

struct segment {
	uint64_t offset, address, size, align;
	bool executable;
};

/* From an Arm, AArch64 or RISC-V mapping symbol: what the bytes from here on are. */
struct mapping {
	uint64_t address;
	char kind; /* 'a' Arm, 't' Thumb, 'x' other code, 'd' data */
};

struct binary_options {
	const char *symbols;   /* nm text to use in place of the binary's own symbols, or NULL */
	const char *debug_dir; /* searched before /usr/lib/debug, or NULL */
	bool raw_names;
};

/* An ELF file that is mapped into memory. */
struct elf_file {
	Elf *elf;
	int fd;
	struct stat opened;
	const char *path;
};

struct binary {
	const char *path;
	struct binary_options options;
	uint16_t machine; /* ELF's EM_ number, for PE too; 0 for nm text */
	uint32_t machine_flags;
	unsigned pointer;
	bool big_endian;
	struct str build_id; /* hex, or empty */

	VEC(struct section) sections; /* by address */
	VEC(struct segment) segments;
	VEC(struct mapping) mappings; /* by address */
	struct symtab symtab;

	uint64_t base, entry;
	uint64_t etext;	      /* 0 if there is no such symbol */
	bool glibc_profiling; /* it was linked with -pg against glibc */
	bool threads;	      /* it can start threads */

	struct elf_file file;  /* for PE, an ELF image made of its debug sections */
	struct str image;      /* an ELF file as we have mapped it, which sections point into */
	struct elf_file debug; /* the separate debug file, once found */
	bool debug_searched;
	struct arena arena;
};

/* For loaders: take from the symbol @name what it says of the whole program. */
void binary_observe(struct binary *binary, const char *name, uint64_t address, bool defined);
/* For loaders: put the sections and mappings in order. */
void binary_sort(struct binary *binary);

/* Say that @size of a section's bytes need not stay in memory. They can still be read. */
void binary_release(const struct binary *binary, const uint8_t *bytes, size_t size);

/* Fail if its file was written to since it was opened. */
int binary_check_unchanged(const struct binary *binary, struct error *err);

/* The executable section that holds @address, or NULL. */
static inline const struct section *binary_section_at(const struct binary *binary, uint64_t address)
{
	size_t n = vec_count_up_to(&binary->sections, address);
	const struct section *section = n ? &binary->sections.v[n - 1] : NULL;

	return section && address - section->address < section->size ? section : NULL;
}

/* The link-time address of the byte at @offset in the file. False if no segment holds it. */
bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address);

#endif
