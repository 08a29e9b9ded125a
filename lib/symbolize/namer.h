/* Giving the frames of one record their functions and lines, once its modules can be placed. */
#ifndef PROF_SYMBOLIZE_NAMER_H
#define PROF_SYMBOLIZE_NAMER_H
#include "symbolize/module.h"
#include "symbolize/pieces.h"

/* Zero all but `modules`. */
struct namer {
	struct modules modules;
	struct pieces pieces;
	const struct frame *lone_sample; /* the recorded frame of a sample with no stack */
	VEC(struct frame) frames;	 /* of the record on its way out */
	/* For the explanations at the end. */
	count_t samples, in_wide_bins;
	uint64_t widest_bin;
	const struct binary *threaded, *codeless;
};

void namer_free(struct namer *namer);

/* Pass @rec on, in pieces if its bin covers several. @range is that of its run, or NULL. */
int namer_put(struct namer *namer, const struct record *rec, const struct loaded_range *range,
	      struct error *err);

/* Say that @rec will come, so that the lines which it needs can be read with others. */
int namer_want_lines(struct namer *namer, const struct record *rec,
		     const struct loaded_range *range, struct error *err);

/* Note that calls of @binary's functions were counted. */
void namer_note_calls(struct namer *namer, const struct binary *binary);

/* Warn of what made the records doubtful. */
void namer_explain(const struct namer *namer, const struct error *err);

#endif
