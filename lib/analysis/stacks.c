#include "analysis/stacks.h"

#include "analysis/propagate.h"
#include "base/sort.h"

/* 2^64 over the golden ratio: its multiples fall evenly, however few are taken. */
#define GOLDEN_STEP 0x9e3779b97f4a7c15

/* An arc into a component from outside it. */
struct entry_arc {
	count_t calls_so_far; /* its calls, and those of the component's entry_arcs before it */
	uint32_t caller, callee;
	uint32_t caller_frame, callee_frame; /* their numbers in the tally */
};

/* The entry arcs of one component. */
struct callers {
	const struct entry_arc *first;
	size_t n;
};

/* Part of a sample whose stack has been built up to `node`, in the first `depth` frames. */
struct partial {
	count_t count;
	const struct entry_arc *through; /* the next step up; null at the start */
	uint32_t node;
	size_t depth;
};

struct estimator {
	struct tally *tally;
	/* Takes each estimated stack. It goes to `sink`, or is kept in `stacks`. */
	int (*take)(struct estimator *est, const struct tally_entry *stack, struct error *err);
	struct sink *sink;
	VEC(struct frame) expanded;
	VEC(struct tally_entry) stacks;

	struct profile profile;
	struct call_graph graph;
	struct entry_arc *entry_arcs;  /* those of one component stand together */
	struct callers *callers;       /* by component */
	count_t detail;		       /* the smallest part that is split further */
	const struct frame *last_leaf; /* of the sample before, and its node */
	uint32_t last_node;
	VEC(uint32_t) frames;
	VEC(struct partial) pending;
};

bool stacks_need_estimate(struct tally *tally)
{
	bool calls = false, stackless = false;

	vec_each(entry, &tally->entries)
		calls |= tally_kind(tally, entry) == RECORD_ARC && entry->count;
	for (size_t i = 0; calls && !stackless && i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		stackless = rec.kind == RECORD_SAMPLE && !record_has_stack(&rec);
	}
	return stackless;
}

/* Fill *@arc from entry @index. False unless that is an arc into a component from outside it. */
static bool entry_arc_of(struct estimator *est, size_t index, struct entry_arc *arc)
{
	const struct tally_entry *entry = &est->tally->entries.v[index];

	if (tally_kind(est->tally, entry) != RECORD_ARC || !entry->count)
		return false;

	struct record rec = tally_record(est->tally, index);
	const struct frame *caller = record_real_frame(&rec, 1);

	*arc = (struct entry_arc){ .calls_so_far = rec.count,
				   .callee_frame = entry->frames[0],
				   .caller_frame = entry->frames[caller - rec.frames] };
	arc->caller = profile_node(&est->profile, caller);
	arc->callee = profile_node(&est->profile, rec.frames);
	return est->graph.component_of[arc->caller] != est->graph.component_of[arc->callee];
}

static void index_entry_arcs(struct estimator *est, struct tally *tally)
{
	VEC(struct entry_arc) found = {};
	VEC(struct keyed) order = {};

	for (size_t i = 0; i < tally->entries.n; i++) {
		struct entry_arc arc;

		if (!entry_arc_of(est, i, &arc))
			continue;
		vec_add(&order, (struct keyed){ est->graph.component_of[arc.callee], found.n });
		vec_add(&found, arc);
	}
	sort_keyed(order.v, order.n);
	est->entry_arcs = mem_resize(nullptr, order.n, sizeof(*est->entry_arcs));
	est->callers = mem_zero(est->graph.components.n, sizeof(*est->callers));
	for (size_t i = 0; i < order.n; i++) {
		struct callers *callers = &est->callers[order.v[i].key];

		est->entry_arcs[i] = found.v[order.v[i].item];
		if (callers->n++)
			est->entry_arcs[i].calls_so_far += est->entry_arcs[i - 1].calls_so_far;
		else
			callers->first = &est->entry_arcs[i];
	}
	vec_free(&order);
	vec_free(&found);
}

