/* Deciding what a function is shown as, and saying why if that is not what was asked for. */
#include "report/annotate/rows.h"

static void add_note(struct sheet *sheet, const char *what, const char *why)
{
	sheet_add(sheet, (struct row){ .kind = ROW_NOTE,
				       .text = arena_printf(&sheet->arena, "%s: %s", what, why) });
}

/* Where the function is defined: by its debug information, or else by its first line. */
static void locate(struct sheet *sheet)
{
	const struct body *body = &sheet->body;
	struct lines *lines = body->slots.n && body->has_lines ? body->image->module->lines : NULL;
	struct place place =
		lines ? lines_declaration(lines, body->entry_address) : (struct place){ 0 };

	sheet->file = place.file;
	sheet->line = place.file.len ? place.line : 0;
	if (sheet->line)
		return;
	vec_each(cell, &body->cells) {
		if (cell->scope || !cell->line)
			continue;
		if (!sheet->line || (str_eq(cell->file, sheet->file) && cell->line < sheet->line)) {
			sheet->file = cell->file;
			sheet->line = cell->line;
		}
	}
}

static int load_body(struct sheet *sheet, size_t node, const struct body_options *wanted,
		     struct error *err)
{
	body_free(&sheet->body);
	if (body_of_node(&sheet->body, sheet->subject, node, wanted, err) < 0)
		return -1;
	locate(sheet);
	return 0;
}

/* NULL if it can be shown. */
static const char *why_no_source(const struct sheet *sheet)
{
	const struct body *body = &sheet->body;

	if (body->has_lines)
		return sheet->line ? sheet_source(sheet, sheet->file)->missing : NULL;
	if (!body->has_addresses)
		return "the records have no addresses and no lines";
	if (!body->image->module->binary)
		return "the records have no lines";
	return body->symbol ? "this code was compiled without -g" : "no symbol covers this code";
}

int sheet_init(struct sheet *sheet, struct subject *subject, size_t node,
	       const struct measure *measure, const struct annotate_options *options,
	       struct error *err)
{
	const struct body *body = &sheet->body;
	bool tsv = options->format == ANNOTATE_TSV, source = options->view != VIEW_INSTRUCTIONS;
	struct body_options wanted = { .measure = measure,
				       .lines = source || tsv,
				       .instructions = options->view != VIEW_SOURCE };

	*sheet = (struct sheet){ .subject = subject,
				 .options = options,
				 .by_runs = !measure->samples };
	if (load_body(sheet, node, &wanted, err) < 0)
		return -1;

	const char *no_source = source ? why_no_source(sheet) : NULL;

	if (no_source)
		add_note(sheet, "no source", no_source);
	/* A table keeps to lines, so that scripts get the same rows with or without the files. */
	if (no_source && !wanted.instructions && !(tsv && body->has_lines)) {
		wanted.instructions = true;
		if (image_disassembly(subject, body->image) &&
		    load_body(sheet, node, &wanted, err) < 0)
			return -1;
	}
	if (wanted.instructions && body->image->no_instructions)
		add_note(sheet, "no instructions", body->image->no_instructions);

	bool as_lines =
		source && body->has_lines && !(wanted.instructions && body->has_instructions);

	if (as_lines)
		sheet_add_source(sheet);
	else
		sheet_add_instructions(sheet, source);
	if (!tsv) {
		sheet_thin_out(sheet, as_lines);
		sheet_shorten_names(sheet);
	}
	if (as_lines)
		sheet_align_inlined(sheet);
	return 0;
}

void sheet_free(struct sheet *sheet)
{
	body_free(&sheet->body);
	vec_free(&sheet->rows);
	arena_free(&sheet->arena);
}
