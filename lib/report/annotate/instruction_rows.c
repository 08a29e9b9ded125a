/* A function as instructions, or as bare addresses where there are none. */
#include "report/annotate/rows.h"

enum {
	/* Addresses with no code to show are added up if each has less than this share. */
	STRAY_PERCENT = 1,
};

/* *@quoted is the cell whose line was quoted last. */
static void add_slot(struct sheet *sheet, const struct slot *slot, bool quote, uint32_t *quoted)
{
	struct row row = row_at(&sheet->body, ROW_QUOTE, slot->cell);

	if (quote && row.line && slot->cell != *quoted) {
		struct row line = row;

		line.text = str_trim(sheet_line(sheet, sheet_source(sheet, row.file), row.line));
		sheet_add(sheet, line);
		*quoted = slot->cell;
	}
	row.kind = slot->address_kind ? ROW_INSTRUCTION : ROW_REST;
	row.figures = slot->figures;
	row.text = slot->address_kind ? slot->text : STR("no address");
	row.slot = slot;
	sheet_add(sheet, row);
}

void sheet_add_instructions(struct sheet *sheet, bool quote)
{
	const struct body *body = &sheet->body;
	struct row rest = { .kind = ROW_REST };
	uint32_t quoted = NO_ID;
	size_t others = 0;

	vec_each(slot, &body->slots) {
		if (slot > body->slots.v && slot[-1].end != slot->address)
			sheet_add(sheet, (struct row){ .kind = ROW_GAP });
		add_slot(sheet, slot, quote, &quoted);
	}
	vec_each(stray, &body->strays) {
		if (sheet->options->format == ANNOTATE_TSV || stray->figures.run_kind ||
		    stray->figures.amount * 100 >=
			    body->scopes.v[0].figures.amount * STRAY_PERCENT) {
			add_slot(sheet, stray, quote, &quoted);
		} else {
			figures_add(&rest.figures, &stray->figures);
			others++;
		}
	}
	rest.text =
		arena_printf(&sheet->arena, "%zu other address%s", others, others == 1 ? "" : "es");
	if (others)
		sheet_add(sheet, rest);
}
