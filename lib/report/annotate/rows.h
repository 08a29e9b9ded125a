/* The steps of annotation_init(), and what they have in common. */
#ifndef PROF_REPORT_ANNOTATE_ROWS_H
#define PROF_REPORT_ANNOTATE_ROWS_H
#include "report/annotate/annotation.h"

/* The function's lines in order, and under each the lines of the hot calls inlined there. */
void annotation_add_source(struct annotation *annotation);
/* Its instructions and unplaced addresses. @with_lines puts a heading over those of each line. */
void annotation_add_instructions(struct annotation *annotation, bool with_lines);

/* Keep only the rows within @around of a hot one. Source is @nested by inlined calls. */
void annotation_thin_out(struct annotation *annotation, uint32_t around, bool nested);
/* Shorten the names of inlined and called functions, as far as the layout wants. */
void annotation_shorten_names(struct annotation *annotation);
/* Move the lines of each inlined call from their own indentation to that of the calling line. */
void annotation_align_inlined(struct annotation *annotation);

/* Append @row. Runs that are only inferred are dropped, unless the user wants all lines. */
void annotation_add(struct annotation *annotation, struct row row);
/* Whether code with these @metrics is worth showing by itself, and not only as context. */
bool annotation_is_hot(const struct annotation *annotation, const struct metrics *metrics);
struct source *annotation_source(const struct annotation *annotation, struct str file);
/* The text of @line, for a row. binaries_explain() warns if the file is too short for it. */
struct str annotation_line(struct annotation *annotation, struct source *source, uint32_t line);
/* A row with the file, line and scope of the location @id, which may be NO_ID. */
struct row row_at(const struct body *body, enum row_kind kind, uint32_t id);

#endif
