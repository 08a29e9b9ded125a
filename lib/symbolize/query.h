/* The steps of one search_find(), which search.c and system_modules.c share. */
#ifndef PROF_SYMBOLIZE_QUERY_H
#define PROF_SYMBOLIZE_QUERY_H
#include "binary/build_id_cache.h"
#include "symbolize/search.h"

/* One module that is being looked for. */
struct query {
	struct search *search;
	const struct module_facts *facts;
	struct str path; /* unescaped, and without " (deleted)" */
	bool deleted;	 /* its file was removed or replaced while it ran */
	struct found *found;
	struct error *err;
};

static inline bool binary_has_build_id(const struct binary *binary, struct str build_id)
{
	return binary && binary->build_id.len && build_id.len &&
	       !build_ids_differ(binary->build_id, build_id);
}

/* The binary that is kept under @name, or NULL. */
struct binary *search_opened(const struct search *search, const char *name);
/* Keep @binary, which may be NULL, under @name, and return it. */
struct binary *search_keep(struct search *search, const char *name, struct binary *binary);

/* Add the paths that the module may have, under the user's directories and the root. */
void query_add_candidates(const struct query *query, struct candidates *list);

/* Each of the rest returns NULL if it finds nothing. */

/* The first file of the module's name that nothing proves wrong. */
struct binary *query_open_by_path(const struct query *query);
/* A cached copy of the module's binary, or else its debug file, which has symbols but no code. */
struct binary *query_open_stand_in(const struct query *query);
/* The binary of a module that the user named no file for. */
struct binary *query_open_unnamed(const struct query *query);
/* The file that -k names. */
struct binary *query_open_given_kernel(const struct query *query);

#endif
