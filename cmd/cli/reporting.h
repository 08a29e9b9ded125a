/* The options that the reports share. Each program lists those that it takes. */
#ifndef PROF_CLI_REPORTING_H
#define PROF_CLI_REPORTING_H
#include "analysis/profile.h"
#include "pipeline/inputs.h"

enum {
	OPT_BY = OPT_FIRST_SHARED + 128,
	OPT_UNIT,
	OPT_FOLD_TEMPLATES,
	OPT_WHOLE_NAMES,
	OPT_ONLY,
	OPT_EXCLUDE,
	OPT_TOP,
	OPT_MIN,
	OPT_TSV,
	OPT_DROP_ARC,
	OPT_LINE_WIDTH,
};

/* clang-format off */
/* The choices are in the order of enum grouping. */
#define OPTION_BY \
	{ OPT_BY, "by", "function|line|file|module|address|label=KEY", "what one row stands for" }
#define OPTION_UNIT { OPT_UNIT, "unit", "NAME", "only the samples in this unit" }
#define OPTION_FOLD_TEMPLATES \
	{ OPT_FOLD_TEMPLATES, "fold-templates", nullptr, "add up the instances of a template" }
#define OPTION_FULL_NAMES { OPT_WHOLE_NAMES, "full-names", nullptr, "print whole names, however long" }
#define OPTION_ONLY { OPT_ONLY, "only", "PATTERN", "show only what matches; may be repeated" }
#define OPTION_EXCLUDE { OPT_EXCLUDE, "exclude", "PATTERN", "hide what matches; may be repeated" }
#define OPTION_TOP { OPT_TOP, "top", "N", "show only the first N" }
#define OPTION_MIN { OPT_MIN, "min", "PERCENT", "hide what has less than this share" }
#define OPTION_TSV { OPT_TSV, "tsv", nullptr, "print a header line and plain rows" }
#define OPTION_DROP_ARC \
	{ OPT_DROP_ARC, "drop-arc", "FROM/TO", "ignore the calls between these; may be repeated" }
#define OPTION_COLUMNS { OPT_LINE_WIDTH, "columns", "N", "fit this width, not the terminal's" }
/* clang-format on */

/* Zero it, set any defaults, and do not move it. */
struct reporting {
	struct profile_options profile;
	struct selection selection;
	struct arc_filter dropped;
	size_t top;
	double min_percent;
	size_t columns; /* 0 if lines have no limit */
	bool tsv;
};

/* Take the current option, if @key is one of those above. */
void reporting_option(struct reporting *reporting, struct cli *cli, int key);

/* Ask for the names, lines or labels that @pattern needs. It is for a program's own options. */
void reporting_need_pattern(struct reporting *reporting, struct inputs *inputs,
			    const char *pattern);

/* After the last option: set `columns`, and ask @inputs for the needed lines and labels. */
void reporting_prepare(struct reporting *reporting, const struct cli *cli, struct inputs *inputs);

/* After the last record: finish and seal @profile, and explain whatever is doubtful in it. */
int reporting_finish(struct profile *profile, struct error *err);

void reporting_free(struct reporting *reporting);

#endif
