/* Choosing the functions to show, and taking each through a layout. */
#include "report/annotate/layout.h"
#include "report/ticks.h"

static const struct layout *const layouts[] = {
	[ANNOTATE_TEXT] = &layout_text,
	[ANNOTATE_TSV] = &layout_tsv,
	[ANNOTATE_HTML] = &layout_html,
};

static u128 weight_of(const struct subject *subject, const struct measure *measure, size_t node)
{
	if (measure->samples)
		return measure_cost(measure, node).self;
	if (!subject->profile.has_blocks)
		return subject->profile.nodes.v[node].calls;

	size_t n;
	const struct keyed *items = subject_entries(subject, node, &n);
	u128 runs = 0;

	for (size_t i = 0; i < n; i++) {
		const struct tally_entry *entry = &subject->tally.entries.v[items[i].item];

		if (subject->tally.classes.v[entry->class].kind == RECORD_BLOCK)
			runs += entry->count;
	}
	return runs;
}

static int by_heat(const void *left, const void *right)
{
	const struct chosen *a = left, *b = right;
	int order = COMPARE(b->weight, a->weight);

	order = order ? order : str_cmp(a->node->name, b->node->name);
	return order ? order : str_cmp(a->module, b->module);
}

static struct chapter choose(const struct subject *subject, const struct measure *measure,
			     const struct annotate_options *options)
{
	const struct profile *profile = &subject->profile;
	struct chapter chapter = { .measure = measure,
				   .display = display_of(measure->unit.name),
				   .ranked_by = measure->samples      ? "samples"
						: profile->has_blocks ? "block runs"
								      : "calls" };

	for (size_t i = 0; i < profile->nodes.n; i++)
		chapter.weight += weight_of(subject, measure, i);
	for (size_t i = 0; i < profile->nodes.n; i++) {
		const struct node *node = &profile->nodes.v[i];
		struct chosen function = { .weight = weight_of(subject, measure, i),
					   .cost = measure_cost(measure, i),
					   .runs = node_runs(profile, node),
					   .node = node,
					   .module = node_module(profile, node),
					   .id = i };
		bool asked_for = options->filter->only.n && (node->calls || node->recursive_calls);

		if ((function.weight || function.cost.samples || function.runs || asked_for) &&
		    !module_is_ticks(function.module) &&
		    percent_of(function.weight, chapter.weight) >= options->min_percent &&
		    name_filter_admits(options->filter, node->name))
			vec_add(&chapter.functions, function);
	}
	vec_sort(&chapter.functions, by_heat);
	if (options->top)
		chapter.functions.n = MIN(chapter.functions.n, options->top);
	return chapter;
}

/* Open the binaries, so that a wrong one stops the report before it starts, and read the lines. */
static int prepare(struct subject *subject, struct report *report, struct error *err)
{
	const struct annotate_options *options = report->options;
	size_t number = 0;

	vec_each(chapter, &report->chapters) {
		vec_each(function, &chapter->functions) {
			struct image *image = subject_image(subject, function->node->module, err);

			if (!image)
				return -1;
			function->number = ++number;
			if (options->view != VIEW_INSTRUCTIONS || options->format == ANNOTATE_TSV)
				body_want(subject, image, function->id);
		}
	}
	subject_load_lines(subject);
	return 0;
}

static int print_chapter(struct subject *subject, const struct report *report,
			 const struct chapter *chapter, struct error *err)
{
	const struct layout *layout = layouts[report->options->format];

	if (layout->chapter)
		layout->chapter(report, chapter);
	vec_each(function, &chapter->functions) {
		struct sheet sheet;
		int rc = sheet_init(&sheet, subject, function->id, chapter->measure,
				    report->options, err);

		if (!rc)
			layout->function(report, chapter, function, &sheet);
		sheet_free(&sheet);
		if (rc < 0 || output_check(report->out, err) < 0)
			return -1;
	}
	return 0;
}

int annotate_functions(struct subject *subject, const struct annotate_options *options,
		       struct output *out, struct error *err)
{
	const struct layout *layout = layouts[options->format];
	struct report report = { .profile = &subject->profile, .options = options, .out = out };

	vec_each(measure, &subject->profile.measures)
		vec_add(&report.chapters, choose(subject, measure, options));

	int rc = prepare(subject, &report, err);

	if (!rc && layout->begin)
		layout->begin(&report);
	for (size_t i = 0; !rc && i < report.chapters.n; i++)
		rc = print_chapter(subject, &report, &report.chapters.v[i], err);
	if (!rc && layout->end)
		layout->end(&report);
	vec_each(chapter, &report.chapters)
		vec_free(&chapter->functions);
	vec_free(&report.chapters);
	return rc;
}
