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

/* Welford's method, which stays accurate where the spread is small beside the mean. */
void moments_add(struct moments *moments, double value)
{
	double deviation = value - moments->mean;

	moments->mean += deviation / (double)++moments->n;
	moments->squares += deviation * (value - moments->mean);
}

void moments_pad(struct moments *moments, size_t n)
{
	if (n <= moments->n)
		return;

	double present = (double)moments->n / (double)n;

	moments->squares += moments->mean * moments->mean * present * (double)(n - moments->n);
	moments->mean *= present;
	moments->n = n;
}

/* Both tails of Student's t distribution, by the finite series for whole degrees of freedom. */
static double student_tails(double t, size_t degrees)
{
	double angle = atan(fabs(t) / sqrt((double)degrees)), cosine = cos(angle);
	double term = degrees % 2 ? cosine : 1, sum = 0;

	for (size_t power = degrees % 2; power + 2 <= degrees; power += 2) {
		sum += term;
		term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
	}
	sum *= sin(angle);
	return fmax(1 - (degrees % 2 ? (angle + sum) * M_2_PI : sum), 0);
}

double noise_in_runs(struct moments a, struct moments b)
{
	size_t degrees = a.n + b.n - 2;
	double variance = (a.squares + b.squares) / (double)degrees;
	double error = sqrt(variance * (1 / (double)a.n + 1 / (double)b.n));

	if (error <= 0)
		return a.mean == b.mean;
	return student_tails((b.mean - a.mean) / error, degrees);
}
