#include "report/annotate/records.h"

int records_finish(struct function_records *records, struct profile *profile, struct error *err)
{
	tally_sort(&records->tally);
	if (sink_facts(&profile->sink, &records->tally.facts, err) < 0)
		return -1;
	for (size_t i = 0; i < records->tally.entries.n; i++) {
		struct record rec = tally_record(&records->tally, i);

		if (rec.kind != RECORD_ARC) {
			rec.frames = outermost_frame(&rec);
			rec.depth = 1;
		}
		if (sink_record(&profile->sink, &rec, err) < 0)
			return -1;
		vec_add(&records->by_node, (struct keyed){ profile_node(profile, rec.frames), i });
	}
	sort_keyed(records->by_node.v, records->by_node.n);
	return profile_finish(profile, err);
}

void records_free(struct function_records *records)
{
	tally_free(&records->tally);
	vec_free(&records->by_node);
}

static size_t records_before(const struct function_records *records, size_t node)
{
	return node ? vec_count_up_to(&records->by_node, node - 1) : 0;
}

size_t records_count(const struct function_records *records, size_t node)
{
	return records_before(records, node + 1) - records_before(records, node);
}

struct record records_get(struct function_records *records, size_t node, size_t index)
{
	return tally_record(&records->tally,
			    records->by_node.v[records_before(records, node) + index].item);
}
