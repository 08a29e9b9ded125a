#include "analysis/naming.h"

static struct str address_name(const struct frame *frame, struct output *scratch)
{
	output_str(scratch, frame_anchor(frame));
	if (frame->address_kind == ADDRESS_OFFSET)
		output_char(scratch, '+');
	output_hex(scratch, frame->address);
	return output_bytes(scratch);
}

struct str group_name(const struct frame *frame, enum grouping by, struct output *scratch)
{
	scratch->buffer.n = 0;
	if (str_eq(frame->function, TRUNCATED_FUNCTION))
		return frame->function;
	if (by == BY_MODULE)
		return frame->module.len ? frame->module : STR("-");
	if (by == BY_FILE)
		return frame->file.len ? frame->file : UNKNOWN_FUNCTION;
	if (by == BY_LINE && frame->file.len && frame->line) {
		output_str(scratch, frame->file);
		output_char(scratch, ':');
		output_decimal(scratch, frame->line);
		return output_bytes(scratch);
	}
	if (frame->address_kind != ADDRESS_NONE && (by == BY_ADDRESS || !frame->function.len))
		return address_name(frame, scratch);
	return frame->function.len ? frame->function : UNKNOWN_FUNCTION;
}
