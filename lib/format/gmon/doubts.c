#include "format/gmon/doubts.h"

#include "base/cursor.h"
#include "base/simd.h"

enum {
	/*
	 * The timer starts with the run, so the samples of a short one fall at the same few moments
	 * every time. Adding more runs does not even that out.
	 */
	SHORT_RUN_SAMPLES = 10,
	/* With fewer short runs, the sum is too small for anyone to trust anyway. */
	FEWEST_SHORT_RUNS = 5,
	BINS_IN_BLOCK = SIMD_BLOCK / sizeof(uint16_t),
};

static bool is_short(const struct bins *bins)
{
	uint64_t samples = 0;

	for (size_t i = 0; i < bins->used.n && samples < SHORT_RUN_SAMPLES; i++) {
		uint64_t first = (uint64_t)bins->used.v[i] * BINS_IN_BLOCK;

		for (uint64_t bin = first; bin < MIN(first + BINS_IN_BLOCK, bins->shape.bins);
		     bin++)
			samples += load_uint(bins->counts + 2 * bin, 2, bins->big_endian);
	}
	return samples < SHORT_RUN_SAMPLES;
}

void gmon_doubts_add(struct gmon_doubts *doubts, const struct counters *run)
{
	const struct bins *bins = run->histograms.v;

	/* Only a C library's own sampling is in doubt, and that makes one 16-bit histogram. */
	if (run->histograms.n != 1 || bins->count_size != 2 || run->is_sum ||
	    (!bins->shape.whole_text && bins->shape.origin != ORIGIN_LD_PROFILE))
		return;
	doubts->runs++;
	doubts->short_runs += is_short(bins);
	doubts->full_runs += bins->has_top_bit;
}

void gmon_doubts_warn(const struct gmon_doubts *doubts, const struct error *err)
{
	size_t runs = doubts->runs, short_runs = doubts->short_runs;

	if (short_runs >= FEWEST_SHORT_RUNS && 2 * short_runs > runs)
		error_warn(
			err,
			"%zu of %zu runs are so short (under %d samples) that their sum is biased: "
			"each is sampled at the same moments; prof-record has no such bias",
			short_runs, runs, SHORT_RUN_SAMPLES);
	if (doubts->full_runs)
		error_warn(
			err,
			"a bin is so full that its 16 bits may have wrapped, which takes 655 s at "
			"100 Hz; prof-record has no such limit");
}
