#include "base/clip.h"

#include "base/escape.h"
#include "base/simd.h"

size_t printable_length(struct str text)
{
	size_t n = 0;

	for (; text.len - n >= sizeof(bytes16); n += sizeof(bytes16)) {
		if (simd_bits(simd_not_printable(simd_load(text.p + n))))
			break;
	}
	while (n < text.len && text.p[n] >= ' ' && text.p[n] <= '~')
		n++;
	return n;
}

size_t utf8_length(struct str text)
{
	const uint8_t *bytes = (const uint8_t *)text.p;

	if (!text.len || bytes[0] < 0x80)
		return text.len > 0;

	bool is_control;
	size_t length = character_length(text, &is_control);

	/* character_length() accepts surrogates and code points above U+10FFFF. */
	if (length == 1 || (bytes[0] == 0xed && bytes[1] >= 0xa0) ||
	    (bytes[0] == 0xf4 && bytes[1] >= 0x90))
		return 0;
	return length;
}

struct code_points {
	uint32_t first, last;
};

/* Unicode's wide and fullwidth characters, and the rest of the emoji among them. */
static const struct code_points wide[] = {
	{ 0x1100, 0x115f },   { 0x231a, 0x231b },   { 0x2329, 0x232a },	  { 0x23e9, 0x23ec },
	{ 0x23f0, 0x23f0 },   { 0x23f3, 0x23f3 },   { 0x25fd, 0x25fe },	  { 0x2614, 0x2615 },
	{ 0x2648, 0x2653 },   { 0x267f, 0x267f },   { 0x2693, 0x2693 },	  { 0x26a1, 0x26a1 },
	{ 0x26aa, 0x26ab },   { 0x26bd, 0x26be },   { 0x26c4, 0x26c5 },	  { 0x26ce, 0x26ce },
	{ 0x26d4, 0x26d4 },   { 0x26ea, 0x26ea },   { 0x26f2, 0x26f3 },	  { 0x26f5, 0x26f5 },
	{ 0x26fa, 0x26fa },   { 0x26fd, 0x26fd },   { 0x2705, 0x2705 },	  { 0x270a, 0x270b },
	{ 0x2728, 0x2728 },   { 0x274c, 0x274c },   { 0x274e, 0x274e },	  { 0x2753, 0x2755 },
	{ 0x2757, 0x2757 },   { 0x2795, 0x2797 },   { 0x27b0, 0x27b0 },	  { 0x27bf, 0x27bf },
	{ 0x2b1b, 0x2b1c },   { 0x2b50, 0x2b50 },   { 0x2b55, 0x2b55 },	  { 0x2e80, 0xa4cf },
	{ 0xa960, 0xa97f },   { 0xac00, 0xd7a3 },   { 0xf900, 0xfaff },	  { 0xfe10, 0xfe19 },
	{ 0xfe30, 0xfe6f },   { 0xff01, 0xff60 },   { 0xffe0, 0xffe6 },	  { 0x16fe0, 0x1b2ff },
	{ 0x1f004, 0x1f004 }, { 0x1f0cf, 0x1f0cf }, { 0x1f18e, 0x1f18e }, { 0x1f191, 0x1f19a },
	{ 0x1f200, 0x1faff }, { 0x20000, 0x3fffd }
};
/* The usual combining accents, joiners and variation selectors. */
static const struct code_points invisible[] = {
	{ 0x300, 0x36f }, { 0x200b, 0x200d }, { 0x3099, 0x309a }, { 0xfe00, 0xfe0f }
};

static bool is_among(uint32_t point, const struct code_points *ranges, size_t n)
{
	while (n && point > ranges->last) {
		ranges++;
		n--;
	}
	return n && point >= ranges->first;
}

/* Take a character from *@text, which is not empty, and return its width. */
static size_t take_character(struct str *text)
{
	const uint8_t *bytes = (const uint8_t *)text->p;
	size_t length = utf8_length(*text);
	uint32_t point = bytes[0] & 0x7fU >> length;

	*text = str_from(*text, MAX(length, 1));
	if (length < 2)
		return 1;
	for (size_t i = 1; i < length; i++)
		point = point << 6 | (bytes[i] & 0x3fU);
	if (is_among(point, invisible, ARRAY_SIZE(invisible)))
		return 0;
	return 1 + (size_t)is_among(point, wide, ARRAY_SIZE(wide));
}

size_t text_width(struct str text)
{
	size_t width = printable_length(text);

	for (text = str_from(text, width); text.len;)
		width += take_character(&text);
	return width;
}

struct str text_head(struct str text, size_t width)
{
	if (text.len <= width)
		return text;

	size_t len = 0, used = 0;

	for (struct str rest = text; rest.len && (used += take_character(&rest)) <= width;)
		len = text.len - rest.len;
	return (struct str){ text.p, len };
}

struct str text_tail(struct str text, size_t width)
{
	for (size_t left = text_width(text); left > width;)
		left -= take_character(&text);
	return text;
}
