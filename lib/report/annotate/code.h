/* Making a body's slots, cells and scopes, as yet without figures. */
#ifndef PROF_REPORT_ANNOTATE_CODE_H
#define PROF_REPORT_ANNOTATE_CODE_H
#include "report/annotate/body.h"

/* The slots of body->symbol and its cold parts. One of @lines and @dis may be NULL. */
void body_add_code(struct body *body, struct lines *lines, struct disassembly *dis);

/* These two return the innermost cell, which is added if it is new. */
uint32_t body_cell_at(struct body *body, struct lines *lines, struct place place);
uint32_t body_cell_of_entry(struct body *body, const struct subject *subject,
			    const struct tally_entry *entry);

/* An exact address starts an instruction even where no symbol says so. */
void body_describe_strays(struct body *body, struct disassembly *dis);

#endif
