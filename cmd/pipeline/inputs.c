#include "pipeline/inputs.h"

#include <unistd.h>

#include "base/file.h"
#include "base/paths.h"
#include "cli/search_options.h"
#include "pipeline/probe.h"
#include "stream/reader.h"

#define FILE_LABEL_OPTION "--label=file"

/* The files of one profile, and what probing has shown of them. */
struct file_set {
	arguments operands;    /* as the user gave them */
	struct paths files;    /* the same, with directories expanded */
	arguments binaries;    /* borrowed */
	bool symbolize;	       /* even if all the files are streams */
	bool has_samples;      /* some file is not a stream */
	bool starts_with_gmon; /* the first such file is a gmon file */
	bool has_file_labels;  /* some stream has them already */
};

static const char *current_option(struct inputs *inputs, const struct cli *cli)
{
	return arena_printf(&inputs->arena, "--%s%s%s", cli->option->name, cli->arg ? "=" : "",
			    cli->arg ? cli->arg : "")
		.p;
}

static bool is_search_option(const struct cli_option *option)
{
	static const struct cli_option options[] = { SEARCH_OPTIONS };

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (!strcmp(options[i].name, option->name))
			return true;
	}
	return false;
}

void inputs_option(struct inputs *inputs, struct cli *cli, int key)
{
	bool for_symbolizer =
		key == 'i' || key == 'S' || (key >= OPT_FOR_SYMBOLIZER && key < OPT_AFTER_INPUTS);

	if (is_search_option(cli->option))
		vec_add(&inputs->search_options, current_option(inputs, cli));
	else if (for_symbolizer)
		vec_add(&inputs->symbolizer_options, current_option(inputs, cli));
	else if (key >= OPT_FOR_DECODER && key < OPT_FOR_SYMBOLIZER)
		vec_add(&inputs->decoder_options, current_option(inputs, cli));
	inputs->wants_symbolizer |= for_symbolizer;
	if (key == 'S')
		inputs->symbols = cli->arg;
	if (!strcmp(cli->option->name, "debug-dir"))
		inputs->debug_dir = cli->arg;
}

static bool has_argument(const arguments *args, const char *wanted)
{
	vec_each(arg, args) {
		if (!strcmp(*arg, wanted))
			return true;
	}
	return false;
}

void inputs_need_label(struct inputs *inputs, struct str key)
{
	static const char *const options[] = {
		FILE_LABEL_OPTION, "--label=process", "--label=thread",
		"--label=comm",	   "--label=time",
	};

	for (size_t i = 0; i < ARRAY_SIZE(options); i++) {
		if (str_eq(key, str_of(strchr(options[i], '=') + 1)) &&
		    !has_argument(&inputs->labels, options[i]))
			vec_add(&inputs->labels, options[i]);
	}
}

void inputs_take_binaries(struct inputs *inputs, struct cli *cli)
{
	char **kept = cli->operands;

	for (char **operand = cli->operands; *operand; operand++) {
		if (probe_is_binary(*operand))
			vec_add(&inputs->binaries, *operand);
		else
			*kept++ = *operand;
	}
	*kept = nullptr;
}

static bool is_pipe(const char *path)
{
	return !strcmp(path, "-") || !file_is_regular(path);
}

/* Look at the regular files. A pipe can be read only once, so it is probed when its turn comes. */
static int probe_files(struct file_set *set, struct error *err)
{
	int rc = 0;

	for (size_t i = 0; !rc && !set->has_samples && i < set->files.list.n; i++) {
		const char *path = set->files.list.v[i];
		enum content content = CONTENT_STREAM;

		if (is_pipe(path))
			continue;
		set->starts_with_gmon = probe_is_gmon(path);
		if (set->starts_with_gmon)
			content = CONTENT_SAMPLES;
		else
			rc = probe_file(path, &content, err);
		set->has_samples |= content == CONTENT_SAMPLES;
		set->has_file_labels |= content == CONTENT_STREAM_BY_FILE;
	}
	return rc;
}

