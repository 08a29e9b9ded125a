/* Measuring and escaping the text of reports. */
#include <limits.h>
#include <locale.h>
#include <wchar.h>

#include "base/clip.h"
#include "report/annotate/visible.h"
#include "report/markup.h"
#include "support.h"

enum {
	ROUNDS = 2000,
	MOST_PIECES = 80,
};

/* One character each: as it is, as markup, and as a terminal gets it. */
static const struct piece {
	const char *raw, *markup, *visible;
} pieces[] = {
	{ "a", "a", "a" },
	{ " ", " ", " " },
	{ "~", "~", "~" },
	{ "<", "&lt;", "<" },
	{ ">", "&gt;", ">" },
	{ "&", "&amp;", "&" },
	{ "\"", "&quot;", "\"" },
	{ "'", "&#39;", "'" },
	{ "\t", "&#9;", "\t" },
	{ "\x1f", "\xef\xbf\xbd", "\\x1f" },
	{ "\x7f", "\x7f", "\\x7f" },
	{ "\xc2\x9b", "\xc2\x9b", "\\x9b" },
	{ "\xe2\x82\xac", "\xe2\x82\xac", "\xe2\x82\xac" },
	{ "\xe9", "\xef\xbf\xbd", "\xc3\xa9" },
};

static void assert_same_and_free(struct output *actual, struct output *expected)
{
	output_char(expected, '\0');
	assert_str_equal(output_bytes(actual), expected->buffer.v);
	output_free(actual);
	output_free(expected);
}

/* Plain runs are taken a vector at a time, so the other characters must fall everywhere. */
static void characters_are_found_at_any_offset(void **)
{
	uint64_t seed = 1;

	for (unsigned round = 0; round < ROUNDS; round++) {
		struct output raw = {}, markup = {}, visible = {}, actual = {};
		size_t n = 1 + random_below(&seed, MOST_PIECES);
		size_t head = random_below(&seed, n + 1), head_size = 0;

		for (size_t i = 0; i < n; i++) {
			size_t among = random_below(&seed, 10) ? 3 : ARRAY_SIZE(pieces);
			const struct piece *piece = &pieces[random_below(&seed, among)];

			output_str(&raw, str_of(piece->raw));
			output_str(&markup, str_of(piece->markup));
			output_str(&visible, str_of(piece->visible));
			head_size += i < head ? strlen(piece->raw) : 0;
		}
		assert_int_equal(text_width(output_bytes(&raw)), n);
		assert_int_equal(text_head(output_bytes(&raw), head).len, head_size);
		markup_text(&actual, output_bytes(&raw));
		assert_same_and_free(&actual, &markup);
		visible_print(&actual, output_bytes(&raw));
		assert_same_and_free(&actual, &visible);
		output_free(&raw);
	}
}

static void tabs_stop_at_every_eighth_character(void **)
{
	struct arena arena = {};

	assert_str_equal(visible_text(&arena, STR("\tab\tc")), "        ab      c");
	assert_str_equal(visible_text(&arena, STR("\xe2\x82\xac"
						  "234567\tc")),
			 "\xe2\x82\xac"
			 "234567 c");
	assert_str_equal(visible_text(&arena, STR("a\033\tc")), "a\\x1b      c");
	arena_free(&arena);
}

static void widths_are_those_of_the_c_library(void **)
{
	static const wchar_t blocks[][2] = { { 0xa1, 0x36f },	  { 0x2300, 0x2b55 },
					     { 0x3041, 0x3247 },  { 0x4e00, 0xa4c6 },
					     { 0xac00, 0xd7a3 },  { 0xff01, 0xffe6 },
					     { 0x1f600, 0x1f64f } };

	assert_non_null(setlocale(LC_CTYPE, "C.UTF-8"));
	for (size_t i = 0; i < ARRAY_SIZE(blocks); i++) {
		for (wchar_t point = blocks[i][0]; point <= blocks[i][1]; point++) {
			char bytes[MB_LEN_MAX];
			struct str text = { bytes, wcrtomb(bytes, point, nullptr) };

			/* Unicode 16 widened the trigrams and their kin; a Hangul filler has no
			 * width. */
			if (wcwidth(point) < 0 || (point >= 0x2630 && point <= 0x2637) ||
			    (point >= 0x268a && point <= 0x268f) || point == 0x3164 ||
			    point == 0xffa0)
				continue;
			assert_int_equal(text_width(text), wcwidth(point));
			assert_int_equal(text_head(text, 1).len, wcwidth(point) > 1 ? 0 : text.len);
			assert_int_equal(text_tail(text, 1).len, wcwidth(point) > 1 ? 0 : text.len);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(characters_are_found_at_any_offset),
		cmocka_unit_test(tabs_stop_at_every_eighth_character),
		cmocka_unit_test(widths_are_those_of_the_c_library),
	};

	return cmocka_run_group_tests(tests, nullptr, nullptr);
}
