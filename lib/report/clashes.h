/*
 * Telling apart rows whose names have become equal by being shortened. Each of them gets a number,
 * as in "f #1" and "f #2". Add the texts of all rows first, and then ask for each row's mark.
 */
#ifndef PROF_REPORT_CLASHES_H
#define PROF_REPORT_CLASHES_H
#include "base/number.h"
#include "base/table.h"

/* Empty when zeroed. */
struct clashes {
	struct strings texts;
	VEC(bool) is_repeated; /* by text */
	size_t marks_given;
	char mark[2 + NUMBER_MAX];
};

void clashes_add(struct clashes *clashes, struct str text);
/* Whether @text was added more than once. */
bool clashes_has(const struct clashes *clashes, struct str text);
/* What must follow @text: empty, or a new number. It lasts until the next call. */
struct str clashes_mark(struct clashes *clashes, struct str text);
void clashes_free(struct clashes *clashes);

#endif
