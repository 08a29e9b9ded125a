#include "stream/reader.h"

#include <inttypes.h>

#include "base/output.h"
#include "base/simd.h"
#include "stream/parser.h"

struct reader {
	struct parser parser;
	struct sink *sink;
	struct output copy; /* of a line that had to be trimmed */
};

static int read_note(struct reader *reader, struct str line)
{
	const struct parser *parser = &reader->parser;
	struct str rest = line, word = str_word(&rest);

	rest = str_trim(rest);
	if (memchr(line.p, '\t', line.len))
		return bad_line(parser,
				"a tab in a '#' line; in awk, pass such lines on unchanged");
	if (str_eq(word, STR("#error"))) {
		error_set(parser->err, "%.*s", STR_FMT(rest));
		parser->err->relayed = true;
		return -1;
	}
	if (str_eq(word, STR("#prof"))) {
		if (str_eq(str_word(&rest), STR("1")) && !rest.len)
			return 0;
		return bad_line(parser, "'%.*s': this program reads version 1 of the stream",
				STR_BRIEF(line));
	}
	if (sink_note(reader->sink, line, parser->err) < 0)
		return error_prefix(parser->err, "%s:%" PRIu64, parser->path, parser->line + 1);
	return 0;
}

static int check_controls(const struct parser *parser, struct str line)
{
	for (const char *at = line.p; (at = simd_find_control(at)) < line.p + line.len; at++) {
		if (*at == '\r')
			return bad_line(parser, "a carriage return inside the line; "
						"lines must end in LF or CRLF");
		if (*at != '\t')
			return bad_line(parser,
					"control byte 0x%02x: this is not a stream; "
					"prof-decode turns a sample file into one",
					*at);
	}
	return 0;
}

static int read_trimmed_record(struct reader *reader, struct str line)
{
	char *copy = output_reserve(&reader->copy, line.len + 1 + SIMD_BLOCK);
	struct str clean = { copy, line.len + 1 };
	struct record batch[RECORD_BATCH];

	memset(put_str(copy, line), '\n', 1 + SIMD_BLOCK);

	size_t n = parse_records(&reader->parser, &clean, batch);

	reader->parser.unit_text.len = 0;
	return n ? sink_records(reader->sink, batch, n, reader->parser.err) : -1;
}

/* Read a line that is not a record as our writer leaves one. */
static int read_odd_line(struct reader *reader, struct str line)
{
	line = line_trim(line);
	while (line.len && line.p[0] == ' ')
		line = str_from(line, 1);
	if (check_controls(&reader->parser, line) < 0)
		return -1;
	if (line.len && line.p[0] != '#')
		return read_trimmed_record(reader, line);
	if (line.len && read_note(reader, line) < 0)
		return -1;
	reader->parser.line++;
	return 0;
}

static int read_lines(struct reader *reader, struct str lines)
{
	struct record batch[RECORD_BATCH];
	int rc = 0;

	while (!rc && lines.len) {
		size_t n = parse_records(&reader->parser, &lines, batch);

		rc = n ? sink_records(reader->sink, batch, n, reader->parser.err)
		       : read_odd_line(reader, str_cut(&lines, '\n'));
	}
	reader->parser.unit_text.len = 0;
	return rc;
}

static void reader_free(struct reader *reader)
{
	vec_free(&reader->parser.frames);
	output_free(&reader->copy);
}

int stream_read(struct input *in, struct sink *sink, struct error *err)
{
	struct reader reader = { .parser = { .path = in->path, .err = err }, .sink = sink };
	struct str lines;
	int rc;

	while ((rc = input_lines(in, &lines, err)) > 0 && (rc = read_lines(&reader, lines)) == 0)
		in->line = reader.parser.line;
	reader_free(&reader);
	return rc;
}

int stream_replay(struct output *text, struct sink *sink, struct error *err)
{
	struct reader reader = { .parser = { .path = "held records", .err = err }, .sink = sink };

	memset(output_reserve(text, SIMD_BLOCK), 0, SIMD_BLOCK);

	int rc = read_lines(&reader, output_bytes(text));

	text->buffer.n = 0;
	reader_free(&reader);
	return rc;
}

bool stream_probe(struct str head)
{
	while (head.len) {
		struct str line = str_trim(line_trim(str_cut(&head, '\n')));
		enum record_kind kind;

		if (str_starts(line, STR("#prof ")) || str_starts(line, STR("#error")) ||
		    str_starts(line, STR("#histogram ")) || str_starts(line, STR("#module ")))
			return true;
		if (!line.len || line.p[0] == '#')
			continue;

		struct str rest = str_from(line, parse_kind(line, &kind));
		count_t count;

		if (rest.len == line.len || !rest.len || rest.p[0] == '\t')
			return rest.len && rest.len < line.len;
		/* Rejoined with spaces: "sample 12 seconds/100 - 0x1240". */
		return count_parse(str_word(&rest), &count) &&
		       !count_parse(str_word(&rest), &count) && memmem(rest.p, rest.len, " -", 2);
	}
	return false;
}
