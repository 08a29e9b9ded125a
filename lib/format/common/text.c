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
