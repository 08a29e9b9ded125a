#include "format/gmon/grid.h"

#include <inttypes.h>
#include <math.h>

#include "base/limits.h"
#include "base/sort.h"

enum {
	MAX_EMPTY_BINS = 4096, /* a longer gap starts another histogram */
	MAX_PADDING = 64,      /* between the pieces of a bin, unless the bins are wider still */
};

static int by_address(const void *left, const void *right)
{
	const struct grid_sample *a = left, *b = right;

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
	return COMPARE(((const struct grid_histogram *)a)->shape.low,
		       ((const struct grid_histogram *)b)->shape.low);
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

static int add_bins(struct grid *grid, uint64_t n, struct error *err)
{
	if (n > LIMIT_GMON_BINS - grid->counts.n)
		return error_set(err, "the gmon file would have more than the limit of %zu bins",
				 LIMIT_GMON_BINS);
	vec_extend(&grid->counts, grid->counts.n + n);
	return 0;
}

static int add_count(struct grid *grid, size_t bin, uint64_t count, struct error *err)
{
	return __builtin_add_overflow(grid->counts.v[bin], count, &grid->counts.v[bin])
		       ? count_overflow(err)
		       : 0;
}

static void choose_declared(struct grid *grid)
{
	size_t kept = 0;

	vec_sort(&grid->declared, by_bin_width);
	vec_each(shape, &grid->declared) {
		if (fabs(gprof_scale(shape) - gprof_scale(grid->declared.v)) < 1e-7)
			vec_add(&grid->histograms, (struct grid_histogram){ .shape = *shape });
	}
	vec_sort(&grid->histograms, by_low);
	vec_each(hist, &grid->histograms) {
		if (!kept || hist->shape.low >= grid->histograms.v[kept - 1].shape.high)
			grid->histograms.v[kept++] = *hist;
	}
	grid->histograms.n = kept;
}

/* Where in `counts` all of @sample belongs, or SIZE_MAX. The search starts at histogram *@at. */
static size_t declared_bin(const struct grid *grid, size_t *at, const struct grid_sample *sample)
{
	while (*at + 1 < grid->histograms.n &&
	       grid->histograms.v[*at + 1].shape.low <= sample->address)
		++*at;

	const struct grid_histogram *hist = &grid->histograms.v[*at];

	if (sample->address < hist->shape.low)
		return SIZE_MAX;

	uint64_t bin = histogram_bin_of(&hist->shape, sample->address);
	bool fits = bin < hist->shape.bins &&
		    sample->size <= histogram_bin_start(&hist->shape, bin + 1) - sample->address;

	return fits ? hist->first + bin : SIZE_MAX;
}

/* Find each sample's bin. Returns 1, or 0 if some sample does not fit in one, or -1. */
static int find_declared_bins(struct grid *grid, struct error *err)
{
	size_t at = 0;

	vec_each(hist, &grid->histograms) {
		hist->first = grid->counts.n;
		if (add_bins(grid, hist->shape.bins, err) < 0)
			return -1;
	}
	vec_each(sample, &grid->samples) {
		sample->bin = declared_bin(grid, &at, sample);
		if (sample->bin == SIZE_MAX)
			return 0;
	}
	return 1;
}

static int fill_declared(struct grid *grid, struct error *err)
{
	for (size_t i = 0; i < grid->samples.n;) {
		const struct grid_sample *first = &grid->samples.v[i];
		count_t sum = 0;

		for (; i < grid->samples.n && grid->samples.v[i].bin == first->bin; i++) {
			if (count_add(&sum, grid->samples.v[i].count, err) < 0)
				return -1;
		}
		if (!count_is_whole(sum))
			return fraction_left(first->address, sum, err);
		grid->counts.v[first->bin] = count_whole(sum);
	}
	return 0;
}

/* Join the pieces of each bin: neighbours, for as long as their sum has a fraction. */
static int join_pieces(struct grid *grid, struct error *err)
{
	size_t kept = 0;

	for (size_t i = 0; i < grid->samples.n;) {
		struct grid_sample bin = grid->samples.v[i++];

		for (; !count_is_whole(bin.count) && i < grid->samples.n; i++) {
			const struct grid_sample *next = &grid->samples.v[i];
			uint64_t offset = next->address - bin.address;

			if (offset > bin.size + (bin.size > 4 ? MAX_PADDING + bin.size : 4))
				break;
			bin.size = MAX(bin.size, offset + next->size);
			if (count_add(&bin.count, next->count, err) < 0)
				return -1;
		}
		if (!count_is_whole(bin.count))
			return fraction_left(bin.address, bin.count, err);
		grid->samples.v[kept++] = bin;
	}
	grid->samples.n = kept;
	return 0;
}

/* An even width that holds the usual sample. Far wider ones are spread over several bins. */
static uint64_t choose_width(const struct grid *grid)
{
	size_t n = grid->samples.n, at = n / 2;
	struct keyed *sizes = mem_resize(NULL, n, sizeof(*sizes));

	for (size_t i = 0; i < n; i++)
		sizes[i].key = grid->samples.v[i].size;
	sort_keyed(sizes, n);
	while (at + 1 < n && sizes[at + 1].key / 2 <= sizes[n / 2].key + 1)
		at++;

	uint64_t width = sizes[at].key + sizes[at].key % 2;

	free(sizes);
	return width;
}

/* The histogram that @sample goes into: the last, unless it is far away or out of step with it. */
static struct grid_histogram *histogram_for(struct grid *grid, const struct grid_sample *sample,
					    uint64_t width)
{
	struct grid_histogram *last = grid->histograms.n ? vec_last(&grid->histograms) : NULL;
	uint64_t low = sample->address - sample->address % width;

	if (last && (sample->address < last->shape.high ||
		     ((sample->address - last->shape.high) / width < MAX_EMPTY_BINS &&
		      (sample->address - last->shape.low) % width + sample->size <= width)))
		return last;
	if (sample->address - low + sample->size > width || (last && low < last->shape.high))
		low = sample->address - sample->address % 2;
	vec_add(&grid->histograms,
		(struct grid_histogram){ { .low = low, .high = low }, grid->counts.n });
	return vec_last(&grid->histograms);
}

static int place_sample(struct grid *grid, const struct grid_sample *sample, uint64_t width,
			struct error *err)
{
	struct grid_histogram *hist = histogram_for(grid, sample, width);
	uint64_t start = sample->address - hist->shape.low, end = start + sample->size;
	uint64_t bins = MAX((end + width - 1) / width, hist->shape.bins);
	/* In whole samples, not millionths. */
	struct share share = { .count = count_whole(sample->count), .weight = sample->size };

	if (add_bins(grid, bins - hist->shape.bins, err) < 0)
		return -1;
	hist->shape.bins = bins;
	hist->shape.high = hist->shape.low + bins * width;
	for (uint64_t at = start, stop; at < end; at = stop) {
		stop = MIN((at / width + 1) * width, end);
		if (add_count(grid, hist->first + at / width,
			      (uint64_t)share_next(&share, stop - at), err) < 0)
			return -1;
	}
	return 0;
}

/*
 * A gmon file has one bin width. To add samples of a wider one, it would have to lose the detail of
 * the narrow bins, or to guess where in the wide ones the samples fell.
 */
static int refuse_wider_samples(const struct grid *grid, struct error *err)
{
	const struct histogram *finest = grid->declared.v;
	/* glibc's bins are whole numbers of 2-byte units. */
	uint64_t width = finest->scale ? 2 * (65535 / finest->scale + 1)
				       : (finest->high - finest->low - 1) / finest->bins + 1;

	vec_each(sample, &grid->samples) {
		if (sample->size > width)
			return error_set(err,
					 "gmon cannot hold bins of both %" PRIu64 " and %" PRIu64
					 " bytes; keep the sum as a stream",
					 width, sample->size);
	}
	return 0;
}

static int fill_fitted(struct grid *grid, struct error *err)
{
	grid->histograms.n = grid->counts.n = 0;
	if (join_pieces(grid, err) < 0 || (grid->declared.n && refuse_wider_samples(grid, err) < 0))
		return -1;

	uint64_t width = choose_width(grid);

	vec_each(sample, &grid->samples) {
		if (sample->size > UINT32_MAX || ~sample->address < sample->size + 2 * width)
			return error_set(
				err, "gmon cannot hold a bin of %" PRIu64 " bytes at 0x%" PRIx64,
				sample->size, sample->address);
		if (place_sample(grid, sample, width, err) < 0)
			return -1;
	}
	return 0;
}

static bool is_sorted(const struct grid *grid)
{
	for (size_t i = 1; i < grid->samples.n; i++) {
		if (by_address(&grid->samples.v[i - 1], &grid->samples.v[i]) > 0)
			return false;
	}
	return true;
}

int grid_fill(struct grid *grid, struct error *err)
{
	if (!is_sorted(grid))
		vec_sort(&grid->samples, by_address);
	choose_declared(grid);

	int fits = grid->histograms.n ? find_declared_bins(grid, err) : 0;

	if (fits < 0 || !grid->samples.n)
		return MIN(fits, 0);
	return fits ? fill_declared(grid, err) : fill_fitted(grid, err);
}

void grid_free(struct grid *grid)
{
	vec_free(&grid->samples);
	vec_free(&grid->declared);
	vec_free(&grid->histograms);
	vec_free(&grid->counts);
}
