/* Deciding what a function is shown as, and saying why if that is not what was asked for. */
#include "report/annotate/rows.h"
#include "report/annotate/visible.h"

enum {
	/* Instructions that stand in for source are thinned out if there are more than this. */
	LONGEST_STAND_IN = 100,
	STAND_IN_CONTEXT = 3,
};

static void add_note(struct annotation *annotation, const char *what, const char *why)
{
	struct str text = arena_printf(&annotation->arena, "%s: %s", what, why);

	annotation_add(annotation, (struct row){ .kind = ROW_NOTE,
						 .text = visible_text(&annotation->arena, text) });
}

/* Where the function is defined: by its debug information, or else by its first line. */
static void locate(struct annotation *annotation)
{
	const struct body *body = &annotation->body;
	struct lines *lines = body->ranges.n && body->has_lines ? body->module->lines : nullptr;
	struct place place =
		lines ? lines_declaration(lines, body->entry_address) : (struct place){};

	annotation->file = place.file;
	annotation->line = place.file.len ? place.line : 0;
	if (annotation->line)
		return;
	vec_each(location, &body->locations) {
		if (location->scope || !location->line)
			continue;
		if (!annotation->line || (str_eq(location->file, annotation->file) &&
					  location->line < annotation->line)) {
			annotation->file = location->file;
			annotation->line = location->line;
		}
	}
}

static int load_body(struct annotation *annotation, size_t node, const struct body_options *wanted,
		     struct error *err)
{
	body_free(&annotation->body);
	if (body_of_node(&annotation->body, annotation->input, node, wanted, err) < 0)
		return -1;
	locate(annotation);
	return 0;
}

/* Null if the function's source can be shown. */
static const char *why_no_source(const struct annotation *annotation)
{
	const struct body *body = &annotation->body;
	const struct binary *binary = body->module->binary;

	if (body->has_lines)
		return annotation->line ? annotation_source(annotation, annotation->file)->missing
					: nullptr;
	if (!body->has_addresses)
		return "the records have no addresses and no lines";
	if (!binary)
		return "the records have no lines";
	if (!binary->file.path)
		return "there is only a list of symbols for this code";
	if (!body->symbol)
		return "no symbol covers this code";
	if (str_starts(body->module->facts.path, STR("[")))
		return "no debug file was found for this part of the kernel";
	return "this code was compiled without -g, or its debug information was not found";
}

/* A library's long functions must not bury the user's own source. */
static uint32_t context_of(const struct annotation *annotation, bool as_lines)
{
	const struct annotate_options *options = annotation->options;
	bool is_long_stand_in =
		options->view == VIEW_SOURCE && !as_lines && annotation->rows.n > LONGEST_STAND_IN;

	return is_long_stand_in && options->context == WHOLE_FUNCTION ? STAND_IN_CONTEXT
								      : options->context;
}

int annotation_init(struct annotation *annotation, struct annotate_input *input, size_t node,
		    const struct measure *measure, const struct annotate_options *options,
		    struct error *err)
{
	const struct body *body = &annotation->body;
	bool tsv = options->format == ANNOTATE_TSV, source = options->view != VIEW_INSTRUCTIONS;
	struct body_options wanted = { .measure = measure,
				       .lines = source || tsv,
				       .instructions = options->view != VIEW_SOURCE };

	*annotation = (struct annotation){ .input = input,
					   .options = options,
					   .by_runs = !measure->samples };
	if (load_body(annotation, node, &wanted, err) < 0)
		return -1;

	const char *no_source = source ? why_no_source(annotation) : nullptr;

	if (no_source)
		add_note(annotation, "no source", no_source);
	/* --tsv stays with lines, so that scripts get the same rows with or without the source. */
	if (no_source && !wanted.instructions && !(tsv && body->has_lines)) {
		wanted.instructions = true;
		if (module_code_disassembly(body->module) &&
		    load_body(annotation, node, &wanted, err) < 0)
			return -1;
	}
	if (wanted.instructions && body->module->no_instructions)
		add_note(annotation, "no instructions", body->module->no_instructions);

	bool as_lines =
		source && body->has_lines && !(wanted.instructions && body->has_instructions);

	if (as_lines)
		annotation_add_source(annotation);
	else
		annotation_add_instructions(annotation, source);
	if (!tsv)
		annotation_thin_out(annotation, context_of(annotation, as_lines), as_lines);
	annotation_shorten_names(annotation);
	if (as_lines)
		annotation_align_inlined(annotation);
	return 0;
}

void annotation_free(struct annotation *annotation)
{
	body_free(&annotation->body);
	vec_free(&annotation->rows);
	arena_free(&annotation->arena);
}
