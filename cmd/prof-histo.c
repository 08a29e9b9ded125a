#include "cli/reporting.h"
#include "cli/terminal.h"
#include "report/explain.h"
#include "report/histo/histo.h"
#include "report/histo/restream.h"
#include "report/histo/rounder.h"
#include "sink/unit_filter.h"
#include "stream/writer.h"

enum {
	OPT_WIDTH = OPT_FIRST_OWN,
	OPT_STREAM,
	OPT_WHOLE,
	OPT_COLUMNS,
};

enum {
	MOST_COLUMNS = 10000,
	DEFAULT_MIN_PERCENT = 1,
};

static const struct cli_program program = {
	.name = "prof-histo",
	.may_write_stream = true,
	.operands = "[FILE...]",
	.summary = "Assign the samples of a stream to buckets, and draw them as bars.",
	.options =
		(const struct cli_option[]){
			OPTION_BY,
			{ OPT_WIDTH, "width", "BYTES",
			  "map the addresses, in buckets of this size" },
			{ 'p', "min", "PERCENT", "add smaller rows into one (1, or 0 in a map)" },
			OPTION_UNIT,
			OPTION_FOLD_TEMPLATES,
			{ OPT_COLUMNS, "columns", "N", "fit this width, not the terminal's" },
			OPTION_TSV,
			{ OPT_STREAM, "stream", NULL,
			  "print the reassigned records, not a report" },
			{ OPT_WHOLE, "whole", NULL, "round their counts, and keep the total" },
			{ 0 },
		},
};

static int write_stream(struct cli *cli, const struct bucket_options *options, const char *unit,
			bool whole)
{
	struct buckets buckets;
	struct unit_filter units;
	struct tally tally;
	struct rounder rounder;
	struct writer writer;

	cli_writes_stream(cli);
	tally_init(&tally);
	buckets_init(&buckets, options, &tally.sink);
	writer_init(&writer, &cli->out);
	rounder_init(&rounder, &writer.sink);

	int rc = cli_read_streams(cli, unit_filter_init(&units, unit, ALL_UNITS, &buckets.sink));

	if (!rc)
		rc = unit_filter_finish(&units, &cli->err);
	tally_sort(&tally);
	if (!rc)
		rc = restream(&tally, options, whole ? &rounder.sink : &writer.sink, &cli->err);
	if (!rc)
		rounder_explain(&rounder, &cli->err);
	rounder_free(&rounder);
	buckets_free(&buckets);
	unit_filter_free(&units);
	tally_free(&tally);
	return writer_close(&writer, rc);
}

static int write_report(struct cli *cli, struct profile_options grouping, uint64_t width,
			const struct histo_options *options)
{
	struct buckets buckets;
	struct profile profile;

	if (width) {
		grouping.by = BY_ADDRESS;
		grouping.breakdown = BREAKDOWN_BY_FUNCTION;
	}
	profile_init(&profile, &grouping);
	buckets_init(&buckets, &(struct bucket_options){ .width = width, .keep_function = true },
		     &profile.sink);

	int rc = cli_read_streams(cli, width ? &buckets.sink : &profile.sink);

	if (!rc)
		rc = profile_finish(&profile, &cli->err);
	if (!rc) {
		explain_profile(&profile, &cli->err);
		histo_report(&profile, options, &cli->out);
	}
	buckets_free(&buckets);
	profile_free(&profile);
	return rc;
}

int main(int argc, char **argv)
{
	struct reporting reporting = { .min_percent = -1 };
	struct bucket_options buckets = { 0 };
	struct histo_options options = { 0 };
	bool stream = false, whole = false, grouped = false;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	options.columns = terminal_width(&cli);
	for (int key; (key = cli_next(&cli));) {
		stream |= key == OPT_STREAM;
		whole |= key == OPT_WHOLE;
		grouped |= key == OPT_BY;
		if (key == OPT_WIDTH)
			buckets.width = cli_number(&cli, 1, INT64_MAX);
		if (key == OPT_COLUMNS)
			options.columns = cli_number(&cli, 1, MOST_COLUMNS);
		reporting_option(&reporting, &cli, key == 'p' ? OPT_MIN : key);
	}
	buckets.by = reporting.profile.by;
	if (buckets.width && grouped && buckets.by != BY_ADDRESS)
		cli_misuse(&cli, "--width goes by address, so it takes no other --by");
	if (stream &&
	    (reporting.tsv || reporting.min_percent >= 0 || reporting.profile.fold_templates))
		cli_misuse(&cli, "--stream takes none of --tsv, --min and --fold-templates");
	if (whole && !stream)
		cli_misuse(&cli, "--whole goes with --stream");
	if (stream)
		return cli_finish(&cli,
				  write_stream(&cli, &buckets, reporting.profile.unit, whole));
	options.map = buckets.width;
	options.tsv = reporting.tsv;
	options.min_percent = reporting.min_percent;
	if (options.min_percent < 0)
		options.min_percent = options.map ? 0 : DEFAULT_MIN_PERCENT;
	return cli_finish(&cli, write_report(&cli, reporting.profile, buckets.width, &options));
}
