#include "report/diff/callers.h"

#include "analysis/propagate.h"

/* A caller with this share of all samples, such as main(), narrows nothing down. */
#define NEARLY_EVERYTHING 0.99

/* Code that is not the user's. The names serve where it is inlined or linked statically. */
static const char *const system_code[] = {
	"module=[[]*",
	"module=/lib*/*",
	"module=/usr/lib*/*",
	"module=libc.so*",
	"module=libm.so*",
	"module=libstdc++.so*",
	"module=libc++.so*",
	"[[]*",
	"_[_A-Z]*",
	"_start",
	"_int_*",
	"malloc",
	"calloc",
	"realloc",
	"free",
	"sysmalloc",
	"strdup",
	"operator new*",
	"operator delete*",
	"std::*",
	"__gnu_cxx::*",
	"core::*",
	"alloc::*",
	"runtime.*",
	"java/*",
	"java.*",
};

static bool is_users_code(const struct profile *profile, const struct node *node)
{
	struct pattern_target target = { .function = node->name,
					 .module = node_module(profile, node) };

	for (size_t i = 0; i < ARRAY_SIZE(system_code); i++) {
		struct pattern pattern = pattern_parse(system_code[i]);

		if (pattern_matches(&pattern, &target))
			return false;
	}
	return true;
}

/* The edges of both profiles together. Nodes go by their numbers in diff->matches. */
struct edge_growth {
	struct pairs edges; /* callee and caller */
	VEC(double) growth; /* by edge */
};

/* An array of @n times NO_ID. The caller frees it. */
static uint32_t *no_ids(size_t n)
{
	return memset(mem_resize(nullptr, n, sizeof(uint32_t)), 0xff, n * sizeof(uint32_t));
}

/* Add the time through each edge of @side, counting the old as negative. */
static void add_edges(struct edge_growth *all, const struct diff *diff,
		      const struct diff_table *table, enum side side)
{
	const struct profile *profile = &diff->profiles[side];
	const struct measure *measure = table->measures[side];
	double whole = to_double(diff->options.shares ? AMOUNT_ONE : table->sum.value[side]);
	double scale = (side == OLD ? -whole : whole) / to_double(MAX(measure->sum, 1));
	uint32_t *match_of = no_ids(profile->nodes.n);
	struct call_graph graph;

	for (uint32_t i = 0; i < diff->matches.n; i++) {
		if (diff->matches.v[i].node[side] != NO_ID)
			match_of[diff->matches.v[i].node[side]] = i;
	}
	call_graph_init(&graph, profile);
	call_graph_propagate(&graph, measure);
	vec_each(edge, &profile->edges) {
		/* The part of a line that the patterns reject is in no match. */
		if (match_of[edge->callee] == NO_ID || match_of[edge->caller] == NO_ID)
			continue;

		struct edge_cost measured =
			measure_edge_cost(measure, (size_t)(edge - profile->edges.v));
		struct edge_cost estimated = call_graph_share(&graph, edge);
		uint32_t id =
			pairs_add(&all->edges, match_of[edge->callee], match_of[edge->caller]);

		vec_extend(&all->growth, (size_t)id + 1);
		all->growth.v[id] += to_double(measured.self + measured.children + estimated.self +
					       estimated.children) *
				     scale;
	}
	call_graph_free(&graph);
	free(match_of);
}

/* By node: the caller that passes on most of its growth, or NO_ID. The caller frees them. */
static uint32_t *main_callers(const struct diff *diff, const struct diff_table *table)
{
	uint32_t *callers = no_ids(diff->matches.n);
	double *greatest = mem_zero(diff->matches.n, sizeof(*greatest));
	struct edge_growth all = {};

	for (enum side side = OLD; side < SIDES; side++)
		add_edges(&all, diff, table, side);
	for (size_t i = 0; i < all.growth.n; i++) {
		struct pair edge = all.edges.keys.v[i];

		if (edge.a != edge.b && all.growth.v[i] > greatest[edge.a]) {
			greatest[edge.a] = all.growth.v[i];
			callers[edge.a] = (uint32_t)edge.b;
		}
	}
	pairs_free(&all.edges);
	vec_free(&all.growth);
	free(greatest);
	return callers;
}

size_t growing_callers(const struct diff *diff, const struct diff_table *table,
		       const struct diff_row *row, struct str callers[static MOST_CALLERS])
{
	const struct profile *profile = &diff->profiles[NEW];
	const struct measure *measure = table->measures[NEW];
	uint32_t *caller_of = main_callers(diff, table), at = 0;
	bool *visited = mem_zero(diff->matches.n, sizeof(*visited));
	size_t n = 0;

	/* The row grew, so its node is that of the new profile. */
	while (diff->matches.v[at].node[NEW] != (size_t)(row->node - profile->nodes.v))
		at++;
	for (visited[at] = true; n < MOST_CALLERS; visited[at] = true) {
		at = caller_of[at];
		if (at == NO_ID || visited[at])
			break;

		/* The edge grew, so the new profile has this caller. */
		uint32_t id = diff->matches.v[at].node[NEW];

		if (n && to_double(measure_cost(measure, id).seen) >=
				 NEARLY_EVERYTHING * to_double(measure->sum))
			break;
		if (is_users_code(profile, &profile->nodes.v[id]))
			callers[n++] = profile->nodes.v[id].name;
	}
	free(visited);
	free(caller_of);
	return n;
}
