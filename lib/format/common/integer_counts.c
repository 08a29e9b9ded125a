#include "format/common/integer_counts.h"

#include "base/limits.h"

#define NANOSECONDS 1000000000

/* Rounds a running total, so that the errors of its parts do not add up. */
struct running {
	u128 exact, rounded;
};

static uint64_t advance(struct running *running, u128 more, u128 one)
{
	u128 before = running->rounded;

	running->exact += more;
	running->rounded = (running->exact + one / 2) / one;
	return (uint64_t)(running->rounded - before);
}

static bool is_seconds(struct unit unit)
{
	return str_eq(unit.name, STR("seconds"));
}

struct column_state {
	struct running count, amount;
	struct unit first;
};

static int weigh(struct weight *weight, struct column *column, struct column_state *state,
		 struct unit unit, const struct tally_entry *entry, struct error *err)
{
	bool seconds = is_seconds(unit);
	count_t count = entry->samples;
	amount_t amount;

	if (unit_amount(&unit, entry->count, &amount, err) < 0)
		return -1;
	/* What is cut here is still large enough to fail below. */
	if (seconds)
		amount = MIN(amount, AMOUNT_ONE << 40) * NANOSECONDS;
	column->plain &= !seconds && unit.mul == unit.div && entry->count == count;
	column->uniform &= !unit.varying && str_eq(unit.name, state->first.name) &&
			   (u128)unit.mul * state->first.div == (u128)state->first.mul * unit.div;
	weight->count = advance(&state->count, count, COUNT_ONE);
	weight->amount = advance(&state->amount, amount, AMOUNT_ONE);
	column->fractions |= !count_is_whole(count);
	if (MAX(state->count.rounded, state->amount.rounded) > INT64_MAX)
		return error_set(err, "overflow: this format holds no number beyond 2^63-1");
	return 0;
}

/* A column called @name, whose first sample has @unit. */
static struct column column_for(struct str name, struct unit unit)
{
	u128 worth = (u128)unit.mul * (is_seconds(unit) ? NANOSECONDS : 1);

	return (struct column){ .name = name,
				.plain = true,
				.uniform = true,
				.period = (uint64_t)((worth + unit.div / 2) / unit.div) };
}

int weights_init(struct weights *weights, const struct tally *sorted, bool arcs, struct error *err)
{
	struct column_state *states = mem_zero(sorted->classes.n, sizeof(*states));
	struct names names = { 0 };
	int rc = 0;

	*weights =
		(struct weights){ .entries = mem_zero(sorted->entries.n, sizeof(struct weight)) };
	for (size_t i = 0; !rc && i < sorted->entries.n; i++) {
		const struct tally_entry *entry = &sorted->entries.v[i];
		enum record_kind kind = tally_kind(sorted, entry);
		struct unit unit = tally_unit(sorted, entry);
		struct str name = is_seconds(unit) ? STR("nanoseconds") : unit.name;
		uint32_t column = NO_ID;

		if (kind == RECORD_ARC && arcs)
			column = names_find(&names, name);
		else if (kind == RECORD_SAMPLE && (entry->count || entry->samples))
			column = names_add(&names, name);
		if (column == weights->columns.n) {
			vec_add(&weights->columns, column_for(name, unit));
			states[column].first = unit;
		}
		weights->entries[i].column = column;
		if (column == LIMIT_UNITS)
			rc = error_set(err, "there are more than %d units; choose one with --unit",
				       LIMIT_UNITS);
		else if (column != NO_ID)
			rc = weigh(&weights->entries[i], &weights->columns.v[column],
				   &states[column], unit, entry, err);
	}
	names_free(&names);
	free(states);
	return rc;
}

void weights_free(struct weights *weights)
{
	vec_free(&weights->columns);
	free(weights->entries);
}
