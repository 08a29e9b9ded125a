/*
 * The arcs of one caller usually come together, and then need no hash table. While a caller's edges
 * are the newest of all, it is joined to a callee exactly if the callee's newest incoming edge is
 * one of them. Only a caller that turns up again later has its edges hashed.
 */
#include "analysis/edges.h"

static void hash_edge(struct profile *profile, size_t id)
{
	const struct edge *edge = &profile->edges.v[id];

	table_insert(&profile->edge_index.table, hash_pair(edge->caller, edge->callee), id);
}

static uint32_t find_hashed(const struct profile *profile, uint32_t caller, uint32_t callee)
{
	struct table_probe probe = table_probe(hash_pair(caller, callee));
	uint32_t id;

	while ((id = table_next(&profile->edge_index.table, &probe)) != NO_ID) {
		if (profile->edges.v[id].caller == caller && profile->edges.v[id].callee == callee)
			break;
	}
	return id;
}

uint32_t profile_edge(struct profile *profile, uint32_t caller, uint32_t callee)
{
	struct edge_index *index = &profile->edge_index;

	vec_extend(&index->nodes, profile->nodes.n);

	struct node_edges *from = &index->nodes.v[caller], *to = &index->nodes.v[callee];

	if (!from->first_out) {
		from->first_out = (uint32_t)profile->edges.n + 1;
	} else if (!from->hashed && vec_last(&profile->edges)->caller != caller) {
		from->hashed = true;
		for (size_t id = from->first_out - 1; profile->edges.v[id].caller == caller; id++)
			hash_edge(profile, id);
	}

	uint32_t id = from->hashed			 ? find_hashed(profile, caller, callee)
		      : to->newest_in >= from->first_out ? to->newest_in - 1
							 : NO_ID;

	if (id != NO_ID)
		return id;
	if (profile->edges.n >= NO_ID / 2)
		out_of_memory();
	id = (uint32_t)profile->edges.n;
	vec_add(&profile->edges, (struct edge){ .caller = caller, .callee = callee });
	vec_add(&profile->is_arc, false);
	to->newest_in = id + 1;
	if (from->hashed)
		hash_edge(profile, id);
	return id;
}
