/* Finding the binary of each module that a profile names. Each file is opened once. */
#ifndef PROF_SYMBOLIZE_SEARCH_H
#define PROF_SYMBOLIZE_SEARCH_H
#include "binary/binary.h"
#include "stream/facts.h"
#include "symbolize/kernel.h"

/* Zero it, fill in the first part, and free it with search_free(). */
struct search {
	VEC(const char *) binaries;    /* that the user named; the first is the main program */
	VEC(const char *) directories; /* to look in by base name */
	const char *kernel;	       /* a binary, or a copy of kallsyms */
	const char *sysroot;
	const char *minix_tree;
	bool force;		       /* use a binary that the profile proves wrong */
	struct binary_options options; /* `symbols` applies to the main program alone */

	const char *program; /* the main program, if it is not the first of `binaries` */
	struct names opened_names;
	VEC(struct binary *) opened; /* by their numbers in `opened_names` */
	struct names adopted_names;
	VEC(struct binary *) adopted;
	struct kallsyms_files kallsyms;
	struct arena arena;
};

struct found {
	struct binary *binary; /* NULL if there is none; it lives as long as the search */
	bool given;	       /* the user named it */
	bool stands_in;	       /* it is a cached copy or a debug file, not the module's own file */
	bool other_build;      /* there is none, because the file that was found is another build */
};

/* Fail if a file that the user named is not there. */
int search_check(const struct search *search, struct error *err);

/*
 * Find the binary of @module, and check it by build id or by date. Its symbols may not be loaded
 * yet. Finding none is no failure, and leaves the reason in @err. A file that the user named is a
 * failure if it is unreadable or another build.
 */
int search_find(struct search *search, const struct module_facts *module, struct found *found,
		struct error *err);

/*
 * Make @binary, which the search then owns, the answer for the escaped name @module. It is for a
 * file that was opened while it ran. If @binary is NULL, the module is not to be looked for. This
 * closes any binary that was adopted for the module before.
 */
void search_adopt(struct search *search, struct str module, struct binary *binary);

/* The file at @path, without its symbols if it is new to the search. NULL on failure. */
struct binary *search_open(struct search *search, const char *path, struct error *err);

/* Fail if @binary has another build id than @module, unless the search is forced. */
int search_check_build_id(const struct search *search, const struct binary *binary,
			  const struct module_facts *module, struct error *err);

/* Fail if any binary was written to since it was opened. */
int search_check_unchanged(const struct search *search, struct error *err);

void search_free(struct search *search);

#endif
