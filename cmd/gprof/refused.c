/* gprof's other options, each with what to do in its place. */
#include "gprof/request.h"

static const struct refusal {
	int key;
	const char *name; /* may be NULL */
	const char *advice;
} refusals[] = {
	{ 'a', "no-static", "static functions keep their own time; hide some with -P or -Q" },
	{ 'B', NULL, "use -q" },
	{ 'd', "debug", "prof-decode prints every record" },
	{ 'e', NULL, "use -QNAME" },
	{ 'E', NULL, "use -QNAME, and -k /NAME to keep its time from its callers" },
	{ 'f', NULL, "use -qNAME" },
	{ 'F', NULL, "use -qNAME" },
	{ 'i', "file-info", "prof-decode prints every record" },
	{ 'J', "no-annotated-source", "use prof-annotate --listing --exclude" },
	{ 'L', "print-path", "prof-sum --by line prints whole paths" },
	{ 'n', "time", "use -qNAME, or prof-graph --focus" },
	{ 'N', "no-time", "-k /NAME keeps its time from its callers" },
	{ 'O', "file-format", "the content shows the format, or use prof-decode --format" },
	{ 'r', "function-ordering", "prof-graph --tsv gives the arcs to order functions by" },
	{ 'R', "file-ordering", "prof-sum --by file ranks the files" },
	{ 'w', "width", "use prof-graph --tsv for output of no fixed width" },
	{ 'y', "separate-files", "redirect the output of -AFILE for each file" },
	{ 'Z', "no-exec-counts", "use prof-annotate --counts --exclude" },
	{ OPT_INLINE_FILE_NAMES, "inline-file-names",
	  "use prof-symbolize -l and prof-sum --by line" },
};

static _Noreturn void refuse(struct cli *cli, const struct refusal *refusal, bool as_long)
{
	if (as_long)
		cli_misuse(cli, "--%s is not supported; %s", refusal->name, refusal->advice);
	cli_misuse(cli, "-%c is not supported; %s", refusal->key, refusal->advice);
}

/* A pass of its own over the command line, so that these stay out of --help and the completions. */
void refuse_other_options(struct cli *cli)
{
	static char *ask_version[] = { "prof-gprof", "--version", NULL };
	bool version = false;
	VEC(struct option) names = { 0 };
	/* The '-' leaves the arguments in their order. */
	char *letters = mem_printf("-%s", cli->short_options.buffer.v);

	for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
		if (refusals[i].name)
			vec_add(&names, (struct option){ refusals[i].name, optional_argument, NULL,
							 refusals[i].key });
	}
	vec_each(option, &cli->long_options)
		vec_add(&names, *option);
	for (int key; (key = getopt_long(cli->argc, cli->argv, letters, names.v, NULL)) != -1;) {
		version |= key == '?' && optopt == 'v';
		if (key == 1 && optarg[0] == '@')
			cli_misuse(cli, "@FILE is not supported; give its words to xargs");
		for (size_t i = 0; i < ARRAY_SIZE(refusals); i++) {
			if (refusals[i].key == (key == '?' ? optopt : key))
				refuse(cli, &refusals[i], key != '?');
		}
	}
	if (version) {
		cli->argc = ARRAY_SIZE(ask_version) - 1;
		cli->argv = ask_version;
	}
	optind = 0;
	vec_free(&names);
	free(letters);
}
