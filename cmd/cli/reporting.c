#include "cli/reporting.h"

#include "cli/terminal.h"
#include "report/explain.h"

#define LABEL_PREFIX STR("label=")

enum {
	MOST_COLUMNS = 10000,
};

static void take_grouping(struct profile_options *options, struct cli *cli)
{
	struct str arg = str_of(cli->arg);
	bool takes_labels = strstr(cli->option->arg, LABEL_PREFIX.p);

	if (takes_labels && str_starts(arg, LABEL_PREFIX) && arg.len > LABEL_PREFIX.len) {
		options->by = BY_LABEL;
		options->by_key = str_from(arg, LABEL_PREFIX.len);
	} else {
		options->by = cli_choice(cli);
	}
}

void reporting_option(struct reporting *reporting, struct cli *cli, int key)
{
	struct profile_options *profile = &reporting->profile;

	switch (key) {
	case OPT_BY:
		take_grouping(profile, cli);
		break;
	case OPT_UNIT:
		profile->unit = cli->arg;
		break;
	case OPT_FOLD_TEMPLATES:
		profile->fold_templates = true;
		break;
	case OPT_WHOLE_NAMES:
		profile->full_names = true;
		break;
	case OPT_ONLY:
	case OPT_EXCLUDE:
		profile->selection = &reporting->selection;
		selector_add(key == OPT_EXCLUDE ? &profile->selection->exclude
						: &profile->selection->only,
			     cli->arg);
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
		profile->dropped = &reporting->dropped;
		if (!arc_filter_add(profile->dropped, cli->arg))
			cli_misuse(cli,
				   "--drop-arc takes two patterns with a slash between, not '%s'",
				   cli->arg);
		break;
	case OPT_LINE_WIDTH:
		reporting->columns = cli_number(cli, 1, MOST_COLUMNS);
		break;
	default:
		break;
	}
}

void reporting_need_pattern(struct reporting *reporting, struct inputs *inputs, const char *text)
{
	struct pattern pattern = pattern_parse(text);

	reporting->profile.keep_whole_names = true;
	reporting->profile.keep_files |= pattern.kind == PATTERN_FILE;
	inputs->lines |= pattern.kind == PATTERN_FILE;
	if (pattern.kind == PATTERN_LABEL)
		inputs_need_label(inputs, pattern.key);
}

void reporting_prepare(struct reporting *reporting, const struct cli *cli, struct inputs *inputs)
{
	struct profile_options *profile = &reporting->profile;
	const struct selection *selection = &reporting->selection;
	const struct patterns *lists[] = { &selection->only.patterns,
					   &selection->exclude.patterns };

	profile->join_builds = true;
	if (!reporting->columns && !profile->full_names)
		reporting->columns = terminal_width(cli);
	inputs->lines |= profile->by == BY_LINE || profile->by == BY_FILE;
	if (profile->by == BY_LABEL)
		inputs_need_label(inputs, profile->by_key);
	if (profile->breakdown >= BREAKDOWN_BY_LABEL)
		inputs_need_label(inputs, profile->breakdown_key);
	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		vec_each(pattern, &lists[i]->list)
			reporting_need_pattern(reporting, inputs, pattern->text);
	}
	vec_each(arc, &reporting->dropped.patterns)
		inputs->lines |= arc->caller.has[PATTERN_FILE] || arc->callee.has[PATTERN_FILE];
}

int reporting_finish(struct profile *profile, struct error *err)
{
	if (profile_finish(profile, err) < 0)
		return -1;
	profile_seal(profile);
	explain_profile(profile, err);
	explain_patterns(profile, err);
	return 0;
}

void reporting_free(struct reporting *reporting)
{
	selection_free(&reporting->selection);
	arc_filter_free(&reporting->dropped);
}
