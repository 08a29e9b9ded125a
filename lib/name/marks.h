/* The marks that compilers and symbolizers put after a name, and the hash of a bounded name. */
#ifndef PROF_NAME_MARKS_H
#define PROF_NAME_MARKS_H
#include "base/output.h"

/* Each is one bit, so that they can be combined. */
enum mark_kind {
	MARK_NONE = 0,
	MARK_CLONE = 1,	    /* ".isra.0", " [clone .cold]" */
	MARK_OPENMP = 2,    /* "._omp_fn.0" */
	MARK_RUST_HASH = 4, /* " [h0123456789abcdef]", "::h0123456789abcdef" */
	MARK_OTHER = 8,	    /* " [a.c]", "@plt", " app.js:3:14" */
};

/* The bytes in " {k3v9q0zt7m}". */
#define HASH_SIZE 13

static inline bool is_word_byte(char c)
{
	/* One bit for each byte: "$" and the digits, the letters and "_", and all beyond ASCII. */
	static const uint64_t bits[] = { 0x03ff001000000000, 0x07fffffe87fffffe, UINT64_MAX,
					 UINT64_MAX };

	return bits[(uint8_t)c / 64] >> (uint8_t)c % 64 & 1;
}

/* The "JS:" that node puts before a JavaScript function, with the sign of its tier; or empty. */
struct str v8_prefix(struct str name);

/* Append @name without its marks of the given @kinds. The tier in "JS:*f" marks a clone. */
void marks_remove(struct str name, unsigned kinds, struct output *out);

/* Append the hash of @text. */
void hash_append(struct str text, struct output *out);
/* The hash that ends @text, which has no marks. Empty if there is none. */
struct str hash_find(struct str text);

#endif
