#include "analysis/measure.h"

#include "stream/clocks.h"

/* The most that a sum may be. It leaves room to add a few such sums. */
#define AMOUNT_MAX (((amount_t)1 << 120) - 1)

static int multiply(amount_t *amount, uint64_t factor, struct error *err)
{
	if (*amount > AMOUNT_MAX / factor)
		return count_overflow(err);
	*amount *= factor;
	return 0;
}

static int change_to_nanoseconds(struct measure *measure, struct error *err)
{
	uint64_t factor = clock_nanoseconds(measure->unit.name);

	measure->unit.name = CPU_TIME_UNIT;
	measure->one_rate = false;
	if (factor == 1)
		return 0;
	if (multiply(&measure->sum, factor, err) < 0)
		return -1;
	vec_each(cost, &measure->costs) {
		cost->self *= factor;
		cost->stackless *= factor;
		cost->seen *= factor;
	}
	vec_each(cost, &measure->edge_costs) {
		cost->self *= factor;
		cost->children *= factor;
	}
	vec_each(amount, &measure->inlined)
		*amount *= factor;
	vec_each(amount, &measure->part_costs)
		*amount *= factor;
	vec_each(total, &measure->part_totals) {
		total->stackless *= factor;
		total->seen *= factor;
	}
	return 0;
}

int measure_add(struct measure *measure, const struct record *rec, amount_t *amount,
		struct error *err)
{
	const struct unit *unit = &rec->unit;

	if (unit_amount(unit, rec->count, amount, err) < 0)
		return -1;
	if (!str_eq(unit->name, measure->unit.name) &&
	    (change_to_nanoseconds(measure, err) < 0 ||
	     multiply(amount, clock_nanoseconds(unit->name), err) < 0))
		return -1;
	measure->one_rate &=
		!unit->varying && unit->mul == measure->unit.mul && unit->div == measure->unit.div;
	if (!measure->one_rate &&
	    unit_has_sample_count(unit) != unit_has_sample_count(&measure->unit)) {
		measure->unit = (struct unit){ .name = measure->unit.name, .mul = 1, .div = 1 };
		measure->mixed_counts = true;
	}
	measure->sum += *amount;
	if (measure->sum > AMOUNT_MAX)
		return count_overflow(err);
	return count_add(&measure->samples, record_samples(rec), err);
}

void measure_free(struct measure *measure)
{
	vec_free(&measure->costs);
	vec_free(&measure->edge_costs);
	vec_free(&measure->inlined);
	vec_free(&measure->part_costs);
	vec_free(&measure->part_totals);
	pairs_free(&measure->part_keys);
}
