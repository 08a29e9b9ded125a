/* What a sample format provides, and the table of them all. */
#ifndef PROF_FORMAT_FORMAT_H
#define PROF_FORMAT_FORMAT_H
#include "base/input.h"
#include "base/output.h"
#include "stream/tally.h"

/* How much of a file a probe sees. */
#define PROBE_SIZE ((size_t)64 << 10)

enum decode_label {
	LABEL_NONE,
	LABEL_FILE,
	LABEL_PROCESS,
	LABEL_THREAD,
	LABEL_COMM,
};

/* The values that a user chose; none means all. */
typedef VEC(struct str) choices;

/* What a format records about each sample, which decides the options that apply to it. */
enum {
	KNOWS_EVENT = 1,
	KNOWS_PID = 2,
	KNOWS_COMM = 4,
	KNOWS_UNIT = 8, /* so no rate can be given */
};

/* Zero is the default for each. */
struct decode_options {
	const struct format *format;
	enum decode_label label;
	choices events, comms;
	VEC(uint32_t) pids;
	bool salvage;
	bool one_of_many; /* so with `salvage`, a file that has no whole record is passed over */
	/* What a file leaves open. */
	uint64_t rate;
	unsigned pointer;
	unsigned bin_bytes;
	unsigned arc_bytes;
};

/* What a writer wants of a profile that has arcs and no stacks. encode() works it out. */
enum arc_form {
	ARCS_AS_THEY_ARE,
	ARCS_AS_STACKS,
	/* Beside each arc, arcs in the units of the samples: what its calls cost. */
	ARCS_WITH_COSTS,
};

struct format {
	const char *name;
	/* Whether a file that starts with @head is of this format. A yes is final. */
	bool (*probe)(struct str head);
	int (*read)(struct input *in, const struct decode_options *options, struct sink *sink,
		    struct error *err);
	/* Write a sorted tally, or refuse it. NULL for a format that is only read. */
	int (*write)(struct tally *tally, struct output *out, struct error *err);
	/* Optional: the same bytes, sooner, from tables with one histogram. */
	int (*write_counters)(const struct counters *counters, struct output *out,
			      struct error *err);
	/* Shell patterns for the file names that imply this format, ended by NULL. */
	const char *const *file_names;
	bool binary;	 /* what it writes is not for a terminal */
	bool names_only; /* it writes no address or line for a known function */
	enum arc_form arcs;
	unsigned knows;
};

/* In the order of probing, ended by NULL. */
extern const struct format *const formats[];

/* NULL if there is none. */
const struct format *format_by_name(const char *name);
const struct format *format_by_content(struct str head);
/* The format to write to @path: the stream, unless the name implies another. */
const struct format *format_by_path(const char *path);

/*
 * For a reader that has met damage, described in @err, after some whole records. With `salvage`,
 * warns and returns 0, and the reader delivers what it has. Otherwise returns -1.
 */
int format_salvage(const struct decode_options *options, struct error *err);

#endif
