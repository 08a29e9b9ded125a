#include "format/timeline.h"

#include "base/sort.h"

/* A stored chain starts with its owner, in this many words. */
#define OWNER_WORDS 2
/* How many chains are looked up together. */
#define BATCH 32

struct timed_sample {
	uint64_t time, period;
	uint32_t chain; /* while it waits for a number, its length in words */
	uint32_t count;
};

/* The space of a process, or the change that named a thread, from some time on. */
struct version {
	uint64_t time;
	uint32_t value;
};

enum subject {
	SUBJECT_SPACE,
	SUBJECT_NAME,
};

typedef VEC(struct version) history;

struct span {
	uint64_t first, last;
};

#define ALWAYS ((struct span){ 0, UINT64_MAX })
#define NEVER ((struct span){ UINT64_MAX, 0 })

static bool span_holds(struct span span, uint64_t time)
{
	return span.first <= time && time <= span.last;
}

/* The samples of one chain that were taken while nothing that bears on it changed. */
struct run {
	struct span span;
	uint64_t count;
	u128 total;
};

/* What a chain is resolved against. */
struct state {
	struct task task;
	uint32_t user, kernel;
	struct span span;
};

struct resolver {
	struct timeline *timeline;
	struct spaces spaces;
	struct pairs subjects;
	VEC(history) histories;
	struct pairs places;  /* a space or a context, and an address in it */
	VEC(uint32_t) frames; /* of each place */
	struct state state;   /* the last that was found */
};

void timeline_free(struct timeline *timeline)
{
	vec_free(&timeline->sources);
	vec_free(&timeline->changes);
	names_free(&timeline->chains);
	vec_free(&timeline->timed);
	vec_free(&timeline->words);
	pairs_free(&timeline->deferred_keys);
	vec_free(&timeline->deferred);
}

void timeline_change(struct timeline *timeline, struct change change)
{
	if (change.name.len)
		change.name = arena_copy(&timeline->samples->arena, change.name);
	vec_add(&timeline->changes, change);
}

/*
 * Finding a chain takes three loads that each miss the cache and depend on the one before. Starting
 * each of them for a whole batch lets the misses overlap.
 */
static void number_chains(struct timeline *timeline)
{
	struct names *chains = &timeline->chains;
	size_t n = timeline->waiting, first = timeline->timed.n - n;
	const uint64_t *words = timeline->words.v;
	struct str keys[BATCH];
	uint64_t hashes[BATCH];
	uint32_t likely[BATCH];

	for (size_t i = 0; i < n; words += timeline->timed.v[first + i++].chain) {
		keys[i] = (struct str){ (const char *)words,
					timeline->timed.v[first + i].chain * sizeof(*words) };
		hashes[i] = hash_bytes(keys[i].p, keys[i].len, 0);
		table_prefetch(&chains->table, hashes[i]);
	}
	for (size_t i = 0; i < n; i++) {
		likely[i] = table_guess(&chains->table, hashes[i]);
		if (likely[i] != NO_ID)
			__builtin_prefetch(&chains->keys.v[likely[i]]);
	}
	for (size_t i = 0; i < n; i++) {
		if (likely[i] != NO_ID) {
			struct str stored = chains->keys.v[likely[i]];

			__builtin_prefetch(stored.p);
			__builtin_prefetch(stored.p + stored.len - 1);
		}
	}
	for (size_t i = 0; i < n; i++) {
		bool found = likely[i] != NO_ID && str_eq(chains->keys.v[likely[i]], keys[i]);

		timeline->timed.v[first + i].chain = found ? likely[i] : names_add(chains, keys[i]);
	}
	timeline->waiting = timeline->words.n = 0;
}

uint64_t *timeline_begin(struct timeline *timeline, size_t words)
{
	if (timeline->waiting == BATCH)
		number_chains(timeline);
	vec_reserve(&timeline->words, timeline->words.n + OWNER_WORDS + words);
	return timeline->words.v + timeline->words.n + OWNER_WORDS;
}

static bool needs_names(const struct timeline *timeline)
{
	const struct decode_options *options = timeline->samples->options;

	return options->comms.n || options->label > LABEL_FILE;
}

void timeline_sample(struct timeline *timeline, const uint64_t *end, struct chain_owner owner,
		     uint64_t time, uint32_t count, uint64_t period)
{
	uint64_t *words = timeline->words.v + timeline->words.n;

	words[0] = owner.source;
	words[1] = (uint64_t)owner.pid << 32 | (needs_names(timeline) ? owner.tid : 0);
	vec_add(&timeline->timed,
		(struct timed_sample){ time, period, (uint32_t)(end - words), count });
	timeline->words.n += (size_t)(end - words);
	timeline->waiting++;
}

