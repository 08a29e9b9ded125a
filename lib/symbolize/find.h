/*
 * A module is looked for among the files that the user named, then in the user's directories, then
 * at its own path, and last in the caches that go by build id.
 */
#ifndef PROF_SYMBOLIZE_FIND_H
#define PROF_SYMBOLIZE_FIND_H
#include "symbolize/search.h"

/*
 * Find the binary of @module, and check it by build id or by date. Its symbols may not be loaded
 * yet. Finding none is no failure, and leaves the reason in @err. A file that the user named is a
 * failure if it is unreadable or another build.
 */
int search_find(struct search *search, const struct module_facts *module, struct found *found,
		struct error *err);

#endif
