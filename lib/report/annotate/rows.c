#include "report/annotate/rows.h"

#include "report/annotate/visible.h"

void sheet_add(struct sheet *sheet, struct row row)
{
	if (row.figures.run_kind == RUNS_CARRIED && !sheet->options->all_lines) {
		row.figures.run_kind = RUNS_UNKNOWN;
		row.figures.runs = 0;
	}
	vec_add(&sheet->rows, row);
}

bool sheet_is_hot(const struct sheet *sheet, const struct figures *figures)
{
	return figures->samples || (sheet->by_runs && figures->runs) ||
	       (sheet->options->format == ANNOTATE_TSV && figures->run_kind);
}

struct source *sheet_source(const struct sheet *sheet, struct str file)
{
	return image_source(sheet->subject, sheet->body.image, file);
}

struct str sheet_line(struct sheet *sheet, struct source *source, uint32_t line)
{
	source_expect(source, line);
	return visible_text(&sheet->arena, source_raw_line(source, line));
}

struct row row_at(const struct body *body, enum row_kind kind, uint32_t id)
{
	if (id == NO_ID)
		return (struct row){ .kind = kind };

	const struct cell *cell = &body->cells.v[id];
	const struct scope *scope = &body->scopes.v[cell->scope];

	return (struct row){ .kind = kind,
			     .depth = scope->depth,
			     .scope = cell->scope,
			     .line = cell->line,
			     .file = cell->file,
			     .inlined = scope->name };
}
