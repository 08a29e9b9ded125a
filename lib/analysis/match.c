#include "analysis/match.h"

enum {
	/* Paths that are not equal are compared by no more than this many components. */
	MOST_COMPONENTS = 16,
};

/* A pairing of the paths in two tables. */
struct pairing {
	const struct strings *paths[SIDES];
	uint32_t *partner[SIDES]; /* by path: its number on the other side, or NO_ID */
};

/* For one key, the item on each side that has it. It is contested if a side has several. */
struct claim {
	uint32_t item[SIDES];
	bool taken[SIDES], contested;
};

struct claims {
	struct strings keys;
	VEC(struct claim) list;
};

/* Record that @item on @side has @key. Returns false if that was known. */
static bool claim(struct claims *claims, struct str key, enum side side, uint32_t item)
{
	uint32_t id = strings_add(&claims->keys, key);

	vec_extend(&claims->list, (size_t)id + 1);

	struct claim *entry = &claims->list.v[id];
	bool again = entry->taken[side] && entry->item[side] == item;

	entry->contested |= entry->taken[side] && !again;
	entry->taken[side] = true;
	entry->item[side] = item;
	return !again;
}

static bool is_one_to_one(const struct claim *entry)
{
	return entry->taken[OLD] && entry->taken[NEW] && !entry->contested;
}

static void claims_free(struct claims *claims)
{
	strings_free(&claims->keys);
	vec_free(&claims->list);
}

static void pair_up(struct pairing *pairing, uint32_t old, uint32_t new)
{
	pairing->partner[OLD][old] = new;
	pairing->partner[NEW][new] = old;
}

static struct str last_components(struct str path, size_t n)
{
	size_t start = path.len;

	while (start && (path.p[start - 1] != '/' || --n))
		start--;
	return str_from(path, start);
}

static void pair_by_components(struct pairing *pairing, size_t components)
{
	struct claims claims = {};

	for (enum side side = OLD; side < SIDES; side++) {
		const struct strings *paths = pairing->paths[side];

		for (uint32_t i = 0; i < paths->keys.n; i++) {
			if (pairing->partner[side][i] == NO_ID)
				claim(&claims, last_components(paths->keys.v[i], components), side,
				      i);
		}
	}
	vec_each(entry, &claims.list) {
		if (is_one_to_one(entry))
			pair_up(pairing, entry->item[OLD], entry->item[NEW]);
	}
	claims_free(&claims);
}

static struct pairing pair_paths(const struct strings *old, const struct strings *new)
{
	struct pairing pairing = { .paths = { old, new } };

	for (enum side side = OLD; side < SIDES; side++) {
		size_t n = pairing.paths[side]->keys.n;

		pairing.partner[side] = mem_resize(nullptr, n, sizeof(*pairing.partner[side]));
		for (size_t i = 0; i < n; i++)
			pairing.partner[side][i] = NO_ID;
	}
	pair_by_components(&pairing, SIZE_MAX);
	for (size_t components = MOST_COMPONENTS; components; components--)
		pair_by_components(&pairing, components);
	return pairing;
}

/* Number the paths of both sides together, so that partners get the same number. */
static uint64_t common_number(const struct pairing *pairing, enum side side, uint32_t path)
{
	if (side == OLD)
		return path;
	return pairing->partner[NEW][path] != NO_ID ? pairing->partner[NEW][path]
						    : pairing->paths[OLD]->keys.n + path;
}

/* Let each module without a partner claim its functions. Returns how many each module has. */
static size_t *claim_functions(struct claims *claims, const struct pairing *modules,
			       const struct profile *profile, enum side side)
{
	size_t *functions = mem_zero(profile->modules.keys.n, sizeof(*functions));

	vec_each(node, &profile->nodes) {
		struct str function = node_function(profile, node);

		if (!function.len)
			function = node->name;
		if (profile->options.by == BY_FILE)
			function = str_basename(function);
		if (modules->partner[side][node->module] == NO_ID &&
		    !str_eq(function, UNKNOWN_FUNCTION))
			functions[node->module] += claim(claims, function, side, node->module);
	}
	return functions;
}

/*
 * For a binary that was renamed. Two modules pair up if they share half of the functions of the
 * smaller, and neither does so with a third.
 */
static void pair_by_functions(struct pairing *modules, const struct profile *profiles)
{
	struct claims claims = {};
	size_t *old = claim_functions(&claims, modules, &profiles[OLD], OLD);
	size_t *new = claim_functions(&claims, modules, &profiles[NEW], NEW);
	size_t *shared = mem_zero(claims.list.n, sizeof(*shared));
	size_t *old_candidates = mem_zero(profiles[OLD].modules.keys.n, sizeof(size_t));
	size_t *new_candidates = mem_zero(profiles[NEW].modules.keys.n, sizeof(size_t));
	struct pairs module_pairs = {};
	VEC(struct pair) alike = {};

	vec_each(entry, &claims.list) {
		uint32_t a = entry->item[OLD], b = entry->item[NEW];

		if (is_one_to_one(entry) &&
		    ++shared[pairs_add(&module_pairs, a, b)] == (MIN(old[a], new[b]) + 1) / 2) {
			vec_add(&alike, (struct pair){ a, b });
			old_candidates[a]++;
			new_candidates[b]++;
		}
	}
	vec_each(pair, &alike) {
		if (old_candidates[pair->a] == 1 && new_candidates[pair->b] == 1)
			pair_up(modules, (uint32_t)pair->a, (uint32_t)pair->b);
	}
	vec_free(&alike);
	pairs_free(&module_pairs);
	free(new_candidates);
	free(old_candidates);
	free(shared);
	free(new);
	free(old);
	claims_free(&claims);
}

/* What tells @node from the other nodes of its module and source file, as a number. */
static uint64_t identity_in_file(const struct profile *profile, const struct node *node,
				 struct strings *names)
{
	struct node_place place = node_place(profile, node);

	if (profile->options.by == BY_MODULE || place.file)
		return place.line;
	return (uint64_t)1 << 32 | strings_add(names, node->name);
}

struct match *match_nodes(const struct profile profiles[static SIDES], size_t *n)
{
	struct strings names = {};
	VEC(struct match) matches = {};
	struct pairs keys = {};

	struct pairing modules = pair_paths(&profiles[OLD].modules, &profiles[NEW].modules);
	struct pairing files = pair_paths(&profiles[OLD].files, &profiles[NEW].files);

	pair_by_functions(&modules, profiles);
	for (enum side side = OLD; side < SIDES; side++) {
		const struct profile *profile = &profiles[side];

		for (uint32_t i = 0; i < profile->nodes.n; i++) {
			const struct node *node = &profile->nodes.v[i];
			uint64_t where =
				common_number(&modules, side, node->module) << 32 |
				common_number(&files, side, node_place(profile, node).file);

			if (node->hidden && has_hidden_twins(profile->options.by))
				continue;

			uint32_t id =
				pairs_add(&keys, where, identity_in_file(profile, node, &names));

			if (id == matches.n)
				vec_add(&matches, (struct match){ { NO_ID, NO_ID } });
			matches.v[id].node[side] = i;
		}
	}
	for (enum side side = OLD; side < SIDES; side++) {
		free(modules.partner[side]);
		free(files.partner[side]);
	}
	strings_free(&names);
	pairs_free(&keys);
	*n = matches.n;
	return matches.v;
}
