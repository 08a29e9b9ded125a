/* The loaders behind open.h. They add symbols, and leave it to their caller to build the table. */
#ifndef PROF_BINARY_LOAD_H
#define PROF_BINARY_LOAD_H
#include "binary/binary.h"

/* The header, segments and sections of binary->file. */
void load_elf_headers(struct binary *binary);
int load_elf_symbols(struct binary *binary, struct error *err);
/* Add a name@plt symbol for each stub through which an ELF binary calls another. */
void load_plt(struct binary *binary);
/* Rename each contained Fortran procedure, such as "fill.0", to "fill [host]". It needs DWARF. */
void load_fortran_hosts(struct binary *binary);

/* Everything, from a format that libbfd reads. */
int load_with_bfd(struct binary *binary, struct error *err);

/* How far a symbol reaches when a list gives neither its size nor a symbol after it. */
#define LAST_SYMBOL_SIZE ((uint64_t)1 << 20)

/* The binding that nm's letter @type gives a function. */
static inline uint8_t binding_of_type(char type)
{
	return type == 'W' ? SYMBOL_GLOBAL | SYMBOL_WEAK : type == 'T' ? SYMBOL_GLOBAL : 0;
}

/* Symbols from @text, which nm printed to the file @path. */
int load_nm(struct binary *binary, const char *path, struct str text, struct error *err);
/*
 * Symbols from the @text of kallsyms. Only the lines with @tag count: "[xfs]" for a module, whose
 * addresses are then counted from its start, or "" for the kernel itself.
 */
int load_kallsyms(struct binary *binary, struct str text, const char *tag, struct error *err);
/* False if @text is not the map file of GNU ld, gold or lld. */
bool load_linker_map(struct binary *binary, const char *path, struct str text,
		     const struct error *err);
/* Symbols from the /tmp/perf-PID.map in which a JIT compiler lists its code. */
void load_jit_map(struct binary *binary, struct str text);

#endif
