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
#include "stream/record.h"

#define UNKNOWN_MODULE STR("[unknown]")
/* What perf calls the kernel, in pprof files too. A symbol may follow. */
#define PERF_KERNEL_NAME STR("[kernel.kallsyms]")

/* How the run-time addresses of a range become frames. */
struct module_mapping {
	uint32_t module;
	enum address_kind kind;
	uint64_t bias;	     /* subtracted from a run-time address */
	struct str function; /* set if the recording itself names all of the range */
};

struct sampled_event {
	struct unit unit; /* under the event's full name */
	struct str brief; /* the name without perf's modifiers, such as ":u" */
	bool wanted;	  /* --event does not leave it out */
	bool seen;	  /* it has a sample */
};

/* The thread that a sample is of, and when it was taken. What is unknown is empty or NO_ID. */
struct task {
	uint32_t pid, tid;
	struct str process, thread; /* names */
	uint64_t time;		    /* in nanoseconds, from any origin */
};

struct collector {
	const struct decode_options *options;
	const char *path;
	/* A reader may complete a module's facts, and set `varying` or `div` in an event's unit. */
	VEC(struct module_facts) modules;
	VEC(struct sampled_event) events;
	uint32_t default_event; /* the one that the file prefers, or NO_ID */
	bool lacks_times;	/* a reader sets it if some sample has no time */
	struct arena arena;	/* for the reader's strings too */

	struct tally tally;
	struct strings module_names, event_names;
	VEC(uint32_t) stack, labels; /* the frames of the sample being built */
	struct strings comms;	     /* the thread names seen so far, under --comm */
	VEC(bool) comm_wanted;	     /* by name: whether it matches */
	uint64_t first_time;
	bool has_first_time;
	bool left_out; /* --pid, --comm or --time left out some sample */
};

void collector_init(struct collector *collector, const char *path,
		    const struct decode_options *options);
void collector_free(struct collector *collector);

/*
 * The number of the module at @path, which is empty for the main program. If the path is known with
 * another @build_id, this is a module of its own.
 */
uint32_t collector_module(struct collector *collector, struct str path, struct str build_id);
/* The number of @frame, placed in @module. */
uint32_t collector_frame(struct collector *collector, uint32_t module, struct frame frame);
/* The number of the root that says that a stack's outer callers are missing. */
uint32_t collector_truncated_frame(struct collector *collector);
/* The number of the event @name. --event may also call it @alias. */
uint32_t collector_event(struct collector *collector, struct str name, struct str alias);
/* The event of a profiler that samples @rate times a second. @rate is 0 if it is not known. */
uint32_t collector_clock(struct collector *collector, uint64_t rate);

/* Whether the options keep a sample of @task. Times count from the first call's. */
bool collector_selects(struct collector *collector, const struct task *task);
/* The whole seconds from the first sample to @time. */
uint64_t collector_second(const struct collector *collector, uint64_t time);

/* Begin a stack, with the labels that the options ask for. @task may be null. */
void collector_begin(struct collector *collector, const struct task *task);

/* Add a frame to the stack, innermost first. */
static inline void collector_push(struct collector *collector, uint32_t frame)
{
	vec_add(&collector->stack, frame);
}

/* Give the stack one more label. It may come before or after the frames. */
void collector_add_label(struct collector *collector, struct frame label);
/* Give it the @labels of @task as tags, which reports show only on request. */
void collector_tag_task(struct collector *collector, unsigned labels, const struct task *task);

/*
 * Count the stack @count times for @event, with periods that add up to @total. It may be called
 * again for the same stack, with another event.
 */
int collector_end(struct collector *collector, uint32_t event, uint64_t count, uint64_t total,
		  struct error *err);

/* The same for an event of one @period, where @total need not be a multiple of it. */
int collector_end_share(struct collector *collector, uint32_t event, uint64_t period,
			uint64_t total, struct error *err);

int collector_emit(struct collector *collector, struct sink *sink, struct error *err);

#endif
