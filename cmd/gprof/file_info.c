/* The summary of each profile that -i prints. */
#include <inttypes.h>
#include <unistd.h>

#include "base/escape.h"
#include "gprof/reports.h"

struct record_counts {
	struct sink sink;
	uint64_t histograms, arcs;
	bool has_blocks; /* a gmon file has one record for all of a program's blocks */
	bool bsd;
};

static int count_record(struct sink *sink, const struct record *rec, struct error *)
{
	struct record_counts *counts = container_of(sink, struct record_counts, sink);

	counts->arcs += rec->kind == RECORD_ARC;
	counts->has_blocks |= rec->kind == RECORD_BLOCK;
	return 0;
}

static int count_fact(struct sink *sink, const struct fact *fact, struct error *)
{
	struct record_counts *counts = container_of(sink, struct record_counts, sink);

	if (fact->kind == FACT_HISTOGRAM) {
		counts->histograms++;
		counts->bsd |= fact->histogram.origin == ORIGIN_BSD;
	}
	return 0;
}

static void print_count(struct output *out, uint64_t count, const char *kind)
{
	output_printf(out, "\t%" PRIu64 " %s record%s\n", count, kind, count == 1 ? "" : "s");
}

int print_file_info(struct request *request, struct cli *cli)
{
	for (char **path = request->profiles.v; *path; path++) {
		struct record_counts counts = { .sink = { .record = count_record,
							  .fact = count_fact } };
		struct pipeline pipeline = { .warnings = &request->warnings };

		pipeline_add(&pipeline, "prof-decode");
		pipeline_flag(&pipeline, request->format_option, request->format_option);
		pipeline_option(&pipeline, "--", *path);
		if (pipeline_read(&pipeline, cli, STDIN_FILENO, &counts.sink) < 0)
			return -1;

		struct str name = escape(&request->arena, str_of(*path));

		/* gprof counts BSD's formats as version 0. */
		output_printf(&cli->out, "File `%.*s' (version %d) contains:\n", STR_FMT(name),
			      !counts.bsd);
		print_count(&cli->out, counts.histograms, "histogram");
		print_count(&cli->out, counts.arcs, "call-graph");
		print_count(&cli->out, counts.has_blocks, "basic-block count");
	}
	return 0;
}
