#include "filter/step.h"

static const struct {
	const char *option; /* for messages about its patterns */
	step_take *take;
	step_finish *finish;
} kinds[FILTER_KINDS] = {
	[FILTER_FOCUS] = { "--focus", select_take, select_finish },
	[FILTER_IGNORE] = { "--ignore", select_take, select_finish },
	[FILTER_FROM] = { "--from", select_take, select_finish },
	[FILTER_HIDE] = { "--hide", hide_take, hide_finish },
	[FILTER_SHOW] = { "--show", hide_take, hide_finish },
	[FILTER_REVERSE] = { nullptr, reverse_take, reverse_finish },
	[FILTER_COLLAPSE_RECURSION] = { nullptr, recursion_take, nullptr },
	[FILTER_FOLD_CLONES] = { nullptr, openmp_take, openmp_finish },
	[FILTER_FOLD_TEMPLATES] = { nullptr, fold_take, nullptr },
};

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct filter_step *step = container_of(sink, struct filter_step, sink);
	int rc = 0;

	for (size_t i = 0; !rc && i < n; i++) {
		step->current = &records[i];
		step->shared = i ? MIN(step->shared, records[i].shared) : 0;
		rc = kinds[step->kind].take(step, step->current, err);
	}
	step->current = step->matched = nullptr;
	return rc ? rc : step_flush(step, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct filter_step *step = container_of(sink, struct filter_step, sink);

	if (step->selector.has[PATTERN_FUNCTION])
		whole_names_add(&step->whole_names, fact);
	return sink_fact(sink->next, fact, err);
}

int filter_add(struct filter *filter, enum filter_kind kind, const char *const *patterns, size_t n,
	       struct error *err)
{
	struct filter_step *step = mem_zero(1, sizeof(*step));

	step->sink = (struct sink){ .records = take_records, .fact = take_fact };
	step->kind = kind;
	step->selector.is_waiting = true;
	tally_init(&step->held);
	tally_init(&step->region_callers);
	vec_add(&filter->steps, step);
	for (size_t i = 0; i < n; i++) {
		if (pattern_parse(patterns[i]).kind == PATTERN_LABEL &&
		    (kind == FILTER_HIDE || kind == FILTER_SHOW))
			return error_set(err,
					 "%s '%s': labels always stay; choose records by their "
					 "labels with --focus or --ignore",
					 kinds[kind].option, patterns[i]);
		selector_add(&step->selector, patterns[i]);
	}
	return 0;
}

struct sink *filter_open(struct filter *filter, struct sink *next)
{
	for (size_t i = filter->steps.n; i--; next = &filter->steps.v[i]->sink)
		filter->steps.v[i]->sink.next = next;
	return next;
}

int filter_finish(struct filter *filter, struct error *err)
{
	for (size_t i = 0; i < filter->steps.n; i++) {
		struct filter_step *step = filter->steps.v[i];

		step->selector.is_waiting = false;
		tally_sort(&step->held);
		if (step->held.entries.n &&
		    (kinds[step->kind].finish(step, err) < 0 || step_flush(step, err) < 0))
			return -1;
		whole_names_warn_missing(&step->whole_names, err);

		char *option = mem_printf("%s%s", i ? "in what the options before it left, " : "",
					  kinds[step->kind].option);

		patterns_warn_unmatched(&step->selector.patterns, option, err);
		free(option);
	}
	return 0;
}

void filter_free(struct filter *filter)
{
	for (size_t i = 0; i < filter->steps.n; i++) {
		struct filter_step *step = filter->steps.v[i];

		selector_free(&step->selector);
		whole_names_free(&step->whole_names);
		editor_free(&step->editor);
		tally_free(&step->held);
		tally_free(&step->region_callers);
		vec_free(&step->batch);
		vec_free(&step->edited_frames);
		strings_free(&step->names);
		vec_free(&step->folded);
		free(step);
	}
	vec_free(&filter->steps);
}
