#include "cli/reporting.h"
#include "report/histo/histo.h"
#include "report/histo/restream.h"
#include "report/histo/rounder.h"
#include "sink/buckets.h"
#include "stream/writer.h"

enum {
	OPT_WIDTH = OPT_FIRST_OWN,
	OPT_SORT,
	OPT_STREAM,
	OPT_WHOLE,
};

enum {
	USUAL_COLUMNS = 80,
	DEFAULT_MIN_PERCENT = 1,
};

static const struct cli_program program = {
	.name = "prof-histo",
	.may_write_stream = true,
	.operands = "[FILE...] [BINARY...]",
	.summary = "Assign samples to buckets, and draw them as bars.",
	.options =
		(const struct cli_option[]){
			OPTION_BY,
			{ OPT_WIDTH, "width", "BYTES",
			  "map the addresses, in buckets of this size" },
			{ 'p', "min", "PERCENT",
			  "add smaller rows into one (1; 0 for maps and labels)" },
			OPTION_TOP,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			{ OPT_SORT, "sort", "self|name", "what orders the rows" },
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			OPTION_COLUMNS,
			OPTION_FULL_NAMES,
			OPTION_TSV,
			{ OPT_STREAM, "stream", nullptr,
			  "print the reassigned records, not a report" },
			{ OPT_WHOLE, "whole", nullptr, "round their counts, and keep the total" },
			INPUT_OPTIONS,
			{},
		},
};

struct request {
	struct reporting reporting;
	struct inputs inputs;
	uint64_t width;
	const char *report_option; /* one that makes no sense with --stream */
	bool stream, whole;
	bool has_grouping, has_order, by_name;
};

static int write_stream(struct request *request, struct cli *cli)
{
	const struct profile_options *options = &request->reporting.profile;
	struct unit_filter units;
	struct coarsener coarsener;
	struct buckets buckets;
	struct tally tally;
	struct bin_rounder rounder;
	struct writer writer;

	cli_writes_stream(cli);
	tally_init(&tally);
	coarsener_init(&coarsener, options->by, &tally.sink);
	buckets_init(&buckets, request->width, KEEP_CALLERS, &tally.sink);
	writer_init(&writer, &cli->out);
	rounder_init(&rounder, &writer.sink);

	struct sink *grouper = request->width ? &buckets.sink : &coarsener.sink;
	int rc = inputs_read(&request->inputs, cli,
			     unit_filter_init(&units, options->unit, ALL_UNITS, grouper));

	if (!rc)
		rc = unit_filter_finish(&units, &cli->err);
	tally_sort(&tally);
	if (!rc)
		rc = restream(&tally, request->width, options->by,
			      request->whole ? &rounder.sink : &writer.sink, &cli->err);
	if (!rc)
		rounder_explain(&rounder, &cli->err);
	rounder_free(&rounder);
	buckets_free(&buckets);
	coarsener_free(&coarsener);
	unit_filter_free(&units);
	tally_free(&tally);
	return writer_close(&writer, rc);
}

static struct histo_options report_options(const struct request *request)
{
	const struct reporting *reporting = &request->reporting;
	bool is_series = request->width || reporting->profile.by == BY_LABEL;
	struct histo_options options = {
		.min_percent = reporting->min_percent,
		.top = reporting->top,
		.columns = reporting->columns ? reporting->columns : USUAL_COLUMNS,
		.by_name = request->has_order ? request->by_name : is_series,
		.map = request->width,
		.tsv = reporting->tsv,
	};

	if (options.min_percent < 0)
		options.min_percent = is_series || options.top ? 0 : DEFAULT_MIN_PERCENT;
	return options;
}

static int write_report(struct request *request, struct cli *cli)
{
	struct histo_options options = report_options(request);
	struct buckets buckets;
	struct profile profile;

	profile_init(&profile, &request->reporting.profile);
	buckets_init(&buckets, request->width, KEEP_FUNCTION, &profile.sink);

	int rc = inputs_read(&request->inputs, cli, request->width ? &buckets.sink : &profile.sink);

	if (!rc)
		rc = reporting_finish(&profile, &cli->err);
	if (!rc)
		histo_report(&profile, &options, &cli->out);
	buckets_free(&buckets);
	profile_free(&profile);
	return rc;
}

static void take_option(struct request *request, struct cli *cli, int key)
{
	request->stream |= key == OPT_STREAM;
	request->whole |= key == OPT_WHOLE;
	request->has_grouping |= key == OPT_BY;
	request->has_order |= key == OPT_SORT;
	if (key == OPT_WIDTH)
		request->width = cli_number(cli, 1, INT64_MAX);
	if (key == OPT_SORT)
		request->by_name = cli_choice(cli);
	if (key == OPT_TSV || key == OPT_MIN || key == OPT_TOP || key == OPT_ONLY ||
	    key == OPT_EXCLUDE || key == OPT_SORT || key == OPT_FOLD_TEMPLATES ||
	    key == OPT_WHOLE_NAMES)
		request->report_option = cli->option->name;
	reporting_option(&request->reporting, cli, key);
	inputs_option(&request->inputs, cli, key);
}

static void take_options(struct request *request, struct cli *cli)
{
	struct profile_options *profile = &request->reporting.profile;

	for (int key; (key = cli_next(cli));)
		take_option(request, cli, key == 'p' ? OPT_MIN : key);
	if (request->width && request->has_grouping && profile->by != BY_ADDRESS)
		cli_misuse(cli, "--width goes by address, so it takes no other --by");
	if (request->stream && request->report_option)
		cli_misuse(cli, "--stream takes none of a report's options, such as --%s",
			   request->report_option);
	if (request->stream && profile->by == BY_LABEL)
		cli_misuse(cli, "--stream groups frames, so it cannot go by a label");
	if (request->whole && !request->stream)
		cli_misuse(cli, "--whole goes with --stream");
	if (request->width) {
		profile->by = BY_ADDRESS;
		profile->breakdown = BREAKDOWN_BY_FUNCTION;
	}
	reporting_prepare(&request->reporting, cli, &request->inputs);
}

int main(int argc, char **argv)
{
	struct request request = { .reporting.min_percent = -1 };
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	take_options(&request, &cli);

	int rc = request.stream ? write_stream(&request, &cli) : write_report(&request, &cli);

	inputs_free(&request.inputs);
	reporting_free(&request.reporting);
	return cli_finish(&cli, rc);
}
