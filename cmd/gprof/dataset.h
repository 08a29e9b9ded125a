/*
 * The profiles of a request, symbolized and added up, so that several reports can read them. Its
 * memory follows the size of the program, not the number of profiles.
 */
#ifndef PROF_GPROF_DATASET_H
#define PROF_GPROF_DATASET_H
#include "gprof/request.h"
#include "pipeline/pipeline.h"
#include "stream/tally.h"

struct dataset {
	struct sink sink;	  /* takes the profiles */
	unsigned default_reports; /* what gprof would print if no report is asked for */
	struct sink *bypass;	  /* see dataset_load() */
	struct tally tally;
	/* The entries from here on are prof-calls' blocks of count 0, which only list functions. */
	size_t first_listed;
	struct strings functions; /* numbers them by their whole names */
	uint32_t *function_of;	  /* by frame of the tally; NO_ID for a frame with no function */
};

/* Whether @request only needs each record once, for a plain flat profile and call graph. */
bool dataset_can_bypass(const struct request *request);

/*
 * Read the profiles, and match the symspecs of @request. Free @data even after a failure.
 *
 * If @bypass is given, it is fed the profiles, and @data keeps no samples or arcs. That saves half
 * the time on a large program.
 */
int dataset_load(struct dataset *data, struct request *request, struct sink *bypass,
		 struct cli *cli);
void dataset_free(struct dataset *data);

/*
 * By function: whether one of the symspecs for @purpose matches it. @excludes chooses between the
 * excluding symspecs and the including ones. The caller frees the array.
 */
bool *dataset_matches(const struct dataset *data, const struct request *request,
		      enum purpose purpose, bool excludes);

/*
 * By function: whether the symspecs for @purpose leave it in. As in gprof, one that is included is
 * never excluded. The caller frees the array.
 */
bool *dataset_selection(const struct dataset *data, const struct request *request,
			enum purpose purpose);

/* The function of the first frame of @entry, from @position on, that is not an inlined call. */
uint32_t dataset_real_function(const struct dataset *data, const struct tally_entry *entry,
			       size_t position);

/* Whether the entry is an arc that -k, or -q or -Q with FROM/TO, leaves out. */
bool dataset_drops(const struct dataset *data, const struct request *request,
		   const struct tally_entry *entry);

/* Write the stream to @fd. With @listed, it has the functions that never ran too. */
int dataset_write(struct dataset *data, const struct request *request, bool listed, int fd,
		  struct error *err);

/* Run @pipeline on that stream, and append what it prints to @out. */
int dataset_run(struct dataset *data, struct request *request, bool listed,
		struct pipeline *pipeline, struct cli *cli, struct output *out);

#endif
