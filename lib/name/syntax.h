/* A name taken fully apart, for the files of this folder. */
#ifndef PROF_NAME_SYNTAX_H
#define PROF_NAME_SYNTAX_H
#include "base/output.h"
#include "name/brackets.h"
#include "name/parts.h"

/* Everything in it points into the name. */
struct syntax {
	struct name_parts parts;
	struct brackets brackets;
	/*
	 * From the scope to the qualifiers. If the function returns a pointer to a function, the
	 * return type's end is left out: this is "f(int)" of "void (*f(int))(char)".
	 */
	struct str signature;
	/* Where each component of the scope starts, and last where the own name does. */
	VEC(const char *) components;
};

struct syntax syntax_parse(struct str name);
void syntax_free(struct syntax *syntax);

static inline const char *str_end(struct str text)
{
	return text.p + text.len;
}

/* The scope and the own name. */
static inline struct str syntax_path(const struct syntax *syntax)
{
	return str_between(syntax->parts.scope.p, str_end(syntax->parts.own));
}

/* Append what name_bare() returns. */
void syntax_put_bare(const struct syntax *syntax, struct output *out);
/* The same, but Rust's "<T as Trait>::f" becomes "Trait::f". */
void syntax_put_bare_by_trait(const struct syntax *syntax, struct output *out);

/* Turn Rust's "<a::b::T as c::Trait>::f" into "<T as Trait>::f", in place. */
void drop_inner_paths(struct output *name);

/*
 * Append the same text for all instances of a template: the signature with "..." in every list.
 * It is cut further if a bounded name has no room for it.
 */
void syntax_put_outline(const struct syntax *syntax, struct output *out);

#endif
