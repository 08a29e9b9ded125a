#include "report/figures.h"

#include "stream/clocks.h"

static double seconds_per_amount(uint64_t nanoseconds)
{
	return (double)nanoseconds / NANOSECONDS_PER_SECOND / (double)AMOUNT_ONE;
}

struct display display_of(struct str unit_name)
{
	uint64_t nanoseconds = clock_nanoseconds(unit_name);

	if (nanoseconds)
		return (struct display){ STR("seconds"), seconds_per_amount(nanoseconds),
					 .is_time = true };
	return (struct display){ unit_name, .per_amount = 1 / (double)AMOUNT_ONE };
}

/* Times get four decimals if samples are short and the run is too. Millions of events get none. */
static unsigned decimals_of(const struct measure *measure, const struct display *display)
{
	double sum = displayed(display, measure->sum);

	if (!display->is_time)
		return sum >= 1e6 ? 0 : 2;
	if (measure_has_bins(measure))
		return 2;
	return sum < 0.005 * count_value(measure->samples) && sum < 10 ? 4 : 2;
}

struct display display_of_measure(const struct measure *measure, bool scaled)
{
	struct display display = display_of(measure->unit.name);
	/* pprof's other durations have names such as "delay:nanoseconds". */
	struct str suffix = measure->unit.name, what = str_cut(&suffix, ':');

	display.decimals = decimals_of(measure, &display);
	if (!scaled)
		return display;
	if (display.is_time) {
		if (measure->sum && !measure_has_bins(measure) &&
		    displayed(&display, measure->sum) < 1e-3) {
			display.name = STR("time");
			display.scale = SCALE_TIME;
		}
	} else if (clock_nanoseconds(suffix)) {
		display = (struct display){ what, seconds_per_amount(clock_nanoseconds(suffix)),
					    .scale = SCALE_TIME };
	} else if (str_ends(display.name, STR("bytes")) || str_ends(display.name, STR("space"))) {
		display.name = what;
		display.scale = SCALE_BYTES;
	}
	return display;
}

void column_text(struct output *out, struct str text, size_t width)
{
	output_commit(out, put_aligned(output_reserve(out, width + text.len + 16), text, width));
}

static u128 scaled_by(double value, unsigned decimals)
{
	double scaled = value * (double)power_of_ten(decimals) + 0.5;

	return scaled < 0x1p63 ? (u128)(int64_t)scaled : (u128)MIN(scaled, 1e37);
}

char *put_number(char *to, double value, unsigned decimals)
{
	return put_fixed(to, scaled_by(value, decimals), decimals);
}

char *put_amount(char *to, const struct display *display, amount_t amount)
{
	static const char *const bytes[] = { " B",   " KiB", " MiB", " GiB",
					     " TiB", " PiB", " EiB", nullptr };
	static const char *const times[] = { " ns", " us", " ms", " s", nullptr };
	double value = displayed(display, amount);

	if (display->scale == SCALE_NONE)
		return put_number(to, value, display->decimals);
	if (!amount)
		return put_str(to, STR("0"));

	bool is_bytes = display->scale == SCALE_BYTES;
	const char *const *first = is_bytes ? bytes : times, *const *unit = first;
	double step = is_bytes ? 1024 : 1000;

	value *= is_bytes ? 1 : NANOSECONDS_PER_SECOND;
	for (; value >= step - 0.05 && unit[1]; unit++)
		value /= step;
	return put_str(put_number(to, value, unit == first ? 0 : 1), str_of(*unit));
}

void column_amount(struct output *out, const struct display *display, amount_t amount, size_t width)
{
	char text[NUMBER_MAX];

	if (display->scale == SCALE_NONE)
		column_number(out, displayed(display, amount), width, display->decimals);
	else
		column_text(out, str_between(text, put_amount(text, display, amount)), width);
}

size_t amount_width(const struct display *display, amount_t greatest)
{
	char text[NUMBER_MAX];
	size_t width = (size_t)(put_amount(text, display, greatest) - text);

	return display->scale == SCALE_NONE ? width : MAX(width, strlen("1023.9 MiB"));
}

void column_number(struct output *out, double value, size_t width, unsigned decimals)
{
	char *to = output_reserve(out, width + NUMBER_MAX);

	output_commit(out, put_fixed_right(to, scaled_by(value, decimals), decimals, width));
}

void column_count(struct output *out, count_t count, size_t width)
{
	char text[NUMBER_MAX];

	if (count_is_whole(count))
		output_commit(out, put_fixed_right(output_reserve(out, width + NUMBER_MAX),
						   count_whole(count), 0, width));
	else
		column_text(out, str_between(text, put_count(text, count)), width);
}

size_t number_width(double value, unsigned decimals)
{
	char text[NUMBER_MAX];

	return (size_t)(put_number(text, value, decimals) - text);
}

size_t count_width(count_t count)
{
	char text[NUMBER_MAX];

	return (size_t)(put_count(text, count) - text);
}

void field_count(struct output *out, count_t count, char after)
{
	char *to = put_count(output_reserve(out, NUMBER_MAX + 1), count);

	*to++ = after;
	output_commit(out, to);
}

void field_amount(struct output *out, amount_t amount, char after)
{
	const uint64_t step = AMOUNT_ONE / COUNT_ONE;

	amount += step / 2;
	field_count(out, amount >> 64 ? amount / step : (uint64_t)amount / step, after);
}

void field_samples(struct output *out, const struct measure *measure, count_t samples, char after)
{
	if (measure->mixed_counts)
		field_text(out, STR(""), after);
	else
		field_count(out, samples, after);
}

void field_percent(struct output *out, u128 part, u128 whole, char after)
{
	uint64_t halves = (uint64_t)(percent_of(part, whole) * (double)(2 * COUNT_ONE));

	field_count(out, (halves + 1) / 2, after);
}

void field_text(struct output *out, struct str text, char after)
{
	output_str(out, text.len ? text : STR("-"));
	output_char(out, after);
}
