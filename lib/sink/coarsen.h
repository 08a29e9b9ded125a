/* A sink that drops the detail of frames, so that those of one function or line become equal. */
#ifndef PROF_SINK_COARSEN_H
#define PROF_SINK_COARSEN_H
#include "base/mem.h"
#include "stream/record.h"

/* What is added up as one. */
enum grouping {
	BY_FUNCTION,
	BY_LINE,
	BY_FILE,
	BY_MODULE,
	BY_ADDRESS,
	BY_LABEL, /* whole records, by the value of one label */
};

/*
 * @frame with only its module, its role, and what tells its group from the others. A frame that has
 * no line goes by its function, and one with no function either keeps its address. Labels and
 * [truncated] stay as they are, and so does every frame for BY_ADDRESS and BY_LABEL.
 */
struct frame frame_coarsened(const struct frame *frame, enum grouping by);

/* Samples are coarsened. Arcs and blocks pass as they are, since they are counted by address. */
struct coarsener {
	struct sink sink;
	enum grouping by;
	/*
	 * Set it to keep only what holds from one build to the next: modules lose their
	 * directories, no address is kept, and arcs and blocks are coarsened too.
	 */
	bool across_builds;
	VEC(struct frame) frames;
};

/* Returns the sink to feed. */
struct sink *coarsener_init(struct coarsener *coarsener, enum grouping by, struct sink *next);
/* @rec as the sink would pass it on. Its frames last until the next call. */
struct record coarsener_apply(struct coarsener *coarsener, const struct record *rec);
void coarsener_free(struct coarsener *coarsener);

#endif
