/*
 * The "#module" and "#histogram" lines: facts that help to check a binary and to write a gmon file
 * back. Both hold key=value words. Unknown keys are passed over, and a space in a value is \x20.
 */
#ifndef PROF_STREAM_FACTS_H
#define PROF_STREAM_FACTS_H
#include "base/mem.h"
#include "stream/record.h"

#define BASE_SEGMENT STR("segment")

/* Strings are escaped. What is unknown is empty or 0. */
struct module_facts {
	struct str path;     /* as in a frame: empty for the main program */
	struct str build_id; /* lower-case hex */
	struct str binary;   /* the file of a module whose name is in brackets */
	struct str source;   /* the directory that relative source files are under */
	unsigned pointer;    /* bytes in an address; if known, so is the byte order */
	bool big_endian;
	/*
	 * What the module's +0x offsets count from. Empty: the start of its file. BASE_SEGMENT: its
	 * first executable segment, rounded down to its alignment. Otherwise a symbol, as "_text".
	 */
	struct str base;
};

/* Who chose a histogram's range, which decides what it proves about the program. */
enum histogram_origin {
	ORIGIN_CHOSEN, /* anybody: one of several, or made from records */
	ORIGIN_GNU,    /* the only range in a GNU file */
	ORIGIN_BSD,    /* the only range in a BSD file */
};

struct histogram {
	struct str module;
	uint64_t low, high;
	uint64_t bins;
	struct unit unit;
	uint32_t scale; /* glibc's, in 1/65536; 0 if the bins are spread evenly */
	enum histogram_origin origin;
	bool whole_text; /* a C library made it, so it spans the program's text exactly */
};

/* The width of every bin if it is the usual one, which needs no division; otherwise 0. */
static inline uint64_t histogram_bin_width(const struct histogram *hist)
{
	return (hist->scale ? hist->scale == 32768 : hist->high - hist->low == 4 * hist->bins) ? 4
											       : 0;
}

/* The first address of @bin, which may be one past the last. */
uint64_t histogram_bin_start(const struct histogram *hist, uint64_t bin);
/* The bin of @address, which is not below hist->low. It may be past the last. */
uint64_t histogram_bin_of(const struct histogram *hist, uint64_t address);

/* These return 1 if @line is of their kind, 0 if not, -1 if malformed. Strings go in @arena. */
int module_facts_parse(struct str line, struct arena *arena, struct module_facts *facts,
		       struct error *err);
int histogram_parse(struct str line, struct arena *arena, struct histogram *hist,
		    struct error *err);

/* Give @sink the line. */
int module_facts_emit(const struct module_facts *facts, struct sink *sink, struct error *err);
int histogram_emit(const struct histogram *hist, struct sink *sink, struct error *err);

/* @id as hex, in @arena. */
struct str build_id_text(struct arena *arena, const uint8_t *id, size_t len);
/* Whether two build ids are known and differ. perf pads or cuts them to 20 bytes. */
bool build_ids_differ(struct str a, struct str b);

#endif
