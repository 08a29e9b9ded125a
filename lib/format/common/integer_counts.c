#include "format/common/integer_counts.h"

#include "base/limits.h"
#include "stream/clocks.h"

struct column_totals {
	struct running_total count, amount;
	struct unit first;
};

/* What the entries of one class of the tally have in common. */
struct class_column {
	bool known;
	uint32_t column;
	struct unit unit;
};

struct rounder {
	struct weights *weights;
	struct strings column_names;
	struct column_totals *totals; /* by column */
};

static int find_column(struct rounder *rounder, const struct tally_class *class,
		       struct class_column *found, struct error *err)
{
	struct unit unit = class->unit;

	/* Whole seconds would be too coarse. */
	if (str_eq(unit.name, STR("seconds")) && unit_to_nanoseconds(&unit, err) < 0)
		return -1;

	uint32_t id = class->kind == RECORD_SAMPLE
			      ? strings_add(&rounder->column_names, unit.name)
			      : strings_find(&rounder->column_names, unit.name);

	*found = (struct class_column){ true, id, unit };
	if (id == NO_ID)
		return 0;
	if (id == LIMIT_UNITS)
		return error_set(err, "there are more than %d units; choose one with --unit",
				 LIMIT_UNITS);
	if (id == rounder->weights->columns.n) {
		vec_add(&rounder->weights->columns,
			(struct column){
				.name = unit.name,
				.plain = true,
				.uniform = true,
				.period = (uint64_t)(((u128)unit.mul + unit.div / 2) / unit.div) });
		rounder->totals[id].first = unit;
	}

	struct column *column = &rounder->weights->columns.v[id];
	const struct unit *first = &rounder->totals[id].first;

	column->plain &= unit.mul == unit.div;
	column->uniform &=
		!unit.varying && (u128)unit.mul * first->div == (u128)first->mul * unit.div;
	return 0;
}

static int round_entry(struct rounder *rounder, const struct tally_entry *entry,
		       const struct class_column *class, struct weight *weight, struct error *err)
{
	struct column *column = &rounder->weights->columns.v[class->column];
	struct column_totals *totals = &rounder->totals[class->column];
	amount_t amount;

	if (unit_amount(&class->unit, entry->count, &amount, err) < 0)
		return -1;
	*weight = (struct weight){ class->column,
				   running_add(&totals->count, entry->samples, COUNT_ONE),
				   running_add(&totals->amount, amount, AMOUNT_ONE) };
	column->plain &= entry->count == entry->samples;
	column->fractions |= !count_is_whole(entry->samples);
	if (MAX(totals->count.whole, totals->amount.whole) > INT64_MAX)
		return error_set(err, "overflow: this format holds no number beyond 2^63-1");
	return 0;
}

int weights_init(struct weights *weights, const struct tally *sorted, bool arcs, struct error *err)
{
	struct rounder rounder = { .weights = weights,
				   .totals = mem_zero(sorted->classes.n, sizeof(*rounder.totals)) };
	struct class_column *classes = mem_zero(sorted->classes.n, sizeof(*classes));
	int rc = 0;

	*weights =
		(struct weights){ .entries = mem_zero(sorted->entries.n, sizeof(struct weight)) };
	for (size_t i = 0; !rc && i < sorted->entries.n; i++) {
		const struct tally_entry *entry = &sorted->entries.v[i];
		enum record_kind kind = tally_kind(sorted, entry);
		struct class_column *class = &classes[entry->class];

		weights->entries[i].column = NO_ID;
		if (kind == RECORD_SAMPLE ? !entry->count && !entry->samples
					  : kind != RECORD_ARC || !arcs)
			continue;
		if (!class->known)
			rc = find_column(&rounder, &sorted->classes.v[entry->class], class, err);
		if (!rc && class->column != NO_ID)
			rc = round_entry(&rounder, entry, class, &weights->entries[i], err);
	}
	strings_free(&rounder.column_names);
	free(rounder.totals);
	free(classes);
	return rc;
}

void weights_free(struct weights *weights)
{
	vec_free(&weights->columns);
	free(weights->entries);
}
