/* SPDX-License-Identifier: 0BSD */
/*
 * libprof-bb counts the basic blocks of "the module": the program or shared library that it is
 * linked into. Every symbol is hidden, so each module has its own copy and writes its own file.
 */
#ifndef PROF_RUNTIME_RUNTIME_H
#define PROF_RUNTIME_RUNTIME_H
#include <link.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#pragma GCC visibility push(hidden)

/* The linker's name for the start of the module, and the compilers' for the hook. */
extern const unsigned char prof_bb_module[] __asm__("__ehdr_start");
void prof_bb_hook(void) __asm__("__sanitizer_cov_trace_pc");

/* A place that the hook returned to, as an offset from prof_bb_module, and how often it did. */
struct prof_bb_site {
	size_t offset;
	uint64_t runs;
};

/* module.c */

/* The bytes from the start of the module to the end of its code. Safe in a signal handler. */
size_t prof_bb_code_size(void);
/* The link-time address of the block at @offset. */
uintptr_t prof_bb_block_address(size_t offset);
/* Whether a direct call of the hook precedes it. False on machines whose calls are not decoded. */
bool prof_bb_calls_hook(size_t offset);
/* The path that the module was loaded from if it is a shared library, else NULL. */
const char *prof_bb_library_path(void);
/* The module's build id. *@size is 0 if it has none. */
const unsigned char *prof_bb_build_id(size_t *size);

/* write.c */

/* Print one line on standard error. */
void prof_bb_complain(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Write the file, reordering @sites. @strays: how often the hook returned outside the module. */
void prof_bb_write(struct prof_bb_site *sites, size_t n, uint64_t strays, bool forked);

#pragma GCC visibility pop
#endif
