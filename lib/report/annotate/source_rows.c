/* A function as lines of source. Inlined calls nest to any depth, so nothing here recurses. */
#include "report/annotate/rows.h"

enum {
	/* A longer stretch of lines without code is left out. */
	CODELESS_MAX = 24,
	/* Lines around those with records, where the function's extent is not known. */
	BARE_CONTEXT = 4,
	INDENT_MAX = 40,
};

/* A location or a scope, in the order of the listing. */
struct item {
	uint64_t parent; /* a location's scope, a scope's location */
	struct str name; /* a location's file, a scope's function */
	uint32_t line, id;
	bool in_other_file; /* than the function's */
};

/* A scope that is being listed. */
struct level {
	uint32_t scope;
	size_t next_location, next_scope; /* positions in the sorted lists */
	uint32_t location;		  /* the last one listed, or NO_ID */
	struct str file;
	struct source *source;
	uint32_t printed;     /* the last line of `file` that has a row */
	uint32_t context_end; /* the context of the last location goes up to this line */
};

struct builder {
	struct annotation *annotation;
	const struct body *body;
	VEC(struct item) locations, scopes;
	VEC(struct level) levels;
};

static int by_listing_order(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->parent != b->parent)
		return COMPARE(a->parent, b->parent);
	if (!a->line != !b->line)
		return a->line ? -1 : 1;
	if (a->in_other_file != b->in_other_file)
		return COMPARE(a->in_other_file, b->in_other_file);
	return str_eq(a->name, b->name) ? COMPARE(a->line, b->line) : str_cmp(a->name, b->name);
}

static void sort_items(struct builder *builder)
{
	const struct body *body = builder->body;

	for (uint32_t i = 0; i < body->locations.n; i++) {
		const struct location *location = &body->locations.v[i];

		vec_add(&builder->locations,
			(struct item){ location->scope, location->file, location->line, i,
				       !str_eq(location->file, builder->annotation->file) });
	}
	for (uint32_t i = 1; i < body->scopes.n; i++) {
		const struct scope *scope = &body->scopes.v[i];

		if (annotation_is_hot(builder->annotation, &scope->metrics))
			vec_add(&builder->scopes,
				(struct item){ scope->location, scope->name, 0, i, false });
	}
	vec_sort(&builder->locations, by_listing_order);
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
		annotation_add(
			builder->annotation,
			(struct row){ .kind = ROW_LINE,
				      .depth = builder->body->scopes.v[level->scope].depth,
				      .scope = level->scope,
				      .no_code = builder->body->ranges.n,
				      .line = level->printed,
				      .file = level->file,
				      .text = annotation_line(builder->annotation, level->source,
							      level->printed) });
	}
}

static void enter_file(struct builder *builder, struct level *level, struct row row)
{
	bool announced =
		level->scope ? !level->source : str_eq(row.file, builder->annotation->file);

	add_plain_lines(builder, level, level->context_end);
	level->file = row.file;
	level->source = annotation_source(builder->annotation, row.file);
	level->printed = level->context_end = 0;
	if (level->scope && announced)
		vec_last(&builder->annotation->rows)->file = row.file;
	if (!announced)
		annotation_add(
			builder->annotation,
			(struct row){ .kind = ROW_FILE, .depth = row.depth, .file = row.file });
}

/* List the lines without code that come before the line of @row. */
static void add_lines_before(struct builder *builder, struct level *level, struct row row)
{
	const struct annotation *annotation = builder->annotation;
	uint32_t context = builder->body->ranges.n ? 0 : BARE_CONTEXT;

	if (!level->source || !str_eq(level->file, row.file))
		enter_file(builder, level, row);

	uint32_t from = row.line - MIN(row.line - 1, context);
	bool in_own_file = !level->scope && str_eq(row.file, annotation->file);

	if (in_own_file && builder->body->ranges.n && level->printed < annotation->line &&
	    annotation->line <= row.line) {
		from = annotation->line;
	} else if (level->printed && row.line - level->printed <= CODELESS_MAX) {
		from = level->printed + 1;
	}
	add_plain_lines(builder, level, MIN(level->context_end, row.line - 1));
	if (level->printed && level->printed + 1 < from)
		annotation_add(builder->annotation,
			       (struct row){ .kind = ROW_GAP, .depth = row.depth });
	level->printed = MAX(level->printed, from - 1);
	add_plain_lines(builder, level, row.line - 1);
	level->printed = row.line;
	level->context_end = row.line + MIN(context, ~row.line);
}

