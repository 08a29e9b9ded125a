#include "cli/reporting.h"
#include "cli/search_options.h"
#include "cli/terminal.h"
#include "report/annotate/annotate.h"
#include "report/annotate/intake.h"
#include "report/annotate/name_list.h"
#include "report/explain.h"

#define DEFAULT_PERCENT 0.5

enum {
	OPT_INTERLEAVE = OPT_FIRST_OWN,
	OPT_CONTEXT,
	OPT_SORT,
	OPT_HTML,
	OPT_SUBSTITUTE,
	OPT_COUNTS,
	OPT_LISTING,
	OPT_ALL_LINES,
	OPT_MIN_COUNT,
	OPT_NAMES,
};

static const struct cli_program program = {
	.name = "prof-annotate",
	.operands = "[FILE...] [BINARY...]",
	.summary =
		"Print the source or instructions of a profile's hot functions, with their samples.",
	.options =
		(const struct cli_option[]){
			{ 'a', "instructions", nullptr, "show instructions in place of source" },
			{ OPT_INTERLEAVE, "interleave", nullptr,
			  "show instructions under their lines" },
			{ 'l', "min", "PERCENT", "hide functions with less than this share (0.5)" },
			{ OPT_SORT, "sort", "self|calls|name", "what orders the functions" },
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
			OPTION_COLUMNS,
			OPTION_FULL_NAMES,
			OPTION_TSV,
			{ OPT_HTML, "html", nullptr, "print one web page with an index" },
			{ OPT_COUNTS, "counts", nullptr,
			  "list how often each function and block ran" },
			{ OPT_LISTING, "listing", nullptr,
			  "list whole files with execution counts" },
			{ OPT_ALL_LINES, "all-lines", nullptr,
			  "count every line, not only a block's first" },
			{ OPT_MIN_COUNT, "min-count", "N",
			  "in those lists, take less than N as never" },
			{ OPT_NAMES, "names", "FILE",
			  "in those lists, only the functions named here" },
			SEARCH_OPTIONS,
			{ 'S', "symbols", "FILE",
			  "take the main program's symbols from this file" },
			NO_DEMANGLE_OPTION,
			NO_STATIC_OPTION,
			INPUT_DECODER_OPTIONS,
			{},
		},
};

struct request {
	struct annotate_options options;
	struct reporting reporting;
	struct annotate_input input;
	struct search search;
	struct inputs inputs;
	const char *names_path; /* of --names, or null */
	struct strings names;
	enum color_choice color;
	bool html, counts, listing;
};

static void add_substitution(struct sources *sources, struct cli *cli)
{
	struct str to = str_of(cli->arg), from = str_cut(&to, '=');

	if (!from.len || !strchr(cli->arg, '='))
		cli_misuse(cli, "--substitute takes OLD=NEW, not '%s'", cli->arg);
	vec_add(&sources->substitutions, (struct substitution){ from, to.len ? to : STR(".") });
}

static void take_option(struct request *request, struct cli *cli, int key)
{
	struct annotate_options *options = &request->options;

	switch (key) {
	case 'a':
		options->view = MAX(options->view, VIEW_INSTRUCTIONS);
		break;
	case OPT_INTERLEAVE:
		options->view = VIEW_INTERLEAVED;
		break;
	case 'S':
		request->search.options.symbols = cli->arg;
		break;
	case OPT_SORT:
		options->order = cli_choice(cli);
		break;
	case OPT_CONTEXT:
		options->context = (uint32_t)cli_number(cli, 0, INT32_MAX);
		break;
	case OPT_MIN_COUNT:
		options->min_count = cli_number(cli, 0, UINT64_MAX);
		break;
	case OPT_NAMES:
		request->names_path = cli->arg;
		options->functions = &request->names;
		break;
	case OPT_COLOR:
		request->color = cli_choice(cli);
		break;
	case OPT_SUBSTITUTE:
		add_substitution(&request->input.binaries.sources, cli);
		break;
	case 'I':
		for (struct str list = str_of(cli->arg); list.len;)
			vec_add(&request->input.binaries.sources.directories, str_cut(&list, ':'));
		break;
	default:
		request->html |= key == OPT_HTML;
		request->counts |= key == OPT_COUNTS;
		request->listing |= key == OPT_LISTING;
		options->all_lines |= key == OPT_ALL_LINES;
	}
	reporting_option(&request->reporting, cli, key == 'l' ? OPT_MIN : key);
	search_option(&request->search, cli, key);
	inputs_option(&request->inputs, cli, key);
}

