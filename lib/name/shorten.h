/*
 * Shorter forms of a function's name.
 *
 * Each function returns a piece of @name, or else text in @scratch, which it empties first.
 * @name must not be in @scratch.
 */
#ifndef PROF_NAME_SHORTEN_H
#define PROF_NAME_SHORTEN_H
#include "base/output.h"

/* The most bytes in a name in the stream, apart from its marks. */
#define NAME_LIMIT 128

/*
 * The name that stands for @name in the stream. One that is over NAME_LIMIT is shortened and gains
 * a hash of its text; its marks follow unchanged. Any other name, and a mangled one, is returned
 * itself. Stored streams hold these names, so the rules must never change.
 */
struct str name_bound(struct str name, struct output *scratch);

/* The "{...}" of @name, or empty if that is not a bounded name. Sets *@marks to what follows it. */
struct str bounded_name_hash(struct str name, struct str *marks);

/* Whether name_bound() shortened @name, so that a whole name exists for it. This is quick. */
static inline bool name_is_bounded(struct str name)
{
	return bounded_name_hash(name, &(struct str){}).len;
}

/*
 * @name in at most @width columns. It loses, as far as needed: the return type, the contents of
 * its lists from the deepest out, the outer scope, the parameters, the hash, the marks and the
 * class. The own name is cut only if it is too wide by itself.
 */
struct str name_fit(struct str name, size_t width, struct output *scratch);

/*
 * Only the scope and the own name, with no lists: "std::vector::push_back". Rust's
 * "<Vec<T> as Drop>::drop" becomes "Vec::drop", and Go's "main.(*T).Run" becomes "main.T.Run".
 */
struct str name_bare(struct str name, struct output *scratch);

#endif