/* Several stored streams, such as those of MPI ranks, can still be told apart by file. */
static bool lacks_file_labels(const struct inputs *inputs, const struct file_set *set)
{
	return has_argument(&inputs->labels, FILE_LABEL_OPTION) && set->files.list.n > 1 &&
	       !set->has_file_labels;
}

static bool needs_stages(const struct inputs *inputs, const struct file_set *set)
{
	return set->has_samples || (set->symbolize && !inputs->symbolizes_itself) ||
	       inputs->decoder_options.n || lacks_file_labels(inputs, set);
}

static void add_labels(struct pipeline *pipeline, const struct inputs *inputs,
		       const struct file_set *set)
{
	vec_each(label, &inputs->labels) {
		bool needed = set->has_samples || (!strcmp(*label, FILE_LABEL_OPTION) &&
						   lacks_file_labels(inputs, set));

		pipeline_flag(pipeline, needed && !has_argument(&inputs->decoder_options, *label),
			      *label);
	}
}

static void add_decoder(struct pipeline *pipeline, const struct inputs *inputs,
			const struct file_set *set)
{
	if (inputs->merge && set->starts_with_gmon && set->files.list.n > 1) {
		pipeline_add(pipeline, "prof-merge");
	} else {
		pipeline_add(pipeline, "prof-decode");
		pipeline_flag(pipeline, inputs->no_callers, "--no-callers");
		vec_each(binary, &set->binaries)
			pipeline_option(pipeline, "--binary", *binary);
		pipeline_args(pipeline, &inputs->search_options);
	}
	pipeline_args(pipeline, &inputs->decoder_options);
	add_labels(pipeline, inputs, set);
	pipeline_arg(pipeline, "--");
}

static void add_symbolizer(struct pipeline *pipeline, const struct inputs *inputs,
			   const arguments *binaries)
{
	pipeline_add(pipeline, "prof-symbolize");
	pipeline_flag(pipeline, inputs->lines, "--lines");
	pipeline_args(pipeline, &inputs->search_options);
	pipeline_args(pipeline, &inputs->symbolizer_options);
	pipeline_arg(pipeline, "--");
	pipeline_args(pipeline, binaries);
}

/* Read @set through prof-decode and prof-symbolize. If @opened is given, they read that. */
static int read_through_stages(struct inputs *inputs, struct cli *cli, const struct file_set *set,
			       struct input *opened, struct sink *sink)
{
	bool needs_names = !inputs->unsymbolized_ok || set->binaries.n;
	struct pipeline pipeline = { .warnings = inputs->warnings };

	if (opened)
		pipeline_add_source(&pipeline, opened);
	add_decoder(&pipeline, inputs, set);
	if (!opened)
		pipeline_args(&pipeline, &set->operands);
	if (!inputs->symbolizes_itself && (set->symbolize || (set->has_samples && needs_names)))
		add_symbolizer(&pipeline, inputs, &set->binaries);
	return pipeline_read(&pipeline, cli, STDIN_FILENO, sink);
}

/* Read one file of @set alone. If it is a pipe, it may turn out to need the stages. */
static int read_file(struct inputs *inputs, struct cli *cli, struct file_set set, const char *path,
		     struct sink *sink)
{
	struct input in = {};
	enum content content;
	int rc = input_open(&in, path, &cli->err);

	if (!rc)
		rc = probe_content(&in, &content, &cli->err);
	if (!rc) {
		set.has_samples = content == CONTENT_SAMPLES;
		rc = needs_stages(inputs, &set) ? read_through_stages(inputs, cli, &set, &in, sink)
						: stream_read(&in, sink, &cli->err);
	}
	input_close(&in);
	input_free(&in);
	return rc;
}

static int read_files(struct inputs *inputs, struct cli *cli, struct file_set *set,
		      struct sink *sink)
{
	const char *const *paths = set->files.list.v;
	size_t n = set->files.list.n;
	int rc = 0;

