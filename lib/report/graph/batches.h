/* Formatting batches of entries on several threads, and writing them in order. */
#ifndef PROF_REPORT_GRAPH_BATCHES_H
#define PROF_REPORT_GRAPH_BATCHES_H
#include "report/graph/view.h"

/* This is called on several threads at once. @arcs is scratch space of the calling thread. */
typedef void entry_printer(const void *context, size_t entry, struct graph_arcs *arcs,
			   struct output *out);

/* Have @print lay out each entry that is shown. They reach @out in order. */
void graph_print_batches(const struct graph_view *view, entry_printer *print, const void *context,
			 struct output *out);

#endif
