/* The stream as one format among the others, so that it passes through and can be written. */
#include "format/format.h"
#include "stream/reader.h"
#include "stream/writer.h"

static int read_stream(struct input *in, const struct decode_options *options, struct sink *sink,
		       struct error *err)
{
	return (options->salvage ? stream_salvage : stream_read)(in, sink, err);
}

static int write_stream(struct tally *tally, struct output *out, struct error *err)
{
	struct writer writer;

	writer_init(&writer, out);
	return writer_close(&writer, tally_emit(tally, &writer.sink, err));
}

const struct format format_stream = {
	.name = "stream",
	.probe = stream_probe,
	.read = read_stream,
	.write = write_stream,
	.knows = KNOWS_UNIT,
};
