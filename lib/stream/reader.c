#include "stream/reader.h"

#include "base/escape.h"
#include "stream/bounder.h"
#include "stream/fact_line.h"
#include "stream/parser.h"
#include "stream/version1.h"
#include "stream/words.h"

struct reader {
	struct parser parser;
	struct bounder bounder;	 /* stands in front of the sink, for names that were stored whole */
	struct version1 upgrade; /* stands in front of that, if any record may be of version 1 */
	bool salvage, has_version_1;
	uint64_t starts, ends; /* how many START_LINE and END_LINE lines there were */
	uint64_t printed_on;
	bool has_text;	    /* some line was not blank */
	bool was_cut;	    /* a cut has been salvaged */
	struct output copy; /* of a line that had to be tidied */
};

/* Fail at a line where the stream was cut, unless it is being salvaged. */
static int cut_here(struct reader *reader)
{
	reader->was_cut = true;
	if (reader->salvage)
		return 0;
	return bad_line(&reader->parser, "the stream was cut short in this line; "
					 "prof-decode --salvage keeps the whole lines");
}

static int read_version(struct reader *reader, struct str line, struct str version)
{
	if (str_eq(version, STR("1")))
		reader->has_version_1 = true;
	else if (str_eq(version, STR("2")))
		reader->starts++;
	else
		return bad_line(&reader->parser,
				"'%.*s': this program reads versions 1 and 2 of the stream",
				STR_BRIEF(line));
	reader->parser.only_version_2 = !reader->has_version_1;
	return 0;
}

static int read_fact(struct reader *reader, struct str line)
{
	const struct parser *parser = &reader->parser;
	struct arena arena = {};
	struct fact fact;
	int rc = fact_parse(line, &arena, &fact, parser->err);

	if (rc < 0)
		bad_line(parser, "%s", parser->err->text);
	else
		rc = sink_fact(&reader->upgrade.sink, &fact, parser->err);
	arena_free(&arena);
	return rc;
}

static int read_hash_line(struct reader *reader, struct str line)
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
	if (str_eq(word, STR(PRINTED_WORD)) && parse_hex(rest, &reader->printed_on))
		return 0;
	if (line.len > 1 && str_starts(START_WORD, line))
		return cut_here(reader);
	if (str_eq(word, START_WORD))
		return read_version(reader, line, rest);
	if (!str_eq(line, STR(END_LINE)))
		return read_fact(reader, line);
	reader->ends++;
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

/* Copy @line as the library holds names: with its controls escaped, and START_WORD not. */
static struct str tidy_copy(struct reader *reader, struct str line)
{
	char *copy = output_reserve(&reader->copy, 4 * line.len + 1 + SIMD_BLOCK), *to = copy;

	while (line.len) {
		if (str_starts(line, ESCAPED_START_WORD)) {
			to = put_str(to, START_WORD);
			line = str_from(line, ESCAPED_START_WORD.len);
		} else if (line.p[0] & 0x80) {
			to = put_visible(to, &line);
		} else {
			size_t len = str_starts(line, STR("\\\\")) ? 2 : 1;

			to = put_str(to, (struct str){ line.p, len });
			line = str_from(line, len);
		}
	}
	memset(to, '\n', 1 + SIMD_BLOCK);
	return str_between(copy, to);
}

/* The first place in @lines that tidy_copy() or is_joined() must look at, or else their end. */
static const char *find_odd_text(struct str lines)
{
	const char *at = lines.p, *end = at + lines.len;

	while ((at = simd_find_special(at, end)) < end) {
		struct str rest = str_between(at, end);
		bool is_control;

		at += character_length(rest, &is_control);
		if (is_control || str_starts(rest, START_WORD) ||
		    str_starts(rest, ESCAPED_START_WORD))
			return rest.p;
	}
	return end;
}

static int take_records(struct reader *reader, const struct record *records, size_t n)
{
	struct sink *sink =
		reader->parser.only_version_2 ? &reader->bounder.sink : &reader->upgrade.sink;

	return sink_records(sink, records, n, reader->parser.err);
}

/* Whether @line was cut, and cat has joined another stream to it. */
static bool is_joined(const struct reader *reader, struct str line)
{
	if (str_starts(line, STR("#error ")))
		return false;
	/* Version 1 let a name hold START_WORD, so there only the end of the line tells. */
	if (!reader->parser.only_version_2)
		return line.len > strlen(START_LINE) &&
		       (str_ends(line, STR(START_LINE)) || str_ends(line, STR("#prof 1")));
	return find_start_word(str_from(line, 1));
}

