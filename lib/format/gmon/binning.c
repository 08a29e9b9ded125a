#include "format/gmon/binning.h"

#include <inttypes.h>
#include <math.h>
#include <stdckdint.h>

#include "base/limits.h"
#include "base/sort.h"

enum {
	MAX_EMPTY_BINS = 4096, /* a longer gap starts another histogram */
	MAX_PADDING = 64,      /* bytes of padding between two functions that share a bin */
};

static int by_address(const void *left, const void *right)
{
	const struct binned_sample *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
					: COMPARE(a->size, b->size);
}

/* The narrowest bins first. */
static int by_bin_width(const void *left, const void *right)
{
	const struct histogram *a = left, *b = right;
	int order = COMPARE((u128)(a->high - a->low) * b->bins, (u128)(b->high - b->low) * a->bins);

	order = order ? order : COMPARE(a->low, b->low);
	order = order ? order : COMPARE(b->high, a->high);
	return order ? order : COMPARE(b->origin, a->origin);
}

static int by_low(const void *a, const void *b)
{
	return COMPARE(((const struct binned_histogram *)a)->shape.low,
		       ((const struct binned_histogram *)b)->shape.low);
}

/* gprof wants this to be equal in all the histograms of a file. */
static double gprof_scale(const struct histogram *shape)
{
	uint64_t units = (shape->high - shape->low) / 2;

	return (double)units / (double)shape->bins;
}

static int fraction_left(uint64_t address, count_t count, struct error *err)
{
	char text[NUMBER_MAX];

	return error_set(err,
			 "gmon cannot hold fractions, and the bin at 0x%" PRIx64
			 " adds up to %.*s samples; prof-histo --stream --whole rounds them",
			 address, (int)(put_count(text, count) - text), text);
}

static int add_bins(struct binning *binning, uint64_t n, struct error *err)
{
	if (n > LIMIT_GMON_BINS - binning->counts.n)
		return error_set(err, "the gmon file would have more than the limit of %zu bins",
				 LIMIT_GMON_BINS);
	vec_extend(&binning->counts, binning->counts.n + n);
	return 0;
}

static int add_count(struct binning *binning, size_t bin, uint64_t count, struct error *err)
{
	return ckd_add(&binning->counts.v[bin], binning->counts.v[bin], count) ? count_overflow(err)
									       : 0;
}

/* Of the declared histograms, take those with the narrowest bins that do not overlap. */
static void choose_declared(struct binning *binning)
{
	size_t kept = 0;

	vec_sort(&binning->declared, by_bin_width);
	vec_each(shape, &binning->declared) {
		if (fabs(gprof_scale(shape) - gprof_scale(binning->declared.v)) < 1e-7)
			vec_add(&binning->histograms, (struct binned_histogram){ .shape = *shape });
	}
	vec_sort(&binning->histograms, by_low);
	vec_each(hist, &binning->histograms) {
		if (!kept || hist->shape.low >= binning->histograms.v[kept - 1].shape.high)
			binning->histograms.v[kept++] = *hist;
	}
	binning->histograms.n = kept;
}

/* Where in `counts` all of @sample belongs, or SIZE_MAX. The search starts at histogram *@at. */
static size_t declared_bin(const struct binning *binning, size_t *at,
			   const struct binned_sample *sample)
{
	while (*at + 1 < binning->histograms.n &&
	       binning->histograms.v[*at + 1].shape.low <= sample->address)
		++*at;

	const struct binned_histogram *hist = &binning->histograms.v[*at];

	if (sample->address < hist->shape.low)
		return SIZE_MAX;

	uint64_t bin = histogram_bin_of(&hist->shape, sample->address);
	bool fits = bin < hist->shape.bins &&
		    sample->size <= histogram_bin_start(&hist->shape, bin + 1) - sample->address;

	return fits ? hist->first + bin : SIZE_MAX;
}

/* Find each sample's bin. Returns 1, or 0 if some sample does not fit in one, or -1. */
static int find_declared_bins(struct binning *binning, struct error *err)
{
	size_t at = 0;

	vec_each(hist, &binning->histograms) {
		hist->first = binning->counts.n;
		if (add_bins(binning, hist->shape.bins, err) < 0)
			return -1;
	}
	vec_each(sample, &binning->samples) {
		sample->bin = declared_bin(binning, &at, sample);
		if (sample->bin == SIZE_MAX)
			return 0;
	}
	return 1;
}

static int fill_declared(struct binning *binning, struct error *err)
{
	for (size_t i = 0; i < binning->samples.n;) {
		const struct binned_sample *first = &binning->samples.v[i];
		count_t sum = 0;

		for (; i < binning->samples.n && binning->samples.v[i].bin == first->bin; i++) {
			if (count_add(&sum, binning->samples.v[i].count, err) < 0)
				return -1;
		}
		if (!count_is_whole(sum))
			return fraction_left(first->address, sum, err);
		binning->counts.v[first->bin] = count_whole(sum);
	}
	return 0;
}

/*
 * The symbolizer splits a bin among the functions or lines in it, which leaves fractions. Join
 * neighbouring samples until their sum is whole again.
 */
