/* What a gprof command line asks for. */
#ifndef PROF_GPROF_REQUEST_H
#define PROF_GPROF_REQUEST_H
#include "cli/cli.h"
#include "gprof/symspec.h"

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
	unsigned reports, refused; /* sets of enum report */
	VEC(struct choice) choices;
	VEC(const char *) directories;
	bool brief, lines, zeros, static_calls, sum, bsd, all_lines;
	struct arena arena;
};

/* Initialise both from the command line. Exits on misuse. */
void request_parse(struct request *request, struct cli *cli, int argc, char **argv);
void request_free(struct request *request);

/* Exit as on misuse if the command line has one of gprof's options that has no equal here. */
void refuse_other_options(struct cli *cli);

#endif
