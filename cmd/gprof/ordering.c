/* The link orders of functions and of object files. Both come from prof-encode -t order. */
#include "base/escape.h"
#include "gprof/reports.h"

int print_function_order(struct dataset *data, struct request *request, struct cli *cli,
			 struct output *out)
{
	struct pipeline pipeline = {};

	pipeline_add(&pipeline, "prof-encode");
	pipeline_option(&pipeline, "-t", "order");
	pipeline_option(&pipeline, "-S", request->symbols);
	pipeline_option(&pipeline, "--", request->binary);
	pipeline_arg(&pipeline, "-");
	return dataset_run(data, request, true, &pipeline, cli, out);
}

/* Which object file defines each function. */
struct object_map {
	struct strings files, functions;
	VEC(uint32_t) file_of; /* by function; the first definition counts, as it does in a link */
};

/* Take a line of nm --print-file-name, such as "lex.o:00000040 T yylex". */
static bool add_map_line(struct object_map *map, struct str line)
{
	struct str file = str_cut(&line, ':'), type = STR(""), name = STR("");

	for (struct str word; (word = str_word(&line)).len; name = word)
		type = name;
	if (!file.len || !type.len)
		return false;

	uint32_t id = strings_add(&map->files, file);

	if (type.len == 1 && strchr("TtWi", *type.p) &&
	    strings_add(&map->functions, name) == map->file_of.n)
		vec_add(&map->file_of, id);
	return true;
}

static int read_map(struct object_map *map, const char *path, struct error *err)
{
	struct input in = {};
	struct str line;
	int rc = input_open(&in, path, err);

	while (rc >= 0 && (rc = input_line(&in, &line, err)) > 0) {
		/* nm heads the members of an archive with its name and a colon. */
		if (line.len && !str_ends(line, STR(":")) && !add_map_line(map, line))
			rc = error_line(
				err, in.path, in.line,
				"expected FILE:ADDRESS TYPE NAME, as from nm --print-file-name");
	}
	if (!rc && !map->functions.keys.n)
		rc = error_set(err, "%s: names no functions", in.path);
	input_close(&in);
	input_free(&in);
	return rc;
}

static void print_file_once(const struct object_map *map, size_t file, bool *printed,
			    struct output *out)
{
	struct arena arena = {};

	if (!printed[file]) {
		output_str(out, escape(&arena, map->files.keys.v[file]));
		output_char(out, '\n');
	}
	printed[file] = true;
	arena_free(&arena);
}

/* Each file takes the place of its first function in @order. The files that never ran follow. */
static void print_files(const struct object_map *map, struct str order, struct output *out)
{
	bool *printed = mem_zero(map->files.keys.n, sizeof(*printed));

	while (order.len) {
		uint32_t function = strings_find(&map->functions, str_cut(&order, '\n'));

		if (function != NO_ID)
			print_file_once(map, map->file_of.v[function], printed, out);
	}
	for (size_t file = 0; file < map->files.keys.n; file++)
		print_file_once(map, file, printed, out);
	free(printed);
}

int print_file_order(struct dataset *data, struct request *request, struct cli *cli)
{
	struct object_map map = {};
	struct output order = {};
	int rc = read_map(&map, request->object_map, &cli->err);

	if (!rc)
		rc = print_function_order(data, request, cli, &order);
	if (!rc)
		print_files(&map, output_bytes(&order), &cli->out);
	output_free(&order);
	vec_free(&map.file_of);
	strings_free(&map.functions);
	strings_free(&map.files);
	return rc;
}
