#include <unistd.h>

#include "base/file.h"
#include "cli/decoding.h"
#include "cli/encoding.h"
#include "cli/progress.h"
#include "format/gmon/doubts.h"
#include "merge/store.h"

enum {
	OPT_INTO = OPT_FIRST_OWN,
	OPT_BY,
	OPT_FORCE,
};

static const struct cli_program program = {
	.name = "prof-merge",
	.may_write_stream = true,
	.gathers_inputs = true,
	.operands = "[FILE...]",
	.summary = "Add up sample files and streams.",
	.options =
		(const struct cli_option[]){
			ENCODING_OPTION(""),
			{ OPT_INTO, "into", "FILE",
			  "add to FILE under a lock, creating it if need be" },
			{ OPT_BY, "by", "function|line|address",
			  "drop what is finer, to add up different builds" },
			{ OPT_FORCE, "force", nullptr,
			  "go on though the profiles are of different builds" },
			{ 'j', "jobs", "N", "use N threads, not one for each processor" },
			DECODING_OPTIONS,
			{},
		},
};

struct request {
	struct merge_options options;
	struct decoding decoding;
	const struct format *format;
	const char *into;
};

static void parse_options(struct cli *cli, struct request *request)
{
	for (int key; (key = cli_next(cli));) {
		if (key == OPT_INTO)
			request->into = cli->arg;
		else if (key == OPT_BY)
			request->options.by = (enum grouping[]){ BY_FUNCTION, BY_LINE,
								 BY_ADDRESS }[cli_choice(cli)];
		else if (key == OPT_FORCE)
			request->options.force = true;
		else if (key == 'j')
			request->options.jobs = (unsigned)cli_number(cli, 1, 1024);
		else if (key == 't')
			request->format = encoding_format(cli);
		else
			decoding_option(&request->decoding, cli, key);
	}
	if (cli->output_path && request->into)
		cli_misuse(cli, "give -o or --into, not both");
	if (!*cli->operands && !request->decoding.lists.n && isatty(STDIN_FILENO))
		cli_misuse(cli, "no files to merge");
}

/* --into reads its file under the lock, so that file must not be an input as well. */
static void drop_input(struct paths *paths, const char *into)
{
	char *real = file_real_path(into);
	size_t kept = 0;

	vec_each(path, &paths->list) {
		if (!file_leads_to(*path, real))
			paths->list.v[kept++] = *path;
	}
	paths->list.n = kept;
	free(real);
}

int main(int argc, char **argv)
{
	struct gmon_doubts doubts = {};
	struct request request = {
		.decoding.options.gmon_doubts = &doubts,
		.options = { .by = BY_ADDRESS, .progress = progress_show },
	};
	const struct paths *paths = &request.decoding.paths;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	parse_options(&cli, &request);
	if (!request.into)
		request.format = encoding_start(&cli, request.format);

	struct merger *merger = merger_create(&request.options);
	int rc = decoding_gather(&request.decoding, &cli, "-");

	if (request.into)
		drop_input(&request.decoding.paths, request.into);
	overwrite_note_files(&cli.overwrite, cli.output_path, paths);
	if (!rc)
		rc = merger_add(merger, paths->list.v, paths->list.n, &request.decoding.options,
				&cli.err);
	progress_clear();
	if (!rc)
		rc = request.into
			     ? merger_store_into(merger, request.into, request.format, &cli.err)
			     : merger_write(merger, request.format, &cli.out, &cli.err);
	if (!rc)
		gmon_doubts_warn(&doubts, &cli.err);
	merger_destroy(merger);
	decoding_free(&request.decoding);
	return cli_finish(&cli, rc);
}
