#include "format/common/chains.h"

/* How many bytes of chains are kept before chains_trim() resolves them. */
#define KEPT_MAX ((size_t)32 << 20)
#define CACHE_LINE ((size_t)64)

struct counted_chain {
	struct chain_owner owner;
	uint64_t count, total;
	uint64_t length;
	uint64_t words[];
};

#define HEADER_WORDS (sizeof(struct counted_chain) / sizeof(uint64_t))

/* Remembers the frame of each address in each address space. */
struct resolver {
	struct chains *chains;
	struct pairs places;
	VEC(uint32_t) frames;
};

void chains_free(struct chains *chains)
{
	processes_free(&chains->processes);
	vec_free(&chains->counters);
	strings_free(&chains->task_keys);
	vec_free(&chains->tasks);
	table_free(&chains->index);
	vec_free(&chains->counted);
	vec_free(&chains->batch);
}

/* Tasks that get the same labels have one number. Names are stored once, so pointers compare. */
static uint32_t number_task(struct chains *chains, const struct task *task)
{
	bool by_time = chains->collector->options->labels & LABEL_TIME;
	uint64_t key[] = { task->pid, task->tid, (uintptr_t)task->process.p,
			   (uintptr_t)task->thread.p,
			   by_time ? collector_second(chains->collector, task->time) : 0 };
	uint32_t id = strings_add(&chains->task_keys, (struct str){ (char *)key, sizeof(key) });

	if (id == chains->tasks.n)
		vec_add(&chains->tasks, *task);
	return id;
}

bool chains_select(struct chains *chains, uint32_t pid, uint32_t tid, uint64_t time,
		   struct chain_owner *owner)
{
	const struct processes *processes = &chains->processes;
	const struct decode_options *options = chains->collector->options;
	struct process_state process = processes_get(processes, pid);

	owner->task = NO_ID;
	owner->user = pid == KERNEL_PID ? ADDRESS_SPACE_EMPTY : process.space;
	owner->kernel = processes_get(processes, KERNEL_PID).space;
	if (!decode_needs_tasks(options))
		return true;

	struct str thread = processes_get(processes, tid).name;
	struct task task = { pid, tid, process.name, thread.len ? thread : process.name, time };

	if (!collector_selects(chains->collector, &task))
		return false;
	if (options->labels > LABEL_FILE)
		owner->task = number_task(chains, &task);
	return true;
}

static struct counted_chain *chain_at(const struct chains *chains, size_t at)
{
	return (struct counted_chain *)&chains->counted.v[at];
}

static size_t words_in(const struct counted_chain *chain)
{
	return HEADER_WORDS + chain->length;
}

static bool is_same(const struct counted_chain *a, const struct counted_chain *b)
{
	return !memcmp(&a->owner, &b->owner, sizeof(a->owner)) && a->length == b->length &&
	       !memcmp(a->words, b->words, a->length * sizeof(*a->words));
}

static void count_chain(struct chains *chains, const struct counted_chain *chain, uint64_t hash)
{
	struct table_probe probe = table_probe(hash);

	for (uint32_t at; (at = table_next(&chains->index, &probe)) != NO_ID;) {
		struct counted_chain *known = chain_at(chains, at);

		if (is_same(known, chain)) {
			known->count += chain->count;
			chains->overflowed |=
				__builtin_add_overflow(known->total, chain->total, &known->total);
			return;
		}
	}

	size_t at = chains->counted.n;

	if (at >= NO_ID)
		out_of_memory();
	table_insert(&chains->index, hash, at);
	vec_reserve(&chains->counted, at + words_in(chain));
	memcpy(chain_at(chains, at), chain, words_in(chain) * sizeof(uint64_t));
	chains->counted.n += words_in(chain);
}

/*
 * Finding a chain takes two loads that miss the cache: its slot in the index, and then the chain.
 * Chains are looked up in batches so that those misses overlap.
 */
static void count_batch(struct chains *chains)
{
	const uint64_t *next = chains->batch.v;

	for (size_t i = 0; i < chains->batch_size; i++) {
		uint32_t likely = table_guess(&chains->index, chains->hashes[i]);

		if (likely != NO_ID) {
			prefetch(chain_at(chains, likely));
			prefetch((char *)chain_at(chains, likely) + CACHE_LINE);
			prefetch((char *)chain_at(chains, likely) + 2 * CACHE_LINE);
		}
	}
	for (size_t i = 0; i < chains->batch_size; i++) {
		const struct counted_chain *chain = (const void *)next;

		count_chain(chains, chain, chains->hashes[i]);
		next += words_in(chain);
	}
	chains->batch_size = chains->batch.n = 0;
}

