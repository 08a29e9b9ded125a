#include "stream/clocks.h"

#include <stdckdint.h>

#include "base/mem.h"

static const struct clock {
	const char *name;
	uint64_t nanoseconds;
	bool is_cpu_time;
} clocks[] = {
	{ "seconds", NANOSECONDS_PER_SECOND, true },
	{ "milliseconds", 1000000, true },
	{ "microseconds", 1000, true },
	{ "nanoseconds", 1, true },
	{ "cpu-clock", 1, true },
	{ "task-clock", 1, false },
};

/* The clock called @name, or null. perf's modifiers, which follow a colon, go to *@modifiers. */
static const struct clock *find_clock(struct str name, struct str *modifiers)
{
	*modifiers = name;
	name = str_cut(modifiers, ':');
	for (size_t i = 0; i < ARRAY_SIZE(clocks); i++) {
		if (str_eq(name, str_of(clocks[i].name)))
			return &clocks[i];
	}
	return nullptr;
}

uint64_t clock_nanoseconds(struct str name)
{
	struct str modifiers;
	const struct clock *clock = find_clock(name, &modifiers);

	return clock ? clock->nanoseconds : 0;
}

bool unit_is_cpu_time(struct str name)
{
	struct str modifiers;
	const struct clock *clock = find_clock(name, &modifiers);

	/* perf adds these by itself, and they leave none of the program's time out. */
	while (modifiers.len && strchr("pPH", modifiers.p[0]))
		modifiers = str_from(modifiers, 1);
	return clock && clock->is_cpu_time && !modifiers.len;
}

bool units_add_up(struct str a, struct str b)
{
	return str_eq(a, b) || (unit_is_cpu_time(a) && unit_is_cpu_time(b));
}

static uint64_t greatest_common_divisor(uint64_t a, uint64_t b)
{
	while (b) {
		uint64_t rest = a % b;

		a = b;
		b = rest;
	}
	return a;
}

int unit_to_nanoseconds(struct unit *unit, struct error *err)
{
	if (!unit_is_cpu_time(unit->name))
		return 0;

	uint64_t factor = clock_nanoseconds(unit->name);
	uint64_t common = greatest_common_divisor(factor, unit->div);

	unit->name = CPU_TIME_UNIT;
	unit->div /= common;
	return ckd_mul(&unit->mul, unit->mul, factor / common) ? count_overflow(err) : 0;
}
