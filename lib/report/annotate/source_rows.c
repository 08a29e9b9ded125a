/* A function as lines of source. Inlined calls nest to any depth, so nothing here recurses. */
#include "report/annotate/rows.h"

enum {
	/* More lines than this without code are not the function's, or not worth reading. */
	CODELESS_MAX = 24,
	/* Lines around those with records, where the function's extent is not known. */
	BARE_CONTEXT = 4,
};

/* A cell or a scope, in the order of the listing. */
struct item {
	uint64_t parent; /* a cell's scope, a scope's cell */
	struct str name; /* a cell's file, a scope's function */
	uint32_t line, id;
	bool away; /* in another file than the function */
};

/* A scope that is being listed. */
struct level {
	uint32_t scope;
	size_t next_cell, next_scope; /* positions in the sorted lists */
	uint32_t cell;		      /* the last one listed, or NO_ID */
	struct str file;
	struct source *source;
	uint32_t printed; /* the last line of `file` that has a row */
	uint32_t trail;	  /* lines up to this one are still owed */
};

struct builder {
	struct sheet *sheet;
	const struct body *body;
	VEC(struct item) cells, scopes;
	VEC(struct level) levels;
};

static int by_listing_order(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	if (!a->line != !b->line)
		return a->line ? -1 : 1;
	if (a->away != b->away)
		return COMPARE(a->away, b->away);
	return str_eq(a->name, b->name) ? COMPARE(a->line, b->line) : str_cmp(a->name, b->name);
}

static void sort_items(struct builder *builder)
{
	const struct body *body = builder->body;

	for (uint32_t i = 0; i < body->cells.n; i++) {
		const struct cell *cell = &body->cells.v[i];

		vec_add(&builder->cells,
			(struct item){ cell->scope, cell->file, cell->line, i,
				       !str_eq(cell->file, builder->sheet->file) });
	}
	for (uint32_t i = 1; i < body->scopes.n; i++) {
		const struct scope *scope = &body->scopes.v[i];

		if (sheet_is_hot(builder->sheet, &scope->figures))
			vec_add(&builder->scopes,
				(struct item){ scope->cell, scope->name, 0, i, false });
	}
	vec_sort(&builder->cells, by_listing_order);
	vec_sort(&builder->scopes, by_listing_order);
}

/* The position of the first of the @n sorted @items whose parent is not before @parent. */
static size_t first_child(const struct item *items, size_t n, uint32_t parent)
{
	return parent ? count_up_to(items, n, sizeof(*items), parent - 1) : 0;
}

/* List the lines after the last that has a row, up to @last. They have no code. */
static void add_plain_lines(struct builder *builder, struct level *level, uint64_t last)
{
	while (level->source && level->printed < MIN(last, level->source->lines.n)) {
		level->printed++;
		sheet_add(builder->sheet,
			  (struct row){ .kind = ROW_LINE,
					.depth = builder->body->scopes.v[level->scope].depth,
					.scope = level->scope,
					.no_code = builder->body->slots.n,
					.line = level->printed,
					.file = level->file,
					.text = sheet_line(builder->sheet, level->source,
							   level->printed) });
	}
}

static void enter_file(struct builder *builder, struct level *level, struct row row)
{
	bool announced = level->scope ? !level->source : str_eq(row.file, builder->sheet->file);

	add_plain_lines(builder, level, level->trail);
	level->file = row.file;
	level->source = sheet_source(builder->sheet, row.file);
	level->printed = level->trail = 0;
	if (level->scope && announced)
		vec_last(&builder->sheet->rows)->file = row.file;
	if (!announced)
		sheet_add(builder->sheet,
			  (struct row){ .kind = ROW_FILE, .depth = row.depth, .file = row.file });
}

/* List what leads up to the line of @row. */
static void approach(struct builder *builder, struct level *level, struct row row)
{
	const struct sheet *sheet = builder->sheet;
	uint32_t context = builder->body->slots.n ? 0 : BARE_CONTEXT;

	if (!level->source || !str_eq(level->file, row.file))
		enter_file(builder, level, row);

	uint32_t from = row.line - MIN(row.line - 1, context);
	bool at_home = !level->scope && str_eq(row.file, sheet->file);

	if (at_home && builder->body->slots.n && level->printed < sheet->line &&
	    sheet->line <= row.line) {
		from = sheet->line;
	} else if (level->printed && row.line - level->printed <= CODELESS_MAX) {
		from = level->printed + 1;
	}
	add_plain_lines(builder, level, MIN(level->trail, row.line - 1));
	if (level->printed && level->printed + 1 < from)
		sheet_add(builder->sheet, (struct row){ .kind = ROW_GAP, .depth = row.depth });
	level->printed = MAX(level->printed, from - 1);
	add_plain_lines(builder, level, row.line - 1);
	level->printed = row.line;
	level->trail = row.line + MIN(context, ~row.line);
}

static void add_cell(struct builder *builder, struct level *level, uint32_t id)
{
	struct row row = row_at(builder->body, ROW_LINE, id);

	row.figures = builder->body->cells.v[id].figures;
	level->cell = id;
	level->next_scope = first_child(builder->scopes.v, builder->scopes.n, id);
	if (row.line) {
		approach(builder, level, row);
		row.text = sheet_line(builder->sheet, level->source, row.line);
		sheet_add(builder->sheet, row);
	} else if (sheet_is_hot(builder->sheet, &row.figures)) {
		add_plain_lines(builder, level, level->trail);
		row.kind = ROW_REST;
		row.text = STR("code that has no line");
		sheet_add(builder->sheet, row);
	}
}

static void enter_scope(struct builder *builder, uint32_t id)
{
	const struct scope *scope = &builder->body->scopes.v[id];

	if (id)
		sheet_add(builder->sheet, (struct row){ .kind = ROW_INLINED,
							.inlined_amount = scope->figures.amount,
							.depth = scope->depth,
							.inlined = scope->name });
	vec_add(&builder->levels,
		(struct level){ .scope = id,
				.next_cell = first_child(builder->cells.v, builder->cells.n, id),
				.cell = NO_ID });
}

/* Optimized code seldom has a line for the brace that closes the function. */
static void leave_scope(struct builder *builder, struct level *level)
{
	add_plain_lines(builder, level, level->trail);
	if (!level->scope && level->source &&
	    str_eq(source_raw_line(level->source, (uint64_t)level->printed + 1), STR("}")))
		add_plain_lines(builder, level, (uint64_t)level->printed + 1);
	builder->levels.n--;
}

void sheet_add_source(struct sheet *sheet)
{
	struct builder builder = { .sheet = sheet, .body = &sheet->body };

	sort_items(&builder);
	enter_scope(&builder, 0);
	while (builder.levels.n) {
		struct level *level = vec_last(&builder.levels);

		if (level->cell != NO_ID && level->next_scope < builder.scopes.n &&
		    builder.scopes.v[level->next_scope].parent == level->cell)
			enter_scope(&builder, builder.scopes.v[level->next_scope++].id);
		else if (level->next_cell < builder.cells.n &&
			 builder.cells.v[level->next_cell].parent == level->scope)
			add_cell(&builder, level, builder.cells.v[level->next_cell++].id);
		else
			leave_scope(&builder, level);
	}
	vec_free(&builder.cells);
	vec_free(&builder.scopes);
	vec_free(&builder.levels);
}
