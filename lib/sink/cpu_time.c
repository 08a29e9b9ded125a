#include "sink/cpu_time.h"

#include "stream/clocks.h"

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct record converted = *rec;

	if (rec->kind == RECORD_SAMPLE && unit_to_nanoseconds(&converted.unit, err) < 0)
		return -1;
	return sink_record(sink->next, &converted, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct fact converted = *fact;

	if (fact->kind == FACT_DEFAULT_UNIT && unit_is_cpu_time(fact->default_unit))
		converted.default_unit = CPU_TIME_UNIT;
	return sink_fact(sink->next, &converted, err);
}

void cpu_time_sink_init(struct sink *sink, struct sink *next)
{
	*sink = (struct sink){ .record = take_record, .fact = take_fact, .next = next };
}

static bool has_several_names(const struct tally *tally)
{
	struct str first = {};

	vec_each(class, &tally->classes) {
		if (class->kind != RECORD_SAMPLE || !unit_is_cpu_time(class->unit.name))
			continue;
		if (first.len && !str_eq(first, class->unit.name))
			return true;
		first = class->unit.name;
	}
	return false;
}

int tally_unify_cpu_time(struct tally *tally, struct error *err)
{
	if (!has_several_names(tally))
		return 0;

	struct tally old = *tally;
	struct sink converter;

	tally_init(tally);
	cpu_time_sink_init(&converter, &tally->sink);

	int rc = tally_emit(&old, &converter, err);

	tally_free(&old);
	return rc;
}
