#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "gprof/spool.h"
#include "gprof/stages.h"

/* One report that needs no look at the stream beforehand runs at the end of a plain pipeline. */
static bool is_direct(const struct request *request)
{
	return __builtin_popcount(request->reports) == 1 && !request->choices.n &&
	       !request->static_calls && !request->zeros;
}

/* From @spool, or straight from the profiles if that is negative. */
static int print_part(struct request *request, struct cli *cli, enum part part, int spool)
{
	struct pipeline pipeline = { 0 };

	if (output_flush(&cli->out, &cli->err) < 0)
		return -1;
	if (spool < 0)
		add_profile_stages(&pipeline, request);
	else
		lseek(spool, 0, SEEK_SET);
	add_report_stage(&pipeline, request, part);
	return pipeline_execute(&pipeline, spool < 0 ? STDIN_FILENO : spool, cli->out.fd,
				&request->said, &cli->err);
}

static int print_reports(struct request *request, struct cli *cli)
{
	bool direct = is_direct(request), first = true;
	int spool = direct ? -1 : spool_fill(request, cli), rc = direct || spool >= 0 ? 0 : -1;

	for (enum part part = 0; !rc && part < PARTS; part++) {
		if (!part_is_wanted(request, part))
			continue;
		output_str(&cli->out, first ? STR("") : STR("\f\n"));
		first = false;
		rc = print_part(request, cli, part, spool);
	}
	if (spool >= 0)
		close(spool);
	return rc;
}

/*
 * A pipe or the spool would take the number of a closed standard descriptor, and be replaced in
 * the filters. Hold each with one that is open the wrong way, so that using it still fails.
 */
static void hold_closed_descriptors(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
	}
}

int main(int argc, char **argv)
{
	struct pipeline merge = { 0 };
	struct request request;
	struct cli cli;

	hold_closed_descriptors();
	request_parse(&request, &cli, argc, argv);

	int rc = request.sum && !request.reports ? 0 : print_reports(&request, &cli);

	/* Last, as gmon.sum may be one of the profiles. */
	if (!rc && request.sum) {
		add_merge_stage(&merge, &request);
		rc = pipeline_execute(&merge, STDIN_FILENO, cli.out.fd, &request.said, &cli.err);
	}
	request_free(&request);
	if (rc < 0 && cli.err.code == EPIPE)
		raise(SIGPIPE);

	/* A filter that failed has given the cause. */
	bool explained = rc < 0 && !cli.err.text[0];

	return cli_finish(&cli, explained ? 0 : rc) || explained;
}
