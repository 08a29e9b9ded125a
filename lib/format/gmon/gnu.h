/* The GNU layout, shared by its readers and its writer. */
#ifndef PROF_FORMAT_GMON_GNU_H
#define PROF_FORMAT_GMON_GNU_H
#include "format/gmon/common.h"

#define GNU_MAGIC STR("gmon")

/* Our writer may put one of these marks in the header's 12 spare bytes. */
#define GNU_MARK_SIZE 12
/* The writer chose the ranges, so they prove nothing about the program. */
#define GNU_CHOSEN_RANGES STR("ranges: free")
/* The bins are big-endian, though the file looks like one of OpenOCD's. */
#define GNU_BIG_BINS STR("bins: big")
/* The range is that of a library, from an LD_PROFILE file. */
#define GNU_LD_PROFILE STR("ld-profile")
/* Some bins are very full, but none has wrapped. The other marks imply this too. */
#define GNU_EXACT_BINS STR("bins: exact")

/*
 * libprof-bb's note of the module that it counted is a basic-block record whose counts are all 0.
 * Its first address is all ones. The bytes of the others are strings that end in NUL: the build id
 * in hex, the path of the library (empty for the program), and perhaps more.
 */

enum {
	GNU_HEADER_SIZE = 20,
	GNU_DIMENSION_SIZE = 15,
};

enum gnu_tag {
	GNU_TAG_HISTOGRAM,
	GNU_TAG_ARC,
	GNU_TAG_BLOCKS,
};

/* If glibc made @shape and its bins are uneven, the scale that it sampled with; otherwise 0. */
uint32_t gnu_scale(const struct histogram *shape, unsigned pointer);

/* A histogram record after its tag. */
int gnu_add_histogram(struct cursor *cur, const struct decode_options *options,
		      struct counters *counters, struct error *err);

/* Whether a reader must guess the byte order of a histogram's bins in a file of @counters. */
bool gnu_order_is_open(const struct counters *counters, const struct histogram *shape);

/* Whether a histogram's unit can be called @text. */
bool gnu_is_dimension(struct str text);

/* For format_gmon. */
int gnu_write(struct tally *tally, struct output *out, struct error *err);
int gnu_write_counters(const struct counters *counters, struct output *out, struct error *err);

#endif