void timeline_defer(struct timeline *timeline, const uint64_t *end, uint64_t key)
{
	struct str words =
		str_between((const char *)(timeline->words.v + timeline->words.n + OWNER_WORDS),
			    (const char *)end);

	if (pairs_add(&timeline->deferred_keys, key, 0) == timeline->deferred.n)
		vec_add(&timeline->deferred, arena_copy(&timeline->samples->arena, words));
}

/* The value that @id had at @time, or 0. Narrows @span to the times at which it was the same. */
static uint32_t value_at(const struct resolver *resolver, enum subject subject, uint32_t id,
			 uint64_t time, struct span *span)
{
	uint32_t found = pairs_find(&resolver->subjects, subject, id);

	if (found == NO_ID)
		return 0;

	const history *versions = &resolver->histories.v[found];
	size_t n = vec_count_up_to(versions, time);

	if (n < versions->n)
		span->last = MIN(span->last, versions->v[n].time - 1);
	if (!n)
		return 0;
	span->first = MAX(span->first, versions->v[n - 1].time);
	return versions->v[n - 1].value;
}

static void apply(struct resolver *resolver, uint32_t index)
{
	const struct change *change = &resolver->timeline->changes.v[index];
	enum subject subject = change->kind >= CHANGE_NAME ? SUBJECT_NAME : SUBJECT_SPACE;
	bool inherits = change->kind == CHANGE_FORK || change->kind == CHANGE_CLONE;
	uint32_t value = value_at(resolver, subject, inherits ? change->parent : change->id,
				  change->time, &(struct span){ 0 });

	if (change->kind == CHANGE_MAP)
		value = space_map(&resolver->spaces, value, change->start, change->end, index);
	else if (change->kind == CHANGE_MAP_OPEN)
		value = space_map_open(&resolver->spaces, value, change->start, index);
	else if (change->kind == CHANGE_UNMAP_OPEN)
		value = space_unmap_open(&resolver->spaces, value, change->start, change->end);
	else if (change->kind == CHANGE_EXEC)
		value = SPACE_EMPTY;
	else if (change->kind == CHANGE_NAME)
		value = index + 1;

	uint32_t id = pairs_add(&resolver->subjects, subject, change->id);

	vec_extend(&resolver->histories, id + 1);
	vec_add(&resolver->histories.v[id], (struct version){ change->time, value });
}

static void replay(struct resolver *resolver)
{
	size_t n = resolver->timeline->changes.n;
	struct keyed *order = mem_zero(n, sizeof(*order));

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ resolver->timeline->changes.v[i].time, i };
	sort_keyed(order, n);
	for (size_t i = 0; i < n; i++)
		apply(resolver, (uint32_t)order[i].item);
	free(order);
}

static struct str name_at(const struct resolver *resolver, uint32_t id, uint64_t time,
			  struct span *span)
{
	uint32_t change = value_at(resolver, SUBJECT_NAME, id, time, span);

	return change ? resolver->timeline->changes.v[change - 1].name : STR("");
}

/* The result lasts until the next call. */
static const struct state *state_at(struct resolver *resolver, uint32_t chain, uint64_t time)
{
	const uint64_t *words = (const void *)resolver->timeline->chains.keys.v[chain].p;
	uint32_t pid = (uint32_t)(words[1] >> 32), tid = (uint32_t)words[1];
	struct state *state = &resolver->state;
	struct task *task = &state->task;

	if (task->pid == pid && task->tid == tid && span_holds(state->span, time))
		return state;
	*state = (struct state){ .task = { .pid = pid, .tid = tid }, .span = ALWAYS };
	state->kernel = value_at(resolver, SUBJECT_SPACE, KERNEL_PID, time, &state->span);
	if (pid != KERNEL_PID)
		state->user = value_at(resolver, SUBJECT_SPACE, pid, time, &state->span);
	if (needs_names(resolver->timeline)) {
		task->process = name_at(resolver, pid, time, &state->span);
		task->thread = name_at(resolver, tid, time, &state->span);
		task->thread = task->thread.len ? task->thread : task->process;
	}
	return state;
}

static struct mapping unmapped(struct timeline *timeline, uint64_t context)
{
	struct str module = context == CONTEXT_USER	    ? UNKNOWN_MODULE
			    : context == CONTEXT_KERNEL	    ? KERNEL_MODULE
			    : context == CONTEXT_HYPERVISOR ? STR("[hypervisor]")
							    : STR("[guest]");

