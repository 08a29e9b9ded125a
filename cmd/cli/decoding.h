/* The options and operands of the programs that read sample files. */
#ifndef PROF_CLI_DECODING_H
#define PROF_CLI_DECODING_H
#include "base/paths.h"
#include "cli/cli.h"
#include "format/format.h"

enum {
	OPT_FILES_FROM = OPT_FIRST_SHARED,
	OPT_FORMAT,
	OPT_POINTER,
	OPT_RATE,
	OPT_BIN_BITS,
	OPT_ARC_BITS,
	OPT_LABEL,
	OPT_SALVAGE,
	OPT_EVENT,
	OPT_PID,
	OPT_COMM,
	OPT_TIME,
};

/* clang-format off */
#define DECODING_OPTIONS \
	{ OPT_FILES_FROM, "files-from", "FILE", "read the files that FILE lists, one on a line" }, \
	{ OPT_EVENT, "event", "NAME", "keep only the samples of these events" }, \
	{ OPT_PID, "pid", "PID", "keep only the samples of these processes" }, \
	{ OPT_COMM, "comm", "PATTERN", "keep only the samples of threads whose names match" }, \
	{ OPT_TIME, "time", "FROM-TO", "keep only these seconds, counted from the first sample" }, \
	{ OPT_LABEL, "label", "file|process|thread|comm|time", "label each record; may be repeated" }, \
	{ OPT_SALVAGE, "salvage", nullptr, "keep the whole records before any damage" }, \
	{ OPT_FORMAT, "format", "FORMAT", "read this format, whatever the content" }, \
	{ OPT_POINTER, "pointer", "32|64", "bits in an address of the profiled program" }, \
	{ OPT_RATE, "rate", "HZ", "samples in a second, whatever the file says" }, \
	{ OPT_BIN_BITS, "bin-bits", "8|16|32|64", "bits in a bin of a BSD file" }, \
	{ OPT_ARC_BITS, "arc-bits", "32|64", "bits in a call count of a 64-bit BSD file" }
/* clang-format on */

struct decoding {
	struct decode_options options;
	VEC(const char *) lists;
	struct paths paths;
};

/* Take the current option, if @key is one of DECODING_OPTIONS. */
void decoding_option(struct decoding *decoding, struct cli *cli, int key);

/* Fill `paths` from the operands and lists, or with @fallback if there are none. */
int decoding_gather(struct decoding *decoding, struct cli *cli, const char *fallback);

void decoding_free(struct decoding *decoding);

#endif
