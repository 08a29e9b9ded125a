/* Finding the binary of each module that a stream names. Each is opened once, when first needed. */
#ifndef PROF_SYMBOLIZE_SEARCH_H
#define PROF_SYMBOLIZE_SEARCH_H
#include "binary/binary.h"

/* Zero it, fill in the first part, and free it with search_free(). */
struct search {
	VEC(const char *) binaries;    /* the first is the main program */
	VEC(const char *) directories; /* to look in by base name */
	const char *kernel;	       /* a binary, or kallsyms */
	const char *sysroot;
	const char *minix_tree;
	struct binary_options options; /* `symbols` applies to the main program alone */

	struct names opened_paths;
	VEC(struct binary *) opened;
	struct binary *vdso;
	struct arena arena;
};

struct found {
	struct binary *binary; /* NULL if there is none; it lives as long as the search */
	bool given;	       /* the user named it */
};

/* Fail if a binary that the user named is not there. */
int search_check(const struct search *search, struct error *err);

/*
 * Find the binary of @module, which is escaped, and empty for the main program. @build_id may be
 * empty. Finding none is no failure, and leaves the reason in @err; a bad one that the user named
 * is.
 */
int search_find(struct search *search, struct str module, struct str build_id, struct found *found,
		struct error *err);

/* Fail if any binary was written to since it was opened. */
int search_check_unchanged(const struct search *search, struct error *err);

void search_free(struct search *search);

#endif
