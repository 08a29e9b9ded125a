#include "support.h"

#include "stream/reader.h"

/* SplitMix64. */
uint64_t random_next(uint64_t *seed)
{
	uint64_t x = *seed += 0x9e3779b97f4a7c15;

	x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
	x = (x ^ x >> 27) * 0x94d049bb133111eb;
	return x ^ x >> 31;
}

uint64_t random_below(uint64_t *seed, uint64_t limit)
{
	return random_next(seed) % limit;
}

int feed(const char *text, struct sink *sink, struct error *err)
{
	struct input in = {};
	char *copy = mem_printf("%s", text);

	for (char *bar = copy; (bar = strchr(bar, '|'));)
		*bar = '\t';
	assert_int_equal(input_open_memory(&in, "text", str_of(copy), err), 0);

	int rc = stream_read(&in, sink, err);

	input_close(&in);
	input_free(&in);
	free(copy);
	return rc;
}

void assert_str_equal(struct str actual, const char *expected)
{
	char *text = mem_printf("%.*s", STR_FMT(actual));

	assert_string_equal(text, expected);
	free(text);
}
