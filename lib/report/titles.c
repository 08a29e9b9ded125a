#include "report/titles.h"

#include "report/figures.h"

void print_flat_title(const struct profile *profile, const struct measure *measure,
		      struct output *out)
{
	struct display display = display_of(measure->unit.name);
	double worth = profile->clock_rate ? 1 / (double)profile->clock_rate : 0;

	if (measure->samples)
		worth = displayed(&display, measure->sum) / count_value(measure->samples);
	output_printf(out, "Flat profile:\n\nEach sample counts as %g %.*s.\n", worth,
		      STR_FMT(display.name));
	if (!measure->sum)
		output_str(out, STR(" no time accumulated\n\n"));
}

void print_granularity(const struct measure *measure, struct output *out)
{
	struct display display = display_of(measure->unit.name);

	output_str(out, STR("\ngranularity: each sample hit covers "));
	output_decimal(out, MAX(measure->widest_bin, 1));
	if (measure->sum)
		output_printf(out, " byte(s) for %.2f%% of %.*f %.*s\n\n",
			      percent_of(COUNT_ONE, measure->samples), (int)decimals_of(measure),
			      displayed(&display, measure->sum), STR_FMT(display.name));
	else
		output_str(out, STR(" byte(s) no time propagated\n\n"));
}
