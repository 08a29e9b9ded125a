#include "report/explain.h"

#include "report/figures.h"

constexpr double MUCH_UNKNOWN_PERCENT = 10;

static void explain_unknown(const struct profile *profile, const struct measure *measure,
			    const struct error *err)
{
	amount_t *by_module = mem_zero(profile->modules.keys.n, sizeof(*by_module)), unknown = 0;
	const struct node *worst = nullptr;

	for (size_t i = 0; i < measure->costs.n; i++) {
		const struct node *node = &profile->nodes.v[i];

		if (!str_eq(node->name, UNKNOWN_FUNCTION))
			continue;
		unknown += measure->costs.v[i].self;
		by_module[node->module] += measure->costs.v[i].self;
		if (!worst || by_module[node->module] > by_module[worst->module] ||
		    (by_module[node->module] == by_module[worst->module] &&
		     node_cmp(profile, node, worst) < 0))
			worst = node;
	}
	if (worst && percent_of(unknown, measure->sum) >= MUCH_UNKNOWN_PERCENT) {
		struct str module = node_module(profile, worst);

		error_warn(
			err,
			"%.0f%% of the %.*s are in [unknown]: no symbol covers their addresses, %sin %.*s",
			percent_of(unknown, measure->sum),
			STR_FMT(display_of(measure->unit.name).name),
			by_module[worst->module] == unknown ? "" : "chiefly ",
			STR_FMT(module.len ? module : STR("the main program")));
	}
	free(by_module);
}

/* Whether to suggest -pg. It does not apply to a debugger's histogram, or to filtered arcs. */
static bool may_lack_pg(const struct profile *profile)
{
	return (profile->is_from_libc || !profile->has_histogram) && !profile->options.dropped &&
	       !selection_has_labels(profile->options.selection);
}

void explain_profile(const struct profile *profile, const struct error *err)
{
	enum grouping by = profile->options.by;
	bool samples = false, bins = false, mixed = false;

	vec_each(measure, &profile->measures) {
		samples |= measure->samples > 0;
		bins |= measure_has_bins(measure);
		mixed |= measure_has_bins(measure) && measure->has_stacks;
	}
	if (mixed && profile->is_from_libc)
		error_warn(err,
			   "the times of a gmon file are added to those of stacks; if both are "
			   "of one run, they count twice: see the examples of prof-record(1)");
	if (!profile->has_records)
		error_warn(
			err,
			"no samples and no calls: the run was too short, %sor a filter dropped every record",
			profile->has_histogram ? "it was not built with -pg, " : "");
	else if (!samples && !profile->has_blocks && profile->has_calls)
		error_warn(err, "no samples: only CPU time inside the program itself is sampled, "
				"not time asleep, in the kernel or in shared libraries");
	else if (!samples && !profile->has_blocks)
		error_warn(err, "no samples, and no call was counted");
	else if (bins && !profile->has_arcs && may_lack_pg(profile))
		error_warn(err, "no calls were recorded: only code compiled with -pg counts them");
	if (!profile->has_records || by == BY_LABEL)
		return;
	if (!profile->has_functions && by != BY_MODULE && by != BY_ADDRESS)
		error_warn(err, "the records have no functions; pipe them through prof-symbolize");
	else if (!profile->has_lines && (by == BY_LINE || by == BY_FILE))
		error_warn(
			err,
			"the records have no lines: those come from prof-symbolize -l, and a binary's debug information");
	else if (by != BY_FILE)
		vec_each(measure, &profile->measures)
			explain_unknown(profile, measure, err);
}

void explain_zeros(const struct profile *profile, const struct error *err)
{
	if (!profile->has_static)
		error_warn(err,
			   "--zeros knows only the functions in the profile; the output of "
			   "prof-calls --functions BINARY, as one more input, adds the others");
}

void explain_patterns(const struct profile *profile, const struct error *err)
{
	if (profile->options.selection)
		selection_warn_unmatched(profile->options.selection, err);
	if (profile->options.dropped)
		arc_filter_warn_unmatched(profile->options.dropped, err);
	whole_names_warn_missing(&profile->whole_names, err);
}
