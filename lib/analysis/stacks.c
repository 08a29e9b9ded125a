#include "analysis/stacks.h"

#include "analysis/propagate.h"

/* An arc into a component from outside it. */
struct entrance {
	count_t calls_so_far; /* its calls, and those of the component's entrances before it */
	uint32_t caller, callee;
	struct frame caller_frame, callee_frame;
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
	size_t *first_entrance; /* by component, and one more */
	struct entrance *entrances;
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
	size_t n = est->graph.components.n,
	       *first = est->first_entrance = mem_zero(n + 2, sizeof(*first));
	struct entrance entrance;

	for (size_t i = 0; i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		if (entrance_of(est, &rec, &entrance))
			first[est->graph.component_of[entrance.callee] + 2]++;
	}
	for (size_t i = 2; i < n + 2; i++)
		first[i] += first[i - 1];
	est->entrances = mem_zero(first[n + 1], sizeof(*est->entrances));
	for (size_t i = 0; i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		if (entrance_of(est, &rec, &entrance))
			est->entrances[first[est->graph.component_of[entrance.callee] + 1]++] =
				entrance;
	}
	for (size_t component = 0; component < n; component++) {
		for (size_t i = first[component] + 1; i < first[component + 1]; i++)
			est->entrances[i].calls_so_far += est->entrances[i - 1].calls_so_far;
	}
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

/* Queue the shares of @climb's callers. False if it has none. */
static bool split(struct estimator *est, struct climb climb, uint64_t *draw)
{
	uint32_t component = est->graph.component_of[climb.node];
	const struct entrance *first = est->entrances + est->first_entrance[component];
	size_t n = est->first_entrance[component + 1] - est->first_entrance[component];
	count_t calls = est->graph.components.v[component].calls, given = 0;

	climb.depth = est->frames.n;
	while (n && given < climb.count) {
		/* A large share is cut where its entrance's calls end. Small ones are pooled and
		 * drawn for. */
		count_t end = MIN(given + est->detail, climb.count);

		climb.through =
			entrance_at(first, n, part_of(calls, MIN(given + 2, end), climb.count));
		if (part_of(climb.count, climb.through->calls_so_far, calls) >= end) {
			end = part_of(climb.count, climb.through->calls_so_far, calls);
		} else {
			count_t drawn =
				given +
				fraction_of(end - given, *draw += 0x9e3779b97f4a7c15, UINT64_MAX);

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
	struct str label = record_label(rec);
	size_t own = rec->depth - (label.len > 0);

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
		if (label.len)
			vec_add(&est->frames, frame_label(label));

		struct record out = { climb.count, rec->unit, RECORD_SAMPLE, est->frames.v,
				      est->frames.n };

		out.unit.mean &= climb.count == rec->count;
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
	free(est.first_entrance);
	free(est.entrances);
	vec_free(&est.frames);
	vec_free(&est.climbs);
	call_graph_free(&est.graph);
	profile_free(&est.profile);
	return rc;
}
