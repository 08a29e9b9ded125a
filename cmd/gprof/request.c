#include "gprof/request.h"

#define HAVE_DECL_BASENAME 1
#include <libiberty/libiberty.h>
#include <sys/stat.h>
#include <unistd.h>

#include "pipeline/probe.h"

enum {
	OPT_DEMANGLE = OPT_FIRST_OWN,
	OPT_NO_DEMANGLE,
	OPT_INLINE_FILE_NAMES,
};

static const struct cli_program program = {
	.name = "prof-gprof",
	.no_output_option = true,
	.operands = "[BINARY [FILE...]]",
	.summary = "Take gprof's command line, and print its reports.",
	.options =
		(const struct cli_option[]){
			{ 'b', "brief", nullptr, "leave out the explanations" },
			{ 'p', "flat-profile", "[SYMSPEC]", "print the flat profile" },
			{ 'P', "no-flat-profile", "[SYMSPEC]",
			  "leave it, or these functions, out" },
			{ 'q', "graph", "[SYMSPEC]", "print the call graph" },
			{ 'Q', "no-graph", "[SYMSPEC]", "leave it, or these functions, out" },
			{ 'B', "call-graph", "[SYMSPEC]", "the same as -q" },
			{ 'C', "exec-counts", "[SYMSPEC]", "print execution counts" },
			{ 'Z', "no-exec-counts", "[SYMSPEC]",
			  "leave them, or these functions, out" },
			{ 'A', "annotated-source", "[SYMSPEC]",
			  "print source with execution counts" },
			{ 'J', "no-annotated-source", "[SYMSPEC]",
			  "leave it, or these functions, out" },
			{ 'r', "function-ordering", nullptr,
			  "print an order to link the functions in" },
			{ 'R', "file-ordering", "FILE",
			  "print an order for the objects in this output of nm" },
			{ 'i', "file-info", nullptr, "count the records of each profile" },
			{ 's', "sum", nullptr, "add up the profiles in gmon.sum" },
			{ 'n', "time", "SYMSPEC", "in the graph, count only the time under these" },
			{ 'N', "no-time", "SYMSPEC",
			  "in the graph, leave out the time under these" },
			{ 'f', "only-graph", "SYMSPEC",
			  "limit the graph to these and their callees" },
			{ 'F', "only-graph-and-time", "SYMSPEC", "-f and -n together" },
			{ 'e', "exclude-graph", "SYMSPEC", "leave these out of the graph" },
			{ 'E', "exclude-graph-and-time", "SYMSPEC", "-e and -N together" },
			{ 'k', "drop-arc", "FROM/TO", "ignore the calls between these" },
			{ 'a', "no-static", nullptr,
			  "give a static function's time to the one before it" },
			{ 'c', "static-call-graph", nullptr, "add the calls in the machine code" },
			{ 'z', "display-unused-functions", nullptr, "list what never ran, too" },
			{ 'l', "line", nullptr, "give the flat profile by line" },
			{ OPT_INLINE_FILE_NAMES, "inline-file-names", nullptr,
			  "print each function's file and line" },
			{ 'L', "print-path", nullptr, "print source files with their directories" },
			{ 'T', "traditional", nullptr, "use BSD's layout" },
			{ 'w', "width", "N", "lay the graph's index out in N columns" },
			{ 'x', "all-lines", nullptr, "repeat a block's count on all its lines" },
			{ 'm', "min-count", "N", "take an execution count below N as never" },
			{ 't', "table-length", "N", "list the top N lines of each source file" },
			{ 'I', "directory-path", "DIRS", "find source files in these directories" },
			{ 'y', "separate-files", nullptr,
			  "write each annotated source to NAME-ann" },
			{ 'S', "external-symbol-table", "FILE", "take symbols from this file" },
			{ 'O', "file-format", "auto|magic|bsd|4.4bsd",
			  "the format of the profiles" },
			{ OPT_NO_DEMANGLE, "no-demangle", nullptr,
			  "keep names as the linker has them" },
			{ OPT_DEMANGLE, "demangle", "[STYLE]", "demangle them (the default)" },
			{ 'D', "ignore-non-functions", nullptr,
			  "use only code symbols (the default)" },
			{ 'd', "debug", "[LEVEL]", "print every record on standard error" },
			{ 'v', "show-version", nullptr, "the same as --version" },
			{},
		},
};

