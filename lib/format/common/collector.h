/*
 * Where the readers of sampled stacks put them. It selects and labels samples as the options say,
 * adds equal stacks, and at the end delivers the "#module" lines and the records.
 *
 * Names are given as the file has them, and are escaped here. Modules, frames and events are known
 * by number.
 */
#ifndef PROF_FORMAT_COMMON_COLLECTOR_H
#define PROF_FORMAT_COMMON_COLLECTOR_H
#include "format/format.h"
#include "stream/facts.h"

#define KERNEL_MODULE STR("[kernel]")
#define UNKNOWN_MODULE STR("[unknown]")
/* What perf calls the kernel, in pprof files too. A symbol may follow. */
#define PERF_KERNEL_NAME STR("[kernel.kallsyms]")

/* How the run-time addresses of a range become frames. */
struct mapping {
	uint32_t module;
	enum address_kind kind;
	uint64_t bias; /* what to take off an address */
};

struct sampled_event {
	struct unit unit; /* under its full name; `varying` if the periods vary */
	struct str brief; /* the name without perf's modifiers */
	bool wanted, seen;
};

/* Whose sample it is. What is unknown is empty or NO_ID. */
struct task {
	uint32_t pid, tid;
	struct str process, thread;
};

/* Readers may complete the facts in `modules`, and set `varying` or `div` in an event's unit. */
struct samples {
	const struct decode_options *options;
	const char *path;
	VEC(struct module_facts) modules;
	VEC(struct sampled_event) events;
	struct arena arena;

	struct tally tally;
	struct names module_names, event_names;
	VEC(uint32_t) stack;
	uint32_t label;
	bool passed_over; /* --pid or --comm turned a sample down */
};

void samples_init(struct samples *samples, const char *path, const struct decode_options *options);
void samples_free(struct samples *samples);

/* An empty @path is the main program. A second @build_id under one path is a module of its own. */
uint32_t samples_module(struct samples *samples, struct str path, struct str build_id);
/* @frame, in @module. */
uint32_t samples_frame(struct samples *samples, uint32_t module, struct frame frame);
/* An event, which --event may also call @alias. */
uint32_t samples_event(struct samples *samples, struct str name, struct str alias);
/* The event of a profiler that reads a clock: @rate times a second, or 0 if that is not known. */
uint32_t samples_clock(struct samples *samples, uint64_t rate);

/* Begin a stack of @task, which may be NULL. False if the options turn it down. */
bool samples_begin(struct samples *samples, const struct task *task);

/* Give the stack a label that the file has, in place of any that the options ask for. */
void samples_label(struct samples *samples, struct str key, struct str text);

/* Add a frame to the stack, innermost first. */
static inline void samples_push(struct samples *samples, uint32_t frame)
{
	vec_add(&samples->stack, frame);
}

/* The stack was met @count times, with periods that add up to @total. It may be ended again. */
int samples_end(struct samples *samples, uint32_t event, uint64_t count, uint64_t total,
		struct error *err);

/* The same for an event of one @period, and a @total that need not be a multiple of it. */
int samples_end_share(struct samples *samples, uint32_t event, uint64_t period, uint64_t total,
		      struct error *err);

int samples_emit(struct samples *samples, struct sink *sink, struct error *err);

#endif