static int join_pieces(struct binning *binning, struct error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < binning->samples.n;) {
		struct binned_sample bin = binning->samples.v[i++];

		for (; !count_is_whole(bin.count) && i < binning->samples.n; i++) {
			const struct binned_sample *next = &binning->samples.v[i];
			uint64_t offset = next->address - bin.address;

			if (offset > bin.size + (bin.size > 4 ? MAX_PADDING + bin.size : 4))
				break;
			bin.size = MAX(bin.size, offset + next->size);
			if (count_add(&bin.count, next->count, err) < 0)
				return -1;
		}
		if (!count_is_whole(bin.count))
			return fraction_left(bin.address, bin.count, err);
		binning->samples.v[kept++] = bin;
	}
	binning->samples.n = kept;
	return 0;
}

/* Choose an even bin width that holds the median sample. Much wider samples take several bins. */
static uint64_t choose_width(const struct binning *binning)
{
	size_t n = binning->samples.n, at = n / 2;
	struct keyed *sizes = mem_resize(nullptr, n, sizeof(*sizes));

	for (size_t i = 0; i < n; i++)
		sizes[i].key = binning->samples.v[i].size;
	sort_keyed(sizes, n);
	while (at + 1 < n && sizes[at + 1].key / 2 <= sizes[n / 2].key + 1)
		at++;

	uint64_t width = sizes[at].key + sizes[at].key % 2;

	free(sizes);
	return width;
}

/* The last histogram, or a new one if @sample is far from that or would straddle its bins. */
static struct binned_histogram *histogram_for(struct binning *binning,
					      const struct binned_sample *sample, uint64_t width)
{
	struct binned_histogram *last =
		binning->histograms.n ? vec_last(&binning->histograms) : nullptr;
	uint64_t low = sample->address - sample->address % width;

	if (last && (sample->address < last->shape.high ||
		     ((sample->address - last->shape.high) / width < MAX_EMPTY_BINS &&
		      (sample->address - last->shape.low) % width + sample->size <= width)))
		return last;
	if (sample->address - low + sample->size > width || (last && low < last->shape.high))
		low = sample->address - sample->address % 2;
	vec_add(&binning->histograms,
		(struct binned_histogram){ { .low = low, .high = low }, binning->counts.n });
	return vec_last(&binning->histograms);
}

static int place_sample(struct binning *binning, const struct binned_sample *sample, uint64_t width,
			struct error *err)
{
	struct binned_histogram *hist = histogram_for(binning, sample, width);
	uint64_t start = sample->address - hist->shape.low, end = start + sample->size;
	uint64_t bins = MAX((end + width - 1) / width, hist->shape.bins);
	/* In whole samples, not millionths. */
	struct share share = { .count = count_whole(sample->count), .weight = sample->size };

	if (add_bins(binning, bins - hist->shape.bins, err) < 0)
		return -1;
	hist->shape.bins = bins;
	hist->shape.high = hist->shape.low + bins * width;
	for (uint64_t at = start, stop; at < end; at = stop) {
		stop = MIN((at / width + 1) * width, end);
		if (add_count(binning, hist->first + at / width,
			      (uint64_t)share_next(&share, stop - at), err) < 0)
			return -1;
	}
	return 0;
}

/*
 * A gmon file has one bin width. To add samples of a wider one, it would have to lose the detail of
 * the narrow bins, or to guess where in the wide ones the samples fell.
 */
static int refuse_wider_samples(const struct binning *binning, struct error *err)
{
	const struct histogram *finest = binning->declared.v;
	/* glibc's bins are whole numbers of 2-byte units. */
	uint64_t width = finest->scale ? 2 * (65535 / finest->scale + 1)
				       : (finest->high - finest->low - 1) / finest->bins + 1;

	vec_each(sample, &binning->samples) {
		if (sample->size > width)
			return error_set(err,
					 "gmon cannot hold bins of both %" PRIu64 " and %" PRIu64
					 " bytes; keep the sum as a stream",
					 width, sample->size);
	}
	return 0;
}

/* Make new histograms to fit the samples. */
static int fill_fitted(struct binning *binning, struct error *err)
{
	binning->histograms.n = binning->counts.n = 0;
	if (join_pieces(binning, err) < 0 ||
	    (binning->declared.n && refuse_wider_samples(binning, err) < 0))
		return -1;

	uint64_t width = choose_width(binning);

	vec_each(sample, &binning->samples) {
		if (sample->size > UINT32_MAX || ~sample->address < sample->size + 2 * width)
			return error_set(
				err, "gmon cannot hold a bin of %" PRIu64 " bytes at 0x%" PRIx64,
				sample->size, sample->address);
		if (place_sample(binning, sample, width, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_sorted(const struct binning *binning)
{
	for (size_t i = 1; i < binning->samples.n; i++) {
		if (by_address(&binning->samples.v[i - 1], &binning->samples.v[i]) > 0)
			return false;
	}
	return true;
}

int binning_fill(struct binning *binning, struct error *err)
{
	if (!is_sorted(binning))
		vec_sort(&binning->samples, by_address);
	choose_declared(binning);

	int fits = binning->histograms.n ? find_declared_bins(binning, err) : 0;

	if (fits < 0 || !binning->samples.n)
		return MIN(fits, 0);
	return fits ? fill_declared(binning, err) : fill_fitted(binning, err);
}

void binning_free(struct binning *binning)
{
	vec_free(&binning->samples);
	vec_free(&binning->declared);
	vec_free(&binning->histograms);
	vec_free(&binning->counts);
}
