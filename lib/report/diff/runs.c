#include "report/diff/runs.h"

#include <dirent.h>

#include "analysis/propagate.h"
#include "report/diff/units.h"
#include "stream/clocks.h"

/* The limits of an ordinary run, in median runs. A busy machine makes runs longer, not shorter. */
#define SHORTEST_RUN 0.5
#define LONGEST_RUN 4
/* Sampling noise must be at most this likely to explain an outlier. */
#define OUTLIER_P_VALUE 1e-6

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int list_runs(struct paths *runs, const char *path, struct error *err)
{
	struct dirent **entries;
	int n = strcmp(path, "-") ? scandir(path, &entries, is_visible, alphasort) : -1;

	/* If it cannot be read at all, whoever opens it will say why. */
	if (n < 0) {
		vec_add(&runs->list, path);
		return 0;
	}
	for (int i = 0; i < n; i++) {
		vec_add(&runs->list, arena_printf(&runs->arena, "%s%s%s", path,
						  str_ends(str_of(path), STR("/")) ? "" : "/",
						  entries[i]->d_name)
					     .p);
		free(entries[i]);
	}
	free(entries);
	return n ? 0 : error_set(err, "%s: the directory holds no runs", path);
}

/* Run @run, counted from 0, has brought the figure to @now. Record its gain, times @scale. */
static void series_add(struct series *series, size_t run, amount_t now, double scale)
{
	/* A total that is estimated from arcs can fall when a run brings other calls. */
	double gain = now >= series->so_far ? to_double(now - series->so_far)
					    : -to_double(series->so_far - now);

	moments_pad(&series->moments, run);
	moments_add(&series->moments, gain * scale);
	series->so_far = now;
}

static void series_scale(struct series *series, uint64_t factor, bool is_share)
{
	series->so_far *= factor;
	if (is_share)
		return;
	series->moments.mean *= (double)factor;
	series->moments.squares *= (double)factor * (double)factor;
}

/* A measure changes to nanoseconds when a run has another clock. Convert the earlier runs too. */
static void change_to_nanoseconds(struct measure_series *series, bool shares)
{
	uint64_t factor = clock_nanoseconds(series->unit);

	series_scale(&series->sum, factor, false);
	vec_each(sum, &series->run_sums)
		*sum *= (double)factor;
	vec_each(node, &series->nodes) {
		series_scale(&node->self, factor, shares);
		series_scale(&node->total, factor, shares);
	}
}

static void add_measure(struct diff_runs *runs, const struct call_graph *graph,
			const struct measure *measure)
{
	struct measure_series *series = &runs->measures.v[measure - graph->profile->measures.v];

	if (series->unit.len && !str_eq(series->unit, measure->unit.name))
		change_to_nanoseconds(series, runs->shares);
	series->unit = measure->unit.name;

	amount_t whole_run = measure->sum - series->sum.so_far;
	double scale = runs->shares && whole_run ? 1 / to_double(whole_run) : 1;

	series_add(&series->sum, runs->paths.list.n, measure->sum, 1);
	vec_extend(&series->run_sums, runs->paths.list.n);
	vec_add(&series->run_sums, to_double(whole_run));
	vec_extend(&series->nodes, graph->profile->nodes.n);
	for (size_t i = 0; i < series->nodes.n; i++) {
		struct node_series *node = &series->nodes.v[i];

		series_add(&node->self, runs->paths.list.n, measure_cost(measure, i).self, scale);
		series_add(&node->total, runs->paths.list.n, call_graph_total(graph, measure, i),
			   scale);
	}
}

void runs_add(struct diff_runs *runs, const struct profile *profile, const char *path)
{
	struct call_graph graph;

	call_graph_init(&graph, profile);
	vec_extend(&runs->measures, profile->measures.n);
	vec_each(measure, &profile->measures) {
		call_graph_propagate(&graph, measure);
		add_measure(runs, &graph, measure);
	}
	call_graph_free(&graph);
	vec_add(&runs->paths.list, arena_copy(&runs->paths.arena, str_of(path)).p);
}

const struct measure_series *runs_series(const struct diff_runs *runs,
					 const struct measure *measure)
{
	vec_each(series, &runs->measures) {
		if (str_eq(series->unit, measure->unit.name))
			return series;
	}
	return nullptr;
}

static int by_value(const void *a, const void *b)
{
	return COMPARE(*(const double *)a, *(const double *)b);
}

static double median_of(const double *values, size_t n)
{
	double *sorted =
		memcpy(mem_resize(nullptr, n, sizeof(*values)), values, n * sizeof(*values));

	qsort(sorted, n, sizeof(*sorted), by_value);

	double median = sorted[n / 2];

	free(sorted);
	return median;
}

bool runs_warn_of_outliers(const struct diff_runs *runs, const struct measure *measure,
			   const struct error *err)
{
	const struct measure_series *series = runs_series(runs, measure);

	if (!series || runs->shares || !measure->sum || !measure->samples)
		return false;

	double median = median_of(series->run_sums.v, series->run_sums.n);
	double period = mean_period(measure->sum, measure->samples);
	bool found = false;

	for (size_t i = 0; median > 0 && i < series->run_sums.n; i++) {
		double sum = series->run_sums.v[i];

		if ((sum >= SHORTEST_RUN * median && sum <= LONGEST_RUN * median) ||
		    noise_in_time(sum / period, 1, median / period, 1) > OUTLIER_P_VALUE)
			continue;
		error_warn(err,
			   "%s has %.0f%% of the %.*s of the median run, and distorts the means",
			   runs->paths.list.v[i], 100 * sum / median,
			   STR_BRIEF(display_of(measure->unit.name).name));
		found = true;
	}
	return found;
}

void runs_free(struct diff_runs *runs)
{
	vec_each(measure, &runs->measures) {
		vec_free(&measure->run_sums);
		vec_free(&measure->nodes);
	}
	paths_free(&runs->paths);
	vec_free(&runs->measures);
}
