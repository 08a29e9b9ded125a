/* Opening a binary with the right loader. Each function that opens one returns null on failure. */
#ifndef PROF_BINARY_OPEN_H
#define PROF_BINARY_OPEN_H
#include "binary/binary.h"

/* Load an ELF file, or whatever else libbfd reads, with its symbols. */
struct binary *binary_open(const char *path, const struct binary_options *options,
			   struct error *err);
/* The same without the symbols, which is far quicker. */
struct binary *binary_open_headers(const char *path, const struct binary_options *options,
				   struct error *err);
/* Load the symbols, unless that has been done. */
int binary_load_symbols(struct binary *binary, struct error *err);

/* The headers of the vDSO that the kernel gave this process. */
struct binary *binary_open_vdso(const struct binary_options *options, struct error *err);

/* Symbols alone, from nm's output or a linker map. @path may be a pipe. */
struct binary *binary_open_symbols(const char *path, const struct binary_options *options,
				   struct error *err);
/* Symbols alone, from the @text of kallsyms. @tag is as in load_kallsyms(), or null for all. */
struct binary *binary_open_kallsyms(const char *path, struct str text, const char *tag,
				    const struct binary_options *options, struct error *err);
/* Symbols alone, from a /tmp/perf-PID.map. */
struct binary *binary_open_jit_map(const char *path, struct error *err);

void binary_close(struct binary *binary); /* accepts null */

#endif
