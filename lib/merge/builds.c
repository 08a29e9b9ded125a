#include "merge/builds.h"

#include <inttypes.h>

#include "base/output.h"

static void add_claim(struct builds *builds, struct build_claim claim)
{
	struct output key = {};
	/* Where the main program was loaded is no part of its build. */
	uint64_t place = claim.module.len ? claim.low : claim.low % LOAD_PAGE;

	output_str(&key, claim.module);
	output_str(&key, claim.build_id);
	output_printf(&key, " %zu %" PRIx64 " %" PRIx64, claim.module.len, place, claim.length);

	uint32_t id = strings_add(&builds->keys, output_bytes(&key));

	output_free(&key);
	claim.module.p = builds->keys.keys.v[id].p;
	claim.build_id.p = claim.module.p + claim.module.len;
	if (id == builds->claims.n)
		vec_add(&builds->claims, claim);
	else if (strcmp(claim.path, builds->claims.v[id].path) < 0)
		builds->claims.v[id] = claim;
}

void builds_add_id(struct builds *builds, struct str module, struct str build_id, const char *path)
{
	add_claim(builds,
		  (struct build_claim){ .module = module, .build_id = build_id, .path = path });
}

void builds_add_text(struct builds *builds, const struct histogram *text, const char *path)
{
	add_claim(builds, (struct build_claim){ .module = text->module,
						.low = text->low,
						.length = text->high - text->low,
						.path = path });
}

void builds_add_all(struct builds *builds, const struct builds *more)
{
	vec_each(claim, &more->claims)
		add_claim(builds, *claim);
}

/* Claims about modules of one base name come together: first ranges of text, then build ids. */
static int by_module(const void *left, const void *right)
{
	const struct build_claim *a = left, *b = right;
	int order = str_cmp(str_basename(a->module), str_basename(b->module));

	order = order ? order : COMPARE(a->build_id.len > 0, b->build_id.len > 0);
	order = order ? order : COMPARE(a->low, b->low);
	order = order ? order : str_cmp(a->module, b->module);
	order = order ? order : COMPARE(a->length, b->length);
	return order ? order : str_cmp(a->build_id, b->build_id);
}

/*
 * Whether two ranges of text prove two builds. Ranges that do not overlap may be two parts of one
 * firmware image, unless they lie above 4 GiB, where only a loader puts a program.
 */
static bool texts_differ(const struct build_claim *a, const struct build_claim *b)
{
	bool same = a->length == b->length && a->low % LOAD_PAGE == b->low % LOAD_PAGE;

	return !same && (b->low - a->low < a->length || b->low >> 32);
}

static int refuse(const struct build_claim *a, const struct build_claim *b, struct error *err)
{
	if (a->length)
		error_set(err, "their text has %" PRIu64 " and %" PRIu64 " bytes", a->length,
			  b->length);
	else
		error_set(err, "%.*s has the build ids %.*s and %.*s",
			  STR_FMT(str_basename(a->module)), STR_FMT(a->build_id),
			  STR_FMT(b->build_id));
	if (!strcmp(a->path, b->path))
		error_prefix(err, "%s holds profiles of different builds", a->path);
	else
		error_prefix(err, "%s and %s are profiles of different builds", a->path, b->path);
	return error_set(err, "%s; symbolize each, then use prof-merge --by function or --by line",
			 err->text);
}

/*
 * @a and @b are about modules of one base name. Two libraries of one name in different directories
 * may differ. A main program, @is_main, is the same one wherever it lies.
 */
static bool conflict(const struct build_claim *a, const struct build_claim *b, bool is_main)
{
	if (b->length)
		return is_main && texts_differ(a, b);
	return (is_main || str_eq(a->module, b->module)) &&
	       build_ids_differ(a->build_id, b->build_id);
}

int builds_check(struct builds *builds, struct error *err)
{
	bool is_main = false; /* some claim of this base name is about text */

	vec_sort(&builds->claims, by_module);
	for (size_t i = 1; i < builds->claims.n; i++) {
		const struct build_claim *a = &builds->claims.v[i - 1], *b = &builds->claims.v[i];
		bool namesakes = str_eq(str_basename(a->module), str_basename(b->module));

		is_main = namesakes && (is_main || a->length);
		if (namesakes && conflict(a, b, is_main))
			return refuse(a, b, err);
	}
	return 0;
}

void builds_free(struct builds *builds)
{
	strings_free(&builds->keys);
	vec_free(&builds->claims);
}

int builds_check_unnamed(const struct tally *tally, const char *path, struct error *err)
{
	struct strings unnamed = {};
	struct builds builds = {};

	vec_each(frame, &tally->frames) {
		if (!frame->function.len && frame->address_kind != ADDRESS_NONE)
			strings_add(&unnamed, frame->module);
	}
	vec_each(fact, &tally->facts.list) {
		if (fact->kind == FACT_MODULE && fact->module.build_id.len &&
		    strings_find(&unnamed, fact->module.path) != NO_ID)
			builds_add_id(&builds, fact->module.path, fact->module.build_id, path);
		if (fact->kind == FACT_HISTOGRAM && fact->histogram.whole_text &&
		    strings_find(&unnamed, fact->histogram.module) != NO_ID)
			builds_add_text(&builds, &fact->histogram, path);
	}

	int rc = builds_check(&builds, err);

	strings_free(&unnamed);
	builds_free(&builds);
	return rc;
}
