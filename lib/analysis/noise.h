/*
 * Whether sampling alone can explain a difference between two profiles. Samples are taken to be
 * independent, so each count is a Poisson variable. The tests are likelihood-ratio tests with a
 * correction for continuity, and return a two-sided p-value.
 */
#ifndef PROF_ANALYSIS_NOISE_H
#define PROF_ANALYSIS_NOISE_H
#include <stdbool.h>
#include <stddef.h>

/* How often, at most, two equal runs show any change beyond noise. */
#define NOISE_FALSE_ALARMS 0.05

/* Test whether @a samples of period @a_period and @b of period @b_period are the same time. */
double noise_in_time(double a, double a_period, double b, double b_period);

/* Test whether @a out of @a_all samples and @b out of @b_all are the same share. */
double noise_in_share(double a, double a_all, double b, double b_all);

/* Whether noise explains a result of @p, which is one of @tests (Bonferroni's correction). */
static inline bool noise_explains(double p, size_t tests)
{
	return p * (double)tests >= NOISE_FALSE_ALARMS;
}

#endif
