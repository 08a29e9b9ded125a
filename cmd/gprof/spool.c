#include "gprof/spool.h"

#include <errno.h>
#include <limits.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <unistd.h>

#include "gprof/stages.h"
#include "gprof/survey.h"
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

static const char *path_of(struct request *request, int fd)
{
	return arena_printf(&request->arena, "/proc/self/fd/%d", fd).p;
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
		struct record unrun = { 0, UNIT("runs"), RECORD_BLOCK, &rec->frames[i], 1, 0 };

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

static int append_functions(struct cli *cli, int spool, const char *calls)
{
	struct lister lister = { .sink.record = list_functions };
	struct output out;

	output_to_fd(&out, spool, SPOOL_NAME);
	writer_init(&lister.writer, &out);

	int rc = writer_close(&lister.writer, cli_read_stream(cli, calls, &lister.sink));

	if (!rc)
		rc = output_flush(&out, &cli->err);
	output_free(&out);
	return rc;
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
					   : append_functions(cli, spool, path_of(request, calls));
	if (calls >= 0)
		close(calls);
	if (!rc && (request->choices.n || !request->reports))
		rc = survey_stream(request, cli, path_of(request, spool));
	if (rc < 0 && spool >= 0)
		close(spool);
	return rc < 0 ? -1 : spool;
}
