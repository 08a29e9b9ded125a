/*
 * One measure's call graph as the layouts see it: numbered entries, and the arcs of each. Nothing
 * in it depends on the order of the records.
 */
#ifndef PROF_REPORT_GRAPH_VIEW_H
#define PROF_REPORT_GRAPH_VIEW_H
#include "analysis/propagate.h"
#include "report/row_order.h"

/* A function, or a cycle as a whole. Its index number is its position plus one. */
struct graph_entry {
	struct str name; /* with its module, if that is needed to tell it from another */
	uint32_t id;	 /* of its node; for a cycle, of its component in `cycle_graph` */
	uint32_t cycle;	 /* the number of the cycle that it is or is in, or 0 */
	bool is_cycle;
	bool in_scope; /* neither excluded nor out of reach */
	bool shown;
};

struct graph_figures {
	amount_t self, children;
	count_t calls;	   /* from other functions; for a cycle, from outside */
	count_t own_calls; /* from itself; for a cycle, from one member to another */
};

enum graph_side {
	CALLERS,
	CALLEES,
};

struct graph_link {
	uint32_t edge;
	uint32_t other; /* the entry at its far end */
};

struct graph_view {
	const struct profile *profile;
	const struct call_graph *graph; /* of the arcs, along which time is propagated */
	/*
	 * The graph whose components are shown as cycles. It is `all_edges` if there are stacks or
	 * inlined calls, which can close cycles that arcs do not. Otherwise it is `graph`.
	 */
	const struct call_graph *cycle_graph;
	struct call_graph all_edges;
	const struct measure *measure;
	VEC(struct graph_entry) entries; /* by falling time */
	VEC(uint32_t) cycles;		 /* their entries, by number */
	uint32_t *entry_of;		 /* by node */
	uint32_t *by_name;		 /* the entries of all nodes */
	/* The edges on a side of entry e are links[first[e]] up to links[first[e + 1]]. */
	struct graph_index {
		uint32_t *first;
		struct graph_link *links;
	} sides[2];
	amount_t *inlined; /* by component: its time in inlined code. Null if there is none. */
	struct arena arena;
};

/* @graph has @measure propagated. @order is by self or total time. No entry is shown yet. */
void graph_view_init(struct graph_view *view, const struct call_graph *graph,
		     const struct measure *measure, enum row_order order);
void graph_view_free(struct graph_view *view);

struct graph_figures graph_figures(const struct graph_view *view, const struct graph_entry *entry);

/* Append "NAME <cycle 1> [5]", fitted to @width. The index is in parentheses if it is not shown. */
void graph_cite(const struct graph_view *view, const struct graph_entry *entry, size_t width,
		struct output *out);

static inline uint32_t graph_degree(const struct graph_view *view, enum graph_side side,
				    size_t entry)
{
	return view->sides[side].first[entry + 1] - view->sides[side].first[entry];
}

/* The time on the edge @id: what stacks or inlined frames measured, plus its share by calls. */
struct edge_cost graph_edge_cost(const struct graph_view *view, uint32_t id);

struct graph_arc {
	amount_t self, children;
	count_t calls;
	count_t all_calls; /* to the callee, or into its cycle */
	uint32_t other;	   /* the entry at the far end */
	bool inner;	   /* it is inside one function or cycle, so it is shown without time */
};

/* The arcs of one entry. Empty when zeroed, and may be filled again and again. */
struct graph_arcs {
	VEC(struct graph_arc) list;
	VEC(struct keyed) order;
};

/* Fill @arcs by falling time, then calls. Inner arcs come last, and a self-arc after them. */
void graph_arcs(const struct graph_view *view, size_t entry, enum graph_side side,
		struct graph_arcs *arcs);
/* The members of a cycle in the same way, each as an arc with its own figures. */
void graph_members(const struct graph_view *view, size_t entry, struct graph_arcs *arcs);
void graph_arcs_free(struct graph_arcs *arcs);

static inline const struct graph_arc *graph_arc_at(const struct graph_arcs *arcs, size_t i)
{
	return &arcs->list.v[arcs->order.v[i].item];
}

#endif
