#include "format/addresses/layout.h"

#include "base/input.h"
#include "base/number.h"
#include "base/table.h"

/* Prefixes of the words that name a column in a header. */
#define ADDRESS_NAMES "addr adr pc ip program instruction location"
#define COUNT_NAMES "count cnt samples hit freq occur num weight total"
#define OTHER_NAMES "time index idx seq cycle tick id line size percent % core cpu thread"

enum {
	SHORTEST_ADDRESS = 4, /* in digits */
	MOST_TITLE_LINES = 20,
	FEWEST_TO_SHOW_A_TREND = 4,
};

/* What the rows have in one column. */
struct column_survey {
	size_t kinds[CELL_FRACTION + 1];
	struct str example;
	uint64_t last_value;
	size_t rises; /* numbers that are greater than the one above */
};

struct survey {
	struct list_row header; /* the last line before the first row */
	size_t title_lines, rows, misfits, columns;
	bool is_folded; /* some line reads better as a folded stack */
	bool has_prefix;
	struct column_survey column[ROW_MAX_CELLS];
};

bool row_is_ignored(const struct list_row *row)
{
	struct str first = row->cells[0];

	return !row->n || str_starts(first, STR("#")) ||
	       (row->n > 1 && first.len <= STR("total:").len && cell_mentions(first, "total"));
}

/* "main;f 12" and "main 12" are folded stacks, even if some frame is an address. */
static bool is_folded_stack(const struct list_row *row)
{
	struct str last = row->cells[row->n - 1], word = {};
	size_t words = 0;

	if (row->separator == ' ')
		return row->n == 2 && cell_kind(row->cells[0]) == CELL_TEXT &&
		       cell_kind(last) >= CELL_DIGITS && cell_kind(last) != CELL_HEX;
	for (struct str next; (next = str_word(&last)).len; words++)
		word = next;
	return row->separator == ';' && words > 1 &&
	       (cell_kind(word) == CELL_DIGITS || cell_kind(word) == CELL_FRACTION);
}

/* Whether @row may be a sample. Among words, only "0x" makes an address: "PC: 0x8000". */
static bool has_address(const struct list_row *row)
{
	bool in_prose = row->separator == ' ' && cell_kind(row->cells[0]) == CELL_TEXT;
	bool has_text = false, has_long_number = false;

	for (size_t i = 0; i < row->n; i++) {
		enum cell_kind kind = cell_kind(row->cells[i]);

		if (kind == CELL_HEX &&
		    (!in_prose || (i == row->n - 1 && row->cells[i].p[1] == 'x')))
			return true;
		if (kind == CELL_SLEEP && !in_prose)
			return true;
		has_text |= kind == CELL_TEXT;
		has_long_number |= kind == CELL_DIGITS && row->cells[i].len >= SHORTEST_ADDRESS;
	}
	return has_long_number && (!has_text || cell_kind(row->cells[0]) == CELL_DIGITS);
}

static void survey_row(struct survey *survey, const struct list_row *row)
{
	survey->rows++;
	survey->columns = MAX(survey->columns, row->n);
	for (size_t i = 0; i < row->n; i++) {
		struct column_survey *column = &survey->column[i];
		enum cell_kind kind = cell_kind(row->cells[i]);
		uint64_t value = 0;

		column->kinds[kind]++;
		if (!column->example.len || kind == CELL_FRACTION)
			column->example = row->cells[i];
		survey->has_prefix |= kind == CELL_HEX && str_starts(row->cells[i], STR("0x"));
		cell_count(row->cells[i], &value);
		column->rises += survey->rows == 1 || value > column->last_value;
		column->last_value = value;
	}
}

static void survey_head(struct survey *survey, struct str head)
{
	/* Recognise a list with CR line ends, so that the reader can say what is wrong. */
	char line_end = memchr(head.p, '\n', head.len) ? '\n' : '\r';

	while (head.len) {
		struct str line = line_trim(str_cut(&head, line_end));
		struct list_row row = row_split(line);
		bool ignored = row_is_ignored(&row);

		survey->is_folded |= !ignored && is_folded_stack(&row);
		if (!ignored && has_address(&row)) {
			survey_row(survey, &row);
		} else if (survey->rows) {
			survey->misfits += !ignored;
		} else {
			survey->title_lines++;
			if (row.n)
				survey->header = row_split(str_from(line, line.p[0] == '#'));
		}
	}
}

static size_t address_cells(const struct column_survey *column)
{
	return column->kinds[CELL_HEX] + column->kinds[CELL_DIGITS];
}

bool layout_probe(struct str head)
{
	struct survey survey = {};
	size_t hex = 0, sleep = 0;

	if (memchr(head.p, '\0', head.len))
		return false;
	survey_head(&survey, head);
	for (size_t i = 0; i < survey.columns; i++) {
		hex += survey.column[i].kinds[CELL_HEX];
		sleep += survey.column[i].kinds[CELL_SLEEP];
	}
	/* "sleep 12" is a folded stack, unless it stands among addresses. */
	return (hex || !sleep) && !survey.is_folded && survey.rows > survey.misfits &&
	       survey.title_lines <= MOST_TITLE_LINES;
}

