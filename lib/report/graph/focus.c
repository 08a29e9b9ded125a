#include "report/graph/focus.h"

int graph_focus_add(struct graph_focus *focus, enum filter_kind kind, const char *pattern,
		    struct error *err)
{
	if (pattern_parse(pattern).kind == PATTERN_LABEL)
		return filter_add(&focus->by_labels, kind, &pattern, 1, err);
	patterns_add(kind == FILTER_FOCUS ? &focus->focus : &focus->from, pattern);
	return filter_add(&focus->by_frames, kind, &pattern, 1, err);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct graph_focus *focus = container_of(sink, struct graph_focus, sink);

	focus->has_calls |= rec->kind == RECORD_ARC && rec->count;
	if (rec->kind != RECORD_SAMPLE)
		return sink_record(sink->next, rec, err);
	if (!record_has_stack(rec))
		return sink_record(&focus->stackless.sink, rec, err);
	focus->has_stacks = true;
	return sink_record(focus->stacks, rec, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	return sink_fact(container_of(sink, struct graph_focus, sink)->stacks, fact, err);
}

struct sink *graph_focus_open(struct graph_focus *focus, struct sink *next)
{
	tally_init(&focus->stackless);
	focus->sink = (struct sink){ .record = take_record, .fact = take_fact, .next = next };
	focus->stacks = filter_open(&focus->by_frames, next);
	return filter_open(&focus->by_labels, focus->by_frames.steps.n ? &focus->sink : next);
}

/* Whether the profile has stacks and no calls. A lone frame is then filtered as a stack too. */
static bool is_all_stacks(const struct graph_focus *focus)
{
	return focus->has_stacks && !focus->has_calls;
}

int graph_focus_finish(struct graph_focus *focus, struct error *err)
{
	if (filter_finish(&focus->by_labels, err) < 0 ||
	    tally_emit(&focus->stackless, is_all_stacks(focus) ? focus->stacks : focus->sink.next,
		       err) < 0)
		return -1;
	return focus->has_stacks ? filter_finish(&focus->by_frames, err) : 0;
}

void graph_focus_choose(struct graph_focus *focus, struct profile *profile,
			struct graph_options *options, const struct error *err)
{
	if (is_all_stacks(focus) && options->depth == SIZE_MAX)
		return;
	if (focus->focus.list.n)
		options->focus = focus->focus_nodes =
			profile_match(profile, &focus->focus, ANY_FILE);
	if (focus->from.list.n)
		options->from = focus->from_nodes = profile_match(profile, &focus->from, ANY_FILE);
	/* With stacks, the filter has warned. */
	if (!focus->has_stacks) {
		patterns_warn_unmatched(&focus->focus, "--focus", err);
		patterns_warn_unmatched(&focus->from, "--from", err);
	}
}

void graph_focus_free(struct graph_focus *focus)
{
	patterns_free(&focus->focus);
	patterns_free(&focus->from);
	filter_free(&focus->by_labels);
	filter_free(&focus->by_frames);
	tally_free(&focus->stackless);
	free(focus->focus_nodes);
	free(focus->from_nodes);
}
