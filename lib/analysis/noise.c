#include "analysis/noise.h"

#include <math.h>

/* One cell's part of the G statistic, with @seen moved half a sample towards @expected. */
static double deviance(double seen, double expected)
{
	double excess = copysign(fmax(fabs(seen - expected) - 0.5, 0), seen - expected);

	if (expected <= 0)
		return 0;
	return 2 * ((expected + excess) * log1p(excess / expected) - excess);
}

/* The G statistic for the hypothesis that @a and @b stand in the ratio @a_odds : @b_odds. */
static double split_deviance(double a, double a_odds, double b, double b_odds)
{
	double each = (a + b) / (a_odds + b_odds);

	return deviance(a, each * a_odds) + deviance(b, each * b_odds);
}

/* The tail of the chi-squared distribution with one degree of freedom. */
static double tail(double statistic)
{
	return erfc(sqrt(fmax(statistic, 0) / 2));
}

double noise_in_time(double a, double a_period, double b, double b_period)
{
	return a_period > 0 && b_period > 0 ? tail(split_deviance(a, b_period, b, a_period)) : 1;
}

double noise_in_share(double a, double a_all, double b, double b_all)
{
	if (a_all <= 0 || b_all <= 0)
		return 1;
	return tail(split_deviance(a, a_all, b, b_all) +
		    split_deviance(fmax(a_all - a, 0), a_all, fmax(b_all - b, 0), b_all));
}
