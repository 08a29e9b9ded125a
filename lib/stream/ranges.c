#include "stream/ranges.h"

int ranges_add(struct loaded_ranges *ranges, struct loaded_range range, struct error *err)
{
	size_t at = vec_count_up_to(&ranges->list, range.low);

	/* Runs of one program have ranges of one length, so any two that overlap are neighbours. */
	for (size_t i = at ? at - 1 : 0; i <= at && i < ranges->list.n; i++) {
		const struct loaded_range *other = &ranges->list.v[i];

		if (other->low < range.high && range.low < other->high && other->bias != range.bias)
			return error_set(
				err, "two runs were loaded at addresses that overlap; give their "
				     "files to prof-merge in place of prof-decode");
	}
	if (at && ranges->list.v[at - 1].high >= range.high)
		return 0;
	vec_add(&ranges->list, range);
	memmove(ranges->list.v + at + 1, ranges->list.v + at,
		(ranges->list.n - 1 - at) * sizeof(range));
	ranges->list.v[at] = range;
	return 0;
}
