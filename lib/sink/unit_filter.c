#include "sink/unit_filter.h"

#include "base/limits.h"
#include "base/output.h"
#include "stream/clocks.h"

static bool is_default(const struct unit_filter *filter, struct str unit)
{
	vec_each(name, &filter->defaults.keys) {
		if (units_add_up(*name, unit))
			return true;
	}
	return false;
}

static bool passes(const struct unit_filter *filter, struct str unit)
{
	if (filter->wanted.len)
		return str_eq(unit, filter->wanted);
	if (filter->chosen.len)
		return units_add_up(unit, filter->chosen);
	return !filter->defaults.keys.n || is_default(filter, unit);
}

static int meet_unit(struct unit_filter *filter, struct str unit, struct error *err)
{
	filter->last_unit = strings_add(&filter->units, unit);
	if (filter->last_unit >= LIMIT_UNITS && !filter->wanted.len)
		return error_set(err, "more than the limit of %d units", LIMIT_UNITS);
	filter->last_passes = passes(filter, unit);
	if (filter->last_passes && !filter->chosen.len)
		filter->chosen = filter->units.keys.v[filter->last_unit];
	return 0;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct unit_filter *filter = container_of(sink, struct unit_filter, sink);

	if (rec->kind != RECORD_SAMPLE)
		return sink_record(sink->next, rec, err);
	if ((filter->last_unit == NO_ID ||
	     !str_eq(rec->unit.name, filter->units.keys.v[filter->last_unit])) &&
	    meet_unit(filter, rec->unit.name, err) < 0)
		return -1;
	if (filter->last_passes)
		return sink_record(sink->next, rec, err);
	if (filter->wanted.len || filter->chosen.len)
		return 0;
	return sink_record(&filter->held.sink, rec, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct unit_filter *filter = container_of(sink, struct unit_filter, sink);

	if (fact->kind != FACT_DEFAULT_UNIT)
		return sink_fact(sink->next, fact, err);
	/* It stops here, as only one unit goes on. */
	strings_add(&filter->defaults, fact->default_unit);
	filter->last_unit = NO_ID;
	return 0;
}

struct sink *unit_filter_init(struct unit_filter *filter, const char *wanted,
			      enum unit_choice choice, struct sink *next)
{
	*filter = (struct unit_filter){
		.sink = { .record = take_record, .fact = take_fact, .next = next },
		.wanted = str_of(wanted),
		.last_unit = NO_ID,
	};
	tally_init(&filter->held);
	return filter->wanted.len || choice == DEFAULT_UNIT ? &filter->sink : next;
}

static int by_text(const void *a, const void *b)
{
	return str_cmp(*(const struct str *)a, *(const struct str *)b);
}

/* Append " NAME" for each unit that does not add up with @except, in order of name. */
static void list_units(struct unit_filter *filter, struct str except, struct output *list)
{
	vec_sort(&filter->units.keys, by_text);
	vec_each(name, &filter->units.keys) {
		if (!units_add_up(*name, except))
			output_printf(list, " %.*s", STR_BRIEF(*name));
	}
}

static int refuse(struct unit_filter *filter, struct error *err)
{
	struct output list = {};

	list_units(filter, STR(""), &list);
	if (filter->wanted.len)
		error_set(err, "no samples in unit '%.*s'; the input has:%.*s",
			  STR_BRIEF(filter->wanted), STR_FMT(output_bytes(&list)));
	else
		error_set(err, "one unit must be chosen; give --unit one of:%.*s",
			  STR_FMT(output_bytes(&list)));
	output_free(&list);
	return -1;
}

static void warn_of_others(struct unit_filter *filter, const struct error *err)
{
	struct output list = {};

	list_units(filter, filter->chosen, &list);
	if (list.buffer.n)
		error_warn(err, "using %.*s, the profile's default; --unit picks one of:%.*s",
			   STR_BRIEF(filter->chosen), STR_FMT(output_bytes(&list)));
	output_free(&list);
}

int unit_filter_finish(struct unit_filter *filter, struct error *err)
{
	if (!filter->units.keys.n)
		return 0;
	if (filter->wanted.len)
		return filter->chosen.len ? 0 : refuse(filter, err);

	struct str unit = filter->chosen.len ? filter->chosen : filter->units.keys.v[0];

	/* Another unit may be left out only if this one is a default and the other is not. */
	vec_each(other, &filter->units.keys) {
		if (!units_add_up(*other, unit) &&
		    (!is_default(filter, unit) || is_default(filter, *other)))
			return refuse(filter, err);
	}
	if (filter->chosen.len) {
		warn_of_others(filter, err);
		return 0;
	}
	filter->chosen = unit;
	return tally_emit(&filter->held, filter->sink.next, err);
}

void unit_filter_free(struct unit_filter *filter)
{
	strings_free(&filter->units);
	strings_free(&filter->defaults);
	tally_free(&filter->held);
}
