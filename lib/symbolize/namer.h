/* Giving the frames of one record their functions and lines, once its load bias is known. */
#ifndef PROF_SYMBOLIZE_NAMER_H
#define PROF_SYMBOLIZE_NAMER_H
#include "symbolize/bin_split.h"
#include "symbolize/module.h"
#include "symbolize/stream_names.h"

/* Zero all but `modules`. */
struct namer {
	struct modules modules;
	struct stream_names names;
	struct bin_parts parts;

	/* The batch on its way out. Its records' frames lie end to end. */
	struct record records[RECORD_BATCH];
	size_t n_records;
	VEC(struct frame) frames;
	size_t first_frame; /* of the record that is being made */

	/* The last record that was put in the batch, whose callers the next may share. */
	const struct record *last;
	uint64_t last_bias;
	/*
	 * Item n is how many output frames came from that record's outermost n frames. It is 0 if
	 * those n cannot be reused without the frame inside them.
	 */
	VEC(size_t) made_of;

	/* For the warnings at the end. */
	count_t samples, in_wide_bins;
	uint64_t widest_bin;
	const struct binary *threaded, *codeless;
};

void namer_free(struct namer *namer);

/*
 * Name @rec, in parts if its bin covers several. @bias is taken off the main program's frames. @rec
 * and its strings must last until namer_flush().
 */
int namer_put(struct namer *namer, const struct record *rec, uint64_t bias, struct error *err);

/* Pass on the records that were named. */
int namer_flush(struct namer *namer, struct error *err);

/* Ask for the lines of @rec's first @n frames. Returns 1 if some are not read yet, or 0, or -1. */
int namer_want_lines(struct namer *namer, const struct record *rec, size_t n, uint64_t bias,
		     struct error *err);

/* Note that calls of @binary's functions were counted. */
void namer_note_calls(struct namer *namer, const struct binary *binary);

/* Warn of what made the records doubtful. */
void namer_explain(const struct namer *namer, const struct error *err);

#endif