/* The one of the @n entry_arcs that the call numbered @call came through. */
static const struct entry_arc *entry_arc_at(const struct entry_arc *entry_arcs, size_t n,
					    count_t call)
{
	while (n > 1) {
		size_t half = n / 2;
		bool later = entry_arcs[half - 1].calls_so_far <= call;

		entry_arcs += later ? half : 0;
		n = later ? n - half : half;
	}
	return entry_arcs;
}

/*
 * Split @part among its callers in proportion to their calls, and queue the pieces. Returns false
 * if it has no callers. Callers whose pieces would be under est->detail are pooled, and one of them
 * is drawn, by its calls, to take the pool.
 */
static bool split(struct estimator *est, struct partial part, uint64_t *draw)
{
	uint32_t component = est->graph.component_of[part.node];
	const struct entry_arc *first = est->callers[component].first;
	size_t n = est->callers[component].n;
	count_t calls = est->graph.components.v[component].calls, given = 0;

	part.depth = est->frames.n;
	while (n && given < part.count) {
		count_t end = MIN(given + est->detail, part.count);

		part.through =
			entry_arc_at(first, n, part_of(calls, MIN(given + 2, end), part.count));

		count_t share_end = part_of(part.count, part.through->calls_so_far, calls);

		if (share_end >= end) {
			end = share_end;
		} else {
			*draw += GOLDEN_STEP;

			count_t drawn = given + fraction_of(end - given, *draw, UINT64_MAX);

			part.through = entry_arc_at(first, n, part_of(calls, drawn, part.count));
		}
		vec_add(&est->pending, part);
		vec_last(&est->pending)->count = end - given;
		given = end;
	}
	return given;
}

/* Samples of one function are neighbours in a sorted tally. */
static uint32_t node_of_leaf(struct estimator *est, const struct frame *leaf)
{
	if (!est->last_leaf || !frames_share_function(leaf, est->last_leaf))
		est->last_node = profile_node(&est->profile, leaf);
	est->last_leaf = leaf;
	return est->last_node;
}

static int estimate_one(struct estimator *est, const struct tally_entry *entry,
			const struct record *rec, uint64_t draw, struct error *err)
{
	const struct frame *real = record_real_frame(rec, 0);
	uint32_t leaf = entry->frames[real ? real - rec->frames : 0];
	size_t own = record_code_depth(rec);
	count_t given = 0;

	est->frames.n = est->pending.n = 0;
	for (size_t i = 0; i < own; i++)
		vec_add(&est->frames, entry->frames[i]);
	vec_add(&est->pending,
		(struct partial){ rec->count, nullptr,
				  node_of_leaf(est, &est->tally->frames.v[leaf]), own });
	while (est->pending.n) {
		struct partial part = est->pending.v[--est->pending.n];

		est->frames.n = part.depth;
		if (part.through) {
			if (part.through->callee != part.node)
				vec_add(&est->frames, part.through->callee_frame);
			vec_add(&est->frames, part.through->caller_frame);
			part.node = part.through->caller;
		}
		if (est->frames.n < own + STACKS_DEPTH && split(est, part, &draw))
			continue;
		for (size_t i = own; i < rec->depth; i++)
			vec_add(&est->frames, entry->frames[i]);

		struct record share = record_part(rec, part.count, &given);
		struct tally_entry stack = { .count = share.count,
					     .samples = record_samples(&share),
					     .frames = est->frames.v,
					     .depth = (uint32_t)est->frames.n,
					     .class = entry->class };

		if (est->take(est, &stack, err) < 0)
			return -1;
	}
	return 0;
}

