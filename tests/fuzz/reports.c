/* The reports on a stream, each under options that the dice choose. */
#include "fuzz.h"
#include "report/diff/gate.h"
#include "report/diff/print.h"
#include "report/explain.h"
#include "report/flame/svg.h"
#include "report/flat.h"
#include "report/graph/graph.h"
#include "report/histo/histo.h"
#include "sink/buckets.h"

struct job {
	struct trial *trial;
	struct str text;
	struct profile_options options;
	struct output out;
	struct error err;
};

/* @sink leads to @profile. */
static bool fill(struct job *job, struct str text, struct sink *sink, struct profile *profile)
{
	if (feed(text, sink, &job->err) < 0 || profile_finish(profile, &job->err) < 0)
		return false;
	explain_profile(profile, &job->err);
	return true;
}

/* What to compare @text with: its first lines. */
static struct str older(struct str text)
{
	text.len = text.len * 3 / 4;
	while (text.len && text.p[text.len - 1] != '\n')
		text.len--;
	return text;
}

static void flat(struct job *job)
{
	static const enum breakdown breakdowns[] = { NO_BREAKDOWN, BREAKDOWN_BY_LABEL,
						     BREAKDOWN_TOTALS_BY_LABEL };
	struct flat_options options = { .columns = roll(job->trial, 120) };
	struct profile profile;

	job->options.breakdown = breakdowns[roll(job->trial, ARRAY_SIZE(breakdowns))];
	job->options.breakdown_key = FILE_LABEL;
	options.layout = roll(job->trial, FLAT_BSD + 1);
	options.tsv = roll(job->trial, 2);
	options.order = roll(job->trial, ORDER_NAME + 1);
	options.zeros = roll(job->trial, 2);
	options.top = roll(job->trial, 2) ? 0 : 3;
	profile_init(&profile, &job->options);
	if (fill(job, job->text, &profile.sink, &profile))
		flat_report(&profile, &options, &job->out);
	profile_free(&profile);
}

static void graph(struct job *job)
{
	struct graph_options options = { .columns = roll(job->trial, 120) };
	struct profile profile;

	job->options.stack_edges = true;
	options.layout = roll(job->trial, GRAPH_DOT + 1);
	options.zeros = roll(job->trial, 2);
	options.top = roll(job->trial, 2) ? 0 : 3;
	options.depth = roll(job->trial, 4) ? SIZE_MAX : 1;
	profile_init(&profile, &job->options);
	if (fill(job, job->text, &profile.sink, &profile))
		graph_report(&profile, &options, &job->out, &job->err);
	profile_free(&profile);
}

static void histo(struct job *job)
{
	struct histo_options options = { .columns = 1 + roll(job->trial, 120) };
	struct buckets buckets;
	struct profile profile;

	options.tsv = roll(job->trial, 2);
	options.map = roll(job->trial, 2);
	options.by_name = roll(job->trial, 2);
	options.top = roll(job->trial, 2) ? 0 : 3;
	if (options.map) {
		job->options.by = BY_ADDRESS;
		job->options.breakdown = BREAKDOWN_BY_FUNCTION;
	}
	profile_init(&profile, &job->options);
	buckets_init(&buckets, 1 + roll(job->trial, 64), KEEP_FUNCTION, &profile.sink);
	if (fill(job, job->text, options.map ? &buckets.sink : &profile.sink, &profile))
		histo_report(&profile, &options, &job->out);
	buckets_free(&buckets);
	profile_free(&profile);
}

static void flame(struct job *job)
{
	struct flame_options options = {};
	bool compared = roll(job->trial, 2);
	struct flame_tree tree;
	int rc = 0;

	options.shares = compared && roll(job->trial, 2);
	options.icicle = roll(job->trial, 2);
	flame_tree_init(&tree, &job->options, compared);
	for (enum side side = compared ? OLD : NEW; !rc && side < SIDES; side++) {
		rc = feed(side == OLD ? older(job->text) : job->text, &tree.sink, &job->err);
		rc = rc ? rc : flame_tree_finish(&tree, &job->err);
	}
	if (!rc)
		flame_svg(&tree, &options, &job->out);
	flame_tree_free(&tree);
}

static void diff(struct job *job)
{
	struct diff_options options = {};
	struct diff_layout layout = { .tsv = roll(job->trial, 2) };
	struct profile profiles[SIDES];
	struct diff changes = {};

	layout.markdown = !layout.tsv && roll(job->trial, 2);
	layout.columns = roll(job->trial, 120);
	options.order = roll(job->trial, FIGURES);
	options.shares = roll(job->trial, 2);
	profile_init(&profiles[OLD], &job->options);
	profile_init(&profiles[NEW], &job->options);
	if (fill(job, older(job->text), &profiles[OLD].sink, &profiles[OLD]) &&
	    fill(job, job->text, &profiles[NEW].sink, &profiles[NEW]) &&
	    !diff_init(&changes, profiles, &options, &job->err)) {
		diff_regressed(&changes, 1, &job->err);
		diff_print(&changes, &layout, &job->out);
	}
	diff_free(&changes);
	profile_free(&profiles[OLD]);
	profile_free(&profiles[NEW]);
}

void report_stream(struct trial *trial, struct str text)
{
	static void (*const reports[])(struct job *job) = { flat, graph, histo, flame, diff };

	for (size_t i = 0; i < ARRAY_SIZE(reports); i++) {
		struct job job = { .trial = trial, .text = text };

		job.options.by = roll(trial, 2) ? BY_FUNCTION : roll(trial, BY_ADDRESS + 1);
		job.options.fold_templates = roll(trial, 2);
		job.options.strip_clones = roll(trial, 2);
		reports[i](&job);
		output_free(&job.out);
	}
	filter_stream(trial, text);
}
