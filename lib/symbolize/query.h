/* The ways in which search_find() can look for one module. */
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

/* Add the paths that the module may have, under the user's directories and the root. */
void query_add_candidates(const struct query *query, struct candidates *list);

/* Each of the rest returns null if it finds nothing. */

/* The first file of the module's name that nothing proves wrong. */
struct binary *query_open_by_path(const struct query *query);
/* A cached copy of the module's binary, or else its debug file, which has symbols but no code. */
struct binary *query_open_stand_in(const struct query *query);

#endif
