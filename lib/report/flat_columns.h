/* Which columns a flat profile has, and how wide each is. */
#ifndef PROF_REPORT_FLAT_COLUMNS_H
#define PROF_REPORT_FLAT_COLUMNS_H
#include "report/figures.h"
#include "report/flat_rows.h"

/* From left to right. The name follows them. */
enum flat_column {
	COLUMN_PERCENT,
	COLUMN_CUMULATIVE,
	COLUMN_SELF,
	COLUMN_TOTAL_PERCENT,
	COLUMN_TOTAL,
	COLUMN_LEAST,
	COLUMN_MEAN,
	COLUMN_GREATEST,
	COLUMN_SLOWEST,
	COLUMN_CALLS,
	COLUMN_SELF_PER_CALL,
	COLUMN_TOTAL_PER_CALL,
	COLUMN_RUNS,
	COLUMN_MODULE,
	FLAT_COLUMNS,
};

struct flat_columns {
	size_t widths[FLAT_COLUMNS]; /* with the space before it; 0 if the table lacks the column */
	size_t name_width;
	struct display display;
	double per_call_scale; /* from the displayed unit to that of the columns per call */
	char per_call_prefix;
};

struct flat_columns flat_columns_of(const struct flat_table *table,
				    const struct flat_options *options);
void flat_print_heading(const struct flat_table *table, const struct flat_columns *columns,
			const struct flat_options *options, struct output *out);

#endif
