#include "format/common/text.h"

enum {
	PROBE_LINES = 16,
};

struct str take_last_word(struct str *rest)
{
	const char *end = rest->p + rest->len;

	while (rest->len && !is_blank(rest->p[rest->len - 1]))
		rest->len--;

	struct str word = str_between(rest->p + rest->len, end);

	while (rest->len && is_blank(rest->p[rest->len - 1]))
		rest->len--;
	return word;
}

bool text_probe(struct str head, bool (*fit)(struct str line))
{
	unsigned lines = 0, fitting = 0;
	bool controls = false;

	for (size_t i = 0; i < head.len && i < 256; i++)
		controls |= (unsigned char)head.p[i] < '\t';
	if (controls && memchr(head.p, '\0', head.len))
		return false;
	while (head.len && lines < PROBE_LINES) {
		struct str line = line_trim(str_cut(&head, '\n'));

		if (!line.len || (line.p[0] == '#' && (str_starts(line, STR("# ")) || !fit(line))))
			continue;
		fitting += fit(line);
		if (++lines == fitting && !controls)
			return true;
	}
	return fitting && (controls ? fitting : 2 * fitting) >= lines;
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
