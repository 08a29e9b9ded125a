/* Loading a binary with the loader that its content calls for. */
#ifndef PROF_BINARY_OPEN_H
#define PROF_BINARY_OPEN_H
#include "binary/binary.h"

/* Load an ELF file, or whatever else libbfd reads. NULL on failure. */
struct binary *binary_open(const char *path, const struct binary_options *options,
			   struct error *err);
/* Symbols alone, from what nm prints or from kallsyms. @path may be a pipe. */
struct binary *binary_open_symbols(const char *path, const struct binary_options *options,
				   struct error *err);
/* The vDSO that the kernel gave this process. */
struct binary *binary_open_vdso(const struct binary_options *options, struct error *err);
void binary_close(struct binary *binary); /* accepts NULL */

#endif
