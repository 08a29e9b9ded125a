#include "report/annotate/marks.h"

#include "binary/function_names.h"
#include "report/annotate/body.h"

struct gatherer {
	struct marks *marks;
	struct subject *subject;
	const struct name_filter *filter;
	struct pairs seen;	  /* images and symbols that have records */
	struct names callers;	  /* functions that are known only by the calls they made */
	struct pairs called_from; /* images, and numbers in `callers` */
	uint64_t copies;	  /* the scopes of the bodies so far */
	struct output scratch;
};

/* A pattern may name the function, or its file with or without the directories. */
static bool any_matches(const char *const *patterns, size_t n, struct str function, struct str file)
{
	for (size_t i = 0; i < n; i++) {
		if (name_matches(patterns[i], function) ||
		    (file.len && (name_matches(patterns[i], file) ||
				  name_matches(patterns[i], str_basename(file)))))
			return true;
	}
	return false;
}

static void add_mark(struct gatherer *gatherer, const struct body *body, uint32_t cell,
		     struct mark mark)
{
	const struct name_filter *filter = gatherer->filter;
	struct marks *marks = gatherer->marks;

	if (cell != NO_ID && body->cells.v[cell].line) {
		const struct cell *at = &body->cells.v[cell];
		struct str path = source_path(body->image->root, at->file, &gatherer->scratch);

		mark.path = names_keep(&marks->strings, path);
		mark.file = names_keep(&marks->strings, at->file);
		mark.line = at->line;
		mark.copy = gatherer->copies + at->scope;
	}
	mark.image = body->image;
	if (!any_matches(filter->exclude.v, filter->exclude.n, mark.function, mark.file) &&
	    (!filter->only.n ||
	     any_matches(filter->only.v, filter->only.n, mark.function, mark.file)))
		vec_add(&marks->list, mark);
}

/* @entry says what is known of the function's calls. */
static void add_body(struct gatherer *gatherer, const struct body *body, struct mark entry)
{
	uint32_t cell = body->entry;

	while (cell != NO_ID && body->cells.v[cell].scope)
		cell = body->scopes.v[body->cells.v[cell].scope].cell;
	entry.address = body->entry_address;
	if (entry.kind == MARK_CALLS || cell != NO_ID)
		add_mark(gatherer, body, cell, entry);
	vec_each(block, &body->blocks)
		add_mark(gatherer, body, block->cell,
			 (struct mark){ .count = block->figures.runs,
					.function = entry.function,
					.address = block->address,
					.kind = MARK_BLOCK });
	for (uint32_t i = 0; i < body->cells.n; i++) {
		if (body->cells.v[i].figures.run_kind == RUNS_CARRIED)
			add_mark(gatherer, body, i,
				 (struct mark){ .count = body->cells.v[i].figures.runs,
						.function = entry.function,
						.kind = MARK_CARRIED });
	}
	gatherer->copies += body->scopes.n;
}

/* Only a profile that counts calls can say that there were none. */
static struct mark entry_mark(const struct profile *profile, size_t id)
{
	const struct node *node = &profile->nodes.v[id];
	bool ran = node->made_calls || node_runs(profile, node);

	vec_each(measure, &profile->measures)
		ran |= measure_cost(measure, id).samples > 0;
	return (struct mark){ .count = node->calls,
			      .function = node->name,
			      .kind = node->calls || !ran ? MARK_CALLS : MARK_ENTERED };
}

static int add_node(struct gatherer *gatherer, size_t id, struct error *err)
{
	struct subject *subject = gatherer->subject;
	struct body body;
	int rc = body_of_node(&body, subject, id, &(struct body_options){ .lines = true }, err);
	const struct node *node = &subject->profile.nodes.v[id];

	if (!rc && !body.symbol && node->made_calls)
		pairs_add(&gatherer->called_from, (uintptr_t)body.image,
			  names_add(&gatherer->callers, node->name));
	if (!rc) {
		pairs_add(&gatherer->seen, (uintptr_t)body.image, (uintptr_t)body.symbol);
		add_body(gatherer, &body, entry_mark(&subject->profile, id));
	}
	body_free(&body);
	return rc;
}

static void add_unrun(struct gatherer *gatherer, struct image *image)
{
	struct symtab *tab = &image->module->binary->symtab;

	vec_each(symbol, &tab->symbols) {
		struct body body;

		if (!symtab_is_function(tab, symbol) ||
		    pairs_find(&gatherer->seen, (uintptr_t)image, (uintptr_t)symbol) != NO_ID ||
		    !lines_at(image_lines(image), symbol->address).line)
			continue;

		struct str name = symtab_name(tab, symbol);
		bool ran = pairs_find(&gatherer->called_from, (uintptr_t)image,
				      names_find(&gatherer->callers, name)) != NO_ID;
		struct mark entry = { .function = name, .kind = ran ? MARK_ENTERED : MARK_CALLS };

		body_of_symbol(&body, gatherer->subject, image, symbol);
		add_body(gatherer, &body, entry);
		body_free(&body);
	}
}

static int by_place(const void *left, const void *right)
{
	const struct mark *a = left, *b = right;

	if (a->path.p != b->path.p)
		return str_cmp(a->path, b->path);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->copy != b->copy)
		return COMPARE(a->copy, b->copy);
	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->kind != b->kind ? COMPARE(a->kind, b->kind) : str_cmp(a->function, b->function);
}

/* Open the modules that have calls or blocks, and read the lines of their functions. */
static int prepare(struct subject *subject, struct error *err)
{
	vec_each(node, &subject->profile.nodes) {
		if ((node->calls || node_runs(&subject->profile, node)) &&
		    !subject_image(subject, node->module, err))
			return -1;
	}
	for (size_t i = 0; i < subject->profile.nodes.n; i++) {
		struct image *image = &subject->images.v[subject->profile.nodes.v[i].module];

		if (image->opened)
			body_want(subject, image, i);
	}
	subject_load_lines(subject);
	return 0;
}

int marks_gather(struct marks *marks, struct subject *subject, const struct name_filter *filter,
		 bool unrun, struct error *err)
{
	struct gatherer gatherer = { .marks = marks, .subject = subject, .filter = filter };
	const struct profile *profile = &subject->profile;
	int rc = prepare(subject, err);

	if (!profile->has_arcs && !profile->has_blocks)
		error_warn(err, "no calls or block counts to list; see prof-bb(7) and gcc's -pg");
	for (size_t i = 0; !rc && i < profile->nodes.n; i++) {
		if (subject->images.v[profile->nodes.v[i].module].opened)
			rc = add_node(&gatherer, i, err);
	}
	vec_each(image, &subject->images) {
		if (!rc && unrun && image->opened && image_lines(image))
			add_unrun(&gatherer, image);
	}
	vec_sort(&marks->list, by_place);
	pairs_free(&gatherer.seen);
	pairs_free(&gatherer.called_from);
	names_free(&gatherer.callers);
	output_free(&gatherer.scratch);
	return rc;
}

void marks_free(struct marks *marks)
{
	vec_free(&marks->list);
	names_free(&marks->strings);
}
