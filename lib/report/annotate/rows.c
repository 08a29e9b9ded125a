#include "report/annotate/rows.h"

#include "name/shorten.h"
#include "report/annotate/visible.h"

void annotation_add(struct annotation *annotation, struct row row)
{
	if (row.metrics.run_kind == RUNS_INFERRED && !annotation->options->all_lines) {
		row.metrics.run_kind = RUNS_UNKNOWN;
		row.metrics.runs = 0;
	}
	vec_add(&annotation->rows, row);
}

bool annotation_is_hot(const struct annotation *annotation, const struct metrics *metrics)
{
	return metrics->samples || (annotation->by_runs && metrics->runs) ||
	       (annotation->options->format == ANNOTATE_TSV && metrics->run_kind);
}

struct source *annotation_source(const struct annotation *annotation, struct str file)
{
	return binaries_source(annotation->input->binaries, annotation->body.module, file);
}

struct str annotation_line(struct annotation *annotation, struct source *source, uint32_t line)
{
	source_expect(source, line);
	return visible_text(&annotation->arena, source_raw_line(source, line));
}

struct row row_at(const struct body *body, enum row_kind kind, uint32_t id)
{
	if (id == NO_ID)
		return (struct row){ .kind = kind };

	const struct location *location = &body->locations.v[id];
	const struct scope *scope = &body->scopes.v[location->scope];

	return (struct row){ .kind = kind,
			     .depth = scope->depth,
			     .scope = location->scope,
			     .line = location->line,
			     .file = location->file,
			     .inlined = scope->name };
}

void annotation_shorten_names(struct annotation *annotation)
{
	struct output scratch = { 0 };

	vec_each(row, &annotation->rows) {
		struct str text = row->text, named = row->range ? row->range->named : STR("");
		const char *at = named.len ? memmem(text.p, text.len, named.p, named.len) : NULL;

		if (row->kind == ROW_INLINED || row->kind == ROW_LINE_HEADING)
			row->inlined =
				arena_copy(&annotation->arena, name_bare(row->inlined, &scratch));
		if (!at)
			continue;

		struct str brief = name_bare(named, &scratch);

		row->text = arena_printf(&annotation->arena, "%.*s%.*s%s", (int)(at - text.p),
					 text.p, STR_FMT(brief), at + named.len);
	}
	output_free(&scratch);
}
