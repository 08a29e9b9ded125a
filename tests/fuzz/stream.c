/* What the programs do with a stream. */
#include "encode/encode.h"
#include "format/decode.h"
#include "fuzz.h"
#include "stream/reader.h"
#include "stream/writer.h"

int feed(struct str text, struct sink *sink, struct error *err)
{
	struct input in = {};
	int rc = input_open_memory(&in, "stream", text, err);

	if (!rc)
		rc = stream_read(&in, sink, err);
	input_close(&in);
	input_free(&in);
	return rc;
}

static int add_to_totals(struct sink *sink, const struct record *rec, struct error *)
{
	container_of(sink, struct totals, sink)->of[rec->kind] += rec->count;
	return 0;
}

struct totals totals_of(struct str text)
{
	struct totals totals = { .sink.record = add_to_totals };
	struct error err = {};

	require(!feed(text, &totals.sink, &err), "a stream that we wrote can be read", err.text);
	return totals;
}

void require_conserved(struct totals before, struct totals after, unsigned times, const char *step)
{
	for (size_t kind = 0; kind < ARRAY_SIZE(before.of); kind++)
		require(after.of[kind] == times * before.of[kind], "no count is lost or made up",
			step);
}

struct totals require_readable(struct str text)
{
	struct totals totals = totals_of(text);
	struct output again = {};
	struct error err = {};
	struct writer writer;

	writer_init(&writer, &again);
	writer_close(&writer, feed(text, &writer.sink, &err));
	require(str_eq(text, output_bytes(&again)), "a stream that we wrote is read unchanged",
		"it differs when written again");
	output_free(&again);
	return totals;
}

static struct totals require_decodable(const struct format *format, struct str bytes)
{
	struct input in = {};
	struct error err = {};
	struct totals totals = { .sink.record = add_to_totals };

	require(!input_open_memory(&in, format->name, bytes, &err) &&
			!decode_input(&in, &(struct decode_options){ .format = format },
				      &totals.sink, &err),
		"a file that we wrote can be read", err.text);
	input_close(&in);
	input_free(&in);
	return totals;
}

static const struct format *roll_writer(struct trial *trial)
{
	unsigned n = 0;

	while (formats[n])
		n++;
	for (;;) {
		const struct format *format = formats[roll(trial, n)];

		if (format->write)
			return format;
	}
}

static void encode_stream(const struct format *format, struct str text, struct totals totals)
{
	struct output out = {};
	struct error err = {};
	struct tally tally;

	tally_init(&tally);
	if (!feed(text, &tally.sink, &err) &&
	    !encode_tally(&tally, &(struct encode_options){ .format = format }, &out, &err) &&
	    format->probe && out.buffer.n) {
		struct totals decoded = require_decodable(format, output_bytes(&out));

		if (format->arcs == ARCS_AS_THEY_ARE)
			require_conserved(totals, decoded, 1, format->name);
	}
	tally_free(&tally);
	output_free(&out);
}

void use_stream(struct trial *trial, struct str text, struct totals totals)
{
	report_stream(trial, text);
	encode_stream(roll_writer(trial), text, totals);
}
