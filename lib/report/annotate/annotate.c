/* Choosing the functions to show, and taking each through a layout. */
#include "name/module.h"
#include "report/annotate/layout.h"
#include "report/ticks.h"

static const struct layout_ops *const layouts[] = {
	[ANNOTATE_TEXT] = &layout_text,
	[ANNOTATE_TSV] = &layout_tsv,
	[ANNOTATE_HTML] = &layout_html,
};

/* How hot @node is: by its samples, or else by the runs of all its blocks, or else by its calls. */
static u128 weight_of(struct annotate_input *input, const struct measure *measure, size_t node)
{
	if (measure->samples)
		return measure_cost(measure, node).self;
	if (!input->profile.has_blocks)
		return input->profile.nodes.v[node].calls;

	size_t n = records_count(&input->records, node);
	u128 runs = 0;

	for (size_t i = 0; i < n; i++) {
		struct record rec = records_get(&input->records, node, i);

		runs += rec.kind == RECORD_BLOCK ? rec.count : 0;
	}
	return runs;
}

static int by_name(const void *left, const void *right)
{
	const struct shown_function *a = left, *b = right;
	int order = str_cmp(a->node->name, b->node->name);

	return order ? order : str_cmp(a->module, b->module);
}

static int by_heat(const void *left, const void *right)
{
	const struct shown_function *a = left, *b = right;

	return a->weight != b->weight ? COMPARE(b->weight, a->weight) : by_name(a, b);
}

static int by_calls(const void *left, const void *right)
{
	const struct shown_function *a = left, *b = right;
	int order = COMPARE(b->node->calls, a->node->calls);

	return order ? order : by_heat(a, b);
}

static int (*const orders[])(const void *, const void *) = {
	[HOTTEST_FIRST] = by_heat,
	[MOST_CALLED_FIRST] = by_calls,
	[IN_ORDER_OF_NAME] = by_name,
};

static struct ranking choose(struct annotate_input *input, const struct measure *measure,
			     const struct annotate_options *options)
{
	const struct profile *profile = &input->profile;
	struct ranking ranking = { .measure = measure,
				   .display = display_of_measure(measure, true),
				   .ranked_by = measure->samples      ? "samples"
						: profile->has_blocks ? "block runs"
								      : "calls" };

	for (size_t i = 0; i < profile->nodes.n; i++)
		ranking.weight += weight_of(input, measure, i);
	for (size_t i = 0; i < profile->nodes.n; i++) {
		const struct node *node = &profile->nodes.v[i];
		struct shown_function function = { .weight = weight_of(input, measure, i),
						   .cost = measure_cost(measure, i),
						   .runs = node_runs(profile, node),
						   .node = node,
						   .module = node_module(profile, node),
						   .id = i };
		bool asked_for = selector_has_frames(&options->selection->only) &&
				 (node->calls || node->recursive_calls);

		if ((function.weight || function.cost.samples || function.runs || asked_for) &&
		    !module_is_ticks(function.module) &&
		    reaches_percent(function.weight, ranking.weight, options->min_percent) &&
		    !node->hidden)
			vec_add(&ranking.functions, function);
	}
	vec_sort(&ranking.functions, orders[options->order]);
	if (options->top)
		ranking.functions.n = MIN(ranking.functions.n, options->top);
	return ranking;
}

/* Open the binaries, so that a wrong one stops the report before it starts, and read the lines. */
static int prepare(struct annotate_input *input, struct document *doc, struct error *err)
{
	const struct annotate_options *options = doc->options;
	size_t number = 0;

	vec_each(ranking, &doc->rankings) {
		vec_each(function, &ranking->functions) {
			struct module_code *module =
				binaries_open(&input->binaries, function->node->module, err);

			if (!module)
				return -1;
			function->number = ++number;
			if (options->view != VIEW_INSTRUCTIONS || options->format == ANNOTATE_TSV)
				body_want(input, module, function->id);
		}
	}
	binaries_load_lines(&input->binaries);
	return 0;
}

static int print_ranking(struct annotate_input *input, const struct document *doc,
			 const struct ranking *ranking, struct error *err)
{
	const struct layout_ops *layout = layouts[doc->options->format];

	if (layout->ranking)
		layout->ranking(doc, ranking);
	vec_each(function, &ranking->functions) {
		struct annotation annotation;
		int rc = annotation_init(&annotation, input, function->id, ranking->measure,
					 doc->options, err);

		if (!rc)
			layout->function(doc, ranking, function, &annotation);
		annotation_free(&annotation);
		if (rc < 0 || output_check(doc->out, err) < 0)
			return -1;
	}
	return 0;
}

/*
 * The hottest module that is no library. A program that spends all its time in libraries is only
 * among the callers.
 */
static struct str program_name(struct annotate_input *input)
{
	const struct profile *profile = &input->profile;
	u128 *weights = mem_zero(profile->modules.keys.n, sizeof(*weights)), most = 0;
	struct str program = STR("");

	for (size_t i = 0; i < profile->nodes.n; i++)
		weights[profile->nodes.v[i].module] +=
			weight_of(input, profile_default_measure(profile), i);
	for (size_t i = 0; i < profile->modules.keys.n; i++) {
		if (weights[i] > most && module_is_program(profile->modules.keys.v[i])) {
			program = profile->modules.keys.v[i];
			most = weights[i];
		}
	}
	vec_each(module, &input->caller_modules.keys) {
		if (!most && module_is_program(*module) &&
		    (!program.len || str_cmp(*module, program) < 0))
			program = *module;
	}
	free(weights);
	return str_basename(program);
}

int annotate_functions(struct annotate_input *input, const struct annotate_options *options,
		       struct output *out, struct error *err)
{
	const struct layout_ops *layout = layouts[options->format];
	struct document doc = { .profile = &input->profile,
				.program = program_name(input),
				.options = options,
				.out = out };

	profile_select(&input->profile, options->selection);
	vec_each(measure, &input->profile.measures)
		vec_add(&doc.rankings, choose(input, measure, options));

	int rc = prepare(input, &doc, err);

	if (!rc && layout->begin)
		layout->begin(&doc);
	for (size_t i = 0; !rc && i < doc.rankings.n; i++)
		rc = print_ranking(input, &doc, &doc.rankings.v[i], err);
	if (!rc && layout->end)
		layout->end(&doc);
	vec_each(ranking, &doc.rankings)
		vec_free(&ranking->functions);
	vec_free(&doc.rankings);
	return rc;
}