/* Whether @next is a lone sample of the same function and unit as the lone sample @entry. */
static bool continues(const struct tally *tally, const struct tally_entry *entry,
		      const struct tally_entry *next)
{
	return tally_kind(tally, entry) == RECORD_SAMPLE && entry->depth == 1 && next->depth == 1 &&
	       entry->class == next->class &&
	       frames_share_function(&tally->frames.v[*entry->frames],
				     &tally->frames.v[*next->frames]);
}

int stacks_emit_by_function(struct tally *tally, struct sink *sink, struct error *err)
{
	int rc = sink_facts(sink, &tally->facts, err);

	for (size_t i = 0; !rc && i < tally->entries.n;) {
		const struct tally_entry *first = &tally->entries.v[i];
		struct record rec = tally_record(tally, i++);

		for (; i < tally->entries.n && continues(tally, first, &tally->entries.v[i]); i++) {
			rec.count += tally->entries.v[i].count;
			rec.samples += tally->entries.v[i].samples;
		}
		rc = rec.count > COUNT_MAX ? count_overflow(err) : sink_record(sink, &rec, err);
	}
	return rc;
}

static int estimate_all(struct estimator *est, struct error *err)
{
	struct tally *tally = est->tally;
	count_t samples = 0;

	profile_init(&est->profile, &(struct profile_options){});

	int rc = stacks_emit_by_function(tally, &est->profile.sink, err);

	vec_each(entry, &tally->entries)
		samples += tally_kind(tally, entry) == RECORD_SAMPLE ? entry->count : 0;
	est->detail = samples / STACKS_DETAIL + 1;
	call_graph_init(&est->graph, &est->profile);
	if (!rc)
		index_entry_arcs(est, tally);
	for (size_t i = 0; !rc && i < tally->entries.n; i++) {
		const struct tally_entry *entry = &tally->entries.v[i];
		struct record rec = tally_record(tally, i);

		if (rec.kind != RECORD_SAMPLE)
			continue;
		if (record_has_stack(&rec))
			rc = est->take(est, entry, err);
		else
			rc = estimate_one(est, entry, &rec, hash_pair(i, 0) << 32, err);
	}
	free(est->callers);
	free(est->entry_arcs);
	vec_free(&est->frames);
	vec_free(&est->expanded);
	vec_free(&est->pending);
	call_graph_free(&est->graph);
	profile_free(&est->profile);
	return rc;
}

static int send_stack(struct estimator *est, const struct tally_entry *stack, struct error *err)
{
	vec_reserve(&est->expanded, stack->depth);
	for (size_t i = 0; i < stack->depth; i++) {
		struct frame *frame = &est->expanded.v[i];

		*frame = est->tally->frames.v[stack->frames[i]];
		frame->role = frame->role == FRAME_TAIL ? FRAME_RECORDED : frame->role;
	}

	struct record rec = { .count = stack->count,
			      .samples = stack->samples,
			      .unit = tally_unit(est->tally, stack),
			      .frames = est->expanded.v,
			      .depth = stack->depth };

	return sink_record(est->sink, &rec, err);
}

int stacks_estimate(struct tally *tally, struct sink *sink, struct error *err)
{
	return estimate_all(&(struct estimator){ .tally = tally, .take = send_stack, .sink = sink },
			    err);
}

static int keep_stack(struct estimator *est, const struct tally_entry *stack, struct error *)
{
	size_t size = stack->depth * sizeof(*stack->frames);

	vec_add(&est->stacks, *stack);
	vec_last(&est->stacks)->frames =
		memcpy(arena_alloc(&est->tally->arena, size), stack->frames, size);
	return 0;
}

int stacks_estimate_in_place(struct tally *tally, struct error *err)
{
	struct estimator est = { .tally = tally, .take = keep_stack };

	vec_reserve(&est.stacks, tally->entries.n + STACKS_DETAIL);

	int rc = estimate_all(&est, err);

	free(tally->entries.v);
	tally->entries.v = est.stacks.v;
	tally->entries.n = est.stacks.n;
	tally->entries.cap = est.stacks.cap;
	return rc;
}
