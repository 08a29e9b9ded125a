/*
 * The stream's escapes: \t, \n, \r, \\, and \xHH for each byte of any other character that a
 * terminal would obey. Those are the ASCII controls, the C1 controls (as single bytes or in UTF-8)
 * and the characters that change the direction of text.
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

/*
 * The length of the character that starts @text, which is not empty. A byte that starts no valid
 * UTF-8 sequence is a character by itself. Sets *@is_control if a terminal would obey it.
 */
size_t character_length(struct str text, bool *is_control);
/*
 * Move the first character of *@text to @to, escaped if it is a control, and return the end. It
 * writes at most 4 bytes for each that it takes.
 */
char *put_visible(char *to, struct str *text);
/* A quick test. If it is false, escape() changes nothing but a lone "-". */
bool may_need_escape(struct str raw);

#endif