	if (context == CONTEXT_USER && timeline->user.kind)
		return timeline->user;
	if (context == CONTEXT_KERNEL && timeline->kernel.kind)
		return timeline->kernel;
	return (struct mapping){ samples_module(timeline->samples, module, STR("")), ADDRESS_LINKED,
				 0 };
}

static uint32_t frame_of(struct resolver *resolver, const struct state *state, uint64_t context,
			 uint64_t address)
{
	struct timeline *timeline = resolver->timeline;
	uint32_t space = context == CONTEXT_USER     ? state->user
			 : context == CONTEXT_KERNEL ? state->kernel
						     : SPACE_EMPTY;
	uint32_t place = pairs_add(&resolver->places, context << 32 | space, address);

	if (place < resolver->frames.n)
		return resolver->frames.v[place];

	uint32_t change = space_find(&resolver->spaces, space, address);
	struct mapping mapping =
		change == NO_ID ? unmapped(timeline, context) : timeline->changes.v[change].mapping;
	struct frame frame = { .address = address - mapping.bias,
			       .address_kind = (uint8_t)mapping.kind };

	vec_add(&resolver->frames, samples_frame(timeline->samples, mapping.module, frame));
	return resolver->frames.v[place];
}

/* Push the frames of @words, and return those that it defers to. */
static struct str push_words(struct resolver *resolver, const struct state *state, struct str words)
{
	struct timeline *timeline = resolver->timeline;
	const uint64_t *word = (const void *)words.p, *end = word + words.len / sizeof(*word);
	uint64_t context = CONTEXT_USER;

	for (bool entered = true; word < end; word++) {
		if (*word == CONTEXT_DEFERRED && word + 1 < end) {
			uint32_t id = pairs_find(&timeline->deferred_keys, word[1], 0);

			return id == NO_ID ? STR("") : timeline->deferred.v[id];
		}
		if (*word >= CONTEXT_LOWEST) {
			entered |= context != *word;
			context = *word;
			continue;
		}
		/*
		 * Where a chain leaves the kernel it has the instruction that was interrupted,
		 * which may be a function's first. Callers are looked up one byte back.
		 */
		bool interrupted = entered && timeline->samples->stack.n;

		samples_push(timeline->samples,
			     frame_of(resolver, state, context, *word + interrupted));
		entered = false;
	}
	return STR("");
}

static int finish_run(struct resolver *resolver, uint32_t chain, const struct run *run,
		      struct error *err)
{
	struct timeline *timeline = resolver->timeline;
	struct str words = timeline->chains.keys.v[chain];
	struct timeline_source source =
		timeline->sources.v[*(const uint64_t *)(const void *)words.p];
	const struct state *state = state_at(resolver, chain, run->span.first);
	uint64_t total;

	if (!run->count || !samples_begin(timeline->samples, &state->task))
		return 0;
	if (__builtin_mul_overflow(run->total, source.period, &total)) {
		count_overflow(err);
		return error_prefix(err, "%s", timeline->samples->path);
	}

	struct str deferred =
		push_words(resolver, state, str_from(words, OWNER_WORDS * sizeof(uint64_t)));

	push_words(resolver, state, deferred);
	return samples_end(timeline->samples, source.event, run->count, total, err);
}

static int resolve(struct resolver *resolver, struct error *err)
{
	const struct timeline *timeline = resolver->timeline;
	struct run *runs = mem_zero(timeline->chains.keys.n, sizeof(*runs));
	int rc = 0;

	for (size_t i = 0; !rc && i < timeline->timed.n; i++) {
		const struct timed_sample *sample = &timeline->timed.v[i];
		struct run *run = &runs[sample->chain];

		if (!run->count || !span_holds(run->span, sample->time)) {
			rc = run->count ? finish_run(resolver, sample->chain, run, err) : 0;
			*run = (struct run){
				.span = state_at(resolver, sample->chain, sample->time)->span
			};
		}
		run->count += sample->count;
		run->total += (u128)sample->count * sample->period;
	}
	for (uint32_t chain = 0; !rc && chain < timeline->chains.keys.n; chain++)
		rc = finish_run(resolver, chain, &runs[chain], err);
	free(runs);
	return rc;
}

int timeline_emit(struct timeline *timeline, struct sink *sink, struct error *err)
{
	struct resolver resolver = { .timeline = timeline, .state.span = NEVER };

	number_chains(timeline);
	replay(&resolver);

	int rc = resolve(&resolver, err);

	vec_each(versions, &resolver.histories)
		vec_free(versions);
	vec_free(&resolver.histories);
	pairs_free(&resolver.subjects);
	pairs_free(&resolver.places);
	vec_free(&resolver.frames);
	spaces_free(&resolver.spaces);
	return rc ? rc : samples_emit(timeline->samples, sink, err);
}
