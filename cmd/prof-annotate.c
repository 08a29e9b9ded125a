#include "cli/reporting.h"
#include "cli/searching.h"
#include "cli/terminal.h"
#include "report/annotate/annotate.h"
#include "report/explain.h"

#define DEFAULT_PERCENT 0.5

enum {
	OPT_INTERLEAVE = OPT_FIRST_OWN,
	OPT_CONTEXT,
	OPT_HTML,
	OPT_SUBSTITUTE,
	OPT_COUNTS,
	OPT_LISTING,
	OPT_ALL_LINES,
	OPT_MIN_COUNT,
};

static const struct cli_program program = {
	.name = "prof-annotate",
	.operands = "[FILE...]",
	.summary =
		"Print the source or instructions of a stream's hot functions, with their samples.",
	.options =
		(const struct cli_option[]){
			{ 'a', "instructions", NULL, "show instructions in place of source" },
			{ OPT_INTERLEAVE, "interleave", NULL,
			  "show instructions under their lines" },
			{ 'l', "min", "PERCENT", "hide functions with less than this share (0.5)" },
			OPTION_TOP,
			OPTION_ONLY,
			OPTION_EXCLUDE,
			OPTION_UNIT,
			{ OPT_CONTEXT, "context", "N",
			  "show only N rows around those with samples" },
			{ 'I', "source-path", "DIR", "find source files here; may be repeated" },
			{ OPT_SUBSTITUTE, "substitute", "OLD=NEW",
			  "find source that was under OLD under NEW; may be repeated" },
			OPTION_COLOR,
			OPTION_TSV,
			{ OPT_HTML, "html", NULL, "print one web page with an index" },
			{ OPT_COUNTS, "counts", NULL,
			  "list how often each function and block ran" },
			{ OPT_LISTING, "listing", NULL, "list whole files with execution counts" },
			{ OPT_ALL_LINES, "all-lines", NULL,
			  "repeat a block's count on all its lines" },
			{ OPT_MIN_COUNT, "min-count", "N",
			  "in those lists, take less than N as never" },
			SEARCHING_OPTIONS,
			{ 0 },
		},
};

struct command {
	struct annotate_options options;
	struct reporting reporting;
	struct source_paths paths;
	struct search search;
	struct symbolize_options symbolizing;
	enum color_choice color;
	bool html, counts, listing;
};

static void add_substitution(struct source_paths *paths, struct cli *cli)
{
	struct str to = str_of(cli->arg), from = str_cut(&to, '=');

	if (!from.len || !strchr(cli->arg, '='))
		cli_misuse(cli, "--substitute takes OLD=NEW, not '%s'", cli->arg);
	vec_add(&paths->substitutions, (struct substitution){ from, to.len ? to : STR(".") });
}

static void take_option(struct command *command, struct cli *cli, int key)
{
	struct annotate_options *options = &command->options;

	switch (key) {
	case 'a':
		options->view = MAX(options->view, VIEW_INSTRUCTIONS);
		break;
	case OPT_INTERLEAVE:
		options->view = VIEW_INTERLEAVED;
		break;
	case OPT_CONTEXT:
		options->context = (uint32_t)cli_number(cli, 0, INT32_MAX);
		break;
	case OPT_MIN_COUNT:
		options->min_count = cli_number(cli, 0, UINT64_MAX);
		break;
	case OPT_COLOR:
		command->color = cli_choice(cli);
		break;
	case OPT_SUBSTITUTE:
		add_substitution(&command->paths, cli);
		break;
	case 'I':
		for (struct str list = str_of(cli->arg); list.len;)
			vec_add(&command->paths.directories, str_cut(&list, ':'));
		break;
	default:
		command->html |= key == OPT_HTML;
		command->counts |= key == OPT_COUNTS;
		command->listing |= key == OPT_LISTING;
		options->all_lines |= key == OPT_ALL_LINES;
	}
	reporting_option(&command->reporting, cli, key == 'l' ? OPT_MIN : key);
	searching_option(&command->search, &command->symbolizing, cli, key);
}

static void settle_options(struct command *command, struct cli *cli)
{
	struct annotate_options *options = &command->options;
	const struct reporting *reporting = &command->reporting;

	if (reporting->tsv && command->html)
		cli_misuse(cli, "choose one of --tsv and --html");
	if ((command->counts || command->listing) &&
	    (reporting->tsv || command->html || options->view))
		cli_misuse(cli, "--counts and --listing have a layout of their own");
	options->format = reporting->tsv  ? ANNOTATE_TSV
			  : command->html ? ANNOTATE_HTML
					  : ANNOTATE_TEXT;
	options->filter = &reporting->filter;
	options->top = reporting->top;
	options->color = terminal_color(cli, command->color);
	options->min_percent = reporting->min_percent;
	if (options->min_percent < 0)
		options->min_percent =
			reporting->tsv || reporting->filter.only.n ? 0 : DEFAULT_PERCENT;
}

static int run(struct command *command, struct subject *subject, struct cli *cli)
{
	const struct annotate_options *options = &command->options;
	struct error *err = &cli->err;

	if (search_check(&command->search, err) < 0 || cli_read_streams(cli, &subject->sink) < 0 ||
	    subject_finish(subject, err) < 0)
		return -1;
	if (command->counts && annotate_counts(subject, options, &cli->out, err) < 0)
		return -1;
	if (command->listing && annotate_listing(subject, options, &cli->out, err) < 0)
		return -1;
	if (!command->counts && !command->listing) {
		explain_profile(&subject->profile, err);
		if (annotate_functions(subject, options, &cli->out, err) < 0)
			return -1;
	}
	subject_explain(subject, err);
	return search_check_unchanged(&command->search, err);
}

int main(int argc, char **argv)
{
	struct command command = { .options = { .context = WHOLE_FUNCTION, .min_count = 1 },
				   .reporting.min_percent = -1 };
	struct subject subject;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));)
		take_option(&command, &cli, key);
	settle_options(&command, &cli);
	subject_init(&subject, &command.search, command.symbolizing.force, &command.paths,
		     command.reporting.profile.unit);

	int rc = run(&command, &subject, &cli);

	subject_free(&subject);
	search_free(&command.search);
	source_paths_free(&command.paths);
	name_filter_free(&command.reporting.filter);
	return cli_finish(&cli, rc);
}
