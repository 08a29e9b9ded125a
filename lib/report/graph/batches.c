#include "report/graph/batches.h"

#include <pthread.h>

#include "base/parallel.h"

enum {
	BATCH_LINES = 4096,
	WORKERS = 4,
};

struct printing {
	const struct graph_view *view;
	entry_printer *print;
	const void *context;
	struct output *out;
	VEC(size_t) starts; /* the first entry of each batch, and the end */
	struct print_worker {
		alignas(64) struct output text;
		struct graph_arcs arcs;
	} workers[WORKERS];
	pthread_mutex_t lock;
	pthread_cond_t turn_passed;
	size_t turn; /* the batch that is to be written next */
};

static void print_batch(void *context, unsigned worker, size_t batch)
{
	struct printing *printing = context;
	struct print_worker *self = &printing->workers[worker];

	self->text.buffer.n = 0;
	for (size_t i = printing->starts.v[batch]; i < printing->starts.v[batch + 1]; i++) {
		if (printing->view->entries.v[i].shown)
			printing->print(printing->context, i, &self->arcs, &self->text);
	}
	pthread_mutex_lock(&printing->lock);
	while (printing->turn != batch)
		pthread_cond_wait(&printing->turn_passed, &printing->lock);
	output_str(printing->out, output_bytes(&self->text));
	printing->turn++;
	pthread_cond_broadcast(&printing->turn_passed);
	pthread_mutex_unlock(&printing->lock);
}

void graph_print_batches(const struct graph_view *view, entry_printer *print, const void *context,
			 struct output *out)
{
	struct printing printing = { view,
				     print,
				     context,
				     out,
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .turn_passed = PTHREAD_COND_INITIALIZER };

	for (size_t i = 0, lines = BATCH_LINES; i < view->entries.n; i++) {
		if (lines >= BATCH_LINES) {
			vec_add(&printing.starts, i);
			lines = 0;
		}

		size_t arcs = graph_degree(view, CALLERS, i) + graph_degree(view, CALLEES, i);

		lines += view->entries.v[i].shown ? 2 + arcs : 0;
	}
	vec_add(&printing.starts, view->entries.n);
	parallel_for(printing.starts.n - 1, MIN(parallel_processors(), WORKERS), print_batch,
		     &printing);
	for (size_t i = 0; i < WORKERS; i++) {
		output_free(&printing.workers[i].text);
		graph_arcs_free(&printing.workers[i].arcs);
	}
	vec_free(&printing.starts);
}
