/* Names in the columns of a table, made to fit. */
#ifndef PROF_REPORT_COLUMNS_H
#define PROF_REPORT_COLUMNS_H
#include "analysis/profile.h"

/* The width that is left of @columns after @used. If @columns is 0, lines have no limit. */
size_t columns_left(size_t columns, size_t used);

/* Each of these prints at most @width columns. */

/* A function's name, shortened by name_fit(). */
void print_function_name(struct output *out, struct str name, size_t width);
/* The name of @node. A line or an address is followed by its function, in parentheses. */
void print_node_name(struct output *out, const struct profile *profile, const struct node *node,
		     size_t width);

/* Two spaces, and then @text padded to @width columns. Longer text loses its start. */
void column_left(struct output *out, struct str text, size_t width);
/* The same for the base name of a module, which loses its end: that is mostly a version. */
void column_module(struct output *out, struct str name, size_t width);

/* The base name of @node's module, or "-" for the main program. */
struct str node_module_name(const struct profile *profile, const struct node *node);
/* Whether the nodes are in several modules, so that a table needs a column for them. */
bool needs_module_column(const struct profile *profile);

#endif
