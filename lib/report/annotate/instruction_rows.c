/* A function as instructions, or as bare addresses where there are none. */
#include "report/annotate/rows.h"

enum {
	/* Addresses with no code to show are added up if each has less than this share. */
	UNPLACED_PERCENT = 1,
};

/* *@headed is the location of the last line heading. */
static void add_range(struct annotation *annotation, const struct body_range *range,
		      bool with_lines, uint32_t *headed)
{
	struct row row = row_at(&annotation->body, ROW_LINE_HEADING, range->location);

	if (with_lines && row.line && range->location != *headed) {
		struct row line = row;

		line.text = str_trim(annotation_line(
			annotation, annotation_source(annotation, row.file), row.line));
		line.subtotal = annotation->body.locations.v[range->location].metrics.amount;
		annotation_add(annotation, line);
		*headed = range->location;
	}
	row.kind = range->address_kind ? ROW_INSTRUCTION : ROW_OTHER;
	row.metrics = range->metrics;
	row.text = range->address_kind ? range->text : STR("no address");
	row.range = range;
	annotation_add(annotation, row);
}

void annotation_add_instructions(struct annotation *annotation, bool with_lines)
{
	const struct body *body = &annotation->body;
	struct row rest = { .kind = ROW_OTHER };
	uint32_t headed = NO_ID;
	size_t others = 0;

	vec_each(range, &body->ranges) {
		if (range > body->ranges.v && range[-1].end != range->address)
			annotation_add(annotation, (struct row){ .kind = ROW_GAP });
		add_range(annotation, range, with_lines, &headed);
	}
	vec_each(hit, &body->unplaced) {
		if (annotation->options->format == ANNOTATE_TSV || hit->metrics.run_kind ||
		    hit->metrics.amount * 100 >=
			    body->scopes.v[0].metrics.amount * UNPLACED_PERCENT) {
			add_range(annotation, hit, with_lines, &headed);
		} else {
			metrics_add(&rest.metrics, &hit->metrics);
			others++;
		}
	}
	rest.text = arena_printf(&annotation->arena, "%zu other address%s", others,
				 others == 1 ? "" : "es");
	if (others)
		annotation_add(annotation, rest);
}