void chains_add(struct chains *chains, struct chain_owner owner, const struct chain *chain,
		uint64_t count, uint64_t period)
{
	size_t size = chain->words.n * sizeof(uint64_t);

	vec_reserve(&chains->batch, chains->batch.n + HEADER_WORDS + chain->words.n);

	struct counted_chain *added = (void *)&chains->batch.v[chains->batch.n];
	uint64_t hash = hash_bytes(chain->words.v, size,
				   hash_pair((uint64_t)owner.counter << 32 | owner.task,
					     (uint64_t)owner.user << 32 | owner.kernel));

	*added = (struct counted_chain){ .owner = owner, .count = count, .length = chain->words.n };
	memcpy(added->words, chain->words.v, size);
	chains->overflowed |= __builtin_mul_overflow(count, period, &added->total);
	chains->batch.n += words_in(added);
	chains->hashes[chains->batch_size++] = hash;
	table_prefetch(&chains->index, hash);
	if (chains->batch_size == ARRAY_SIZE(chains->hashes))
		count_batch(chains);
}

/* For an address that lies in no mapping. */
static struct module_mapping default_mapping(struct chains *chains, uint64_t context)
{
	struct str module = context == CHAIN_USER	  ? UNKNOWN_MODULE
			    : context == CHAIN_KERNEL	  ? KERNEL_MODULE
			    : context == CHAIN_HYPERVISOR ? STR("[hypervisor]")
							  : STR("[guest]");

	if (context == CHAIN_USER && chains->user.kind)
		return chains->user;
	if (context == CHAIN_KERNEL && chains->kernel.kind)
		return chains->kernel;
	return (struct module_mapping){
		.module = collector_module(chains->collector, module, STR("")),
		.kind = ADDRESS_LINKED,
	};
}

/* The frame at @address, or if that follows a call, the frame of the call. */
static uint32_t frame_of(struct resolver *resolver, struct chain_owner owner, uint64_t context,
			 uint64_t address, bool is_caller)
{
	struct chains *chains = resolver->chains;
	uint32_t space = context == CHAIN_USER	   ? owner.user
			 : context == CHAIN_KERNEL ? owner.kernel
						   : ADDRESS_SPACE_EMPTY;
	uint32_t place =
		pairs_add(&resolver->places, (context << 1 | is_caller) << 32 | space, address);

	if (place < resolver->frames.n)
		return resolver->frames.v[place];

	const struct module_mapping *mapped =
		processes_mapping(&chains->processes, space, address - is_caller);
	struct module_mapping mapping = mapped ? *mapped : default_mapping(chains, context);
	struct frame frame = { .function = mapping.function,
			       .address = mapping.kind ? address - mapping.bias : 0,
			       .address_kind = (uint8_t)mapping.kind };

	vec_add(&resolver->frames, collector_frame(chains->collector, mapping.module, frame));
	return resolver->frames.v[place];
}

static void push_frames(struct resolver *resolver, const struct counted_chain *chain)
{
	struct collector *collector = resolver->chains->collector;
	uint64_t context = CHAIN_USER;
	bool interrupted = false;

	for (const uint64_t *word = chain->words; word < chain->words + chain->length; word++) {
		bool is_caller = collector->stack.n;

		if (*word == CHAIN_TRUNCATED) {
			collector_truncate(collector);
			return;
		}
		if (*word > CHAIN_MARKER) {
			interrupted |= is_caller && context != *word;
			context = *word;
			continue;
		}
		/*
		 * The first user address under the kernel is the instruction that was interrupted,
		 * and may be the first of its function. The stream has return addresses for all
		 * callers, which are looked up one byte back, so this one gains a byte.
		 */
		collector_push(collector, frame_of(resolver, chain->owner, context,
						   *word + interrupted, is_caller));
		interrupted = false;
	}
}

static int overflow(const struct chains *chains, struct error *err)
{
	count_overflow(err);
	return error_prefix(err, "%s", chains->collector->path);
}

static int resolve_chain(struct resolver *resolver, const struct counted_chain *chain,
			 struct error *err)
{
	const struct chains *chains = resolver->chains;
	struct chain_counter counter = chains->counters.v[chain->owner.counter];
	uint32_t task = chain->owner.task;
	uint64_t total;

	if (__builtin_mul_overflow(chain->total, counter.period, &total))
		return overflow(chains, err);
	collector_begin(chains->collector, task == NO_ID ? NULL : &chains->tasks.v[task]);
	push_frames(resolver, chain);
	return collector_end(chains->collector, counter.event, chain->count, total, err);
}

/* After a failure the chains stay, so that chains_emit() fails too. */
static int resolve(struct chains *chains, struct error *err)
{
	struct resolver resolver = { .chains = chains };

	count_batch(chains);

	int rc = chains->overflowed ? overflow(chains, err) : 0;

	for (size_t at = 0; !rc && at < chains->counted.n; at += words_in(chain_at(chains, at)))
		rc = resolve_chain(&resolver, chain_at(chains, at), err);
	pairs_free(&resolver.places);
	vec_free(&resolver.frames);
	if (!rc) {
		table_free(&chains->index);
		chains->counted.n = 0;
	}
	return rc;
}

int chains_trim(struct chains *chains, struct error *err)
{
	return chains->counted.n * sizeof(uint64_t) > KEPT_MAX ? resolve(chains, err) : 0;
}

int chains_emit(struct chains *chains, struct sink *sink, struct error *err)
{
	return resolve(chains, err) < 0 ? -1 : collector_emit(chains->collector, sink, err);
}
