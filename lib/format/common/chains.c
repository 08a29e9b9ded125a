#include "format/common/chains.h"

#include <stdckdint.h>

/* How many bytes of chains are kept before chains_trim() resolves them. */
#define KEPT_MAX ((size_t)32 << 20)

struct resolver {
	struct chains *chains;
	const struct chain_places *places;
	const uint32_t *next_place;
	VEC(uint32_t) frames; /* by place */
};

void chains_free(struct chains *chains)
{
	processes_free(&chains->processes);
	vec_free(&chains->counters);
	strings_free(&chains->task_keys);
	vec_free(&chains->tasks);
	chain_counts_free(&chains->counts);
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

/* The frame at @place, or if that follows a call, the frame of the call. */
static uint32_t frame_of(struct chains *chains, struct chain_place place)
{
	if (place.context == CHAIN_TRUNCATED)
		return collector_truncated_frame(chains->collector);

	const struct module_mapping *mapped =
		processes_mapping(&chains->processes, place.space, place.address - place.is_caller);
	struct module_mapping mapping = mapped ? *mapped : default_mapping(chains, place.context);
	struct frame frame = { .function = mapping.function,
			       .address = mapping.kind ? place.address - mapping.bias : 0,
			       .address_kind = mapping.kind };

	return collector_frame(chains->collector, mapping.module, frame);
}

/* Push the frames of the next chain. */
static void push_frames(struct resolver *resolver)
{
	for (uint32_t place; (place = *resolver->next_place++) != NO_ID;) {
		if (place == resolver->frames.n)
			vec_add(&resolver->frames,
				frame_of(resolver->chains,
					 chain_places_get(resolver->places, place)));
		collector_push(resolver->chains->collector, resolver->frames.v[place]);
	}
}

static int resolve_chain(struct resolver *resolver, const struct counted_chain *chain,
			 struct error *err)
{
	const struct chains *chains = resolver->chains;
	struct chain_counter counter = chains->counters.v[chain->owner.counter];
	uint32_t task = chain->owner.task;
	uint64_t total;

	if (chain->total == UINT64_MAX || ckd_mul(&total, chain->total, counter.period)) {
		count_overflow(err);
		return error_prefix(err, "%s", chains->collector->path);
	}
	collector_begin(chains->collector, task == NO_ID ? nullptr : &chains->tasks.v[task]);
	push_frames(resolver);
	return collector_end(chains->collector, counter.event, chain->count, total, err);
}

/* After a failure the chains stay, so that chains_emit() fails too. */
static int resolve(struct chains *chains, struct error *err)
{
	struct counted_chains counted = chain_counts_list(&chains->counts);
	struct resolver resolver = { chains, counted.places, counted.places->numbers.v, {} };
	int rc = 0;

	tally_reserve(&chains->collector->tally, counted.n);
	for (size_t i = 0; !rc && i < counted.n; i++)
		rc = resolve_chain(&resolver, &counted.v[i], err);
	vec_free(&resolver.frames);
	if (!rc)
		chain_counts_free(&chains->counts);
	return rc;
}

int chains_trim(struct chains *chains, struct error *err)
{
	return chains->counts.size > KEPT_MAX ? resolve(chains, err) : 0;
}

int chains_emit(struct chains *chains, struct sink *sink, struct error *err)
{
	return resolve(chains, err) < 0 ? -1 : collector_emit(chains->collector, sink, err);
}
