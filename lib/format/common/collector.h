/*
 * The collector, to which the readers of sampled stacks give their samples. It selects and labels
 * them as the options say, and adds equal stacks. At the end it feeds a sink the modules' facts and
 * the records.
 *
 * A reader passes names as its file has them, and they are escaped here. It gets a number for each
 * module, frame and event, and builds a stack with collector_begin(), _push() and _end().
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
struct module_mapping {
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
struct collector {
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

void collector_init(struct collector *collector, const char *path,
		    const struct decode_options *options);
void collector_free(struct collector *collector);

/* An empty @path is the main program. A second @build_id under one path is a module of its own. */
uint32_t collector_module(struct collector *collector, struct str path, struct str build_id);
/* @frame, in @module. */
uint32_t collector_frame(struct collector *collector, uint32_t module, struct frame frame);
/* An event, which --event may also call @alias. */
uint32_t collector_event(struct collector *collector, struct str name, struct str alias);
/* The event of a profiler that reads a clock: @rate times a second, or 0 if that is not known. */
uint32_t collector_clock(struct collector *collector, uint64_t rate);

/* Begin a stack of @task, which may be NULL. False if the options turn it down. */
bool collector_begin(struct collector *collector, const struct task *task);

/* Give the stack a label that the file has, in place of any that the options ask for. */
void collector_label(struct collector *collector, struct str key, struct str text);

/* Add a frame to the stack, innermost first. */
static inline void collector_push(struct collector *collector, uint32_t frame)
{
	vec_add(&collector->stack, frame);
}

/* The stack was met @count times, with periods that add up to @total. It may be ended again. */
int collector_end(struct collector *collector, uint32_t event, uint64_t count, uint64_t total,
		  struct error *err);

/* The same for an event of one @period, and a @total that need not be a multiple of it. */
int collector_end_share(struct collector *collector, uint32_t event, uint64_t period,
			uint64_t total, struct error *err);

int collector_emit(struct collector *collector, struct sink *sink, struct error *err);

#endif
