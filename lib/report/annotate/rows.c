#include "report/annotate/rows.h"

#include "report/annotate/brief.h"

enum {
	/* More lines than this without code are not the function's, or not worth reading. */
	CODELESS_MAX = 24,
	/* Lines around the hot ones, where the whole is not shown or its extent is not known. */
	INLINED_CONTEXT = 2,
	BARE_CONTEXT = 4,
	/* Addresses with no code to show are added up if each has less than this share. */
	STRAY_PERCENT = 1,
	INDENT_MAX = 40,
};

/* A cell or a scope, in the order of the listing. */
struct item {
	struct str name; /* a cell's file, a scope's function */
	uint32_t parent; /* a cell's scope, a scope's cell */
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
	struct subject *subject;
	const struct annotate_options *options;
	bool by_runs; /* there are no samples, so what ran is hot */
	VEC(struct item) cells, scopes;
	VEC(struct level) levels;
};

static void add_row(struct builder *builder, struct row row)
{
	if (row.figures.run_kind == RUNS_CARRIED && !builder->options->all_lines) {
		row.figures.run_kind = RUNS_UNKNOWN;
		row.figures.runs = 0;
	}
	vec_add(&builder->sheet->rows, row);
}

static void add_note(struct builder *builder, const char *what, const char *why)
{
	add_row(builder,
		(struct row){ .kind = ROW_NOTE,
			      .text = arena_printf(&builder->sheet->arena, "%s: %s", what, why) });
}

static bool is_hot(const struct builder *builder, const struct figures *figures)
{
	return figures->samples || (builder->by_runs && figures->runs) ||
	       (builder->options->format == ANNOTATE_TSV && figures->run_kind);
}

static struct source *source_of(struct builder *builder, struct str file)
{
	return image_source(builder->subject, builder->body->image, file);
}

static struct str line_text(struct builder *builder, struct source *source, uint32_t line)
{
	source_expect(source, line);
	return source_visible(&builder->sheet->arena, source_raw_line(source, line), false);
}

/* A row that has the place of the cell @id. */
static struct row row_at(const struct body *body, enum row_kind kind, uint32_t id)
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
			(struct item){ cell->file, cell->scope, cell->line, i,
				       !str_eq(cell->file, builder->sheet->file) });
	}
	for (uint32_t i = 1; i < body->scopes.n; i++) {
		const struct scope *scope = &body->scopes.v[i];

		if (is_hot(builder, &scope->figures))
			vec_add(&builder->scopes,
				(struct item){ scope->name, scope->cell, 0, i, false });
	}
	vec_sort(&builder->cells, by_listing_order);
	vec_sort(&builder->scopes, by_listing_order);
}

/* The position of the first of the @n sorted @items whose parent is not before @parent. */
static size_t first_child(const struct item *items, size_t n, uint32_t parent)
{
	size_t low = 0;

	while (low < n) {
		size_t middle = (low + n) / 2;

		if (items[middle].parent < parent)
			low = middle + 1;
		else
			n = middle;
	}
	return low;
}

/* List the lines after the last that has a row, up to @last. They have no code. */
static void add_plain_lines(struct builder *builder, struct level *level, uint64_t last)
{
	while (level->source && level->printed < MIN(last, level->source->lines.n)) {
		level->printed++;
		add_row(builder,
			(struct row){ .kind = ROW_LINE,
				      .depth = builder->body->scopes.v[level->scope].depth,
				      .scope = level->scope,
				      .no_code = builder->body->slots.n,
				      .line = level->printed,
				      .file = level->file,
				      .text = line_text(builder, level->source, level->printed) });
	}
}

static void enter_file(struct builder *builder, struct level *level, struct row row)
{
	bool announced = level->scope ? !level->source : str_eq(row.file, builder->sheet->file);

	add_plain_lines(builder, level, level->trail);
	level->file = row.file;
	level->source = source_of(builder, row.file);
	level->printed = level->trail = 0;
	if (level->scope && announced)
		vec_last(&builder->sheet->rows)->file = row.file;
	if (!announced)
		add_row(builder,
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
		add_row(builder, (struct row){ .kind = ROW_GAP, .depth = row.depth });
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
		row.text = line_text(builder, level->source, row.line);
		add_row(builder, row);
	} else if (is_hot(builder, &row.figures)) {
		add_plain_lines(builder, level, level->trail);
		row.kind = ROW_REST;
		row.text = STR("code that has no line");
		add_row(builder, row);
	}
}

