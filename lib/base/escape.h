/*
 * The stream's escapes: \t, \n, \r, \\, and \xHH for other control bytes.
 *
 * Names are escaped once, where they enter from a sample file, a binary or the command line, and
 * stay so inside the library. They can then go into the stream or onto a terminal as they are.
 */
#ifndef PROF_BASE_ESCAPE_H
#define PROF_BASE_ESCAPE_H
#include "base/mem.h"

/* @raw itself if it needs no escape, or else an escaped copy in @arena. A lone "-" needs one. */
struct str escape(struct arena *arena, struct str raw);

/* The bytes that @text stands for, in @arena with a NUL after them. */
struct str unescape(struct arena *arena, struct str text);

/* Write @byte at @to, escaped if it is a control byte, and return the end: 4 bytes at most. */
char *put_visible(char *to, char byte);

#endif