/* Whether the header has a name for each column, and that of @column is one of @names. */
static bool is_named(const struct survey *survey, size_t column, const char *names)
{
	return survey->header.n == survey->columns &&
	       cell_mentions(survey->header.cells[column], names);
}

/* The column with the highest score above 0, or NO_COLUMN. Sets *@rival to one that ties. */
static size_t best_column(const unsigned *scores, size_t *rival)
{
	size_t best = NO_COLUMN;

	*rival = NO_COLUMN;
	for (size_t i = 0; i < ROW_MAX_CELLS; i++) {
		if (best == NO_COLUMN ? scores[i] > 0 : scores[i] > scores[best]) {
			best = i;
			*rival = NO_COLUMN;
		} else if (best != NO_COLUMN && scores[i] == scores[best]) {
			*rival = i;
		}
	}
	return best;
}

static int refuse_columns(const struct survey *survey, size_t a, size_t b, const char *what,
			  struct error *err)
{
	return error_set(err,
			 "ambiguous list of addresses: the %s could be '%.*s' or '%.*s'; "
			 "name the columns in a header, such as address,count",
			 what, STR_BRIEF(survey->column[a].example),
			 STR_BRIEF(survey->column[b].example));
}

static int find_address(const struct survey *survey, bool is_hex, size_t *found, struct error *err)
{
	unsigned scores[ROW_MAX_CELLS] = {};
	size_t rival;

	for (size_t i = 0; i < survey->columns; i++) {
		const struct column_survey *column = &survey->column[i];

		if (address_cells(column) + column->kinds[CELL_SLEEP] > survey->rows / 2)
			scores[i] = 1 + (is_named(survey, i, ADDRESS_NAMES) ? 1U : 0) +
				    (column->kinds[CELL_HEX] || column->kinds[CELL_SLEEP] ? 2 : 0);
	}
	*found = best_column(scores, &rival);
	if (*found == NO_COLUMN)
		return error_set(err, "no column holds addresses");
	if (rival != NO_COLUMN)
		return refuse_columns(survey, *found, rival, "address", err);
	if (!is_hex && !survey->column[*found].kinds[CELL_HEX])
		return error_set(
			err,
			"ambiguous list of addresses: '%.*s' could be decimal or hexadecimal; write them with 0x, "
			"or if they are hexadecimal pipe them through prof-decode --format=addresses",
			STR_BRIEF(survey->column[*found].example));
	return 0;
}

static bool repeats_an_address(struct str head, size_t column)
{
	struct strings seen = {};
	bool repeats = false;

	while (head.len && !repeats) {
		struct str cell = row_split(line_trim(str_cut(&head, '\n'))).cells[column];
		size_t known = seen.keys.n;

		repeats = cell_kind(cell) == CELL_HEX && strings_add(&seen, cell) < known;
	}
	strings_free(&seen);
	return repeats;
}

static int find_count(const struct survey *survey, struct str head, struct list_layout *layout,
		      struct error *err)
{
	unsigned scores[ROW_MAX_CELLS] = {};
	size_t rival;

	for (size_t i = 0; i < survey->columns; i++) {
		const size_t *kinds = survey->column[i].kinds;
		size_t numbers = kinds[CELL_DIGITS] + kinds[CELL_FRACTION] + kinds[CELL_HEX];

		if (i == layout->address || is_named(survey, i, OTHER_NAMES))
			continue;
		if (is_named(survey, i, COUNT_NAMES) && !is_named(survey, i, ADDRESS_NAMES))
			scores[i] = 3;
		else if (numbers > kinds[CELL_TEXT] &&
			 (kinds[CELL_HEX] < numbers ||
			  !is_named(survey, layout->address, ADDRESS_NAMES)))
			scores[i] = kinds[CELL_DIGITS] ? 2 : 1;
	}
	layout->count = best_column(scores, &rival);
	if (rival != NO_COLUMN)
		return refuse_columns(survey, layout->count, rival, "count", err);
	if (layout->count == NO_COLUMN && survey->header.separator != ' ' &&
	    cell_mentions(survey->header.cells[survey->columns % ROW_MAX_CELLS], COUNT_NAMES))
		return error_set(err, "the column of counts is empty");
	if (layout->count == NO_COLUMN || scores[layout->count] == 3)
		return 0;

	/*
	 * Times and sample numbers rise, though they may wrap or start again. Sorted counts rise
	 * too, but then each address comes once.
	 */
	const struct column_survey *count = &survey->column[layout->count];

	if (4 * count->rises > 3 * survey->rows && survey->rows >= FEWEST_TO_SHOW_A_TREND &&
	    repeats_an_address(head, layout->address))
		return error_set(
			err,
			"ambiguous list of addresses: the numbers from '%.*s' on keep rising, like times "
			"or sample numbers; name the columns in a header, such as time,address or count,address",
			STR_BRIEF(count->example));
	return 0;
}

int layout_find(struct str head, bool is_hex, struct list_layout *layout, struct error *err)
{
	struct survey survey = {};

	survey_head(&survey, head);
	*layout = (struct list_layout){ .title_lines = survey.title_lines,
					.columns = survey.columns,
					.is_lone_id = survey.rows == 1 && !survey.has_prefix };
	if (find_address(&survey, is_hex, &layout->address, err) < 0)
		return -1;
	return find_count(&survey, head, layout, err);
}
