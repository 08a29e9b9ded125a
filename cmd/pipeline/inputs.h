/*
 * The operands of a program that reads a stream. They may be stored streams, sample files,
 * directories and binaries, in any order. Stored streams are read directly. For anything else,
 *
 *	prof-sum a.out gmon.out
 *
 * reads the output of
 *
 *	prof-decode gmon.out | prof-symbolize a.out
 */
#ifndef PROF_PIPELINE_INPUTS_H
#define PROF_PIPELINE_INPUTS_H
#include "pipeline/pipeline.h"

/* The keys of the options that are passed on to each program. */
enum {
	OPT_FOR_DECODER = OPT_FIRST_SHARED + 208,
	OPT_FOR_SYMBOLIZER = OPT_FOR_DECODER + 16,
	OPT_AFTER_INPUTS = OPT_FOR_SYMBOLIZER + 16,
};

/* clang-format off */
#define INPUT_DECODER_OPTIONS \
	{ OPT_FOR_DECODER, "event", "NAME", "keep only the samples of these events" }, \
	{ OPT_FOR_DECODER + 1, "pid", "PID", "keep only the samples of these processes" }, \
	{ OPT_FOR_DECODER + 2, "comm", "PATTERN", "keep only the samples of these threads" }, \
	{ OPT_FOR_DECODER + 3, "time", "FROM-TO", "keep only the samples of these seconds" }, \
	{ OPT_FOR_DECODER + 4, "label", "file|process|thread|comm|time", "label each record; may be repeated" }, \
	{ OPT_FOR_DECODER + 5, "rate", "HZ", "samples in a second, whatever the file says" }, \
	{ OPT_FOR_DECODER + 6, "salvage", nullptr, "keep the whole records before any damage" }, \
	{ OPT_FOR_DECODER + 7, "format", "FORMAT", "read this format, whatever the content" }
#define INPUT_NAME_OPTIONS \
	{ 'i', "inlines", nullptr, "add lines, and frames for inlined calls" }, \
	{ 'S', "symbols", "FILE", "take the main program's symbols from this file" }
#define INPUT_OPTIONS \
	INPUT_DECODER_OPTIONS, \
	INPUT_NAME_OPTIONS, \
	{ OPT_FOR_SYMBOLIZER, "lines", nullptr, "add source files and lines" }, \
	{ OPT_FOR_SYMBOLIZER + 1, "kernel", "FILE", "the kernel's binary, or a copy of kallsyms" }, \
	{ OPT_FOR_SYMBOLIZER + 2, "sysroot", "DIR", "find modules under this directory" }, \
	{ OPT_FOR_SYMBOLIZER + 3, "search-path", "DIR", "find modules by base name here; may be repeated" }, \
	{ OPT_FOR_SYMBOLIZER + 4, "debug-dir", "DIR", "find debug files here before /usr/lib/debug" }, \
	{ OPT_FOR_SYMBOLIZER + 5, "no-demangle", nullptr, "keep names as the linker has them" }, \
	{ OPT_FOR_SYMBOLIZER + 6, "force", nullptr, "go on though the profile is of another build" }
/* clang-format on */

/* Zero it, and free it with inputs_free(). */
struct inputs {
	/* The program may set these. */
	bool lines;		/* if prof-symbolize runs, it must add source files and lines */
	bool unsymbolized_ok;	/* run prof-symbolize only for a binary or one of its options */
	bool symbolizes_itself; /* never run it */
	bool lists_functions;	/* add the binaries' calls and functions, with counts of 0 */
	bool no_callers;	/* only the sampled frames are needed */
	bool merge; /* add up gmon files with prof-merge, so that each address is named once */
	struct strings *warnings; /* as in struct pipeline */

	arguments binaries;		 /* the operands that are binaries */
	const char *symbols, *debug_dir; /* the arguments of those options, or null */
	arguments decoder_options, symbolizer_options;
	arguments search_options; /* for both: prof-decode opens binaries to unwind stacks */
	arguments labels;	  /* the --label options that the program needs */
	bool wants_symbolizer;	  /* the user gave one of its options */
	struct arena arena;
};

/* Take the current option, if it is one of INPUT_OPTIONS or of SEARCH_OPTIONS. */
void inputs_option(struct inputs *inputs, struct cli *cli, int key);

/* Have sample files labelled by @key. A key that prof-decode does not add is ignored. */
void inputs_need_label(struct inputs *inputs, struct str key);

/* Feed @sink the profile in cli->operands, or in standard input if they name none. */
int inputs_read(struct inputs *inputs, struct cli *cli, struct sink *sink);

/* Move the binaries from cli->operands to inputs->binaries. Reading does this too. */
void inputs_take_binaries(struct inputs *inputs, struct cli *cli);

/*
 * Feed @sink one side of a comparison: the file or directory @path. @binary is that side's own, or
 * null. The binaries among the operands may be of another build, so they serve only sample files.
 */
int inputs_read_side(struct inputs *inputs, struct cli *cli, const char *path, const char *binary,
		     struct sink *sink);

/*
 * Feed @sink what prof-calls finds in inputs->binaries, named as the profile is. @option is an
 * option for prof-calls, or null.
 */
int inputs_read_code(struct inputs *inputs, struct cli *cli, const char *option, struct sink *sink);

void inputs_free(struct inputs *inputs);

#endif
