/*
 * Call-chain clustering: an order of functions that keeps hot callers and callees together. The
 * method is from Ottoni and Maher, "Optimizing Function Placement for Large-Scale Data-Center
 * Applications" (CGO 2017).
 *
 * Each function starts in a cluster of its own. From the hottest function down, a function's
 * cluster is appended to that of its most frequent caller, unless the result would be larger than
 * a page or much colder for its size. The clusters are then sorted by heat per byte.
 */
#ifndef PROF_ENCODE_ORDER_CLUSTERS_H
#define PROF_ENCODE_ORDER_CLUSTERS_H
#include "base/table.h"

struct order_function {
	uint64_t size;	 /* in bytes; not 0 */
	double heat;	 /* 0 if it never ran */
	uint32_t caller; /* the index of its most frequent caller, or NO_ID */
};

/* Fill @order with the indexes of the @n functions, hottest first. Ties go to the lower index. */
void order_by_clusters(const struct order_function *functions, size_t n, uint32_t *order);

#endif
