/* Finding which columns of a list hold the addresses and the counts, from the start of the file. */
#ifndef PROF_FORMAT_ADDRESSES_LAYOUT_H
#define PROF_FORMAT_ADDRESSES_LAYOUT_H
#include "base/error.h"
#include "format/addresses/row.h"

#define NO_COLUMN ROW_MAX_CELLS

struct list_layout {
	size_t title_lines; /* before the first row, with any header */
	size_t columns;	    /* the most cells in a row */
	size_t address;
	size_t count;	 /* NO_COLUMN if each row is one sample */
	bool is_lone_id; /* there is one row, with no "0x": it could be a commit's hash */
};

/* Whether the lines in @head are a list of addresses, though perhaps an ambiguous one. */
bool layout_probe(struct str head);

/* Fails if the columns or the base are ambiguous. With @is_hex, digits alone are hexadecimal. */
int layout_find(struct str head, bool is_hex, struct list_layout *layout, struct error *err);

/* Whether @row is blank, a comment, or the total under a table. */
bool row_is_ignored(const struct list_row *row);

#endif
