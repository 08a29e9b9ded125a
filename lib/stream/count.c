#include "stream/count.h"

#include <stdckdint.h>

#include "base/escape.h"

int count_overflow(struct error *err)
{
	return error_set(err, "overflow: a sum is larger than 2^64-1");
}

/* What follows the 'e' of a number. */
static bool parse_exponent(struct str text, int64_t *exponent)
{
	bool negative = str_starts(text, STR("-"));
	uint64_t size;

	if (!parse_decimal(str_from(text, negative || str_starts(text, STR("+"))), &size) ||
	    size > 999)
		return false;
	*exponent += negative ? -(int64_t)size : (int64_t)size;
	return true;
}

static bool parse_scientific(struct str text, count_t *count)
{
	u128 digits = 0;
	int64_t exponent = COUNT_DECIMALS;
	bool point = false;
	size_t i = 0;

	for (; i < text.len && (text.p[i] | 0x20) != 'e'; i++) {
		unsigned digit = (unsigned char)text.p[i] - (unsigned)'0';

		if (text.p[i] == '.' && !point) {
			point = true;
		} else if (digit > 9) {
			return false;
		} else if (digits <= COUNT_MAX) {
			digits = digits * 10 + digit;
			exponent -= point;
		} else {
			exponent += !point;
		}
	}
	if (i == (size_t)point ||
	    (i < text.len && !parse_exponent(str_from(text, i + 1), &exponent)))
		return false;
	for (; exponent > 0 && digits && digits <= COUNT_MAX; exponent--)
		digits *= 10;
	for (; exponent < 0 && digits; exponent++)
		digits = (digits + (exponent == -1 ? 5 : 0)) / 10;
	*count = digits;
	return digits <= COUNT_MAX;
}

bool count_parse(struct str text, count_t *count)
{
	uint64_t whole;

	if (!parse_decimal(text, &whole))
		return parse_scientific(text, count);
	*count = count_of(whole);
	return true;
}

struct str unit_name(struct arena *arena, struct str raw)
{
	if (!raw.len)
		return STR("samples");

	struct str name = escape(arena, raw);

	if (!memchr(name.p, '/', name.len) && !memchr(name.p, '*', name.len) &&
	    !memchr(name.p, '@', name.len))
		return name;

	char *copy = arena_alloc(arena, name.len);

	for (size_t i = 0; i < name.len; i++)
		copy[i] = (char)(strchr("/*@", name.p[i]) ? ':' : name.p[i]);
	return (struct str){ copy, name.len };
}

bool unit_parse(struct str text, struct unit *unit)
{
	struct str div = text;
	struct str product = str_cut(&div, '/'), mul = product;

	*unit = (struct unit){ .name = str_cut(&mul, '*'), .mul = 1, .div = 1 };

	bool has_mul = unit->name.len < product.len, has_div = product.len < text.len;

	if ((has_mul && !parse_decimal(mul, &unit->mul)) ||
	    (has_div && !parse_decimal(div, &unit->div)))
		return false;
	return unit->name.len && unit->div;
}

bool unit_has_sample_count(const struct unit *unit)
{
	static const char *const quantities[] = { "bytes", "space", "objects",	  "seconds",
						  "clock", "delay", "contentions" };
	bool has_period = unit->varying || unit->mul != 1 || unit->div != 1;

	for (size_t i = 0; !has_period && i < ARRAY_SIZE(quantities); i++) {
		if (str_ends(unit->name, str_of(quantities[i])))
			return false;
	}
	return true;
}

int unit_cmp(const struct unit *a, const struct unit *b)
{
	int order = str_cmp(a->name, b->name);

	if (!order)
		order = COMPARE(a->varying, b->varying);
	if (!order)
		order = COMPARE(a->div, b->div);
	return order ? order : COMPARE(a->mul, b->mul);
}

int unit_amount(const struct unit *unit, count_t count, amount_t *amount, struct error *err)
{
	u128 scaled = count * (AMOUNT_ONE / COUNT_ONE);

	/* gmon's usual unit needs no division. */
	if (unit->mul == 1 && unit->div == 100) {
		*amount = count * (AMOUNT_ONE / COUNT_ONE / 100);
		return 0;
	}

	u128 quotient = scaled >> 64 ? scaled / unit->div : (uint64_t)scaled / unit->div;
	u128 remainder = scaled - quotient * unit->div;

	if (ckd_mul(amount, quotient, unit->mul) || *amount >> 120)
		return count_overflow(err);
	if (remainder)
		*amount += (remainder * unit->mul + unit->div / 2) / unit->div;
	return 0;
}
