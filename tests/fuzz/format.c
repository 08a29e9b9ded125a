/* Any row of formats[]: probe, decode, and pass on what comes out. */
#include "format/decode.h"
#include "fuzz.h"
#include "merge/merge.h"
#include "stream/writer.h"
#include "unwind/unwind.h"

static struct decode_options roll_options(struct trial *trial)
{
	struct decode_options options = { .format = trial->format, .salvage = roll(trial, 2) };

	if (!roll(trial, 3))
		options.labels =
			roll(trial, trial->format->knows & KNOWS_COMM ? 2 * LABEL_TIME : 2);
	if (!roll(trial, 8) && trial->format->knows & KNOWS_TIME)
		options.time_to = 1 + roll(trial, 8);
	if (!roll(trial, 8)) {
		options.rate = roll(trial, 2) ? 1000 : 0;
		options.pointer = 4 * roll(trial, 3);
		options.bin_bytes = 2 * roll(trial, 3);
		options.arc_bytes = 4 * roll(trial, 3);
	}
	return options;
}

/* The probes get a copy that ends where the input API says that it may. */
static void probe_all(struct str bytes)
{
	struct input in = {};
	struct error err = {};
	struct str head;

	if (!input_open_memory(&in, "input", bytes, &err) &&
	    input_peek(&in, PROBE_SIZE, &head, &err) >= 0)
		format_by_content(head);
	input_close(&in);
	input_free(&in);
}

/* Twice, so that there is something to add. */
static void merge_file(struct trial *trial, const char *path, const struct decode_options *options,
		       struct totals totals)
{
	static const enum grouping groupings[] = { BY_ADDRESS, BY_ADDRESS, BY_FUNCTION, BY_LINE };
	enum grouping by = groupings[roll(trial, ARRAY_SIZE(groupings))];
	struct merger *merger = merger_create(&(struct merge_options){ .by = by, .jobs = 1 });
	struct error err = {};
	struct tally *sum = nullptr;

	if (!merger_add(merger, (const char *[]){ path, path }, 2, options, &err))
		sum = merger_finish(merger, &err) < 0 ? nullptr : merger_tally(merger, &err);
	if (sum) {
		struct output text = {};
		struct writer writer;

		writer_init(&writer, &text);
		require(!writer_close(&writer, tally_emit(sum, &writer.sink, &err)),
			"a sum can be written", err.text);

		struct totals merged = require_readable(output_bytes(&text));

		/* A function or a line keeps only its most-run block. */
		if (by != BY_ADDRESS && merged.of[RECORD_BLOCK] <= 2 * totals.of[RECORD_BLOCK])
			merged.of[RECORD_BLOCK] = 2 * totals.of[RECORD_BLOCK];
		require_conserved(totals, merged, 2, "merging");
		output_free(&text);
	}
	merger_destroy(merger);
}

void fuzz_format(struct trial *trial)
{
	struct decode_options options = roll_options(trial);
	struct input in = {};
	struct output text = {};
	struct error err = {};
	struct search search = {};
	struct writer writer;

	probe_all(trial->bytes);
	options.unwinder = unwinder_create(&search);
	writer_init(&writer, &text);

	int rc = input_open_memory(&in, "input", trial->bytes, &err);

	if (writer_close(&writer, rc ? rc : decode_input(&in, &options, &writer.sink, &err)) < 0) {
		require(err.text[0] || err.relayed, "a refusal gives its cause",
			trial->format->name);
	} else {
		struct totals totals = require_readable(output_bytes(&text));

		if (trial->format == format_by_name("stream") || !roll(trial, 4)) {
			merge_file(trial, file_holding(trial->bytes), &options, totals);
			use_stream(trial, output_bytes(&text), totals);
			symbolize_stream(trial, output_bytes(&text));
		}
	}
	unwinder_destroy(options.unwinder);
	search_free(&search);
	input_close(&in);
	input_free(&in);
	output_free(&text);
}
