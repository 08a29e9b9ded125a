#include "gprof/spool.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "gprof/stages.h"
#include "stream/writer.h"

/* Returns a file that holds what @pipeline wrote, or -1. */
static int capture(struct pipeline *pipeline, struct error *err)
{
	int fd = memfd_create("prof-gprof", MFD_CLOEXEC);

	if (fd < 0) {
		pipeline_free(pipeline);
		return error_errno(err, "memfd_create", errno);
	}
	if (pipeline_run(pipeline, STDIN_FILENO, fd, err) < 0) {
		close(fd);
		return -1;
	}
	return fd;
}

static int read_back(struct cli *cli, int fd, struct sink *sink)
{
	char *path = mem_printf("/proc/self/fd/%d", fd);
	int rc = cli_read_stream(cli, path, sink);

	free(path);
	return rc;
}

/* Keeps the functions of prof-calls' arcs and not the arcs, which could close cycles. */
struct lister {
	struct sink sink;
	struct writer writer;
};

static int list_functions(struct sink *sink, const struct record *rec, struct error *err)
{
	struct lister *lister = container_of(sink, struct lister, sink);
	int rc = 0;

	for (size_t i = 0; !rc && i < rec->depth; i++) {
		struct record unrun = { 0, UNIT("runs"), RECORD_BLOCK, &rec->frames[i], 1 };

		if (rec->frames[i].address_kind == ADDRESS_LINKED)
			rc = sink_record(&lister->writer.sink, &unrun, err);
	}
	return rc;
}

static int append_calls(const struct request *request, struct cli *cli, int spool)
{
	struct pipeline pipeline = { 0 };

	add_calls_stage(&pipeline, request);
	if (request->static_calls)
		return pipeline_run(&pipeline, STDIN_FILENO, spool, &cli->err);

	struct lister lister = { .sink.record = list_functions };
	struct output out;
	int calls = capture(&pipeline, &cli->err);

	if (calls < 0)
		return -1;
	output_to_fd(&out, spool, "the stream in memory");
	writer_init(&lister.writer, &out);

	int rc = read_back(cli, calls, &lister.sink) < 0 ? -1 : output_flush(&out, &cli->err);

	writer_free(&lister.writer);
	output_free(&out);
	close(calls);
	return rc;
}

struct survey {
	struct sink sink;
	struct request *request;
	unsigned possible; /* the reports that the stream has the records for */
};

static int survey_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct survey *survey = container_of(sink, struct survey, sink);

	(void)err;
	if (rec->kind == RECORD_SAMPLE)
		survey->possible |= REPORT_FLAT;
	if (rec->kind == RECORD_ARC || record_has_stack(rec))
		survey->possible |= REPORT_GRAPH;
	vec_each(choice, &survey->request->choices) {
		/* An empty end of an arc stays empty, and so matches all. */
		for (size_t i = 0; *choice->spec.text && i < rec->depth; i++)
			symspec_offer(&choice->spec, &rec->frames[i]);
	}
	return 0;
}

static int survey_note(struct sink *sink, struct str line, struct error *err)
{
	(void)err;
	if (str_starts(line, STR("#histogram ")))
		container_of(sink, struct survey, sink)->possible |= REPORT_FLAT;
	return 0;
}

static int survey_stream(struct request *request, struct cli *cli, int spool)
{
	struct survey survey = { { .record = survey_record, .note = survey_note },
				 .request = request };

	if (read_back(cli, spool, &survey.sink) < 0)
		return -1;
	if (!request->reports)
		request->reports =
			(survey.possible ? survey.possible : REPORT_COUNTS) & ~request->refused;
	vec_each(choice, &request->choices) {
		/* prof-graph says so itself, and prof-annotate knows more functions. */
		bool told = choice->role == INCLUDE && choice->report != REPORT_FLAT;

		if (*choice->spec.text && !choice->spec.matches.keys.n && !told)
			error_warn(&cli->err, "no function matches '%s'", choice->spec.text);
	}
	return 0;
}

int spool_fill(struct request *request, struct cli *cli)
{
	struct pipeline pipeline = { 0 };

	add_profile_stages(&pipeline, request);

	int spool = capture(&pipeline, &cli->err), rc = spool < 0 ? -1 : 0;

	if (!rc && (request->static_calls || request->zeros))
		rc = append_calls(request, cli, spool);
	if (!rc && (request->choices.n || !request->reports))
		rc = survey_stream(request, cli, spool);
	if (rc < 0 && spool >= 0)
		close(spool);
	return rc < 0 ? -1 : spool;
}
