/* Where to look for binaries, and those that were opened. Each file is opened once. */
#ifndef PROF_SYMBOLIZE_SEARCH_H
#define PROF_SYMBOLIZE_SEARCH_H
#include "binary/binary.h"
#include "stream/record.h"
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
	struct strings opened_names;
	VEC(struct binary *) opened; /* by their numbers in `opened_names` */
	struct strings adopted_names;
	VEC(struct binary *) adopted;
	struct kallsyms_files kallsyms;
	struct arena arena;
};

struct found {
	struct binary *binary; /* Null if there is none; it lives as long as the search */
	bool given;	       /* the user named it */
	bool stands_in;	       /* it is a cached copy or a debug file, not the module's own file */
	bool other_build;      /* there is none, because the file that was found is another build */
};

/* Fail if a file that the user named is not there. */
int search_check(const struct search *search, struct error *err);

/*
 * Optional: if the user named just one binary, and it is a program, load its symbols now. That
 * uses the time until the first input comes. Any failure is found again when the binary is needed.
 */
void search_load_ahead(struct search *search);

/*
 * Make @binary, which the search then owns, the answer for the escaped name @module. It is for a
 * file that was opened while it ran. If @binary is null, the module is not to be looked for. This
 * closes any binary that was adopted for the module before.
 */
void search_adopt(struct search *search, struct str module, struct binary *binary);

/* The file at @path, without its symbols if it is new to the search. Null on failure. */
struct binary *search_open(struct search *search, const char *path, struct error *err);

static inline bool binary_has_build_id(const struct binary *binary, struct str build_id)
{
	return binary && build_ids_match(binary->build_id, build_id);
}

/* The binary that is kept under @name, or null. */
struct binary *search_opened(const struct search *search, const char *name);
/* Keep @binary, which may be null, under @name, and return it. */
struct binary *search_keep(struct search *search, const char *name, struct binary *binary);

/* The file that the user named which has @build_id, and is a debug file or is not. */
struct binary *search_operand_with_id(struct search *search, struct str build_id, bool debug_file);

/* Fail if @binary has another build id than @module, unless the search is forced. */
int search_check_build_id(const struct search *search, const struct binary *binary,
			  const struct module_facts *module, struct error *err);

/* Fail if any binary was written to since it was opened. */
int search_check_unchanged(const struct search *search, struct error *err);

void search_free(struct search *search);

#endif
