/* Numbers as the reports print them. */
#ifndef PROF_REPORT_FIGURES_H
#define PROF_REPORT_FIGURES_H
#include "analysis/profile.h"

enum display_scale {
	SCALE_NONE,
	SCALE_BYTES, /* each figure has its own unit, as in "1.5 MiB" */
	SCALE_TIME,  /* likewise, as in "12.0 ms" */
};

/* How a unit is shown to people. Clocks are shown in seconds. */
struct display {
	struct str name;
	double per_amount;
	bool is_time;
	enum display_scale scale;
	unsigned decimals; /* of figures without a scale */
};

struct display display_of(struct str unit_name);

/* The same, with decimals to suit @measure. If @scaled, bytes and very short times get a scale. */
struct display display_of_measure(const struct measure *measure, bool scaled);

static inline double displayed(const struct display *display, amount_t amount)
{
	return to_double(amount) * display->per_amount;
}

static inline double percent_of(u128 part, u128 whole)
{
	return whole ? 100 * to_double(part) / to_double(whole) : 0;
}

/* Whether @part is at least @percent of @whole. Rounding does not lose an exact match. */
static inline bool reaches_percent(u128 part, u128 whole, double percent)
{
	return percent_of(part, whole) >= percent * (1 - 1e-9);
}

static inline double count_value(count_t count)
{
	return to_double(count) / (double)COUNT_ONE;
}

/* Needs NUMBER_MAX bytes. @value is not negative. */
char *put_number(char *to, double value, unsigned decimals);

/* @amount as @display shows it. Needs NUMBER_MAX bytes. */
char *put_amount(char *to, const struct display *display, amount_t amount);

/* These right-align their text in @width columns, and take more if they need them. */
void column_text(struct output *out, struct str text, size_t width);
/* @value is not negative. */
void column_number(struct output *out, double value, size_t width, unsigned decimals);
void column_count(struct output *out, count_t count, size_t width);
void column_amount(struct output *out, const struct display *display, amount_t amount,
		   size_t width);

/* How many columns those need. */
size_t number_width(double value, unsigned decimals);
size_t count_width(count_t count);
/* Enough for any amount up to @greatest. */
size_t amount_width(const struct display *display, amount_t greatest);

/* For --tsv: a field with up to six decimals, or "-" for empty text, and then @after. */
void field_amount(struct output *out, amount_t amount, char after);
void field_count(struct output *out, count_t count, char after);
/* @samples of @measure, or "-" if its number of samples is not known throughout. */
void field_samples(struct output *out, const struct measure *measure, count_t samples, char after);
void field_percent(struct output *out, u128 part, u128 whole, char after);
void field_text(struct output *out, struct str text, char after);

#endif
