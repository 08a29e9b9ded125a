#include "record/recorder.h"

#include "record/live_processes.h"
#include "record/program.h"
#include "symbolize/symbolize.h"
#include "unwind/unwind.h"

#define UNSAMPLED_FUNCTION STR("[unsampled]")
/*
 * A server may start threads without end, and each would have stacks of its own. After this many,
 * the tags of further threads have no ids.
 */
#define MOST_TAGGED_THREADS 1024
/* In a shorter run, start-up alone may be most of the time. */
#define SHORTEST_RUN_TO_JUDGE (NANOSECONDS / 20)
#define TAGS (LABEL_PROCESS | LABEL_THREAD | LABEL_COMM)
/* Truncated stacks are in the profile for all to see. Fewer than this are not worth a warning. */
#define TRUNCATED_PERCENT_TO_WARN 5
#define TRUNCATED_STACKS_TO_WARN 10

struct recorder {
	struct rings *rings;
	struct recorder_options options;
	const char *path;
	uint64_t periods, stacks, truncated;
	/*
	 * By chance a run has a period too few or too many. That must not count as unsampled time,
	 * or the sum of many short runs would have too much of it.
	 */
	int64_t rounding_error;
	unsigned obstacles;

	struct decode_options labelling;
	struct collector collector;
	uint32_t event;
	struct search search;
	struct mapped_files files;
	struct live_processes processes;
	struct pairs places;  /* a module and an address in it */
	VEC(uint32_t) frames; /* by place */
	struct pairs tagged_threads;
};

struct recorder *recorder_create(struct rings *rings, const struct recorder_options *options,
				 const char *path)
{
	struct recorder *recorder = mem_zero(1, sizeof(*recorder));

	*recorder = (struct recorder){ .rings = rings, .options = *options, .path = path };
	recorder->labelling.labels = options->labels;
	collector_init(&recorder->collector, path, &recorder->labelling);
	recorder->event = collector_clock(&recorder->collector, options->rate);
	recorder->files = (struct mapped_files){ .collector = &recorder->collector,
						 .search = &recorder->search,
						 .unwinder = unwinder_create(&recorder->search) };
	recorder->processes =
		(struct live_processes){ .files = &recorder->files, .session_name = rings->name };
	return recorder;
}

void recorder_destroy(struct recorder *recorder)
{
	pairs_free(&recorder->tagged_threads);
	pairs_free(&recorder->places);
	vec_free(&recorder->frames);
	live_processes_free(&recorder->processes);
	unwinder_destroy(recorder->files.unwinder);
	mapped_files_free(&recorder->files);
	search_free(&recorder->search);
	collector_free(&recorder->collector);
	free(recorder);
}

/* A caller's @address is a return address, which may lie just past the end of its mapping. */
static void push_address(struct recorder *recorder, const struct live_process *process,
			 uint64_t address, bool is_caller)
{
	struct collector *collector = &recorder->collector;
	const struct mapped_code *range = live_process_code_at(process, address - is_caller);
	struct frame frame = { .address = address, .address_kind = ADDRESS_LINKED };

	if (!range) {
		uint32_t unknown = collector_module(collector, UNKNOWN_MODULE, STR(""));

		collector_push(collector,
			       collector_frame(collector, unknown,
					       (struct frame){ .function = UNKNOWN_FUNCTION }));
		return;
	}
	mapped_files_use(&recorder->files, range->module);
	if (range->module.in_unwinder != NO_ID) {
		frame.address += range->offset - range->start;
		frame.address_kind = ADDRESS_OFFSET;
	}

	uint32_t id = pairs_add(&recorder->places, range->module.in_collector, frame.address);

	if (id == recorder->frames.n)
		vec_add(&recorder->frames,
			collector_frame(collector, range->module.in_collector, frame));
	collector_push(collector, recorder->frames.v[id]);
}

static void begin_stack(struct recorder *recorder, const struct live_process *process,
			const struct raw_sample *sample)
{
	struct task task = { .pid = sample->pid,
			     .tid = sample->tid,
			     .process = str_of(process->name),
			     .thread = { sample->thread_name,
					 strnlen(sample->thread_name,
						 sizeof(sample->thread_name)) },
			     .time = process->seen_at };

	/* This call starts the clock of the time label. */
	collector_selects(&recorder->collector, &task);
	collector_begin(&recorder->collector, &task);
	if (recorder->tagged_threads.keys.n < MOST_TAGGED_THREADS)
		pairs_add(&recorder->tagged_threads, task.pid, task.tid);
	else if (pairs_find(&recorder->tagged_threads, task.pid, task.tid) == NO_ID)
		task.pid = task.tid = NO_ID;
	collector_tag_task(&recorder->collector, TAGS & ~recorder->options.labels, &task);
}

