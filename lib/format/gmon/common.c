#include "format/gmon/common.h"

#include <inttypes.h>

int gmon_read(struct input *in, gmon_parser *parse, const struct decode_options *options,
	      struct sink *sink, struct error *err)
{
	struct str bytes;
	int rc = input_all(in, &bytes, err);
	struct cursor cur = cursor_over(in->path, rc ? STR("") : bytes, false);
	VEC(struct counters) runs = { 0 };

	/* All is parsed before any is delivered, so that a damaged file yields no records. */
	while (!rc && cursor_left(&cur)) {
		vec_add(&runs, (struct counters){ 0 });
		rc = parse(&cur, options, vec_last(&runs), err);
	}
	if (rc && runs.n &&
	    ((options->salvage && options->one_of_many) || runs.n > 1 || runs.v->histograms.n ||
	     counters_have_arcs(runs.v) || runs.v->blocks.n))
		rc = format_salvage(options, err);
	vec_each(run, &runs) {
		if (!rc)
			rc = counters_emit(run, sink, err);
		counters_free(run);
	}
	vec_free(&runs);
	return rc;
}

struct unit gmon_unit(struct str dimension, uint64_t rate, const struct decode_options *options)
{
	if (options->rate)
		rate = options->rate;
	return rate ? (struct unit){ .name = dimension, .mul = 1, .div = rate } : UNIT("samples");
}

int gmon_add_bins(struct cursor *cur, size_t start, struct bins bins, struct counters *counters,
		  struct error *err)
{
	size_t room = cursor_left(cur) / bins.count_size;

	if (bins.shape.low >= bins.shape.high || !bins.shape.bins)
		return error_at(err, cur->path, start,
				"a histogram of %" PRIu64 " bins from 0x%" PRIx64 " to 0x%" PRIx64
				" covers nothing",
				bins.shape.bins, bins.shape.low, bins.shape.high);
	if (bins.shape.bins > room)
		return error_at(err, cur->path, cur->at, "%" PRIu64 " bins declared, room for %zu",
				bins.shape.bins, room);
	bins.counts = cursor_take(cur, bins.shape.bins * bins.count_size);
	bins.big_endian = cur->big_endian;
	vec_add(&counters->histograms, bins);
	return 0;
}

void gmon_mark_origin(struct counters *counters, enum histogram_origin origin)
{
	if (!counters->histograms.n)
		return;

	const struct histogram *first = &counters->histograms.v->shape;

	vec_each(bins, &counters->histograms) {
		if (bins->shape.low != first->low || bins->shape.high != first->high ||
		    bins->shape.bins != first->bins)
			return;
	}

	/*
	 * A debugger can pick the same layout for a window of its own. It records no arcs, though,
	 * and samples no 64-bit process from its link base or its load address.
	 */
	bool libc_layout = first->scale || first->high - first->low == 4 * first->bins;
	bool hosted = first->low >> 32 || (counters->pointer == 8 && first->unit.div == 100 &&
					   first->low % 0x10000 == 0);

	vec_each(bins, &counters->histograms) {
		bins->shape.origin = origin;
		bins->shape.whole_text = libc_layout && (counters_have_arcs(counters) || hosted);
	}
}