static void add_location(struct builder *builder, struct level *level, uint32_t id)
{
	struct row row = row_at(builder->body, ROW_LINE, id);

	row.metrics = builder->body->locations.v[id].metrics;
	level->location = id;
	level->next_scope = first_child(builder->scopes.v, builder->scopes.n, id);
	if (row.line) {
		add_lines_before(builder, level, row);
		row.text = annotation_line(builder->annotation, level->source, row.line);
		annotation_add(builder->annotation, row);
	} else if (annotation_is_hot(builder->annotation, &row.metrics)) {
		add_plain_lines(builder, level, level->context_end);
		row.kind = ROW_OTHER;
		row.text = STR("code that has no line");
		annotation_add(builder->annotation, row);
	}
}

static void enter_scope(struct builder *builder, uint32_t id)
{
	const struct scope *scope = &builder->body->scopes.v[id];

	if (id)
		annotation_add(builder->annotation, (struct row){ .kind = ROW_INLINED,
								  .subtotal = scope->metrics.amount,
								  .depth = scope->depth,
								  .inlined = scope->name });
	vec_add(&builder->levels,
		(struct level){ .scope = id,
				.next_location =
					first_child(builder->locations.v, builder->locations.n, id),
				.location = NO_ID });
}

/* Optimized code seldom has a line for the brace that closes the function. */
static void leave_scope(struct builder *builder, struct level *level)
{
	add_plain_lines(builder, level, level->context_end);
	if (!level->scope && level->source &&
	    str_eq(source_raw_line(level->source, (uint64_t)level->printed + 1), STR("}")))
		add_plain_lines(builder, level, (uint64_t)level->printed + 1);
	builder->levels.n--;
}

void annotation_add_source(struct annotation *annotation)
{
	struct builder builder = { .annotation = annotation, .body = &annotation->body };

	sort_items(&builder);
	enter_scope(&builder, 0);
	while (builder.levels.n) {
		struct level *level = vec_last(&builder.levels);

		if (level->location != NO_ID && level->next_scope < builder.scopes.n &&
		    builder.scopes.v[level->next_scope].parent == level->location)
			enter_scope(&builder, builder.scopes.v[level->next_scope++].id);
		else if (level->next_location < builder.locations.n &&
			 builder.locations.v[level->next_location].parent == level->scope)
			add_location(&builder, level,
				     builder.locations.v[level->next_location++].id);
		else
			leave_scope(&builder, level);
	}
	vec_free(&builder.locations);
	vec_free(&builder.scopes);
	vec_free(&builder.levels);
}

static uint32_t indent_of(struct str text)
{
	uint32_t indent = 0;

	while (indent < text.len && text.p[indent] == ' ')
		indent++;
	return indent;
}

void annotation_align_inlined(struct annotation *annotation)
{
	uint32_t *least = mem_resize(nullptr, annotation->body.scopes.n, sizeof(*least)), outer = 0;

	memset(least, 0xff, annotation->body.scopes.n * sizeof(*least));
	vec_each(row, &annotation->rows) {
		if (row->kind == ROW_LINE && indent_of(row->text) < row->text.len)
			least[row->scope] = MIN(least[row->scope], indent_of(row->text));
	}
	vec_each(row, &annotation->rows) {
		if (!row->depth)
			outer = MIN(indent_of(row->text), INDENT_MAX);
		else
			row->indent = outer;
		if (row->depth && row->kind == ROW_LINE)
			row->text = str_from(row->text, MIN(least[row->scope], row->text.len));
	}
	free(least);
}