static int take_sample(void *context, const struct raw_sample *sample, struct str stack,
		       struct error *err)
{
	struct recorder *recorder = context;
	struct unwinder *unwinder = recorder->files.unwinder;
	struct live_process *process = live_processes_find(&recorder->processes, sample);
	struct thread_state thread = {
		.machine = HOST_MACHINE, .pc = sample->pc, .known = UINT32_MAX, .stack = stack
	};

	if (!process->ranges.n) {
		recorder->obstacles |= OBSTACLE_HIDDEN_MAPPINGS;
		return 0;
	}
	memcpy(thread.registers, sample->registers, sizeof(thread.registers));

	struct unwound_stack unwound = unwinder->unwind(unwinder, &thread, &process->map);

	begin_stack(recorder, process, sample);
	push_address(recorder, process, sample->pc, false);
	for (size_t i = 0; i < unwound.depth; i++)
		push_address(recorder, process, unwound.callers[i], true);
	if (unwound.truncated)
		collector_push(&recorder->collector,
			       collector_truncated_frame(&recorder->collector));
	recorder->periods += sample->periods;
	recorder->stacks++;
	recorder->truncated += unwound.truncated;
	return collector_end(&recorder->collector, recorder->event, sample->periods,
			     sample->periods, err);
}

int recorder_read(struct recorder *recorder, struct error *err)
{
	int64_t limit = 2 * (int64_t)(NANOSECONDS / recorder->options.rate);
	int64_t error = recorder->rings->session->rounding_error;

	recorder->obstacles |= recorder->rings->session->obstacles;
	recorder->rounding_error = MAX(MIN(error, limit), -limit);
	return rings_read(recorder->rings, take_sample, recorder, err);
}

/* The CPU time in which sampling was going on. */
static uint64_t sampled_time(const struct recorder *recorder)
{
	uint64_t counted = recorder->periods * (NANOSECONDS / recorder->options.rate);

	return (uint64_t)MAX((int64_t)counted + recorder->rounding_error, 0);
}

const char *recorder_shortfall(const struct recorder *recorder, uint64_t cpu_time)
{
	/* In the order of enum obstacle. */
	static const char *const causes[] = {
		"a process changed its user or its /proc",
		"a thread could get no timer (see ulimit -i)",
		"a thread kept a SIGURG of its own blocked and pending",
		"a process locked its memory, and ulimit -l left no room for samples",
		"a process made itself undumpable or mounted another /proc",
	};

	if (cpu_time < SHORTEST_RUN_TO_JUDGE)
		return nullptr;
	if (sampled_time(recorder) >= cpu_time / 2)
		return recorder->stacks ? nullptr : "the run was too short for this --rate";
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (recorder->obstacles >> i & 1)
			return causes[i];
	}
	return "it went to starting processes, or to programs without the preloaded library, such as static ones";
}

static int add_unsampled(struct recorder *recorder, uint64_t cpu_time, struct sink *sink,
			 struct error *err)
{
	uint64_t sampled = sampled_time(recorder), rate = recorder->options.rate;
	struct frame frame = { .module = UNSAMPLED_FUNCTION, .function = UNSAMPLED_FUNCTION };

	if (cpu_time <= sampled)
		return 0;
	return sink_record(
		sink,
		&(struct record){ .count = count_of(cpu_time - sampled) * rate / NANOSECONDS,
				  .unit = { .name = STR("seconds"), .mul = 1, .div = rate },
				  .frames = &frame,
				  .depth = 1 },
		err);
}

static int warn_of_truncation(struct recorder *recorder, struct error *err)
{
	struct unwinder *unwinder = recorder->files.unwinder;

	if (recorder->truncated < TRUNCATED_STACKS_TO_WARN ||
	    100 * recorder->truncated < TRUNCATED_PERCENT_TO_WARN * recorder->stacks)
		return 0;
	return unwinder->finish(unwinder, recorder->path, "a sample holds 512 KB", err);
}

int recorder_finish(struct recorder *recorder, uint64_t cpu_time, struct sink *sink,
		    struct error *err)
{
	const struct symbolize_options options = { .lines = true,
						   .inlines = true,
						   .no_system_lines = true };
	struct symbolizer *symbolizer = symbolizer_create(&recorder->search, &options, sink);
	int rc = warn_of_truncation(recorder, err);

	unwinder_destroy(recorder->files.unwinder);
	recorder->files.unwinder = nullptr;
	mapped_files_drop_overwritten(&recorder->files);
	if (!rc)
		rc = collector_emit(&recorder->collector, symbolizer_sink(symbolizer), err);
	if (!rc)
		rc = symbolizer_finish(symbolizer, err);
	if (!rc)
		rc = add_unsampled(recorder, cpu_time, sink, err);
	symbolizer_destroy(symbolizer);
	return rc;
}
