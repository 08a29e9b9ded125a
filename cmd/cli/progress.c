#include "cli/progress.h"

#include <stdio.h>
#include <time.h>
#include <unistd.h>

#define QUIET_SECONDS 0.5
#define SECONDS_BETWEEN 0.1

static double next_time;
static int shown_width;

void progress_show(size_t done, size_t total)
{
	struct timespec clock;

	clock_gettime(CLOCK_MONOTONIC, &clock);

	double now = (double)clock.tv_sec + (double)clock.tv_nsec / 1e9;

	if (next_time == 0)
		next_time = now + QUIET_SECONDS;
	if (now < next_time)
		return;
	next_time = now + SECONDS_BETWEEN;
	if (isatty(STDERR_FILENO))
		shown_width = fprintf(stderr, "%zu of %zu files (%zu%%)\r", done, total,
				      100 * done / total);
}

void progress_clear(void)
{
	if (shown_width > 0)
		fprintf(stderr, "%*s\r", shown_width, "");
	shown_width = 0;
}
