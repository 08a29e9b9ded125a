#include "format/common/timeline.h"

/* A stored chain starts with its owner, in this many words. */
#define OWNER_WORDS 2
/* How many chains are looked up together. */
#define BATCH 32

struct timed_sample {
	uint64_t time, period;
	uint32_t chain; /* while it waits for a number, its length in words */
	uint32_t count;
};

/* The samples of one chain that were taken while nothing that bears on it changed. */
struct run {
	struct interval lasted;
	uint64_t count;
	u128 total;
};

struct resolver {
	struct timeline *timeline;
	struct history history;
	struct pairs places;  /* a space or a context, and an address in it */
	VEC(uint32_t) frames; /* of each place */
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
		change.name = arena_copy(&timeline->collector->arena, change.name);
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
			prefetch(&chains->keys.v[likely[i]]);
	}
	for (size_t i = 0; i < n; i++) {
		if (likely[i] != NO_ID) {
			struct str stored = chains->keys.v[likely[i]];

			prefetch(stored.p);
			prefetch(stored.p + stored.len - 1);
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
	const struct decode_options *options = timeline->collector->options;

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
		vec_add(&timeline->deferred, arena_copy(&timeline->collector->arena, words));
}

static const struct task_state *state_at(struct resolver *resolver, uint32_t chain, uint64_t time)
{
	const uint64_t *words = (const void *)resolver->timeline->chains.keys.v[chain].p;

	return history_state(&resolver->history, (uint32_t)(words[1] >> 32), (uint32_t)words[1],
			     time);
}

static struct module_mapping unmapped(struct timeline *timeline, uint64_t context)
{
	struct str module = context == CONTEXT_USER	    ? UNKNOWN_MODULE
			    : context == CONTEXT_KERNEL	    ? KERNEL_MODULE
			    : context == CONTEXT_HYPERVISOR ? STR("[hypervisor]")
							    : STR("[guest]");

	if (context == CONTEXT_USER && timeline->user.kind)
		return timeline->user;
	if (context == CONTEXT_KERNEL && timeline->kernel.kind)
		return timeline->kernel;
	return (struct module_mapping){ collector_module(timeline->collector, module, STR("")),
					ADDRESS_LINKED, 0 };
}

static uint32_t frame_of(struct resolver *resolver, const struct task_state *state,
			 uint64_t context, uint64_t address)
{
	struct timeline *timeline = resolver->timeline;
	uint32_t space = context == CONTEXT_USER     ? state->user
			 : context == CONTEXT_KERNEL ? state->kernel
						     : ADDRESS_SPACE_EMPTY;
	uint32_t place = pairs_add(&resolver->places, context << 32 | space, address);

	if (place < resolver->frames.n)
		return resolver->frames.v[place];

	const struct module_mapping *mapped = history_mapping(&resolver->history, space, address);
	struct module_mapping mapping = mapped ? *mapped : unmapped(timeline, context);
	struct frame frame = { .address = address - mapping.bias,
			       .address_kind = (uint8_t)mapping.kind };

	vec_add(&resolver->frames, collector_frame(timeline->collector, mapping.module, frame));
	return resolver->frames.v[place];
}

/* Push the frames of @words, and return those that it defers to. */
static struct str push_words(struct resolver *resolver, const struct task_state *state,
			     struct str words)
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
		bool interrupted = entered && timeline->collector->stack.n;

		collector_push(timeline->collector,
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
	const struct task_state *state = state_at(resolver, chain, run->lasted.first);
	uint64_t total;

	if (!run->count || !collector_begin(timeline->collector, &state->task))
		return 0;
	if (__builtin_mul_overflow(run->total, source.period, &total)) {
		count_overflow(err);
		return error_prefix(err, "%s", timeline->collector->path);
	}

	struct str deferred =
		push_words(resolver, state, str_from(words, OWNER_WORDS * sizeof(uint64_t)));

	push_words(resolver, state, deferred);
	return collector_end(timeline->collector, source.event, run->count, total, err);
}

static int resolve(struct resolver *resolver, struct error *err)
{
	const struct timeline *timeline = resolver->timeline;
	struct run *runs = mem_zero(timeline->chains.keys.n, sizeof(*runs));
	int rc = 0;

	for (size_t i = 0; !rc && i < timeline->timed.n; i++) {
		const struct timed_sample *sample = &timeline->timed.v[i];
		struct run *run = &runs[sample->chain];

		if (!run->count || !interval_holds(run->lasted, sample->time)) {
			rc = run->count ? finish_run(resolver, sample->chain, run, err) : 0;
			*run = (struct run){
				.lasted = state_at(resolver, sample->chain, sample->time)->lasted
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
	struct resolver resolver = { .timeline = timeline };

	number_chains(timeline);
	history_init(&resolver.history, timeline->changes.v, timeline->changes.n,
		     needs_names(timeline));

	int rc = resolve(&resolver, err);

	history_free(&resolver.history);
	pairs_free(&resolver.places);
	vec_free(&resolver.frames);
	return rc ? rc : collector_emit(timeline->collector, sink, err);
}
