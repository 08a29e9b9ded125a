/* Finding the node of a frame. */
#ifndef PROF_ANALYSIS_NODES_H
#define PROF_ANALYSIS_NODES_H
#include "analysis/model.h"

/* The number of @frame's node, which is added if it is new. */
uint32_t profile_node(struct profile *profile, const struct frame *frame);
/* For BY_LABEL: the node of a record with the first frame @leaf. @label may be NULL. */
uint32_t profile_label_node(struct profile *profile, const struct frame *label,
			    const struct frame *leaf);
/* Arcs come by caller, so their callees lie all over memory. Start to fetch those of a batch. */
void profile_prefetch_callees(struct profile *profile, const struct record *records, size_t n);

/* By name, then module: the order that breaks ties in every report. */
int node_cmp(const struct profile *profile, const struct node *a, const struct node *b);

#endif
