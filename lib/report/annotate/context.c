/* Leaving out the rows that are far from any hot one. */
#include "report/annotate/rows.h"

enum {
	/* Rows to keep around the hot ones of an inlined call. */
	INLINED_CONTEXT = 2,
};

static bool is_heading(const struct row *row)
{
	return row->kind == ROW_NOTE || row->kind == ROW_INLINED || row->kind == ROW_FILE;
}

/*
 * Walk through the rows forwards (@step is 1) or backwards (-1), counting those since the last hot
 * one. Where that number is less than the row's entry in @distances, store it. If @nested, each
 * inlined call is counted apart, and a line that makes a hot call is hot itself.
 */
static void measure_distances(const struct annotation *annotation, uint32_t *distances, int step,
			      bool nested)
{
	const struct row *rows = annotation->rows.v;
	size_t n = annotation->rows.n;
	VEC(uint32_t) since = {}; /* by depth */

	for (size_t done = 0; done < n; done++) {
		size_t i = step > 0 ? done : n - 1 - done, depth = nested ? rows[i].depth : 0;
		bool calls = i + 1 < n && rows[i + 1].kind == ROW_INLINED &&
			     rows[i + 1].depth > rows[i].depth;

		while (since.n <= depth)
			vec_add(&since, UINT32_MAX);
		since.n = depth + 1;
		if (calls || annotation_is_hot(annotation, &rows[i].metrics))
			since.v[depth] = 0;
		else if (since.v[depth] != UINT32_MAX && !is_heading(&rows[i]))
			since.v[depth]++;
		distances[i] = MIN(distances[i], since.v[depth]);
		if (rows[i].kind == ROW_INLINED)
			since.v[depth] = UINT32_MAX;
	}
	vec_free(&since);
}

void annotation_thin_out(struct annotation *annotation, uint32_t around, bool nested)
{
	uint32_t *distances = mem_resize(nullptr, annotation->rows.n + 1, sizeof(*distances));
	/* The last line heading that was left out. It is put back above the next instruction. */
	struct row heading = {};
	size_t kept = 0;
	uint32_t skipped = UINT32_MAX; /* the least depth of the rows just left out */

	memset(distances, 0xff, annotation->rows.n * sizeof(*distances));
	measure_distances(annotation, distances, 1, nested);
	measure_distances(annotation, distances, -1, nested);
	for (size_t i = 0; i < annotation->rows.n; i++) {
		struct row row = annotation->rows.v[i];
		uint32_t context = around, depth = nested ? row.depth : 0;

		if (depth)
			context = MIN(context, INLINED_CONTEXT);
		if (row.kind == ROW_GAP || (distances[i] > context && !is_heading(&row))) {
			if (row.kind != ROW_LINE_HEADING || heading.line)
				skipped = MIN(skipped, depth);
			heading = row.kind == ROW_LINE_HEADING ? row : heading;
			continue;
		}
		/* Mark the rows that were left out, unless they start or end an inlined call. */
		if (skipped <= depth && kept && !is_heading(&row) &&
		    !is_heading(&annotation->rows.v[kept - 1]))
			annotation->rows.v[kept++] =
				(struct row){ .kind = ROW_GAP, .depth = depth };
		if (heading.line && row.kind == ROW_INSTRUCTION)
			annotation->rows.v[kept++] = heading;
		annotation->rows.v[kept++] = row;
		heading.line = 0;
		skipped = UINT32_MAX;
	}
	annotation->rows.n = kept;
	free(distances);
}
