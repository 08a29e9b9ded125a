/*
 * --hide and --show.
 *
 * In a stack, the frames are simply taken out. Without a stack, a hidden function is replaced by
 * the visible call sites that lead to it, in proportion to their calls. Its samples go to those
 * sites, and the calls that it made now come from them.
 */
#include "filter/arcs.h"
#include "filter/step.h"

/* A visible call site, and its share of the calls that reach one hidden function. */
struct origin {
	uint32_t site;
	double share;
};

typedef VEC(struct origin) origins;

struct joiner {
	struct filter_step *step;
	struct arc_graph graph;
	struct tally sites;  /* an entry is a real frame, with any inline ones before it */
	origins *origins;    /* by component; filled only where one is needed */
	VEC(double) weights; /* by site, while one component's origins are added up; otherwise 0 */
	struct tally joined; /* the result */
};

static bool is_hidden(struct filter_step *step, const struct frame *frame)
{
	return selector_matches(&step->selector, frame, &step->whole_names) ==
	       (step->kind == FILTER_HIDE);
}

static int pass_visible_frames(struct filter_step *step, const struct record *rec,
			       struct error *err)
{
	const bool *matches = step_match(step, rec);
	bool *keep = editor_flags(&step->editor, rec), keeps_all = true;

	if (!matches)
		return step_hold(step, rec, err);
	for (size_t i = 0, depth = editable_depth(rec); i < depth; i++) {
		keep[i] = matches[i] == (step->kind == FILTER_SHOW);
		keeps_all &= keep[i];
	}
	if (keeps_all)
		return step_pass(step, rec, err);

	struct record edited = editor_apply(&step->editor, rec);

	return step_pass(step, &edited, err);
}

static bool holder_is_hidden(struct filter_step *step, const struct record *rec)
{
	return !is_stack_sample(rec) && is_hidden(step, &rec->frames[holder_index(rec)]);
}

int hide_take(struct filter_step *step, const struct record *rec, struct error *err)
{
	return is_stack_sample(rec) ? pass_visible_frames(step, rec, err)
				    : step_hold(step, rec, err);
}

/*
 * Add to the editor the visible frames that are inlined into @rec's holder. If that is hidden, they
 * will stand as if inlined into its caller, where their addresses mean nothing.
 */
static void add_inline_frames(struct filter_step *step, const struct record *rec)
{
	bool moves = holder_is_hidden(step, rec);

	for (size_t i = rec->kind == RECORD_ARC, end = holder_index(rec); i < end; i++) {
		if (is_hidden(step, &rec->frames[i]))
			continue;
		editor_add(&step->editor, &rec->frames[i], 1);
		if (moves)
			frame_drop_address(vec_last(&step->editor.frames));
	}
}

/* The number of the site that is made of the editor's frames and then @real. */
static uint32_t site_of(struct joiner *joiner, struct frame real)
{
	struct stack_editor *editor = &joiner->step->editor;

	/* A tail call's frame has the address of a jump, not a return address. */
	if (real.role != FRAME_RECORDED)
		frame_drop_address(&real);
	real.role = FRAME_RECORDED;
	editor_add(editor, &real, 1);

	struct record site = { .unit = UNIT("calls"),
			       .frames = editor->frames.v,
			       .depth = editor->frames.n };
	const struct tally_entry *entry = tally_entry(&joiner->sites, &site);

	return (uint32_t)(entry - joiner->sites.entries.v);
}

static void add_weight(struct joiner *joiner, origins *list, uint32_t site, double weight)
{
	vec_extend(&joiner->weights, (size_t)site + 1);
	if (joiner->weights.v[site] <= 0 && weight > 0)
		vec_add(list, (struct origin){ .site = site });
	joiner->weights.v[site] += weight;
}

/* The origins of @component. One that nothing is known to call has [hidden]. */
static const origins *origins_of(struct joiner *joiner, uint32_t component)
{
	origins *list = &joiner->origins[component];

	if (!list->n) {
		joiner->step->editor.frames.n = 0;

		uint32_t site = site_of(joiner, (struct frame){ .function = HIDDEN_FUNCTION });

		vec_add(list, (struct origin){ site, 1 });
	}
	return list;
}

/* Add the calls of entry @index to the weights of their callee's origins. */
static void add_calls(struct joiner *joiner, size_t index)
{
	struct filter_step *step = joiner->step;
	struct record arc = tally_record(&step->held, index);
	origins *list = &joiner->origins[joiner->graph.callee[index]];
	double calls = to_double(arc.count);
	const origins *inherited = holder_is_hidden(step, &arc)
					   ? origins_of(joiner, joiner->graph.caller[index])
					   : nullptr;

	step->editor.frames.n = 0;
	add_inline_frames(step, &arc);
	if (!inherited) {
		add_weight(joiner, list, site_of(joiner, arc.frames[holder_index(&arc)]), calls);
		return;
	}

	size_t inlined = step->editor.frames.n;

	vec_each(origin, inherited) {
		uint32_t site = origin->site;

		/* These inline frames replace the site's own, which keeps the sites few. */
		if (inlined) {
			struct record old = tally_record(&joiner->sites, site);

			step->editor.frames.n = inlined;
			site = site_of(joiner, old.frames[old.depth - 1]);
		}
		add_weight(joiner, list, site, calls * origin->share);
	}
}

