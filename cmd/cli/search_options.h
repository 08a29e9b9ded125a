/* The options of the programs that open the binaries which a profile names. */
#ifndef PROF_CLI_SEARCH_OPTIONS_H
#define PROF_CLI_SEARCH_OPTIONS_H
#include "cli/cli.h"
#include "symbolize/search.h"

enum {
	OPT_SYSROOT = OPT_FIRST_SHARED + 64,
	OPT_SEARCH_PATH,
	OPT_DEBUG_DIR,
	OPT_FORCE,
	OPT_RAW_NAMES,
	OPT_SKIP_STATICS,
};

/* clang-format off */
#define DEBUG_DIR_OPTION \
	{ OPT_DEBUG_DIR, "debug-dir", "DIR", "find debug files here before /usr/lib/debug" }
#define SEARCH_OPTIONS \
	{ 'b', "binary", "BINARY", "use this binary for the module of its name" }, \
	{ 'k', "kernel", "FILE", "the kernel's binary, or a copy of kallsyms" }, \
	{ 's', "minix-tree", "DIR", "find processes' binaries in this MINIX source tree" }, \
	{ OPT_SYSROOT, "sysroot", "DIR", "find modules under this directory" }, \
	{ OPT_SEARCH_PATH, "search-path", "DIR", "find modules by base name here; may be repeated" }, \
	DEBUG_DIR_OPTION, \
	{ OPT_FORCE, "force", nullptr, "go on though the profile is of another build" }
#define NO_DEMANGLE_OPTION \
	{ OPT_RAW_NAMES, "no-demangle", nullptr, "keep names as the linker has them" }
#define NO_STATIC_OPTION \
	{ OPT_SKIP_STATICS, "no-static", nullptr, "count a static function as the global one before it" }
/* clang-format on */

/* Take the current option, if @key is one of those above. */
void search_option(struct search *search, struct cli *cli, int key);

#endif
