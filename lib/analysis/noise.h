/*
 * Whether noise can explain a difference between two profiles. Each test returns a two-sided
 * p-value.
 *
 * There are two kinds of noise. Sampling noise follows from the number of samples: they are taken
 * to be independent, so each count is a Poisson variable. Noise from the machine, such as other
 * load or a varying clock speed, shows only in the spread of repeated runs.
 */
#ifndef PROF_ANALYSIS_NOISE_H
#define PROF_ANALYSIS_NOISE_H
#include <stddef.h>

/* How often, at most, equal programs show any change beyond noise. */
#define NOISE_FALSE_ALARMS 0.05

/* These two are likelihood-ratio tests, with a correction for continuity. */

/* Test whether @a samples of period @a_period and @b of period @b_period are the same time. */
double noise_in_time(double a, double a_period, double b, double b_period);
/* Test whether @a out of @a_all samples and @b out of @b_all are the same share. */
double noise_in_share(double a, double a_all, double b, double b_all);

/* A figure over repeated runs. Empty when zeroed. */
struct moments {
	size_t n;
	double mean;
	double squares; /* the sum of the squared deviations from the mean */
};

void moments_add(struct moments *moments, double value);
/* Count as 0 the runs that lacked the figure, so that there are @n in all. */
void moments_pad(struct moments *moments, size_t n);

/* Student's t-test of whether @a and @b have the same mean. Needs three runs between them. */
double noise_in_runs(struct moments a, struct moments b);

#endif
