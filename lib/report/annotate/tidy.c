/* Making a sheet's rows easier to read. No figure changes. */
#include "report/annotate/rows.h"
#include "report/shorten.h"

enum {
	/* Rows to keep around the hot ones of an inlined call. */
	INLINED_CONTEXT = 2,
	INDENT_MAX = 40,
};

static bool is_heading(const struct row *row)
{
	return row->kind == ROW_NOTE || row->kind == ROW_INLINED || row->kind == ROW_FILE;
}

/*
 * Lower each of @distances to the number of rows, of its own scope, back to the nearest that is
 * hot or has a hot call inlined at it. @step is 1 or -1.
 */
static void measure_distances(const struct sheet *sheet, uint32_t *distances, int step, bool nested)
{
	const struct row *rows = sheet->rows.v;
	size_t n = sheet->rows.n;
	VEC(uint32_t) since = { 0 }; /* by depth */

	for (size_t done = 0; done < n; done++) {
		size_t i = step > 0 ? done : n - 1 - done, depth = nested ? rows[i].depth : 0;
		bool calls = i + 1 < n && rows[i + 1].kind == ROW_INLINED &&
			     rows[i + 1].depth > rows[i].depth;

		while (since.n <= depth)
			vec_add(&since, UINT32_MAX);
		since.n = depth + 1;
		if (calls || sheet_is_hot(sheet, &rows[i].figures))
			since.v[depth] = 0;
		else if (since.v[depth] != UINT32_MAX && !is_heading(&rows[i]))
			since.v[depth]++;
		distances[i] = MIN(distances[i], since.v[depth]);
		if (rows[i].kind == ROW_INLINED)
			since.v[depth] = UINT32_MAX;
	}
	vec_free(&since);
}

void sheet_thin_out(struct sheet *sheet, bool nested)
{
	uint32_t *distances = mem_resize(NULL, sheet->rows.n + 1, sizeof(*distances));
	struct row quote = { 0 }; /* the last one left out, which the next instruction needs */
	size_t kept = 0;
	uint32_t skipped = UINT32_MAX; /* the least depth of the rows just left out */

	memset(distances, 0xff, sheet->rows.n * sizeof(*distances));
	measure_distances(sheet, distances, 1, nested);
	measure_distances(sheet, distances, -1, nested);
	for (size_t i = 0; i < sheet->rows.n; i++) {
		struct row row = sheet->rows.v[i];
		uint32_t context = sheet->options->context, depth = nested ? row.depth : 0;

		if (depth)
			context = MIN(context, INLINED_CONTEXT);
		if (row.kind == ROW_GAP || (distances[i] > context && !is_heading(&row))) {
			if (row.kind != ROW_QUOTE || quote.line)
				skipped = MIN(skipped, depth);
			quote = row.kind == ROW_QUOTE ? row : quote;
			continue;
		}
		/* What an inlined call starts or ends with is not missed. */
		if (skipped <= depth && kept && !is_heading(&row) &&
		    !is_heading(&sheet->rows.v[kept - 1]))
			sheet->rows.v[kept++] = (struct row){ .kind = ROW_GAP, .depth = depth };
		if (quote.line && row.kind == ROW_INSTRUCTION)
			sheet->rows.v[kept++] = quote;
		sheet->rows.v[kept++] = row;
		quote.line = 0;
		skipped = UINT32_MAX;
	}
	sheet->rows.n = kept;
	free(distances);
}

static uint32_t indent_of(struct str text)
{
	uint32_t indent = 0;

	while (indent < text.len && text.p[indent] == ' ')
		indent++;
	return indent;
}

void sheet_align_inlined(struct sheet *sheet)
{
	uint32_t *least = mem_resize(NULL, sheet->body.scopes.n, sizeof(*least)), outer = 0;

	memset(least, 0xff, sheet->body.scopes.n * sizeof(*least));
	vec_each(row, &sheet->rows) {
		if (row->kind == ROW_LINE && indent_of(row->text) < row->text.len)
			least[row->scope] = MIN(least[row->scope], indent_of(row->text));
	}
	vec_each(row, &sheet->rows) {
		if (!row->depth)
			outer = MIN(indent_of(row->text), INDENT_MAX);
		else
			row->indent = outer;
		if (row->depth && row->kind == ROW_LINE)
			row->text = str_from(row->text, MIN(least[row->scope], row->text.len));
	}
	free(least);
}

void sheet_shorten_names(struct sheet *sheet)
{
	struct output scratch = { 0 };

	vec_each(row, &sheet->rows) {
		struct str text = row->text, named = row->slot ? row->slot->named : STR("");
		const char *at = named.len ? memmem(text.p, text.len, named.p, named.len) : NULL;

		if (row->kind == ROW_INLINED || row->kind == ROW_QUOTE)
			row->inlined =
				arena_copy(&sheet->arena, name_brief(row->inlined, &scratch));
		if (!at)
			continue;

		struct str brief = name_brief(named, &scratch);

		row->text = arena_printf(&sheet->arena, "%.*s%.*s%s", (int)(at - text.p), text.p,
					 STR_FMT(brief), at + named.len);
	}
	output_free(&scratch);
}
