#include "cli/reporting.h"

#include "report/explain.h"

void reporting_option(struct reporting *reporting, struct cli *cli, int key)
{
	reporting->profile.filter = &reporting->filter;
	switch (key) {
	case OPT_BY:
		reporting->profile.by = cli_choice(cli);
		break;
	case OPT_UNIT:
		reporting->profile.unit = cli->arg;
		break;
	case OPT_FOLD_TEMPLATES:
		reporting->profile.fold_templates = true;
		break;
	case OPT_ONLY:
		vec_add(&reporting->filter.only, cli->arg);
		break;
	case OPT_EXCLUDE:
		vec_add(&reporting->filter.exclude, cli->arg);
		break;
	case OPT_TOP:
		reporting->top = cli_number(cli, 1, UINT32_MAX);
		break;
	case OPT_MIN:
		reporting->min_percent = cli_percent(cli);
		break;
	case OPT_TSV:
		reporting->tsv = true;
		break;
	case OPT_DROP_ARC:
		reporting->profile.dropped = &reporting->dropped;
		if (!arc_filter_add(&reporting->dropped, cli->arg))
			cli_misuse(cli,
				   "--drop-arc takes two patterns with a slash between, not '%s'",
				   cli->arg);
		break;
	default:
		break;
	}
}

int reporting_read(const struct reporting *reporting, struct cli *cli, struct profile *profile)
{
	profile_init(profile, &reporting->profile);
	if (cli_read_streams(cli, &profile->sink) < 0 || profile_finish(profile, &cli->err) < 0)
		return -1;
	profile_seal(profile);
	explain_profile(profile, &cli->err);
	explain_filter(profile, &reporting->filter, &cli->err);
	return 0;
}
