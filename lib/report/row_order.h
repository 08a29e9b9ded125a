/* Putting the rows of a report in order. */
#ifndef PROF_REPORT_ROW_ORDER_H
#define PROF_REPORT_ROW_ORDER_H
#include "analysis/profile.h"
#include "base/sort.h"

/* What --sort names. Figures go greatest first. */
enum row_order {
	ORDER_SELF,
	ORDER_TOTAL,
	ORDER_CALLS,
	ORDER_NAME,
};

/* A key for sort_keyed() that puts larger values first. The two greatest keys never occur. */
static inline uint64_t falling(u128 value)
{
	double number = to_double(value);
	uint64_t bits;

	memcpy(&bits, &number, sizeof(bits));
	return ~bits - 2;
}

/* A sort_level that puts nodes of @profile in the order of node_cmp(), eight bytes at a time. */
bool name_level(const void *profile, struct keyed *items, size_t n, size_t level);

/* All the nodes, in that order. The caller frees them. */
struct keyed *nodes_by_name(const struct profile *profile);

/* Natural order: numbers and addresses by value, and "rank9" before "rank10". */
int node_natural_cmp(const struct profile *profile, const struct node *a, const struct node *b);

#endif
