/* The reports of execution counts, which prof-annotate makes. */
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/escape.h"
#include "base/file.h"
#include "gprof/reports.h"

#define FILE_TITLE STR("*** File ")

/* Write the chosen functions' names to a temporary file. Returns its descriptor, or -1. */
static int open_names(const struct dataset *data, const struct request *request,
		      enum purpose purpose, struct error *err)
{
	int fd = memfd_create("names", 0); /* prof-annotate inherits it */

	if (fd < 0)
		return error_errno(err, "memfd_create", errno);

	bool *selection = dataset_selection(data, request, purpose);
	struct output out;

	output_to_fd(&out, fd, "the list of functions");
	for (size_t i = 0; i < data->functions.keys.n; i++) {
		if (selection[i]) {
			output_str(&out, data->functions.keys.v[i]);
			output_char(&out, '\n');
		}
	}
	if (output_flush(&out, err) < 0) {
		close(fd);
		fd = -1;
	}
	output_free(&out);
	free(selection);
	return fd;
}

static int annotate(struct dataset *data, struct request *request, enum purpose purpose,
		    struct cli *cli, struct output *out)
{
	struct pipeline pipeline = {};
	bool source = purpose == FOR_SOURCE;
	int names = -1;

	if (request_has_choices(request, purpose) &&
	    (names = open_names(data, request, purpose, &cli->err)) < 0)
		return -1;
	pipeline_add(&pipeline, "prof-annotate");
	pipeline_arg(&pipeline, source ? "--listing" : "--counts");
	pipeline_flag(&pipeline, source && request->all_lines, "--all-lines");
	pipeline_option(&pipeline, "--top", source ? request->table_length : nullptr);
	pipeline_option(&pipeline, "--min-count", request->min_count);
	pipeline_flag(&pipeline, request->raw_names, "--no-demangle");
	pipeline_flag(&pipeline, request->no_static, "--no-static");
	pipeline_option(&pipeline, "-S", request->binary ? nullptr : request->symbols);
	vec_each(directory, &request->source_directories)
		pipeline_option(&pipeline, "-I", *directory);
	if (names >= 0)
		pipeline_arg(&pipeline,
			     arena_printf(&request->arena, "--names=/proc/self/fd/%d", names).p);

	int rc = dataset_run(data, request, false, &pipeline, cli, out);

	if (names >= 0)
		close(names);
	return rc;
}

int print_counts(struct dataset *data, struct request *request, struct cli *cli)
{
	start_report(&cli->out);
	return annotate(data, request, FOR_COUNTS, cli, &cli->out);
}

/* The files that -y writes. */
struct listings {
	struct strings paths;
	VEC(struct output) texts;
	struct arena arena;
};

/*
 * The text of the file for the source that the line @title names. Sources with one base name share
 * a file, in which each but the first keeps its title.
 */
static struct output *start_listing(struct listings *listings, struct str title)
{
	struct str source =
		str_between(title.p + FILE_TITLE.len, title.p + title.len - strlen(":"));
	struct str name = str_basename(unescape(&listings->arena, source));
	uint32_t id = strings_add(&listings->paths,
				  arena_printf(&listings->arena, "%.*s-ann", STR_FMT(name)));

	vec_extend(&listings->texts, listings->paths.keys.n);
	if (listings->texts.v[id].buffer.n)
		output_printf(&listings->texts.v[id], "\f\n%.*s\n", STR_FMT(title));
	return &listings->texts.v[id];
}

/* Source lines are indented in a listing, so only a title starts with FILE_TITLE. */
static int write_separate_files(struct str text, struct error *err)
{
	struct listings listings = {};
	struct output *current = nullptr;
	int rc = 0;

	while (text.len) {
		struct str line = str_cut(&text, '\n');

		if (str_starts(line, FILE_TITLE) && str_ends(line, STR(":"))) {
			current = start_listing(&listings, line);
		} else if (current && !str_eq(line, STR("\f"))) {
			output_str(current, line);
			output_char(current, '\n');
		}
	}
	for (size_t i = 0; i < listings.texts.n; i++) {
		if (!rc)
			rc = file_replace(listings.paths.keys.v[i].p,
					  output_bytes(&listings.texts.v[i]), err);
		output_free(&listings.texts.v[i]);
	}
	vec_free(&listings.texts);
	strings_free(&listings.paths);
	arena_free(&listings.arena);
	return rc;
}

int print_source(struct dataset *data, struct request *request, struct cli *cli)
{
	if (!request->separate_files) {
		start_report(&cli->out);
		return annotate(data, request, FOR_SOURCE, cli, &cli->out);
	}

	struct output text = {};
	int rc = annotate(data, request, FOR_SOURCE, cli, &text);

	if (!rc)
		rc = write_separate_files(output_bytes(&text), &cli->err);
	output_free(&text);
	return rc;
}
