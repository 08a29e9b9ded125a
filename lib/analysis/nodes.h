/* Finding the node of a frame. */
#ifndef PROF_ANALYSIS_NODES_H
#define PROF_ANALYSIS_NODES_H
#include "analysis/model.h"

/* The number of @frame's node, which is added if it is new. */
uint32_t profile_node(struct profile *profile, const struct frame *frame);
/* For BY_LABEL: the node of a record with the first frame @leaf. @label may be null. */
uint32_t profile_label_node(struct profile *profile, const struct frame *label,
			    const struct frame *leaf);
/*
 * Start to fetch the nodes of a batch's first frames. Callees lie all over memory, as arcs come by
 * caller, and addresses all over the index.
 */
void profile_prefetch_nodes(struct profile *profile, const struct record *records, size_t n);

/* By name, then module: the order that breaks ties in every report. */
int node_cmp(const struct profile *profile, const struct node *a, const struct node *b);

#endif
