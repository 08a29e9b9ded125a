/* The interface of a sample format, and the table of all formats. */
#ifndef PROF_FORMAT_FORMAT_H
#define PROF_FORMAT_FORMAT_H
#include "base/input.h"
#include "base/output.h"
#include "stream/tally.h"

/* How many of a file's first bytes a format's probe is shown. */
#define PROBE_SIZE ((size_t)64 << 10)

/* The labels that --label can ask for. */
enum {
	LABEL_FILE = 1,
	LABEL_PROCESS = 2,
	LABEL_THREAD = 4,
	LABEL_COMM = 8,
	LABEL_TIME = 16,
};

/* The values that a user listed in an option. An empty list chooses everything. */
typedef VEC(struct str) choices;

/* What a format records about each sample, which decides the options that apply to it. */
enum {
	KNOWS_EVENT = 1,
	KNOWS_PID = 2,
	KNOWS_COMM = 4,
	KNOWS_TIME = 8,
	KNOWS_UNIT = 16, /* the file says what a count is worth, so --rate does not apply */
};

/* How to read a file. Zero is the default for every option. */
struct decode_options {
	const struct format *format;
	unsigned labels;
	choices events;
	choices comms; /* shell patterns */
	VEC(uint32_t) pids;
	/* In nanoseconds since the first sample: keep from <= time < to, unless `time_to` is 0. */
	uint64_t time_from, time_to;
	struct unwinder *unwinder;	 /* must be set to read a perf.data file */
	struct gmon_doubts *gmon_doubts; /* collects warnings over all inputs; may be null */
	bool no_callers;		 /* cut each stack down to the frame that was sampled */
	bool salvage;
	bool one_of_many; /* there are other inputs, so `salvage` may skip a file altogether */
	/* Properties that some files do not record, as the user gave them. */
	uint64_t rate;
	unsigned pointer;
	unsigned bin_bytes;
	unsigned arc_bytes;
};

static inline bool decode_needs_times(const struct decode_options *options)
{
	return options->time_to || options->labels & LABEL_TIME;
}

/* Whether the options depend on the thread of a sample, or on its time. */
static inline bool decode_needs_tasks(const struct decode_options *options)
{
	return options->pids.n || options->comms.n || options->time_to ||
	       options->labels > LABEL_FILE;
}

/* The form in which a format's writer needs a call graph of arcs. encode() converts to it. */
enum arc_form {
	ARCS_AS_THEY_ARE,
	ARCS_AS_STACKS,
	/* Each arc is followed by arcs in the units of the samples, with the cost of its calls. */
	ARCS_WITH_COSTS,
};

struct format {
	const char *name;
	/* Whether a file that starts with @head has this format. If so, no other is tried. */
	bool (*probe)(struct str head);
	int (*read)(struct input *in, const struct decode_options *options, struct sink *sink,
		    struct error *err);
	/* Write a sorted tally, or refuse it. Null for a format that is only read. */
	int (*write)(struct tally *tally, struct output *out, struct error *err);
	/* Optional: a quicker way to write the same bytes, from a gmon file's counters. */
	int (*write_counters)(const struct counters *counters, struct output *out,
			      struct error *err);
	/* Shell patterns for the file names that imply this format, ended by null. */
	const char *const *file_names;
	bool binary;	 /* what it writes is not for a terminal */
	bool names_only; /* it writes no address or line for a known function */
	enum arc_form arcs;
	unsigned knows;
};

/* In the order of probing, ended by null. */
extern const struct format *const formats[];
extern const struct format format_stream;

/* These two return null if no format matches. */
const struct format *format_by_name(const char *name);
const struct format *format_by_content(struct str head);
/* The format to write to @path: the stream, unless the name implies another. */
const struct format *format_by_path(const char *path);

/*
 * A reader calls this when it finds damage, which @err describes, after some whole records. With
 * --salvage it warns and returns 0, and the reader delivers what it has. Otherwise it returns -1.
 */
int format_salvage(const struct decode_options *options, struct error *err);

#endif
