/* One line of a list of addresses, split into cells as a spreadsheet or awk would split it. */
#ifndef PROF_FORMAT_ADDRESSES_ROW_H
#define PROF_FORMAT_ADDRESSES_ROW_H
#include <stdint.h>

#include "base/str.h"

/* Later cells are ignored. */
#define ROW_MAX_CELLS 16

struct list_row {
	struct str cells[ROW_MAX_CELLS]; /* without quotes or blanks; empty from `n` on */
	size_t n;
	char separator; /* a tab, semicolon or comma, or else a space for any run of blanks */
};

struct list_row row_split(struct str line);

enum cell_kind {
	CELL_EMPTY,
	CELL_TEXT,
	CELL_SLEEP,    /* the word that SWO tools write in place of an address */
	CELL_DIGITS,   /* "1024": a count, or an address without a sign of its base */
	CELL_HEX,      /* "0x400", "8000f00" or "08000100" */
	CELL_FRACTION, /* "0.25", "1,234" or "12%" */
};

enum cell_kind cell_kind(struct str cell);

/* A hexadecimal number, perhaps as debuggers write it: "0x0800'0134" or "08000134:". */
bool cell_address(struct str cell, uint64_t *address);

/* A whole number, which a spreadsheet may have written as "12.0" or "12,00". */
bool cell_count(struct str cell, uint64_t *count);

/* Whether a word of @cell starts with one of the space-separated @words, in any case. */
bool cell_mentions(struct str cell, const char *words);

#endif
