/* Making a body's ranges, locations and scopes, before any record is added. */
#ifndef PROF_REPORT_ANNOTATE_RANGES_H
#define PROF_REPORT_ANNOTATE_RANGES_H
#include "report/annotate/body.h"

/* The ranges of body->symbol and its cold parts. One of @lines and @dis may be null. */
void body_add_code(struct body *body, struct lines *lines, struct disassembly *dis);

/* These two return the innermost location, which is added if it is new. */
uint32_t body_location_at(struct body *body, struct lines *lines, struct place place);
uint32_t body_location_of_record(struct body *body, const struct record *rec);

/* Disassemble the unplaced records that have an exact address, which must start an instruction. */
void body_describe_unplaced(struct body *body, struct disassembly *dis);

#endif
