/* Finding source files, and reading them as lines. */
#ifndef PROF_REPORT_ANNOTATE_SOURCE_H
#define PROF_REPORT_ANNOTATE_SOURCE_H
#include <time.h>

#include "base/output.h"
#include "base/table.h"

struct substitution {
	struct str from, to;
};

struct source {
	struct str name;     /* escaped, as a stream has it */
	struct str path;     /* escaped: where it was compiled */
	const char *missing; /* why it could not be read, or null */
	time_t modified;
	bool stale;	   /* for the caller to set: it is newer than its binary */
	uint64_t expected; /* the highest line number that has code */
	VEC(struct str) lines;
};

/* Empty when zeroed. */
struct sources {
	/* The user's places to look in, besides the one that a file was compiled in. */
	VEC(struct str) directories;
	VEC(struct substitution) substitutions;

	struct strings keys;
	VEC(struct source *) list;
	struct output scratch;
	struct arena arena;
};

/* Where @name was compiled, if relative names are under @root. It may be in @scratch. */
struct str source_path(struct str root, struct str name, struct output *scratch);

/*
 * The file at source_path(), read once, and alive as long as @sources. @root and @name are escaped.
 * @binary, if not null, is the path of its program.
 */
struct source *sources_get(struct sources *sources, struct str root, struct str name,
			   const char *binary);
void sources_free(struct sources *sources);

static inline void source_expect(struct source *source, uint64_t line)
{
	source->expected = MAX(source->expected, line);
}

/* Line @number as the file has it, without its ending. Empty if there is no such line. */
static inline struct str source_raw_line(const struct source *source, uint64_t number)
{
	return number && number <= source->lines.n ? source->lines.v[number - 1] : STR("");
}

#endif
