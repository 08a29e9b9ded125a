#include "filter/meter.h"

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct meter *meter = container_of(sink, struct meter, sink);

	for (const struct record *rec = records; rec < records + n; rec++) {
		if (rec->kind != RECORD_SAMPLE || !rec->count)
			continue;

		uint32_t id = strings_add(&meter->units, rec->unit.name);

		vec_extend(&meter->sums, (size_t)id + 1);
		meter->sums.v[id] +=
			to_double(rec->count) * (double)rec->unit.mul / (double)rec->unit.div;
	}
	return sink_records(sink->next, records, n, err);
}

struct sink *meter_init(struct meter *meter, struct sink *next)
{
	*meter = (struct meter){ .sink = { .records = take_records, .next = next } };
	return &meter->sink;
}

void meter_compare(const struct meter *kept, const struct meter *all, struct output *out)
{
	for (size_t i = 0; i < all->sums.n; i++) {
		struct str unit = all->units.keys.v[i];
		uint32_t id = strings_find(&kept->units, unit);

		output_printf(out, "%s%.1f%% of the %.*s", i ? ", " : "",
			      id == NO_ID ? 0 : 100 * kept->sums.v[id] / all->sums.v[i],
			      STR_BRIEF(unit));
	}
}

void meter_free(struct meter *meter)
{
	strings_free(&meter->units);
	vec_free(&meter->sums);
}
