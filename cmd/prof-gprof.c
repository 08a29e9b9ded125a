#include <unistd.h>

#include "gprof/reports.h"

static int print_reports(struct request *request, struct cli *cli)
{
	struct dataset data;
	unsigned reports = request->reports;
	struct view whole = { &data, request, .options.stack_edges = reports != REPORT_FLAT };

	view_init(&whole);

	int rc = dataset_load(&data, request,
			      dataset_can_bypass(request) ? &whole.profile.sink : nullptr, cli);

	if (!rc && !reports)
		reports = data.default_reports & ~request->suppressed;
	if (!rc && request->debug)
		rc = dataset_write(&data, request, false, STDERR_FILENO, &cli->err);
	if (!rc && reports & (REPORT_FLAT | REPORT_GRAPH))
		rc = print_timed(&whole, reports, cli);
	if (!rc && reports & REPORT_COUNTS)
		rc = print_counts(&data, request, cli);
	if (!rc && reports & REPORT_SOURCE)
		rc = print_source(&data, request, cli);
	if (!rc && reports & REPORT_FUNCTION_ORDER)
		rc = print_function_order(&data, request, cli, &cli->out);
	if (!rc && reports & REPORT_FILE_ORDER)
		rc = print_file_order(&data, request, cli);
	view_free(&whole);
	dataset_free(&data);
	return rc;
}

static int write_sum(struct request *request, struct cli *cli)
{
	struct pipeline pipeline = { .warnings = &request->warnings };

	pipeline_add(&pipeline, "prof-merge");
	pipeline_flag(&pipeline, request->format_option, request->format_option);
	pipeline_option(&pipeline, "-o", "gmon.sum");
	pipeline_arg(&pipeline, "--");
	for (char **path = request->profiles.v; *path; path++)
		pipeline_arg(&pipeline, *path);
	return pipeline_capture(&pipeline, cli, STDIN_FILENO, &cli->out);
}

int main(int argc, char **argv)
{
	struct request request;
	struct cli cli;

	pipeline_reserve_standard_fds();
	request_parse(&request, &cli, argc, argv);

	int rc = request.reports & REPORT_FILE_INFO ? print_file_info(&request, &cli) : 0;

	if (!rc &&
	    (!request.reports || request.reports & ~(unsigned)(REPORT_FILE_INFO | REPORT_SUM)))
		rc = print_reports(&request, &cli);
	/* This comes last, because gmon.sum may be one of the profiles. */
	if (!rc && request.reports & REPORT_SUM)
		rc = write_sum(&request, &cli);
	request_free(&request);
	return cli_finish(&cli, rc);
}
