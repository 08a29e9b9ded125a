/* The tables of a gmon file of any dialect, before they become records: bins, arcs and blocks. */
#ifndef PROF_STREAM_COUNTERS_H
#define PROF_STREAM_COUNTERS_H
#include "stream/record.h"

struct bins {
	struct histogram shape;
	const uint8_t *counts; /* shape.bins unsigned integers, still in the file's bytes */
	unsigned count_size;
	bool big_endian;
	/* For a library: its load address, which the arcs still include and the shape does not. */
	uint64_t slide;
	VEC(uint32_t) used; /* most counts are 0; these SIMD_BLOCK-byte blocks have others */
	bool has_top_bit;   /* of 16-bit counts: whether any is 0x8000 or more */
};

/* Fill in `used` and `has_top_bit`. It must be done before the bins are given to a sink. */
void bins_find_used(struct bins *bins);

struct raw_arc {
	uint64_t from, self, count;
};

/* Arcs still in a file's bytes: a pointer for the site, one for the callee, and a 32-bit count. */
struct packed_arcs {
	const uint8_t *first;
	size_t n, stride;
};

struct raw_block {
	uint64_t address, count;
};

/* Empty when zeroed. */
struct counters {
	VEC(struct bins) histograms;
	VEC(struct raw_arc) arcs;
	VEC(struct packed_arcs) packed_arcs; /* more of them; counters_arcs() gives both kinds */
	VEC(struct raw_block) blocks;
	/* Whose blocks they are, if the file says. The path is empty for the main program. */
	struct str block_module, build_id;
	bool is_sum;	  /* the file says that our writer made it, so no bin has wrapped */
	unsigned pointer; /* 0 if the file does not tell */
	bool big_endian;
	/* Call sites were rounded down to a multiple of this power of two above site_base. */
	uint64_t site_size, site_base;
	struct arena arena;
};

void counters_free(struct counters *counters);

static inline bool counters_have_arcs(const struct counters *counters)
{
	return counters->arcs.n || counters->packed_arcs.n;
}

#define ARC_CHUNK 512

/* An iterator over the arcs, which has the current ones in `v` and `n`. Zero it to begin. */
struct arc_chunk {
	size_t run, done;
	const struct raw_arc *v;
	size_t n;
	struct raw_arc unpacked[ARC_CHUNK];
};

/* Move @chunk on to the next arcs. False if there are no more. */
bool counters_arcs(const struct counters *counters, struct arc_chunk *chunk);

/* Give @sink the tables whole, if it takes them so, or else as facts and records. */
int counters_emit(const struct counters *counters, struct sink *sink, struct error *err);
/* Give @sink facts and records in any case. */
int counters_emit_records(const struct counters *counters, struct sink *sink, struct error *err);

#endif