/* The options that take a symspec for functions. -E and -F each do two things. */
static const struct symspec_option {
	int key;
	enum purpose purpose;
	bool excludes;
	unsigned report; /* the one that it asks for, or 0 */
} symspec_options[] = {
	{ 'p', FOR_FLAT, false, REPORT_FLAT },
	{ 'P', FOR_FLAT, true, REPORT_FLAT },
	{ 'q', FOR_GRAPH, false, REPORT_GRAPH },
	{ 'B', FOR_GRAPH, false, REPORT_GRAPH },
	{ 'Q', FOR_GRAPH, true, REPORT_GRAPH },
	{ 'C', FOR_COUNTS, false, REPORT_COUNTS },
	{ 'Z', FOR_COUNTS, true, REPORT_COUNTS },
	{ 'A', FOR_SOURCE, false, REPORT_SOURCE },
	{ 'J', FOR_SOURCE, true, REPORT_SOURCE },
	{ 'f', FOR_GRAPH, false, 0 },
	{ 'F', FOR_GRAPH, false, 0 },
	{ 'e', FOR_GRAPH, true, 0 },
	{ 'E', FOR_GRAPH, true, 0 },
	{ 'n', FOR_TIME, false, 0 },
	{ 'F', FOR_TIME, false, 0 },
	{ 'N', FOR_TIME, true, 0 },
	{ 'E', FOR_TIME, true, 0 },
};

static void add_choice(struct request *request, struct str text, enum purpose purpose,
		       bool excludes)
{
	vec_add(&request->choices, (struct choice){ .purpose = purpose, .excludes = excludes });
	symspec_init(&vec_last(&request->choices)->spec, text);
}

static void add_arc_choice(struct request *request, struct cli *cli, bool excludes)
{
	const char *slash = symspec_arc_slash(cli->arg);

	if (!slash)
		cli_misuse(cli, "-k takes two symspecs with a slash between, not '%s'", cli->arg);
	add_choice(request, str_between(cli->arg, slash), FOR_ARC_CALLER, excludes);
	add_choice(request, str_of(slash + 1), FOR_ARC_CALLEE, excludes);
}

static void take_symspec_option(struct request *request, struct cli *cli,
				const struct symspec_option *option)
{
	if (option->excludes && !cli->arg) {
		request->reports &= ~option->report;
		request->suppressed |= option->report;
		return;
	}
	request->reports |= option->report;
	if (cli->arg && option->report == REPORT_GRAPH && symspec_arc_slash(cli->arg))
		add_arc_choice(request, cli, option->excludes);
	else if (cli->arg)
		add_choice(request, str_of(cli->arg), option->purpose, option->excludes);
}

static void add_source_directories(struct request *request, const char *list)
{
	for (struct str rest = str_of(list); rest.len;) {
		struct str directory = str_cut(&rest, ':');

		if (directory.len)
			vec_add(&request->source_directories,
				arena_copy(&request->arena, directory).p);
	}
}

static const char *checked_number(struct cli *cli, uint64_t least, uint64_t most)
{
	cli_number(cli, least, most);
	return cli->arg;
}

static void take_flag(struct request *request, int key)
{
	request->brief |= key == 'b';
	request->lines |= key == 'l';
	request->zeros |= key == 'z';
	request->static_calls |= key == 'c';
	request->bsd |= key == 'T';
	request->all_lines |= key == 'x';
	request->no_static |= key == 'a';
	request->full_paths |= key == 'L';
	request->inline_file_names |= key == OPT_INLINE_FILE_NAMES;
	request->separate_files |= key == 'y';
	request->debug |= key == 'd';
}

