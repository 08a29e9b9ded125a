#include "stream/histogram.h"

#include "base/mem.h"

static u128 divide_up(u128 a, uint64_t b)
{
	return (a + b - 1) >> 64 ? (a + b - 1) / b : (uint64_t)(a + b - 1) / b;
}

uint64_t histogram_bin_start(const struct histogram *hist, uint64_t bin)
{
	if (histogram_bin_width(hist))
		return hist->low + histogram_bin_width(hist) * bin;
	if (hist->scale)
		return hist->low + 2 * (uint64_t)divide_up((u128)bin * 65536, hist->scale);
	return hist->low + (uint64_t)divide_up((u128)bin * (hist->high - hist->low), hist->bins);
}

uint64_t histogram_bin_of(const struct histogram *hist, uint64_t address)
{
	u128 offset = address - hist->low;
	u128 bin = hist->scale ? offset / 2 * hist->scale / 65536
			       : offset * hist->bins / (hist->high - hist->low);

	return (uint64_t)MIN(bin, hist->bins);
}
