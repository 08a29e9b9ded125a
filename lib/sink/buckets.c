#include "sink/buckets.h"

#include <inttypes.h>

/* Pass on @count of @rec, with buckets->frames in place of its own. */
static int pass_on(struct buckets *buckets, const struct record *rec, count_t count, count_t *given,
		   struct error *err)
{
	struct record out = record_part(rec, count, given);

	out.frames = buckets->frames.v;
	out.depth = buckets->frames.n;
	return sink_record(buckets->sink.next, &out, err);
}

static int share_by_overlap(struct buckets *buckets, const struct record *rec,
			    const struct frame *leaf, struct error *err)
{
	uint64_t width = buckets->width, at = leaf->address;
	uint64_t last = at + MIN(MAX(leaf->size, 1) - 1, UINT64_MAX - at);
	uint64_t covered = last / width - at / width + 1;
	struct share share = { .count = rec->count, .weight = last - at + 1 };
	struct frame *bucket = buckets->frames.v;
	count_t given = 0;

	if (covered > BUCKETS_WIDE)
		buckets->under_wide_bins += MIN(covered, BUCKETS_LIMIT + 1);
	if (buckets->under_wide_bins > BUCKETS_LIMIT)
		return error_set(err,
				 "bins such as the %" PRIu64 " bytes at 0x%" PRIx64
				 " cover more than the limit of %d buckets; give a larger --width",
				 leaf->size, at, BUCKETS_LIMIT);
	while (covered--) {
		uint64_t overlap = MIN(width - 1 - at % width, last - at) + 1;
		count_t count = share_next(&share, overlap);

		bucket->address = at - at % width;
		if (buckets->detail == KEEP_CALLERS)
			bucket->size = MIN(width - 1, UINT64_MAX - bucket->address) + 1;
		if (count && pass_on(buckets, rec, count, &given, err) < 0)
			return -1;
		at += overlap;
	}
	return 0;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct buckets *buckets = container_of(sink, struct buckets, sink);
	const struct frame *leaf = record_real_frame(rec, 0);

	if (rec->kind != RECORD_SAMPLE || !leaf || leaf->address_kind == ADDRESS_NONE)
		return sink_record(sink->next, rec, err);

	struct frame bucket = { .module = leaf->module,
				.anchor = frame_anchor(leaf),
				.address_kind = leaf->address_kind };
	const struct frame *kept = leaf + 1;

	if (buckets->detail == KEEP_FUNCTION) {
		bucket.function = leaf->function;
		bucket.file = leaf->file;
		kept = rec->frames + record_code_depth(rec);
	}
	buckets->frames.n = 0;
	vec_add(&buckets->frames, bucket);
	for (; kept < rec->frames + rec->depth; kept++)
		vec_add(&buckets->frames, *kept);
	return share_by_overlap(buckets, rec, leaf, err);
}

void buckets_init(struct buckets *buckets, uint64_t width, enum bucket_detail detail,
		  struct sink *next)
{
	*buckets = (struct buckets){ .sink = { .record = take_record, .next = next },
				     .width = width,
				     .detail = detail };
}

void buckets_free(struct buckets *buckets)
{
	vec_free(&buckets->frames);
}