static void weights_to_shares(struct joiner *joiner, origins *list)
{
	double sum = 0;

	vec_each(origin, list)
		sum += joiner->weights.v[origin->site];
	vec_each(origin, list) {
		origin->share = joiner->weights.v[origin->site] / sum;
		joiner->weights.v[origin->site] = 0;
	}
}

/* Find the origins of the holders that are set in @hidden, callers before their callees. */
static void find_origins(struct joiner *joiner, const bool *hidden)
{
	const struct arc_graph *graph = &joiner->graph;
	bool *needed = mem_zero(graph->components, sizeof(*needed));

	for (size_t i = 0; i < joiner->step->held.entries.n; i++)
		needed[graph->caller[i]] |= hidden[i];
	for (size_t n = graph->calls.n; n--;) {
		const struct keyed *call = &graph->calls.v[n];

		if (!needed[call->key])
			continue;
		add_calls(joiner, call->item);
		if (!n || call[-1].key != call->key)
			weights_to_shares(joiner, &joiner->origins[call->key]);
	}
	free(needed);
}

/* @rec with @site in the place of its hidden holder. */
static struct record at_site(struct joiner *joiner, const struct record *rec, uint32_t site)
{
	struct stack_editor *editor = &joiner->step->editor;
	struct record caller = tally_record(&joiner->sites, site);

	editor->frames.n = 0;
	editor_add(editor, rec->frames, rec->kind == RECORD_ARC);
	add_inline_frames(joiner->step, rec);
	/* A sample that still has an inline frame to show needs no [hidden]. */
	if (rec->kind == RECORD_SAMPLE && editor->frames.n &&
	    str_eq(caller.frames->function, HIDDEN_FUNCTION)) {
		vec_last(&editor->frames)->role = FRAME_RECORDED;
		return editor_record(editor, rec);
	}
	for (size_t i = 0; i < caller.depth; i++) {
		editor_add(editor, &caller.frames[i], 1);
		if (rec->kind == RECORD_SAMPLE)
			frame_move_to_call(vec_last(&editor->frames));
	}
	return editor_record(editor, rec);
}

/* Share @rec among the origins of its hidden holder. The parts add up to it exactly. */
static int share_out(struct joiner *joiner, const struct record *rec, uint32_t holder,
		     struct error *err)
{
	const origins *list = origins_of(joiner, holder);
	count_t given = 0;
	double so_far = 0;

	vec_each(origin, list) {
		so_far = origin == vec_last(list) ? 1 : so_far + origin->share;

		struct record moved = at_site(joiner, rec, origin->site);
		struct record part =
			record_part(&moved, count_times(rec->count, so_far) - given, &given);

		if (part.count && sink_record(&joiner->joined.sink, &part, err) < 0)
			return -1;
		/* A call that was only found in the code has no count to share. */
		if (!rec->count && rec->kind == RECORD_ARC)
			tally_entry(&joiner->joined, &part);
	}
	return 0;
}

static int join_all(struct joiner *joiner, const bool *hidden, struct error *err)
{
	struct filter_step *step = joiner->step;

	for (size_t i = 0; i < step->held.entries.n; i++) {
		struct record rec = tally_record(&step->held, i);

		/* How often hidden code was called or run says nothing of its callers. */
		if (rec.kind == RECORD_ARC ? is_hidden(step, rec.frames)
					   : rec.kind == RECORD_BLOCK && hidden[i])
			continue;
		if (hidden[i] ? share_out(joiner, &rec, joiner->graph.caller[i], err)
			      : pass_visible_frames(step, &rec, err))
			return -1;
	}
	return tally_emit(&joiner->joined, step->sink.next, err);
}

int hide_finish(struct filter_step *step, struct error *err)
{
	bool *hidden = mem_zero(step->held.entries.n, sizeof(*hidden));
	struct joiner joiner = { .step = step };

	for (size_t i = 0; i < step->held.entries.n; i++) {
		struct record rec = tally_record(&step->held, i);

		hidden[i] = holder_is_hidden(step, &rec);
	}
	/* The search for origins stops at a visible caller, so only hidden ones form cycles. */
	arc_graph_init(&joiner.graph, &step->held, hidden);
	joiner.origins = mem_zero(joiner.graph.components, sizeof(*joiner.origins));
	tally_init(&joiner.sites);
	tally_init(&joiner.joined);
	find_origins(&joiner, hidden);

	int rc = join_all(&joiner, hidden, err);

	for (size_t i = 0; i < joiner.graph.components; i++)
		vec_free(&joiner.origins[i]);
	free(joiner.origins);
	vec_free(&joiner.weights);
	tally_free(&joiner.joined);
	tally_free(&joiner.sites);
	arc_graph_free(&joiner.graph);
	free(hidden);
	return rc;
}