static void settle_options(struct request *request, struct cli *cli)
{
	struct annotate_options *options = &request->options;
	const struct reporting *reporting = &request->reporting;

	if (reporting->tsv && request->html)
		cli_misuse(cli, "choose one of --tsv and --html");
	if ((request->counts || request->listing) &&
	    (reporting->tsv || request->html || options->view))
		cli_misuse(cli, "--counts and --listing have a layout of their own");
	if (request->names_path && !request->counts && !request->listing)
		cli_misuse(cli, "--names goes with --counts or --listing; elsewhere, use --only");
	reporting_prepare(&request->reporting, cli, &request->inputs);
	options->format = reporting->tsv  ? ANNOTATE_TSV
			  : request->html ? ANNOTATE_HTML
					  : ANNOTATE_TEXT;
	options->selection = &request->reporting.selection;
	options->top = reporting->top;
	options->full_names = reporting->profile.full_names;
	options->columns = options->format == ANNOTATE_TEXT ? reporting->columns : 0;
	options->color = terminal_color(cli, request->color);
	options->min_percent = reporting->min_percent;
	if (options->min_percent < 0)
		options->min_percent =
			reporting->tsv || selector_has_frames(&reporting->selection.only)
				? 0
				: DEFAULT_PERCENT;
}

/* Sample files are only decoded. The intake names the few frames that are needed. */
static void take_binaries(struct request *request, struct cli *cli)
{
	struct inputs *inputs = &request->inputs;

	inputs_take_binaries(inputs, cli);
	vec_each(path, &inputs->binaries)
		vec_add(&request->search.binaries, *path);
	inputs->symbolizes_itself = true;
	/* A web page may need the callers, to name a program that spends its time in libraries. */
	inputs->no_callers = !request->html;
}

static int read_records(struct request *request, struct annotate_input *input, struct cli *cli)
{
	struct intake intake = { .selection = request->options.selection,
				 .options.lines = request->reporting.profile.keep_files,
				 .caller_modules =
					 request->html ? &input->caller_modules : nullptr };
	struct sink *sink = intake_start(&intake, &request->search, &input->records.tally.sink);
	int rc = inputs_read(&request->inputs, cli, sink);

	if (!rc)
		rc = intake_finish(&intake, &cli->err);
	intake_free(&intake);
	return rc;
}

static int run(struct request *request, struct annotate_input *input, struct cli *cli)
{
	const struct annotate_options *options = &request->options;
	struct error *err = &cli->err;

	if (request->names_path && name_list_read(&request->names, request->names_path, err) < 0)
		return -1;
	if (search_check(&request->search, err) < 0 || read_records(request, input, cli) < 0 ||
	    records_finish(&input->records, &input->profile, err) < 0)
		return -1;
	binaries_add_modules(&input->binaries, &input->profile, &input->records.tally.facts);
	if (request->counts && annotate_counts(input, options, &cli->out, err) < 0)
		return -1;
	if (request->listing && annotate_listing(input, options, &cli->out, err) < 0)
		return -1;
	if (!request->counts && !request->listing) {
		explain_profile(&input->profile, err);
		if (annotate_functions(input, options, &cli->out, err) < 0)
			return -1;
	}
	binaries_explain(&input->binaries, err);
	name_list_warn_unknown(&request->names, input, err);
	selection_warn_unmatched(options->selection, err);
	whole_names_warn_missing(&input->profile.whole_names, err);
	return search_check_unchanged(&request->search, err);
}

int main(int argc, char **argv)
{
	struct request request = { .options = { .context = WHOLE_FUNCTION, .min_count = 1 },
				   .reporting.min_percent = -1,
				   .input.binaries.search = &request.search };
	struct annotate_input *input = &request.input;
	struct cli cli;

	cli_init(&cli, &program, argc, argv);
	for (int key; (key = cli_next(&cli));)
		take_option(&request, &cli, key);
	settle_options(&request, &cli);
	take_binaries(&request, &cli);
	tally_init(&input->records.tally);
	profile_init(&input->profile, &(struct profile_options){
					      .unit = request.reporting.profile.unit,
					      .full_names = request.reporting.profile.full_names ||
							    request.counts || request.listing,
					      .keep_whole_names = true,
					      .keep_files = true });

	int rc = run(&request, input, &cli);

	strings_free(&request.names);
	strings_free(&input->caller_modules);
	binaries_free(&input->binaries);
	profile_free(&input->profile);
	records_free(&input->records);
	search_free(&request.search);
	inputs_free(&request.inputs);
	reporting_free(&request.reporting);
	return cli_finish(&cli, rc);
}