static void take_option(struct request *request, struct cli *cli, int key)
{
	/* gprof's "bsd" stands for both of BSD's formats, so there the content has to decide. */
	static const char *const format_options[] = { nullptr, "--format=gmon", nullptr,
						      "--format=bsd" };

	take_flag(request, key);
	for (size_t i = 0; i < ARRAY_SIZE(symspec_options); i++) {
		if (symspec_options[i].key == key)
			take_symspec_option(request, cli, &symspec_options[i]);
	}
	switch (key) {
	case 'k':
		add_arc_choice(request, cli, true);
		break;
	case 'r':
		request->reports |= REPORT_FUNCTION_ORDER;
		break;
	case 'R':
		request->reports |= REPORT_FILE_ORDER;
		request->object_map = cli->arg;
		break;
	case 'i':
		request->reports |= REPORT_FILE_INFO;
		break;
	case 's':
		request->reports |= REPORT_SUM;
		break;
	case 'I':
		add_source_directories(request, cli->arg);
		break;
	case 'S':
		request->symbols = cli->arg;
		break;
	case 'O':
		request->format_option = format_options[cli_choice(cli)];
		break;
	case 'm':
		request->min_count = checked_number(cli, 0, UINT64_MAX);
		break;
	case 't':
		request->table_length = checked_number(cli, 1, UINT32_MAX);
		break;
	case 'w':
		request->width = cli_number(cli, 0, UINT16_MAX);
		request->width += !request->width;
		break;
	case OPT_DEMANGLE:
	case OPT_NO_DEMANGLE:
		request->raw_names = key == OPT_NO_DEMANGLE;
		break;
	case 'v':
		output_printf(&cli->out, "%s (proftools) %s\n", program.name, PROF_VERSION);
		_exit(cli_finish(cli, 0));
	default:
		break;
	}
}

/* gprof wants a binary even with -S, so scripts name a missing or empty file, or /dev/null. */
static bool is_placeholder(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0)
		return strcmp(path, "-") != 0;
	return S_ISCHR(status.st_mode) || (S_ISREG(status.st_mode) && !status.st_size);
}

/* Take the binary from the first of @operands, and return the rest. With -S there may be none. */
static char **take_binary(struct request *request, struct cli *cli, char **operands)
{
	const char *first = *operands;

	if (first && (!request->symbols || probe_is_binary(first))) {
		request->binary = first;
		return operands + 1;
	}
	/* prof-calls reads a.out if it is there, so then every stage has to. */
	if (!request->symbols || request->static_calls ||
	    (request_needs_all_functions(request) && probe_is_binary("a.out")))
		request->binary = "a.out";
	if (!first || !is_placeholder(first))
		return operands;
	if (!operands[1])
		error_warn(&cli->err,
			   "%s is missing or empty; taking it for the binary, "
			   "and gmon.out for the profile",
			   first);
	return operands + 1;
}

void request_parse(struct request *request, struct cli *cli, int argc, char **argv)
{
	char **expanded = argv;

	*request = (struct request){};
	expandargv(&argc, &expanded);
	if (expanded != argv)
		request->expanded_argv = expanded;
	cli_init(cli, &program, argc, expanded);
	for (int key; (key = cli_next(cli));)
		take_option(request, cli, key);
	if (request->reports & REPORT_FUNCTION_ORDER && request->reports & REPORT_FILE_ORDER)
		cli_misuse(cli, "give -r or -R, not both");
	add_source_directories(request, getenv("GPROF_PATH"));
	for (char **path = take_binary(request, cli, cli->operands); *path; path++)
		vec_add(&request->profiles, *path);
	if (!request->profiles.n)
		vec_add(&request->profiles, "gmon.out");
	vec_add(&request->profiles, nullptr);
	cli->operands = request->profiles.v;
}

void request_free(struct request *request)
{
	vec_each(choice, &request->choices)
		symspec_free(&choice->spec);
	vec_free(&request->choices);
	vec_free(&request->profiles);
	vec_free(&request->source_directories);
	strings_free(&request->warnings);
	freeargv(request->expanded_argv);
	arena_free(&request->arena);
}

bool request_has_choice(const struct request *request, enum purpose purpose, bool excludes)
{
	vec_each(choice, &request->choices) {
		if (choice->purpose == purpose && choice->excludes == excludes)
			return true;
	}
	return false;
}

bool request_has_choices(const struct request *request, enum purpose purpose)
{
	return request_has_choice(request, purpose, false) ||
	       request_has_choice(request, purpose, true);
}

bool request_needs_all_functions(const struct request *request)
{
	return request->zeros || request->inline_file_names ||
	       request->reports & REPORT_FUNCTION_ORDER ||
	       request_has_choices(request, FOR_SOURCE) ||
	       (request->min_count && request_has_choices(request, FOR_COUNTS));
}
