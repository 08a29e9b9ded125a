#include "gprof/request.h"

static const struct cli_program program = {
	.name = "prof-gprof",
	.no_output_option = true,
	.operands = "[BINARY [FILE...]]",
	.summary = "Take gprof's command line, and run the filters that answer it.",
	.options =
		(const struct cli_option[]){
			{ 'b', "brief", NULL, "leave out the explanations" },
			{ 'p', "flat-profile", "[SYMSPEC]", "print the flat profile" },
			{ 'P', "no-flat-profile", "[SYMSPEC]",
			  "leave it, or these functions, out" },
			{ 'q', "graph", "[SYMSPEC]", "print the call graph" },
			{ 'Q', "no-graph", "[SYMSPEC]", "leave it, or these functions, out" },
			{ 'C', "exec-counts", "[SYMSPEC]", "print execution counts" },
			{ 'A', "annotated-source", "[SYMSPEC]",
			  "print source with execution counts" },
			{ 'x', "all-lines", NULL, "repeat a block's count on all its lines" },
			{ 'm', "min-count", "N", "in those two, take less than N as never" },
			{ 't', "table-length", "N", "list the top N lines of each source file" },
			{ 'I', "directory-path", "DIRS", "find source files in these directories" },
			{ 'l', "line", NULL, "give the flat profile by line" },
			{ 'z', "display-unused-functions", NULL, "list what never ran, too" },
			{ 'c', "static-call-graph", NULL, "add the calls in the machine code" },
			{ 'k', "drop-arc", "FROM/TO", "ignore the calls between these" },
			{ 's', "sum", NULL, "add up the profiles in gmon.sum" },
			{ 'S', "external-symbol-table", "FILE",
			  "take symbols from this output of nm" },
			{ 'T', "traditional", NULL, "use BSD's layout" },
			{ OPT_NO_DEMANGLE, "no-demangle", NULL,
			  "keep names as the linker has them" },
			{ OPT_DEMANGLE, "demangle", "[STYLE]", "demangle them (the default)" },
			{ 'D', "ignore-non-functions", NULL,
			  "use only code symbols (the default)" },
			{ 0 },
		},
};

static void add_choice(struct request *request, struct str text, enum role role, enum report report)
{
	vec_add(&request->choices, (struct choice){ .role = role, .report = report });
	symspec_init(&vec_last(&request->choices)->spec, text);
}

static void drop_arc(struct request *request, struct cli *cli)
{
	const char *slash = symspec_arc_slash(cli->arg);

	if (!slash)
		cli_misuse(cli, "-k takes two symspecs with a slash between, not '%s'", cli->arg);
	add_choice(request, str_between(cli->arg, slash), DROP_FROM, 0);
	add_choice(request, str_of(slash + 1), DROP_TO, 0);
}

static void choose_report(struct request *request, struct cli *cli, enum report report,
			  enum role role)
{
	if (role == EXCLUDE && !cli->arg) {
		request->reports &= ~(unsigned)report;
		request->refused |= report;
		return;
	}
	request->reports |= report;
	if (!cli->arg)
		return;
	if (report != REPORT_GRAPH || !symspec_arc_slash(cli->arg))
		add_choice(request, str_of(cli->arg), role, report);
	else if (role == EXCLUDE)
		drop_arc(request, cli);
	else
		cli_misuse(cli, "-q with an arc is not supported; "
				"use prof-graph --tsv --only, or -k on the other arcs");
}

static void add_directories(struct request *request, const char *list)
{
	for (struct str rest = str_of(list); rest.len;) {
		struct str directory = str_cut(&rest, ':');

		if (directory.len)
			vec_add(&request->directories, arena_copy(&request->arena, directory).p);
	}
}

static const char *checked_number(struct cli *cli, uint64_t least, uint64_t most)
{
	cli_number(cli, least, most);
	return cli->arg;
}

static void take_option(struct request *request, struct cli *cli, int key)
{
	request->brief |= key == 'b';
	request->lines |= key == 'l';
	request->zeros |= key == 'z';
	request->static_calls |= key == 'c';
	request->sum |= key == 's';
	request->bsd |= key == 'T';
	request->all_lines |= key == 'x';
	if (key == 'p' || key == 'P')
		choose_report(request, cli, REPORT_FLAT, key == 'p' ? INCLUDE : EXCLUDE);
	else if (key == 'q' || key == 'Q')
		choose_report(request, cli, REPORT_GRAPH, key == 'q' ? INCLUDE : EXCLUDE);
	else if (key == 'C' || key == 'A')
		choose_report(request, cli, key == 'C' ? REPORT_COUNTS : REPORT_SOURCE, INCLUDE);
	else if (key == 'k')
		drop_arc(request, cli);
	else if (key == 'I')
		add_directories(request, cli->arg);
	else if (key == 'S')
		request->symbols = cli->arg;
	else if (key == 'm')
		request->min_count = checked_number(cli, 0, UINT64_MAX);
	else if (key == 't')
		request->table_length = checked_number(cli, 1, UINT32_MAX);
	else if (key == OPT_DEMANGLE || key == OPT_NO_DEMANGLE)
		request->raw_names = key == OPT_NO_DEMANGLE;
}

void request_parse(struct request *request, struct cli *cli, int argc, char **argv)
{
	static char *const default_profiles[] = { "gmon.out", NULL };

	*request = (struct request){ 0 };
	cli_init(cli, &program, argc, argv);
	refuse_other_options(cli);
	for (int key; (key = cli_next(cli));)
		take_option(request, cli, key);
	add_directories(request, getenv("GPROF_PATH"));

	char **operands = cli->operands;

	if (operands[0])
		request->binary = *operands++;
	else if (!request->symbols || request->static_calls)
		request->binary = "a.out";
	request->profiles = *operands ? operands : default_profiles;
}

void request_free(struct request *request)
{
	vec_each(choice, &request->choices)
		symspec_free(&choice->spec);
	vec_free(&request->choices);
	vec_free(&request->directories);
	names_free(&request->dropped_arcs);
	names_free(&request->said);
	arena_free(&request->arena);
}
