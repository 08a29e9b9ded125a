#include "report/histo/rounder.h"

static int round_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct bin_rounder *rounder = container_of(sink, struct bin_rounder, sink);

	if (rec->kind != RECORD_SAMPLE || rec->unit.varying || count_is_whole(rec->count))
		return sink_record(sink->next, rec, err);

	struct frame module = { .module = rec->frames->module };
	struct record series = {
		.unit = rec->unit, .kind = rec->kind, .frames = &module, .depth = 1
	};
	struct record rounded = *rec;
	count_t *carry = &tally_entry(&rounder->carries, &series)->count;
	/* The new count is how much this sample raises the rounded running sum. */
	count_t past_half = (*carry + COUNT_ONE / 2) % COUNT_ONE;

	*carry = (*carry + rec->count) % COUNT_ONE;
	if (count_add(&rounded.count, past_half, err) < 0)
		return -1;
	rounded.count = count_of(count_whole(rounded.count));
	return rounded.count ? sink_record(sink->next, &rounded, err) : 0;
}

void rounder_init(struct bin_rounder *rounder, struct sink *next)
{
	*rounder = (struct bin_rounder){ .sink = { .record = round_record, .next = next } };
	tally_init(&rounder->carries);
}

void rounder_explain(const struct bin_rounder *rounder, const struct error *err)
{
	size_t changed = 0;

	vec_each(carry, &rounder->carries.entries)
		changed += carry->count != 0;
	if (changed)
		error_warn(err, "the total of %zu histogram%s was not whole, and has been rounded",
			   changed, changed == 1 ? "" : "s");
}

void rounder_free(struct bin_rounder *rounder)
{
	tally_free(&rounder->carries);
}
