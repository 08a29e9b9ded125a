/* The options that the reports share. Each program lists those that it takes. */
#ifndef PROF_CLI_REPORTING_H
#define PROF_CLI_REPORTING_H
#include "analysis/profile.h"
#include "cli/cli.h"

enum {
	OPT_BY = OPT_FIRST_SHARED + 128,
	OPT_UNIT,
	OPT_FOLD_TEMPLATES,
	OPT_ONLY,
	OPT_EXCLUDE,
	OPT_TOP,
	OPT_MIN,
	OPT_TSV,
	OPT_DROP_ARC,
};

/* clang-format off */
#define OPTION_BY { OPT_BY, "by", GROUPING_CHOICES, "what one row stands for" }
#define OPTION_UNIT { OPT_UNIT, "unit", "NAME", "only the samples in this unit" }
#define OPTION_FOLD_TEMPLATES \
	{ OPT_FOLD_TEMPLATES, "fold-templates", NULL, "add up the instances of a template" }
#define OPTION_ONLY { OPT_ONLY, "only", "PATTERN", "show only names that match; may be repeated" }
#define OPTION_EXCLUDE { OPT_EXCLUDE, "exclude", "PATTERN", "hide names that match; may be repeated" }
#define OPTION_TOP { OPT_TOP, "top", "N", "show only the first N" }
#define OPTION_MIN { OPT_MIN, "min", "PERCENT", "hide what has less than this share" }
#define OPTION_TSV { OPT_TSV, "tsv", NULL, "print a header line and plain rows" }
#define OPTION_DROP_ARC \
	{ OPT_DROP_ARC, "drop-arc", "FROM/TO", "ignore the calls between these; may be repeated" }
/* clang-format on */

/* Zero it, set any defaults, and free `filter`. */
struct reporting {
	struct profile_options profile;
	struct name_filter filter;
	struct arc_filter dropped;
	size_t top;
	double min_percent;
	bool tsv;
};

/* Take the current option, if @key is one of those above. */
void reporting_option(struct reporting *reporting, struct cli *cli, int key);

/* Read the operands into a new @profile; finish, seal and explain it. Free it in any case. */
int reporting_read(const struct reporting *reporting, struct cli *cli, struct profile *profile);

#endif
