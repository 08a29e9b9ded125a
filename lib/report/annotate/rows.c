#include "report/annotate/rows.h"

#include "name/shorten.h"
#include "report/annotate/visible.h"

enum {
	SHORTEST_NAME = 20,
};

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
	return binaries_source(&annotation->input->binaries, annotation->body.module, file);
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

/* Fit a name in a row to a third of the width. The result is in @scratch[0] or [1]. */
static struct str name_among_code(const struct annotation *annotation, struct str name,
				  struct output scratch[static 2])
{
	size_t columns = annotation->options->columns;

	return name_fit(name_bare(name, &scratch[0]),
			columns ? MAX(columns / 3, SHORTEST_NAME) : NAME_LIMIT, &scratch[1]);
}

/* The binary gives whole names, and the stream bounded ones. */
static struct str inlined_name(struct annotation *annotation, struct str name,
			       struct output scratch[static 2])
{
	if (annotation->options->full_names)
		return whole_names_find(&annotation->input->profile.whole_names, name);
	return arena_copy(&annotation->arena, annotation->options->format == ANNOTATE_TSV
						      ? name_bound(name, &scratch[0])
						      : name_among_code(annotation, name, scratch));
}

void annotation_shorten_names(struct annotation *annotation)
{
	const struct annotate_options *options = annotation->options;
	bool is_tsv = options->format == ANNOTATE_TSV;
	struct output scratch[2] = {};

	vec_each(row, &annotation->rows) {
		struct str text = row->text, named = row->range ? row->range->named : STR("");
		const char *at = named.len ? memmem(text.p, text.len, named.p, named.len) : nullptr;

		if (is_tsv ? row->metrics.samples || row->metrics.run_kind
			   : row->kind == ROW_INLINED || row->kind == ROW_LINE_HEADING)
			row->inlined = inlined_name(annotation, row->inlined, scratch);
		if (!at || is_tsv || options->full_names)
			continue;

		struct str name = name_among_code(annotation, named, scratch);

		row->text = arena_printf(&annotation->arena, "%.*s%.*s%s", (int)(at - text.p),
					 text.p, STR_FMT(name), at + named.len);
	}
	output_free(&scratch[0]);
	output_free(&scratch[1]);
}
