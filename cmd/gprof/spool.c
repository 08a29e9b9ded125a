#include "gprof/spool.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "gprof/stages.h"
#include "stream/writer.h"

#define SPOOL_NAME "the stream in memory"

/* Start @pipeline, writing to a new file. That is left in *@fd, or else -1 is. */
static int capture(struct pipeline *pipeline, int *fd, struct error *err)
{
	*fd = memfd_create("prof-gprof", MFD_CLOEXEC);
	if (*fd < 0)
		return error_errno(err, "memfd_create", errno);
	return pipeline_start(pipeline, STDIN_FILENO, *fd, err);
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

static int append_calls(int spool, int calls, struct error *err)
{
	off_t from = 0;
	ssize_t sent;

	do
		sent = sendfile(spool, calls, &from, INT_MAX);
	while (sent > 0);
	return sent < 0 ? error_errno(err, SPOOL_NAME, errno) : 0;
}

static int append_functions(struct cli *cli, int spool, int calls)
{
	struct lister lister = { .sink.record = list_functions };
	struct output out;

	output_to_fd(&out, spool, SPOOL_NAME);
	writer_init(&lister.writer, &out);

	int rc = read_back(cli, calls, &lister.sink) < 0 ? -1 : output_flush(&out, &cli->err);

	writer_free(&lister.writer);
	output_free(&out);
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
		/* Each report says so itself, and prof-annotate knows more functions. */
		bool told = choice->role == INCLUDE;

		if (*choice->spec.text && !choice->spec.matches.keys.n && !told)
			error_warn(&cli->err, "no function matches '%s'", choice->spec.text);
	}
	return 0;
}

int spool_fill(struct request *request, struct cli *cli)
{
	struct pipeline profiles = { 0 }, code = { 0 };
	struct error *err = &cli->err;
	int spool, calls = -1;

	add_profile_stages(&profiles, request);

	int rc = capture(&profiles, &spool, err);

	if (!rc && (request->static_calls || request->zeros)) {
		add_calls_stages(&code, request);
		rc = capture(&code, &calls, err);
	}
	rc |= pipeline_wait(&profiles, &request->said, err);
	rc |= pipeline_wait(&code, &request->said, err);
	if (!rc && calls >= 0)
		rc = request->static_calls ? append_calls(spool, calls, err)
					   : append_functions(cli, spool, calls);
	if (calls >= 0)
		close(calls);
	if (!rc && (request->choices.n || !request->reports))
		rc = survey_stream(request, cli, spool);
	if (rc < 0 && spool >= 0)
		close(spool);
	return rc < 0 ? -1 : spool;
}
