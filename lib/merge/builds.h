/* What the inputs of a merge say about their builds, and whether that proves any two different. */
#ifndef PROF_MERGE_BUILDS_H
#define PROF_MERGE_BUILDS_H
#include "base/table.h"
#include "stream/tally.h"

/* Load addresses differ by multiples of this. */
#define LOAD_PAGE 4096

/* Empty when zeroed. */
struct builds {
	/* Each distinct claim once: a module with a build id, or with the range of its text. */
	struct strings keys;
	VEC(struct build_claim {
		struct str module;
		struct str build_id;
		uint64_t low;
		uint64_t length;
		const char *path; /* the input that made the claim; of several, the first by name */
	})
	claims;
};

/* @path must outlive @builds. */
void builds_add_id(struct builds *builds, struct str module, struct str build_id, const char *path);
void builds_add_text(struct builds *builds, const struct histogram *text, const char *path);
void builds_add_all(struct builds *builds, const struct builds *more);

/* Fail, naming two inputs, if they are of different builds. Nothing may be added afterwards. */
int builds_check(struct builds *builds, struct error *err);
void builds_free(struct builds *builds);

/* Check only the modules of @tally that have addresses without names. @path is for the message. */
int builds_check_unnamed(const struct tally *tally, const char *path, struct error *err);

#endif
