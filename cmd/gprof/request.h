/* What a gprof command line asks for. */
#ifndef PROF_GPROF_REQUEST_H
#define PROF_GPROF_REQUEST_H
#include "cli/cli.h"
#include "gprof/symspec.h"

enum {
	OPT_DEMANGLE = OPT_FIRST_OWN,
	OPT_NO_DEMANGLE,
	OPT_INLINE_FILE_NAMES,
};

enum report {
	REPORT_FLAT = 1,
	REPORT_GRAPH = 2,
	REPORT_COUNTS = 4,
	REPORT_SOURCE = 8,
};

enum role {
	INCLUDE,
	EXCLUDE,
	DROP_FROM, /* the next choice is the arc's other end */
	DROP_TO,
};

struct choice {
	struct symspec spec;
	enum role role;
	enum report report; /* that it includes in or excludes from */
};

struct request {
	const char *binary; /* NULL if -S stands in for it */
	char *const *profiles;
	const char *symbols;
	const char *min_count, *table_length; /* numbers as they were given, or NULL */
	unsigned reports, refused;	      /* sets of enum report */
	VEC(struct choice) choices;
	VEC(const char *) directories;
	bool brief, lines, zeros, static_calls, sum, bsd, all_lines, raw_names;
	struct names dropped_arcs; /* as FROM/TO patterns, once the stream has been surveyed */
	struct names said;	   /* the messages of its filters so far */
	struct arena arena;
};

/* Initialise both from the command line. Exits on misuse. */
void request_parse(struct request *request, struct cli *cli, int argc, char **argv);
void request_free(struct request *request);

/*
 * Exit as on misuse if the command line has one of gprof's options that has no equal here. If it
 * has -v, make it --version.
 */
void refuse_other_options(struct cli *cli);

#endif
