#include "format/addresses/row.h"

#include <ctype.h>
#include <strings.h>

#include "base/number.h"

enum {
	SHORTEST_BARE_HEX = 4,	  /* "f1" and "a2b" are more likely names */
	SHORTEST_ALL_LETTERS = 8, /* so are "face" and "decade" */
};

/* The first @separator in @text that is not within double quotes, or null. */
static const char *find_unquoted(struct str text, char separator)
{
	bool quoted = false;

	for (const char *at = text.p; at < text.p + text.len; at++) {
		quoted ^= *at == '"';
		if (*at == separator && !quoted)
			return at;
	}
	return nullptr;
}

static struct str take_cell(struct str *line, char separator)
{
	if (separator == ' ')
		return str_word(line);

	const char *end = find_unquoted(*line, separator);
	struct str cell = end ? str_between(line->p, end) : *line;

	*line = str_from(*line, cell.len + (end != nullptr));
	return str_trim(cell);
}

struct list_row row_split(struct str line)
{
	struct list_row row = { .separator = ' ' };

	for (const char *separator = ",;\t"; *separator; separator++) {
		if (find_unquoted(str_trim(line), *separator))
			row.separator = *separator;
	}
	for (size_t i = 0; i < ROW_MAX_CELLS && line.len; i++) {
		struct str cell = take_cell(&line, row.separator);

		if (cell.len > 1 && cell.p[0] == '"' && str_ends(cell, STR("\"")))
			cell = str_trim((struct str){ cell.p + 1, cell.len - 2 });
		row.cells[i] = cell;
		row.n = cell.len ? i + 1 : row.n;
	}
	return row;
}

bool cell_count(struct str cell, uint64_t *count)
{
	/* Three zeros could be thousands. */
	for (size_t zeros = 1; zeros <= 2 && zeros + 1 < cell.len; zeros++) {
		char point = cell.p[cell.len - zeros - 1];

		if ((point == '.' || point == ',') && str_ends(cell, (struct str){ "00", zeros }))
			return parse_decimal((struct str){ cell.p, cell.len - zeros - 1 }, count);
	}
	return parse_decimal(cell, count);
}

bool cell_address(struct str cell, uint64_t *address)
{
	char digits[32];
	size_t n = 0;

	cell.len -= str_ends(cell, STR(":"));
	if (!str_starts(cell, STR("0x")) || cell.len > sizeof(digits))
		return parse_hex(cell, address);
	for (size_t i = 0; i < cell.len; i++) {
		if (cell.p[i] != '\'' && cell.p[i] != '_' && cell.p[i] != '`')
			digits[n++] = cell.p[i];
	}
	return parse_hex((struct str){ digits, n }, address);
}

static size_t count_of_set(struct str text, const char *set)
{
	size_t n = 0;

	for (size_t i = 0; i < text.len; i++)
		n += text.p[i] && strchr(set, text.p[i]);
	return n;
}

enum cell_kind cell_kind(struct str cell)
{
	size_t digits = count_of_set(cell, "0123456789");
	uint64_t value;

	if (!cell.len)
		return CELL_EMPTY;
	cell.len -= digits == cell.len - 1 && digits && str_ends(cell, STR(":"));
	/* Counts are not padded with zeros. */
	if (cell_count(cell, &value) && (cell.p[0] != '0' || cell.len < SHORTEST_BARE_HEX))
		return CELL_DIGITS;
	if (cell_address(cell, &value) &&
	    (count_of_set(cell, "xX") ||
	     cell.len >= (digits ? SHORTEST_BARE_HEX : SHORTEST_ALL_LETTERS)))
		return CELL_HEX;
	if (digits && digits + count_of_set(cell, ".,:%+-eE") == cell.len)
		return CELL_FRACTION;
	if (cell_mentions(cell, "sleep") && cell.len <= STR("[sleep]").len &&
	    (cell.len == STR("sleep").len || !isalnum((unsigned char)cell.p[0])))
		return CELL_SLEEP;
	return CELL_TEXT;
}

bool cell_mentions(struct str cell, const char *words)
{
	for (struct str list = str_of(words), word; (word = str_word(&list)).len;) {
		for (size_t at = 0; at + word.len <= cell.len; at++) {
			bool starts_word = !at || !isalpha((unsigned char)cell.p[at - 1]);

			if (starts_word && !strncasecmp(cell.p + at, word.p, word.len))
				return true;
		}
	}
	return false;
}
