#include "format/common/export_names.h"

bool is_library_path(struct str module)
{
	struct str name = str_basename(module);

	return name.len &&
	       (memmem(name.p, name.len, ".so", 3) || memmem(name.p, name.len, ".ko", 3));
}

void output_name(struct output *out, struct str name)
{
	if (str_eq(name, STR("\\x2d")))
		name = STR("-");
	for (const char *pair; name.len && (pair = memmem(name.p, name.len, "\\\\", 2));) {
		output_str(out, str_between(name.p, pair + 1));
		name = str_between(pair + 2, name.p + name.len);
	}
	output_str(out, name);
}

void output_function(struct output *out, const struct frame *frame)
{
	bool in_file = frame->module.len && frame->module.p[0] != '[';

	if (!frame->function.len && frame->address_kind != ADDRESS_NONE) {
		output_name(out, str_basename(frame->module));
		output_str(out, frame->module.len ? STR("+") : STR(""));
		output_hex(out, frame->address);
	} else if (in_file && (!frame->function.len || str_eq(frame->function, UNKNOWN_FUNCTION))) {
		output_char(out, '[');
		output_name(out, str_basename(frame->module));
		output_char(out, ']');
	} else {
		output_name(out, frame->function.len ? frame->function : UNKNOWN_FUNCTION);
	}
}