static int read_odd_record(struct reader *reader, struct str line)
{
	struct str with_newline = { line.p, line.len + 1 };
	struct record batch[RECORD_BATCH];
	size_t n = parse_records(&reader->parser, &with_newline, batch);

	reader->parser.unit_text.len = 0;
	return n ? take_records(reader, batch, n) : -1;
}

/* Read a line that is not a plain record as our writer leaves one. */
static int read_odd_line(struct reader *reader, struct str line)
{
	line = line_trim(line);
	while (line.len && line.p[0] == ' ')
		line = str_from(line, 1);
	if (check_controls(&reader->parser, line) < 0)
		return -1;

	int rc = 0;

	reader->has_text |= line.len > 0;

	bool is_plain_remark =
		line.len && line.p[0] == '#' && find_odd_text(line) == line.p + line.len;

	if (is_plain_remark) {
		rc = read_hash_line(reader, line);
	} else if (line.len && is_joined(reader, line)) {
		rc = cut_here(reader);
	} else if (line.len) {
		line = tidy_copy(reader, line);
		if (line.p[0] != '#')
			return read_odd_record(reader, line);
		rc = read_hash_line(reader, line);
	}
	reader->parser.line++;
	return rc;
}

static int read_lines(struct reader *reader, struct str lines)
{
	const char *end = lines.p + lines.len;
	struct record batch[RECORD_BATCH];
	struct str plain = { lines.p, 0 }; /* the next lines, as far as they have no odd text */
	int rc = 0;

	while (!rc && plain.p < end) {
		if (!plain.len && *plain.p != '#') {
			const char *odd = find_odd_text(str_between(plain.p, end));
			const char *newline = memrchr(plain.p, '\n', (size_t)(odd - plain.p));

			plain.len = newline ? (size_t)(newline + 1 - plain.p) : 0;
		}

		size_t n = *plain.p == '#' ? 0 : parse_records(&reader->parser, &plain, batch);

		if (n) {
			reader->has_text = true;
			rc = take_records(reader, batch, n);
		} else {
			struct str rest = str_between(plain.p, end), line = str_cut(&rest, '\n');

			rc = read_odd_line(reader, line);
			plain = (struct str){ line.p + line.len + 1,
					      plain.len ? plain.len - line.len - 1 : 0 };
		}
	}
	reader->parser.unit_text.len = 0;
	return rc;
}

/* Whether the last line of the input, which had no newline, is only part of one. */
static bool is_partial(const struct reader *reader, struct str line)
{
	line = line_trim(line);
	if (!line.len || str_eq(line, STR(END_LINE)) || str_starts(line, STR("#error ")))
		return false;
	return reader->starts > reader->ends || str_eq(line, STR("#"));
}

static int check_ended(struct reader *reader)
{
	const struct parser *parser = &reader->parser;

	if (reader->salvage) {
		if (reader->was_cut || reader->starts > reader->ends)
			error_warn(parser->err,
				   "%s: the stream was cut short, so samples are missing",
				   parser->path);
		return 0;
	}
	if (!reader->has_text)
		return error_set(parser->err,
				 "%s is empty: the program that was to write it has failed",
				 parser->path);
	if (reader->starts > reader->ends)
		return error_line(parser->err, parser->path, parser->line,
				  "the stream was cut short: it has no " END_LINE " line; "
				  "prof-decode --salvage keeps what there is");
	return 0;
}

static void reader_free(struct reader *reader)
{
	bounder_free(&reader->bounder);
	version1_free(&reader->upgrade);
	vec_free(&reader->parser.frames);
	vec_free(&reader->parser.frame_starts);
	output_free(&reader->copy);
}

static int read_input(struct input *in, bool salvage, struct sink *sink, struct error *err)
{
	struct reader reader = { .parser = { .path = in->path, .err = err }, .salvage = salvage };
	struct str lines;
	int rc;

	bounder_init(&reader.bounder, sink);
	version1_init(&reader.upgrade, &reader.bounder.sink);
	while ((rc = input_lines(in, &lines, err)) > 0) {
		rc = in->added_newline && is_partial(&reader, lines) ? cut_here(&reader)
								     : read_lines(&reader, lines);
		if (rc < 0)
			break;
		in->line = reader.parser.line;
	}
	if (!rc)
		rc = check_ended(&reader);
	if (!rc)
		rc = version1_finish(&reader.upgrade, err);
	err->printed_on = S_ISFIFO(in->opened.st_mode) ? reader.printed_on : 0;
	reader_free(&reader);
	return rc;
}

int stream_read(struct input *in, struct sink *sink, struct error *err)
{
	return read_input(in, false, sink, err);
}

int stream_salvage(struct input *in, struct sink *sink, struct error *err)
{
	return read_input(in, true, sink, err);
}

bool stream_probe(struct str head)
{
	if (head.len && str_starts(STR(START_LINE), head))
		return true;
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
