/*
 * What a function's name is made of, in C, C++, Rust, Go, Java, JavaScript and Fortran.
 *
 * Everything in name/ works on escaped text, accepts any bytes, and takes time in proportion to
 * their number. Nothing here recurses.
 */
#ifndef PROF_NAME_PARTS_H
#define PROF_NAME_PARTS_H
#include "base/str.h"

/*
 * The parts are consecutive pieces of the name, and any of them may be empty. The comments divide
 *
 *	int ns::Tree<int>::find<char>(char) const {k3v9q0zt7m} [clone .isra.0]
 */
struct name_parts {
	struct str return_type; /* "int " */
	struct str scope;	/* "ns::Tree<int>::" */
	struct str own;		/* "find" */
	struct str arguments;	/* "<char>" */
	struct str parameters;	/* "(char)" */
	struct str qualifiers;	/* " const" */
	struct str hash;	/* " {k3v9q0zt7m}", which only a bounded name has */
	struct str marks;	/* " [clone .isra.0]"; others are " [a.c]", ".cold" and "@plt" */
};

struct name_parts name_parse(struct str name);

/* The marks alone. This is quick, as it reads only the end of @name. */
struct str name_marks(struct str name);

static inline struct str name_without_marks(struct str name)
{
	return (struct str){ name.p, name.len - name_marks(name).len };
}

#endif
