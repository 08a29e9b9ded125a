/* Text that stays text in HTML and SVG. */
#ifndef PROF_REPORT_MARKUP_H
#define PROF_REPORT_MARKUP_H
#include "base/output.h"

/*
 * Write any bytes as the content of an element, or as an attribute's value in either kind of
 * quotes. Each byte of invalid UTF-8, and each character that XML forbids, becomes U+FFFD.
 */
void markup_text(struct output *out, struct str text);

#endif
