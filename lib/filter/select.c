/*
 * --focus, --ignore and --from.
 *
 * A stack either has a match or has none. Without a stack, a function is under a match by a share:
 * that of its calls which come from a match, or from callers that are under one. If parse() makes
 * 30 of the 100 calls of getc(), then --focus parse keeps 30% of getc's samples.
 */
#include "filter/arcs.h"
#include "filter/step.h"

/* What is known of one component of the call graph. */
struct component_state {
	double calls, calls_under; /* from other components: all, and those under a match */
	bool matches;
	bool leads_to_match; /* it matches, or calls something that does, directly or not */
};

static double share_under(const struct component_state *state)
{
	return state->matches ? 1 : state->calls > 0 ? state->calls_under / state->calls : 0;
}

/* Where the patterns match in one record. */
struct hit {
	size_t depth; /* how many frames reach up to the outermost match; 0 if there is none */
	bool label;
};

/* A call happens under its caller, so a match in an arc's callee does not count here. */
static struct hit find_hit(const struct record *rec, const bool *matches)
{
	size_t code = record_code_depth(rec), first = rec->kind == RECORD_ARC;
	size_t depth = first ? holder_index(rec) + 1 : code;

	while (depth > first && !matches[depth - 1])
		depth--;
	return (struct hit){ .depth = depth > first ? depth : 0,
			     .label = memchr(matches + code, true, rec->depth - code) };
}

/* The same for a held record. The input has ended by then, so step_match() cannot return null. */
static struct hit hit_of(struct filter_step *step, const struct record *rec)
{
	return find_hit(rec, step_match(step, rec));
}

/* Pass on the part of @rec's count that lies between two fractions of it. */
static int pass_part(struct filter_step *step, const struct record *rec, double from, double to,
		     struct error *err)
{
	if (from <= 0 && to >= 1)
		return step_pass(step, rec, err);

	count_t given = count_times(rec->count, from);
	struct record part = record_part(rec, count_times(rec->count, to) - given, &given);

	return from < to && (part.count || !rec->count) ? step_pass(step, &part, err) : 0;
}

/* @share of @rec is under a match by way of callers that the record does not show. */
static int select_record(struct filter_step *step, const struct record *rec, struct hit hit,
			 double share, struct error *err)
{
	if (hit.label || (hit.depth && step->kind != FILTER_FROM))
		share = 1;
	if (step->kind == FILTER_IGNORE)
		return pass_part(step, rec, share, 1, err);
	if (pass_part(step, rec, 0, share, err) < 0)
		return -1;
	if (!hit.depth || share >= 1)
		return 0;

	/* For the rest, the outermost match is in the record itself. */
	bool *keep = editor_flags(&step->editor, rec);

	for (size_t i = 0; i < rec->depth; i++)
		keep[i] = i < hit.depth;

	struct record cut = editor_apply(&step->editor, rec);

	return pass_part(step, &cut, share, 1, err);
}

int select_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	const bool *matches = is_stack_sample(rec) ? step_match(step, rec) : nullptr;

	return matches ? select_record(step, rec, find_hit(rec, matches), 0, err)
		       : step_hold(step, rec, err);
}

/* The state of each component of @graph. The caller frees them. */
static struct component_state *find_states(struct filter_step *step, const struct arc_graph *graph)
{
	struct component_state *states = mem_zero(graph->components, sizeof(*states));
	bool *has_match = mem_zero(step->held.entries.n, sizeof(*has_match));

	for (size_t i = 0; i < step->held.entries.n; i++) {
		struct record rec = tally_record(&step->held, i);
		struct component_state *callee = &states[graph->callee[i]];

		has_match[i] = rec.count && !is_stack_sample(&rec) && hit_of(step, &rec).depth;
		states[graph->caller[i]].leads_to_match |= has_match[i];
		if (rec.kind == RECORD_ARC &&
		    selector_matches(&step->selector, rec.frames, &step->whole_names))
			callee->matches = callee->leads_to_match = true;
	}
	vec_each(call, &graph->calls)
		states[graph->caller[call->item]].leads_to_match |=
			states[call->key].leads_to_match;
	for (size_t n = graph->calls.n; n--;) {
		size_t i = graph->calls.v[n].item;
		double calls = to_double(step->held.entries.v[i].count);
		struct component_state *callee = &states[graph->callee[i]];
		double share = has_match[i] ? 1 : share_under(&states[graph->caller[i]]);

		callee->calls += calls;
		callee->calls_under += calls * share;
	}
	free(has_match);
	return states;
}

/*
 * With --from, a match that another match calls must keep the calls that were cut off as well.
 * Otherwise all its time would flow to that other one. They now come from [hidden].
 */
static int pass_cut_calls(struct filter_step *step, const struct record *arc, double share,
			  struct error *err)
{
	step->editor.frames.n = 0;
	editor_add(&step->editor,
		   (struct frame[]){ arc->frames[0], { .function = HIDDEN_FUNCTION } }, 2);

	struct record cut = editor_record(&step->editor, arc);

	return pass_part(step, &cut, share, 1, err);
}

static int select_arc(struct filter_step *step, const struct record *arc,
		      const struct component_state *callee, double share, struct error *err)
{
	struct hit hit = hit_of(step, arc);

	/* --focus keeps the callers above a match, so that its time still flows up to them. */
	if (step->kind == FILTER_FOCUS ? callee->leads_to_match
				       : step->kind == FILTER_IGNORE && callee->matches)
		share = 1;
	if (step->kind == FILTER_FROM && callee->matches && callee->calls_under > 0 && !hit.depth &&
	    !hit.label && pass_cut_calls(step, arc, share, err) < 0)
		return -1;
	return select_record(step, arc, hit, share, err);
}

int select_finish(struct filter_step *step, struct error *err)
{
	struct arc_graph graph;
	int rc = 0;

	arc_graph_init(&graph, &step->held, nullptr);

	struct component_state *states = find_states(step, &graph);

	for (size_t i = 0; !rc && i < step->held.entries.n; i++) {
		struct record rec = tally_record(&step->held, i);
		double share = is_stack_sample(&rec) ? 0 : share_under(&states[graph.caller[i]]);

		rc = rec.kind == RECORD_ARC
			     ? select_arc(step, &rec, &states[graph.callee[i]], share, err)
			     : select_record(step, &rec, hit_of(step, &rec), share, err);
	}
	free(states);
	arc_graph_free(&graph);
	return rc;
}
