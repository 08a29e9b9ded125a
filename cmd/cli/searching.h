/* The options of the programs that open the binaries which a stream names. */
#ifndef PROF_CLI_SEARCHING_H
#define PROF_CLI_SEARCHING_H
#include "cli/cli.h"
#include "symbolize/symbolize.h"

enum {
	OPT_SYSROOT = OPT_FIRST_SHARED + 64,
	OPT_SEARCH_PATH,
	OPT_DEBUG_DIR,
	OPT_RAW_NAMES,
	OPT_FORCE,
};

/* clang-format off */
#define SEARCHING_OPTIONS \
	{ 'b', "binary", "BINARY", "use this binary for the module of its name" }, \
	{ 'k', "kernel", "FILE", "the kernel's binary, or a copy of kallsyms" }, \
	{ 's', "minix-tree", "DIR", "find processes' binaries in this MINIX source tree" }, \
	{ OPT_SYSROOT, "sysroot", "DIR", "find modules under this directory" }, \
	{ OPT_SEARCH_PATH, "search-path", "DIR", "find modules by base name here; may be repeated" }, \
	{ OPT_DEBUG_DIR, "debug-dir", "DIR", "find debug files here before /usr/lib/debug" }, \
	{ OPT_RAW_NAMES, "no-demangle", NULL, "keep names as the linker has them" }, \
	{ OPT_FORCE, "force", NULL, "go on though the profile is of another build" }
/* clang-format on */

/* Take the current option, if @key is one of SEARCHING_OPTIONS. */
void searching_option(struct search *search, struct symbolize_options *options, struct cli *cli,
		      int key);

#endif
