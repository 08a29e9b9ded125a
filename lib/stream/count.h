/* Counts and their units. All arithmetic is in integers, so sums do not depend on their order. */
#ifndef PROF_STREAM_COUNT_H
#define PROF_STREAM_COUNT_H
#include "base/error.h"
#include "base/number.h"

/* Samples, calls or runs, in millionths. */
typedef u128 count_t [[gnu::aligned(8)]];
#define COUNT_DECIMALS 6
#define COUNT_ONE ((count_t)1000000)
#define COUNT_MAX (((count_t)1 << 64) * COUNT_ONE - 1)

/* Seconds, cycles or whatever a unit names, in 10^-12 of one. */
typedef u128 amount_t [[gnu::aligned(8)]];
#define AMOUNT_ONE ((amount_t)1000000000000)

static inline count_t count_of(uint64_t whole)
{
	return whole * COUNT_ONE;
}

static inline uint64_t count_whole(count_t count)
{
	return count >> 64 ? (uint64_t)(count / COUNT_ONE) : (uint64_t)count / (uint64_t)COUNT_ONE;
}

static inline bool count_is_whole(count_t count)
{
	return count_of(count_whole(count)) == count;
}

int count_overflow(struct error *err);

static inline int count_add(count_t *sum, count_t more, struct error *err)
{
	*sum += more;
	return *sum > COUNT_MAX ? count_overflow(err) : 0;
}

/* Takes "12", "0.25" and "1e+06"; rounds to six decimals. False if it is no count, or too large. */
bool count_parse(struct str text, count_t *count);

static inline char *put_count(char *to, count_t count)
{
	uint64_t whole = (uint64_t)count / (uint64_t)COUNT_ONE;

	if (!(count >> 64) && whole * (uint64_t)COUNT_ONE == (uint64_t)count)
		return put_decimal(to, whole);
	return put_trimmed(to, count, COUNT_DECIMALS);
}

/*
 * Shares a count among pieces by weight: set `count` and `weight`, the sum of all weights, then
 * call share_next() with each piece's weight. The shares add up to the count exactly.
 */
struct share {
	count_t count, given;
	uint64_t weight, passed;
};

static inline count_t share_next(struct share *share, uint64_t weight)
{
	count_t before = share->given;

	share->passed += weight;
	share->given = share->passed == share->weight
			       ? share->count
			       : fraction_of(share->count, share->passed, share->weight);
	return share->given - before;
}

/* One count is worth mul / div of what `name` names. */
struct unit {
	struct str name; /* escaped, and free of '*', '/' and '@': see unit_name() */
	uint64_t mul, div;
	/* The periods vary: a count is their total, and record.samples says how many there were. */
	bool varying;
};

#define UNIT(literal) ((struct unit){ .name = STR(literal), .mul = 1, .div = 1 })

struct arena;

/* @raw, the name of an event, as the name of a unit. The result may be @raw itself. */
struct str unit_name(struct arena *arena, struct str raw);

/* Parse NAME[*N][/N]. */
bool unit_parse(struct str text, struct unit *unit);
/* Needs name.len + 2 * NUMBER_MAX bytes. */
static inline char *put_unit(char *to, const struct unit *unit)
{
	to = put_str(to, unit->name);
	if (unit->mul != 1) {
		*to++ = '*';
		to = put_decimal(to, unit->mul);
	}
	if (unit->div != 1) {
		*to++ = '/';
		to = put_decimal(to, unit->div);
	}
	return to;
}

/*
 * Whether it is known how many samples lie behind a count in @unit. It is not for a quantity that
 * comes with no period, such as bytes of heap, so no test of noise may use such a count.
 */
bool unit_has_sample_count(const struct unit *unit);

int unit_cmp(const struct unit *a, const struct unit *b);

/* Whether unit_amount() is exact for @unit. If so, adding counts before converting them is safe. */
static inline bool unit_is_exact(const struct unit *unit)
{
	return (uint64_t)(AMOUNT_ONE / COUNT_ONE) % unit->div == 0;
}

/* What @count is worth. Fails if that is beyond 2^80. */
int unit_amount(const struct unit *unit, count_t count, amount_t *amount, struct error *err);

#endif
