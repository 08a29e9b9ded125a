#include "encode/encode.h"

#include "analysis/stacks.h"
#include "base/file.h"
#include "encode/arc_costs.h"

/* Add up each function's samples first, so that its share of a path is rounded only once. */
static int estimate_by_function(struct tally *from, struct sink *sink, struct error *err)
{
	VEC(struct frame) frames = { 0 };
	struct tally pooled;
	int rc = 0;

	tally_init(&pooled);
	for (size_t i = 0; !rc && i < from->entries.n; i++) {
		struct record rec = tally_record(from, i);

		frames.n = 0;
		for (size_t level = 0; level < rec.depth; level++) {
			struct frame frame = rec.frames[level];

			if (rec.kind == RECORD_SAMPLE && frame.function.len) {
				frame.address_kind = ADDRESS_NONE;
				frame.address = frame.size = frame.line = 0;
			}
			vec_add(&frames, frame);
		}
		rec.frames = frames.v;
		rc = sink_record(&pooled.sink, &rec, err);
	}
	if (!rc)
		rc = stacks_estimate(&pooled, sink, err);
	tally_free(&pooled);
	vec_free(&frames);
	return rc;
}

static int recast_arcs(struct tally *from, const struct format *format, struct tally *to,
		       struct error *err)
{
	struct sink *sink = &to->sink;

	if (format->arcs == ARCS_WITH_COSTS)
		return tally_emit(from, sink, err) < 0 ? -1 : arc_costs_emit(from, sink, err);
	if (facts_emit(&from->facts, sink, err) < 0)
		return -1;
	return (format->names_only ? estimate_by_function : stacks_estimate)(from, sink, err);
}

static bool has_samples(const struct tally *tally)
{
	vec_each(class, &tally->classes) {
		if (class->kind == RECORD_SAMPLE)
			return true;
	}
	return false;
}

int encode(struct encodable profile, const struct format *format, struct output *out,
	   struct error *err)
{
	struct tally *sorted = profile.sorted;

	if (profile.counters)
		return format->write_counters(profile.counters, out, err);
	if (!format->write)
		return error_set(err, "the %s format cannot be written", format->name);
	if (format->arcs == ARCS_AS_STACKS && !has_samples(sorted))
		error_warn(err, "the profile has no samples, and %s holds nothing else",
			   format->name);
	if (format->arcs == ARCS_AS_THEY_ARE || !stacks_need_estimate(sorted))
		return format->write(sorted, out, err);

	struct tally recast;

	tally_init(&recast);

	int rc = recast_arcs(sorted, format, &recast, err);

	tally_sort(&recast);
	if (!rc)
		rc = format->write(&recast, out, err);
	tally_free(&recast);
	return rc;
}

int encode_to_file(struct encodable profile, const struct format *format, const char *path,
		   struct error *err)
{
	struct output bytes = { 0 };
	int rc = encode(profile, format, &bytes, err);

	if (!rc)
		rc = file_replace(path, output_bytes(&bytes), err);
	output_free(&bytes);
	return rc;
}
