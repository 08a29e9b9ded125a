/*
 * The lines that `perf script` prints. A sample is a line
 *
 *	COMM [PID/]TID [CPU] TIME: PERIOD EVENT: ADDRESS SYMBOL+0xOFFSET (OBJECT)
 *
 * of which any field may be missing. With call chains the frames have a line each, and a blank line
 * ends them. Addresses are dropped: they are file offsets in some versions and modes and run-time
 * addresses in others, and the text does not say which.
 */
#ifndef PROF_FORMAT_PERF_SCRIPT_LINE_H
#define PROF_FORMAT_PERF_SCRIPT_LINE_H
#include "format/common/collector.h"

/* The first line of a sample. The strings here and in a frame point into the line. */
struct script_heading {
	struct task task;
	struct str event;
	uint64_t period;
	bool has_time;
	struct str rest; /* what follows the event */
};

struct frame_text {
	uint64_t address;
	struct str symbol, object;
};

/* The line that the srcline field adds under a frame. The file is empty if perf found none. */
struct source_text {
	struct str file;
	uint32_t line;
	bool inlined; /* the word that marks an inlined frame moves to this line */
};

/* These return false if @line does not have the form. Some lines have both forms. */
bool script_parse_heading(struct str line, struct script_heading *heading);
bool script_parse_frame(struct str line, struct frame_text *frame);
bool script_parse_source(struct str line, struct source_text *source);

/* Whether @line reports a gap in a hardware trace. perf prints such lines among the samples. */
static inline bool script_is_trace_error(struct str line)
{
	return line.len && line.p[0] != '\t' &&
	       str_starts(str_trim(line), STR("instruction trace error"));
}

/* @line must not be empty. */
bool script_is_comment(struct str line);

/* @line without the insn and ilen fields, which perf prints in place of a sample's blank line. */
struct str script_without_trailer(struct str line);

#endif
