/* What a gprof command line asks for. */
#ifndef PROF_GPROF_REQUEST_H
#define PROF_GPROF_REQUEST_H
#include "base/table.h"
#include "cli/cli.h"
#include "gprof/symspec.h"

/* The outputs, as bits. */
enum report {
	REPORT_FLAT = 1 << 0,
	REPORT_GRAPH = 1 << 1,
	REPORT_COUNTS = 1 << 2,
	REPORT_SOURCE = 1 << 3,
	REPORT_FUNCTION_ORDER = 1 << 4,
	REPORT_FILE_ORDER = 1 << 5,
	REPORT_FILE_INFO = 1 << 6,
	REPORT_SUM = 1 << 7,
};

/* What a symspec chooses functions for. */
enum purpose {
	FOR_FLAT,
	FOR_GRAPH,
	FOR_COUNTS,
	FOR_SOURCE,
	FOR_TIME,	/* whose time the call graph counts */
	FOR_ARC_CALLER, /* the next choice is the same arc's callee */
	FOR_ARC_CALLEE,
};

struct choice {
	struct symspec spec;
	enum purpose purpose;
	bool excludes;
};

struct request {
	const char *binary;   /* Null if -S takes its place */
	VEC(char *) profiles; /* ended by null */
	unsigned reports;     /* the enum report bits that were asked for */
	unsigned suppressed;  /* those that were turned off, as by a bare -P */
	VEC(struct choice) choices;
	VEC(const char *) source_directories;

	/* Each is null unless it was given. */
	const char *symbols, *object_map;
	const char *format_option;	      /* for prof-decode */
	const char *min_count, *table_length; /* checked numbers, for prof-annotate */

	size_t width; /* 0 for the default */
	bool brief, bsd, lines, zeros, static_calls, all_lines, raw_names;
	bool no_static, full_paths, inline_file_names, separate_files, debug;

	struct strings warnings; /* already printed by a pipeline, and not to be repeated */
	char **expanded_argv;	 /* the command line with each @FILE read, if there was one */
	struct arena arena;
};

/* Initialise @request and @cli from the command line. Exits on misuse. */
void request_parse(struct request *request, struct cli *cli, int argc, char **argv);
void request_free(struct request *request);

/* Whether some symspec for @purpose excludes functions or, without @excludes, includes them. */
bool request_has_choice(const struct request *request, enum purpose purpose, bool excludes);
/* Whether there is a symspec of either kind for @purpose. */
bool request_has_choices(const struct request *request, enum purpose purpose);

/* Whether the request is about functions that left no record, or about where functions start. */
bool request_needs_all_functions(const struct request *request);

#endif
