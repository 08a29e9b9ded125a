#include "pipeline/probe.h"

#include "base/file.h"
#include "stream/reader.h"

enum {
	MAGIC_SIZE = 64,
	HEAD_SIZE = 64 << 10,
	RECORD_TABS = 3, /* the fewest that a record has */
};

static bool contains(struct str text, struct str part)
{
	return text.len && memmem(text.p, text.len, part.p, part.len);
}

bool probe_is_binary(const char *path)
{
	char bytes[MAGIC_SIZE];
	struct str head = strcmp(path, "-") ? file_head(path, bytes, sizeof(bytes)) : STR("");

	/* Folded stacks may start with "MZ" too, but they have no NUL. */
	return str_starts(head, STR("\177ELF")) ||
	       (str_starts(head, STR("MZ")) && contains(head, STR("\0"))) ||
	       str_starts(head, STR("\xcf\xfa\xed\xfe")) ||
	       str_starts(head, STR("\xce\xfa\xed\xfe"));
}

bool probe_is_gmon(const char *path)
{
	char bytes[MAGIC_SIZE];

	return str_starts(file_head(path, bytes, sizeof(bytes)), STR("gmon"));
}

/*
 * Whether @head is best taken for a damaged stream, so that the stream's reader says what is wrong
 * with it. That is so if it has only "#" lines, or if its first other line is shaped like a record.
 */
static bool resembles_stream(struct str head)
{
	if (contains(head, STR("\0")))
		return false;
	while (head.len) {
		struct str line = line_trim(str_cut(&head, '\n'));
		size_t tabs = 0;

		if (!line.len || line.p[0] == '#')
			continue;
		for (size_t i = 0; i < line.len; i++)
			tabs += line.p[i] == '\t';
		return tabs >= RECORD_TABS && contains(line, STR("\t-\t"));
	}
	return true;
}

int probe_content(struct input *in, enum content *content, struct error *err)
{
	struct str head;

	if (input_peek(in, HEAD_SIZE, &head, err) < 0)
		return -1;
	head.len = MIN(head.len, HEAD_SIZE);
	if (!stream_probe(head) && !resembles_stream(head))
		*content = CONTENT_SAMPLES;
	/* The labels of version 1 have no key. */
	else if (contains(head, STR("\tfile\t-\tlabel\t")) ||
		 contains(head, STR("\t-\t-\tlabel\t")))
		*content = CONTENT_STREAM_BY_FILE;
	else
		*content = CONTENT_STREAM;
	return 0;
}

int probe_file(const char *path, enum content *content, struct error *err)
{
	struct input in = {};
	int rc = input_open(&in, path, err);

	if (!rc)
		rc = probe_content(&in, content, err);
	input_close(&in);
	input_free(&in);
	return rc;
}
