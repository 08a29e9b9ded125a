/* The binaries and source files behind a profile. Each is opened only when a report needs it. */
#ifndef PROF_REPORT_ANNOTATE_BINARIES_H
#define PROF_REPORT_ANNOTATE_BINARIES_H
#include "analysis/profile.h"
#include "base/file.h"
#include "binary/disassemble.h"
#include "binary/lines.h"
#include "report/annotate/source.h"
#include "symbolize/search.h"

#define NAME_THE_PROGRAM "name the profiled program with -b"

static inline bool search_has_program(const struct search *search)
{
	return search->binaries.n || search->options.symbols || file_is_regular("a.out");
}

/* The code of one module. */
struct module_code {
	struct module_facts facts;
	struct binary *binary; /* Null if there is none */
	struct lines *lines;
	struct disassembly *disassembly;
	char *no_instructions;		 /* why there can be none, once that is known */
	const struct symbol *block_hook; /* the function that counted blocks call, or null */
	VEC(uint64_t) wanted;		 /* addresses for binaries_load_lines() */
	bool opened, lines_opened;
};

/* Zero all but `search`, which must outlive it. */
struct binaries {
	struct search *search;
	struct sources sources;
	VEC(struct module_code) modules; /* by their numbers in the profile */
	bool has_blocks;
};

/* Learn the modules of the finished @profile. @facts must outlive @binaries. */
void binaries_add_modules(struct binaries *binaries, const struct profile *profile,
			  const struct facts *facts);
void binaries_free(struct binaries *binaries);

/* The profile's module @number. Null if its binary is damaged or is the wrong one. */
struct module_code *binaries_open(struct binaries *binaries, uint32_t number, struct error *err);

/* Read the lines of the `wanted` addresses, on all processors. */
void binaries_load_lines(struct binaries *binaries);

/* The source @file of @module. It lives as long as @binaries. */
struct source *binaries_source(struct binaries *binaries, const struct module_code *module,
			       struct str file);

/* After a report: warn of the source and debug information that it lacked. */
void binaries_explain(const struct binaries *binaries, const struct error *err);

/* Null if it has none. */
struct lines *module_code_lines(struct module_code *module);
/* Null if there is none, and then module->no_instructions says why. */
struct disassembly *module_code_disassembly(struct module_code *module);
/* Whether the binary was built with -pg but @function was not, so that nothing counts its calls. */
bool module_code_lacks_mcount(struct module_code *module, const struct symbol *function);

#endif