static void enter_scope(struct builder *builder, uint32_t id)
{
	const struct scope *scope = &builder->body->scopes.v[id];

	if (id)
		add_row(builder, (struct row){ .kind = ROW_INLINED,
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

/* The function's lines in order, and under each the lines of the hot calls inlined there. */
static void add_source(struct builder *builder)
{
	sort_items(builder);
	enter_scope(builder, 0);
	while (builder->levels.n) {
		struct level *level = vec_last(&builder->levels);

		if (level->cell != NO_ID && level->next_scope < builder->scopes.n &&
		    builder->scopes.v[level->next_scope].parent == level->cell)
			enter_scope(builder, builder->scopes.v[level->next_scope++].id);
		else if (level->next_cell < builder->cells.n &&
			 builder->cells.v[level->next_cell].parent == level->scope)
			add_cell(builder, level, builder->cells.v[level->next_cell++].id);
		else
			leave_scope(builder, level);
	}
}

static void add_slot(struct builder *builder, const struct slot *slot, bool quote, uint32_t *quoted)
{
	struct row row = row_at(builder->body, ROW_QUOTE, slot->cell);

	if (quote && row.line && slot->cell != *quoted) {
		struct row line = row;

		line.text = str_trim(line_text(builder, source_of(builder, row.file), row.line));
		add_row(builder, line);
		*quoted = slot->cell;
	}
	row.kind = slot->address_kind ? ROW_INSTRUCTION : ROW_REST;
	row.figures = slot->figures;
	row.text = slot->address_kind ? slot->text : STR("no address");
	row.slot = slot;
	add_row(builder, row);
}

static void add_instructions(struct builder *builder, bool quote)
{
	const struct body *body = builder->body;
	struct row rest = { .kind = ROW_REST };
	uint32_t quoted = NO_ID;
	size_t others = 0;

	vec_each(slot, &body->slots) {
		if (slot > body->slots.v && slot[-1].end != slot->address)
			add_row(builder, (struct row){ .kind = ROW_GAP });
		add_slot(builder, slot, quote, &quoted);
	}
	vec_each(stray, &body->strays) {
		if (builder->options->format == ANNOTATE_TSV || stray->figures.run_kind ||
		    stray->figures.amount * 100 >=
			    body->scopes.v[0].figures.amount * STRAY_PERCENT) {
			add_slot(builder, stray, quote, &quoted);
		} else {
			figures_add(&rest.figures, &stray->figures);
			others++;
		}
	}
	rest.text = arena_printf(&builder->sheet->arena, "%zu other address%s", others,
				 others == 1 ? "" : "es");
	if (others)
		add_row(builder, rest);
}

static bool is_heading(const struct row *row)
{
	return row->kind == ROW_NOTE || row->kind == ROW_INLINED || row->kind == ROW_FILE;
}

/*
 * Lower each of @distances to the number of rows, of its own scope, back to the nearest that is
 * hot or has a hot call inlined at it. @step is 1 or -1.
 */
static void measure_distances(const struct builder *builder, uint32_t *distances, int step,
			      bool nested)
{
	const struct row *rows = builder->sheet->rows.v;
	size_t n = builder->sheet->rows.n;
	VEC(uint32_t) since = { 0 }; /* by depth */

	for (size_t done = 0; done < n; done++) {
		size_t i = step > 0 ? done : n - 1 - done, depth = nested ? rows[i].depth : 0;
		bool calls = i + 1 < n && rows[i + 1].kind == ROW_INLINED &&
			     rows[i + 1].depth > rows[i].depth;

		while (since.n <= depth)
			vec_add(&since, UINT32_MAX);
		since.n = depth + 1;
		if (calls || is_hot(builder, &rows[i].figures))
			since.v[depth] = 0;
		else if (since.v[depth] != UINT32_MAX && !is_heading(&rows[i]))
			since.v[depth]++;
		distances[i] = MIN(distances[i], since.v[depth]);
		if (rows[i].kind == ROW_INLINED)
			since.v[depth] = UINT32_MAX;
	}
	vec_free(&since);
}

/* Leave out the rows that are far from any hot one. @nested: depths tell scopes apart. */
static void thin_out(struct builder *builder, bool nested)
{
	struct sheet *sheet = builder->sheet;
	uint32_t *distances = mem_resize(NULL, sheet->rows.n + 1, sizeof(*distances));
	struct row quote = { 0 }; /* the last one left out, which the next instruction needs */
	size_t kept = 0;
	uint32_t skipped = UINT32_MAX; /* the least depth of the rows just left out */

	memset(distances, 0xff, sheet->rows.n * sizeof(*distances));
	measure_distances(builder, distances, 1, nested);
	measure_distances(builder, distances, -1, nested);
	for (size_t i = 0; i < sheet->rows.n; i++) {
		struct row row = sheet->rows.v[i];
		uint32_t context = builder->options->context, depth = nested ? row.depth : 0;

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

/* Move the lines of each inlined call from their own indentation to that of the calling line. */
static void align_inlined(struct sheet *sheet)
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

static void shorten_names(struct sheet *sheet)
{
	vec_each(row, &sheet->rows) {
		struct str text = row->text, named = row->slot ? row->slot->named : STR("");
		const char *at = named.len ? memmem(text.p, text.len, named.p, named.len) : NULL;

		if (row->kind == ROW_INLINED || row->kind == ROW_QUOTE)
			row->inlined = brief_name(&sheet->arena, row->inlined);
		if (!at)
			continue;

		struct str brief = brief_name(&sheet->arena, named);

		row->text = arena_printf(&sheet->arena, "%.*s%s%s", (int)(at - text.p), text.p,
					 brief.p, at + named.len);
	}
}

/* Where the function is defined: by its debug information, or else by its first line. */
static void locate(struct sheet *sheet)
{
	const struct body *body = &sheet->body;
	struct lines *lines = body->slots.n && body->has_lines ? body->image->module->lines : NULL;
	struct place place = { 0 };

	if (lines)
		place = lines_declaration(lines, body->entry_address);
	sheet->file = place.file;
	sheet->line = place.file.len ? place.line : 0;
	for (size_t i = 0; i < body->cells.n && !(place.file.len && place.line); i++) {
		const struct cell *cell = &body->cells.v[i];

		if (!cell->scope && cell->line &&
		    (!sheet->line ||
		     (str_eq(cell->file, sheet->file) && cell->line < sheet->line))) {
			sheet->file = cell->file;
			sheet->line = cell->line;
		}
	}
}

/* Note why the source cannot be shown, if so. */
static bool lacks_source(struct builder *builder)
{
	const struct sheet *sheet = builder->sheet;
	const struct module *module = sheet->body.image->module;

	if (sheet->line && source_of(builder, sheet->file)->missing)
		add_note(builder, "no source", source_of(builder, sheet->file)->missing);
	else if (!sheet->body.has_lines)
		add_note(builder, "no source",
			 !sheet->body.has_addresses ? "the records have no addresses and no lines"
			 : !module->binary	    ? "the records have no lines"
			 : sheet->body.symbol	    ? "this code was compiled without -g"
						    : "no symbol covers this code");
	return sheet->rows.n;
}

int sheet_init(struct sheet *sheet, struct subject *subject, size_t node,
	       const struct measure *measure, const struct annotate_options *options,
	       struct error *err)
{
	struct body *body = &sheet->body;
	struct builder builder = { sheet, body, subject, options, .by_runs = !measure->samples };
	bool tsv = options->format == ANNOTATE_TSV, quote = options->view != VIEW_INSTRUCTIONS;
	struct body_options wanted = { measure, quote || tsv, options->view != VIEW_SOURCE };

	*sheet = (struct sheet){ 0 };
	if (body_of_node(body, subject, node, &wanted, err) < 0)
		return -1;
	locate(sheet);
	/* A table keeps to lines, so that scripts get the same rows with or without the files. */
	if (quote && lacks_source(&builder) && !wanted.instructions && !(tsv && body->has_lines)) {
		wanted.instructions = true;
		if (image_disassembly(subject, body->image)) {
			body_free(body);
			if (body_of_node(body, subject, node, &wanted, err) < 0)
				return -1;
			locate(sheet);
		}
	}
	if (wanted.instructions && body->image->no_instructions)
		add_note(&builder, "no instructions", body->image->no_instructions);

	bool source = body->has_lines && !(wanted.instructions && body->has_instructions) &&
		      options->view != VIEW_INSTRUCTIONS;

	if (source)
		add_source(&builder);
	else
		add_instructions(&builder, quote);
	if (!tsv) {
		thin_out(&builder, source);
		shorten_names(sheet);
	}
	if (source)
		align_inlined(sheet);
	vec_free(&builder.cells);
	vec_free(&builder.scopes);
	vec_free(&builder.levels);
	return 0;
}

void sheet_free(struct sheet *sheet)
{
	body_free(&sheet->body);
	vec_free(&sheet->rows);
	arena_free(&sheet->arena);
}
