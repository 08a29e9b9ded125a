/* The steps of sheet_init(), and what they have in common. */
#ifndef PROF_REPORT_ANNOTATE_ROWS_H
#define PROF_REPORT_ANNOTATE_ROWS_H
#include "report/annotate/sheet.h"

/* The function's lines in order, and under each the lines of the hot calls inlined there. */
void sheet_add_source(struct sheet *sheet);
/* Its instructions and stray addresses. With @quote, each run of them is under its line. */
void sheet_add_instructions(struct sheet *sheet, bool quote);

/* Leave out the rows that are far from any hot one. @nested: depths tell scopes apart. */
void sheet_thin_out(struct sheet *sheet, bool nested);
/* Give inlined and called functions their brief names. */
void sheet_shorten_names(struct sheet *sheet);
/* Move the lines of each inlined call from their own indentation to that of the calling line. */
void sheet_align_inlined(struct sheet *sheet);

void sheet_add(struct sheet *sheet, struct row row);
bool sheet_is_hot(const struct sheet *sheet, const struct figures *figures);
struct source *sheet_source(const struct sheet *sheet, struct str file);
/* The text of a row for that @line, which is said to have code. */
struct str sheet_line(struct sheet *sheet, struct source *source, uint32_t line);
/* A row that has the place of the cell @id, which may be NO_ID. */
struct row row_at(const struct body *body, enum row_kind kind, uint32_t id);

#endif