	if (needs_stages(inputs, set) && (n > 1 || !is_pipe(*paths))) {
		/* prof-decode opens these pipes itself, so what they hold stays unknown here. */
		for (size_t i = 0; !set->has_samples && i < n; i++)
			set->has_samples = is_pipe(paths[i]);
		return read_through_stages(inputs, cli, set, nullptr, sink);
	}
	for (size_t i = 0; !rc && i < n; i++)
		rc = read_file(inputs, cli, *set, paths[i], sink);
	return rc;
}

/* Read and free @set. */
static int read_set(struct inputs *inputs, struct cli *cli, struct file_set *set, struct sink *sink)
{
	int rc = 0;

	for (size_t i = 0; !rc && i < set->operands.n; i++)
		rc = paths_add(&set->files, set->operands.v[i], &cli->err);
	if (!rc)
		rc = probe_files(set, &cli->err);
	if (!rc)
		rc = read_files(inputs, cli, set, sink);
	vec_free(&set->operands);
	paths_free(&set->files);
	return rc;
}

/* False for a terminal, and for /dev/null as in a batch job. */
static bool has_standard_input(void)
{
	struct stat status;

	return !fstat(STDIN_FILENO, &status) && !S_ISCHR(status.st_mode);
}

int inputs_read(struct inputs *inputs, struct cli *cli, struct sink *sink)
{
	inputs_take_binaries(inputs, cli);

	struct file_set set = { .binaries = inputs->binaries,
				.symbolize = inputs->binaries.n || inputs->wants_symbolizer };

	for (char **operand = cli->operands; *operand; operand++)
		vec_add(&set.operands, *operand);
	/* If nothing is piped in, a binary alone stands for itself and gmon.out. */
	if (!set.operands.n && inputs->binaries.n && !has_standard_input())
		vec_add(&set.operands, cli_implied_input(cli, "gmon.out"));
	if (!set.operands.n)
		vec_add(&set.operands, "-");
	if (read_set(inputs, cli, &set, sink) < 0)
		return -1;
	return inputs->lists_functions && inputs->binaries.n
		       ? inputs_read_code(inputs, cli, "--functions", sink)
		       : 0;
}

int inputs_read_code(struct inputs *inputs, struct cli *cli, const char *option, struct sink *sink)
{
	const arguments *naming = &inputs->symbolizer_options;
	struct pipeline pipeline = { .warnings = inputs->warnings };

	pipeline_add(&pipeline, "prof-calls");
	pipeline_flag(&pipeline, option, option);
	pipeline_flag(&pipeline, has_argument(naming, "--no-demangle"), "--no-demangle");
	pipeline_flag(&pipeline, has_argument(naming, "--no-static"), "--no-static");
	pipeline_option(&pipeline, "--symbols", inputs->symbols);
	pipeline_option(&pipeline, "--debug-dir", inputs->debug_dir);
	pipeline_arg(&pipeline, "--");
	pipeline_args(&pipeline, &inputs->binaries);
	if (inputs->lines || has_argument(naming, "--lines") || has_argument(naming, "--inlines"))
		add_symbolizer(&pipeline, inputs, &inputs->binaries);
	return pipeline_read(&pipeline, cli, STDIN_FILENO, sink);
}

int inputs_read_side(struct inputs *inputs, struct cli *cli, const char *path, const char *binary,
		     struct sink *sink)
{
	inputs_take_binaries(inputs, cli);

	struct file_set set = { .binaries =
					binary ? (arguments){ &binary, 1, 1 } : inputs->binaries,
				.symbolize = binary };

	vec_add(&set.operands, path);
	return read_set(inputs, cli, &set, sink);
}

void inputs_free(struct inputs *inputs)
{
	vec_free(&inputs->binaries);
	vec_free(&inputs->decoder_options);
	vec_free(&inputs->symbolizer_options);
	vec_free(&inputs->search_options);
	vec_free(&inputs->labels);
	arena_free(&inputs->arena);
}
