/* Two steps of prof-filter on a stream. The dice choose them and their patterns. */
#include "filter/filter.h"
#include "fuzz.h"
#include "stream/writer.h"

enum {
	STEPS = 2,
};

void filter_stream(struct trial *trial, struct str text)
{
	static const char *const patterns[] = { "*a*", "main", "[f-m]*", "module=*", "file=*.c" };
	struct filter filter = {};
	struct output out = {};
	struct error err = {};
	struct writer writer;
	bool keeps_samples = true;

	for (int i = 0; i < STEPS; i++) {
		enum filter_kind kind = roll(trial, FILTER_KINDS);
		const char *const *pattern = &patterns[roll(trial, ARRAY_SIZE(patterns))];

		require(!filter_add(&filter, kind, pattern, kind < FILTER_REVERSE, &err),
			"a step takes a pattern for frames", err.text);
		keeps_samples &= kind >= FILTER_HIDE;
	}
	writer_init(&writer, &out);

	int rc = feed(text, filter_open(&filter, &writer.sink), &err);

	if (!writer_close(&writer, rc ? rc : filter_finish(&filter, &err))) {
		count_t before = totals_of(text).of[RECORD_SAMPLE];
		count_t after = require_readable(output_bytes(&out)).of[RECORD_SAMPLE];

		require(keeps_samples ? after == before : after <= before,
			"no count is lost or made up", "filtering");
	}
	filter_free(&filter);
	output_free(&out);
}
