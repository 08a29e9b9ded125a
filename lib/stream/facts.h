/*
 * Facts: what a profile says besides its records. They help to check a binary, to write a gmon file
 * back, and to show a whole name. In a stream each is a '#' line (stream/fact_line.h).
 */
#ifndef PROF_STREAM_FACTS_H
#define PROF_STREAM_FACTS_H
#include "base/table.h"
#include "stream/histogram.h"

/* Strings are escaped. What is unknown is empty or 0. */
struct module_facts {
	struct str path;     /* as in a frame: empty for the main program */
	struct str build_id; /* lower-case hex, perhaps after DIGEST_PREFIX */
	struct str binary;   /* the file of a module whose name is in brackets */
	struct str source;   /* the directory that relative source files are under */
	struct str release;  /* of the kernel, for a part of it that has no build id */
	/* The anchor of its offsets, only in version 1 streams and pprof files. */
	struct str base;
	/* With no build id: when its file was modified, in nanoseconds since 1970. */
	uint64_t mtime;
	unsigned pointer; /* bytes in an address; if known, so is the byte order */
	bool big_endian;
};

/* The whole name behind a bounded one. */
struct whole_name {
	struct str hash; /* as the bounded name has it, in braces */
	struct str text; /* without marks */
};

/* In the order in which a sorted stream has them. */
enum fact_kind {
	FACT_REMARK,
	FACT_DEFAULT_UNIT,
	FACT_HISTOGRAM,
	FACT_MODULE,
	FACT_NAME,
};

struct fact {
	enum fact_kind kind;
	union {
		struct str remark;	 /* any other '#' line, with its '#' */
		struct str default_unit; /* the name of the unit to use where one must be chosen */
		struct histogram histogram;
		struct module_facts module;
		struct whole_name name;
	};
};

/* @fact with its strings copied into @arena. */
struct fact fact_copy(const struct fact *fact, struct arena *arena);
/* The bytes in all its strings. */
size_t fact_text_size(const struct fact *fact);

/* Distinct facts, with their own copies of the strings. Empty when zeroed. */
struct facts {
	VEC(struct fact) list;
	struct table index;
	struct arena arena;
};

/* False if the set had it already. */
bool facts_add(struct facts *facts, const struct fact *fact);
/* Put the list in one fixed order. Add nothing afterwards. */
void facts_sort(struct facts *facts);
void facts_free(struct facts *facts);

/* @id as hex, in @arena. */
struct str build_id_text(struct arena *arena, const uint8_t *id, size_t len);
/* Whether two build ids are known and differ. perf pads or cuts them to 20 bytes. */
bool build_ids_differ(struct str a, struct str b);
/* Whether both are known, and of one build. */
bool build_ids_match(struct str a, struct str b);

/* It marks an id that we made from a binary's code. Such an id says nothing of a linker's. */
#define DIGEST_PREFIX "code-"

/* @build_id if a linker made it, or else empty. */
static inline struct str linker_build_id(struct str build_id)
{
	return str_starts(build_id, STR(DIGEST_PREFIX)) ? STR("") : build_id;
}

#endif
