#include "format/weights.h"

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

struct column_state {
	struct running count, amount;
	struct unit first;
};

static int weigh(struct weight *weight, struct column *column, struct column_state *state,
		 struct unit unit, count_t count, struct error *err)
{
	bool seconds = str_eq(unit.name, STR("seconds"));
	amount_t amount;

	if (unit_amount(&unit, count, &amount, err) < 0)
		return -1;
	/* What is cut here is still large enough to fail below. */
	if (seconds)
		amount = MIN(amount, AMOUNT_ONE << 40) * NANOSECONDS;
	column->plain &= !seconds && unit.mul == unit.div;
	column->uniform &= str_eq(unit.name, state->first.name) &&
			   (u128)unit.mul * state->first.div == (u128)state->first.mul * unit.div;
	weight->count = advance(&state->count, count, COUNT_ONE);
	weight->amount = advance(&state->amount, amount, AMOUNT_ONE);
	column->fractions |= !count_is_whole(count);
	if (MAX(state->count.rounded, state->amount.rounded) > INT64_MAX)
		return error_set(err, "overflow: this format holds no number beyond 2^63-1");
	return 0;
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
		struct weight *weight = &weights->entries[i];
		struct unit unit = tally_unit(sorted, entry);
		struct str name =
			str_eq(unit.name, STR("seconds")) ? STR("nanoseconds") : unit.name;
		enum record_kind kind = tally_kind(sorted, entry);

		weight->column = NO_ID;
		if (kind == RECORD_ARC && arcs)
			weight->column = names_find(&names, name);
		else if (kind == RECORD_SAMPLE && entry->count)
			weight->column = names_add(&names, name);
		if (weight->column == NO_ID)
			continue;
		if (weight->column == COLUMNS_MAX) {
			rc = error_set(err, "there are more than %d units; choose one with --unit",
				       COLUMNS_MAX);
			break;
		}
		if (weight->column == weights->columns.n) {
			u128 worth = (u128)unit.mul * (str_eq(unit.name, name) ? 1 : NANOSECONDS);

			vec_add(&weights->columns,
				(struct column){
					.name = name,
					.plain = true,
					.uniform = true,
					.period = (uint64_t)((worth + unit.div / 2) / unit.div),
				});
			states[weight->column].first = unit;
		}
		rc = weigh(weight, &weights->columns.v[weight->column], &states[weight->column],
			   unit, entry->count, err);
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
