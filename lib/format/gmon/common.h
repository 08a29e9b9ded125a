/* What the gmon dialects share. */
#ifndef PROF_FORMAT_GMON_COMMON_H
#define PROF_FORMAT_GMON_COMMON_H
#include "base/cursor.h"
#include "format/format.h"
#include "stream/counters.h"

/* Reads one run's tables at @cur. After a failure, @counters holds the whole records before it. */
typedef int gmon_parser(struct cursor *cur, const struct decode_options *options,
			struct counters *counters, struct error *err);

/* Read all of @in, which may be several files joined by cat, with @parse. */
int gmon_read(struct input *in, gmon_parser *parse, const struct decode_options *options,
	      struct sink *sink, struct error *err);

/* The unit of a bin, such as seconds/100. It is plain samples if no rate is known. */
struct unit gmon_unit(struct str dimension, uint64_t rate, const struct decode_options *options);

/* Check the range in @bins, take its counts from @cur and add it. Its record began at @start. */
int gmon_add_bins(struct cursor *cur, size_t start, struct bins bins, struct counters *counters,
		  struct error *err);

/* An arc: two addresses, a count of @count_size bytes, and @padding bytes. */
static inline int gmon_add_arc(struct cursor *cur, unsigned count_size, unsigned padding,
			       struct counters *counters, struct error *err)
{
	size_t pointer = counters->pointer;
	const uint8_t *arc = cursor_take(cur, 2 * pointer + count_size + padding);

	if (!arc)
		return cursor_check(cur, cur->at, "an arc", err);
	vec_add(&counters->arcs, (struct raw_arc){
					 load_uint(arc, pointer, cur->big_endian),
					 load_uint(arc + pointer, pointer, cur->big_endian),
					 load_uint(arc + 2 * pointer, count_size, cur->big_endian),
				 });
	return 0;
}

/* If all histograms of @counters have one range, set their `origin` and `whole_text`. */
void gmon_mark_origin(struct counters *counters, enum histogram_origin origin);

#endif
