/* The sink that gives frames their functions, lines and inlined calls. */
#ifndef PROF_SYMBOLIZE_SYMBOLIZE_H
#define PROF_SYMBOLIZE_SYMBOLIZE_H
#include "stream/record.h"
#include "symbolize/search.h"

struct symbolize_options {
	bool lines;
	bool inlines;	      /* needs `lines` */
	bool no_system_lines; /* skip /usr/lib/debug, whose files are slow to inflate */
};

struct symbolizer;

/* It feeds @next. All three arguments must outlive it. */
struct symbolizer *symbolizer_create(struct search *search, const struct symbolize_options *options,
				     struct sink *next);
void symbolizer_destroy(struct symbolizer *symbolizer);

struct sink *symbolizer_sink(struct symbolizer *symbolizer);

/* Call it after the last record: some are held back until then. */
int symbolizer_finish(struct symbolizer *symbolizer, struct error *err);

#endif
