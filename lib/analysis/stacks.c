#include "analysis/stacks.h"

#include "analysis/propagate.h"
#include "base/sort.h"

/* 2^64 over the golden ratio: its multiples fall evenly, however few are taken. */
#define GOLDEN_STEP 0x9e3779b97f4a7c15

/* An arc into a component from outside it. */
struct entrance {
	count_t calls_so_far; /* its calls, and those of the component's entrances before it */
	uint32_t caller, callee;
	struct frame caller_frame, callee_frame;
};

struct ways_in {
	const struct entrance *first;
	size_t n;
};

/* A share on its way up from @node, with the first @depth frames behind it. */
struct climb {
	count_t count;
	const struct entrance *through;
	uint32_t node;
	size_t depth;
};

struct estimator {
	struct profile profile;
	struct call_graph graph;
	struct entrance *entrances; /* those of one component stand together */
	struct ways_in *ways_in;    /* by component */
	count_t detail;
	VEC(struct frame) frames;
	VEC(struct climb) climbs;
};

bool stacks_need_estimate(struct tally *tally)
{
	bool calls = false;

	for (size_t i = 0; i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		if (rec.kind == RECORD_SAMPLE && record_has_stack(&rec))
			return false;
		calls |= rec.kind == RECORD_ARC && rec.count;
	}
	return calls;
}

/* False unless @rec is calls into a component from outside. */
static bool entrance_of(struct estimator *est, const struct record *rec, struct entrance *entrance)
{
	if (rec->kind != RECORD_ARC || !rec->count)
		return false;
	*entrance = (struct entrance){ .calls_so_far = rec->count,
				       .callee_frame = rec->frames[0],
				       .caller_frame = *record_real_frame(rec, 1) };
	entrance->caller = profile_node(&est->profile, &entrance->caller_frame);
	entrance->callee = profile_node(&est->profile, &entrance->callee_frame);
	entrance->caller_frame.role = FRAME_RECORDED;
	return est->graph.component_of[entrance->caller] !=
	       est->graph.component_of[entrance->callee];
}

static void index_entrances(struct estimator *est, struct tally *tally)
{
	VEC(struct entrance) found = { 0 };
	VEC(struct keyed) order = { 0 };

	for (size_t i = 0; i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);
		struct entrance entrance;

		if (!entrance_of(est, &rec, &entrance))
			continue;
		vec_add(&order,
			(struct keyed){ est->graph.component_of[entrance.callee], found.n });
		vec_add(&found, entrance);
	}
	sort_keyed(order.v, order.n);
	est->entrances = mem_resize(NULL, order.n, sizeof(*est->entrances));
	est->ways_in = mem_zero(est->graph.components.n, sizeof(*est->ways_in));
	for (size_t i = 0; i < order.n; i++) {
		struct ways_in *ways = &est->ways_in[order.v[i].key];

		est->entrances[i] = found.v[order.v[i].item];
		if (ways->n++)
			est->entrances[i].calls_so_far += est->entrances[i - 1].calls_so_far;
		else
			ways->first = &est->entrances[i];
	}
	vec_free(&order);
	vec_free(&found);
}

/* The one of the @n entrances that the call numbered @call came through. */
static const struct entrance *entrance_at(const struct entrance *entrances, size_t n, count_t call)
{
	while (n > 1) {
		size_t half = n / 2;
		bool later = entrances[half - 1].calls_so_far <= call;

		entrances += later ? half : 0;
		n = later ? n - half : half;
	}
	return entrances;
}

/*
 * Queue the shares of @climb's callers. False if it has none. A large share is cut where its
 * entrance's calls end; small ones are pooled, and one of their callers is drawn.
 */
static bool split(struct estimator *est, struct climb climb, uint64_t *draw)
{
	uint32_t component = est->graph.component_of[climb.node];
	const struct entrance *first = est->ways_in[component].first;
	size_t n = est->ways_in[component].n;
	count_t calls = est->graph.components.v[component].calls, given = 0;

	climb.depth = est->frames.n;
	while (n && given < climb.count) {
		count_t end = MIN(given + est->detail, climb.count);

		climb.through =
			entrance_at(first, n, part_of(calls, MIN(given + 2, end), climb.count));

		count_t share_end = part_of(climb.count, climb.through->calls_so_far, calls);

		if (share_end >= end) {
			end = share_end;
		} else {
			*draw += GOLDEN_STEP;

			count_t drawn = given + fraction_of(end - given, *draw, UINT64_MAX);

			climb.through = entrance_at(first, n, part_of(calls, drawn, climb.count));
		}
		vec_add(&est->climbs, climb);
		vec_last(&est->climbs)->count = end - given;
		given = end;
	}
	return given;
}

static int estimate_one(struct estimator *est, const struct record *rec, uint64_t draw,
			struct sink *sink, struct error *err)
{
	const struct frame *real = record_real_frame(rec, 0);
	size_t own = record_code_depth(rec);
	count_t given = 0;

	est->frames.n = est->climbs.n = 0;
	for (size_t i = 0; i < own; i++)
		vec_add(&est->frames, rec->frames[i]);
	vec_add(&est->climbs,
		(struct climb){ rec->count, NULL,
				profile_node(&est->profile, real ? real : rec->frames), own });
	while (est->climbs.n) {
		struct climb climb = est->climbs.v[--est->climbs.n];

		est->frames.n = climb.depth;
		if (climb.through) {
			if (climb.through->callee != climb.node)
				vec_add(&est->frames, climb.through->callee_frame);
			vec_add(&est->frames, climb.through->caller_frame);
			climb.node = climb.through->caller;
		}
		if (est->frames.n < own + STACKS_DEPTH && split(est, climb, &draw))
			continue;
		for (size_t i = own; i < rec->depth; i++)
			vec_add(&est->frames, rec->frames[i]);

		struct record out = record_part(rec, climb.count, &given);

		out.frames = est->frames.v;
		out.depth = est->frames.n;
		if (sink_record(sink, &out, err) < 0)
			return -1;
	}
	return 0;
}

int stacks_estimate(struct tally *tally, struct sink *sink, struct error *err)
{
	struct estimator est = { 0 };
	count_t samples = 0;

	profile_init(&est.profile, &(struct profile_options){ 0 });

	int rc = tally_emit(tally, &est.profile.sink, err);

	vec_each(measure, &est.profile.measures)
		samples += measure->samples;
	est.detail = samples / STACKS_DETAIL + 1;
	call_graph_init(&est.graph, &est.profile);
	if (!rc)
		index_entrances(&est, tally);
	for (size_t i = 0; !rc && i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		if (rec.kind == RECORD_SAMPLE)
			rc = estimate_one(&est, &rec, hash_pair(i, 0) << 32, sink, err);
	}
	free(est.ways_in);
	free(est.entrances);
	vec_free(&est.frames);
	vec_free(&est.climbs);
	call_graph_free(&est.graph);
	profile_free(&est.profile);
	return rc;
}
