#include "report/annotate/exec_counts.h"

#include "binary/function_names.h"
#include "report/annotate/body.h"

struct gatherer {
	struct exec_counts *counts;
	struct annotate_input *input;
	const struct annotate_options *options;
	struct pairs seen;	  /* modules and symbols that have records */
	struct strings callers;	  /* functions that are known only by the calls they made */
	struct pairs called_from; /* modules, and numbers in `callers` */
	/* The linker names of functions whose code also runs elsewhere: inlined, or in a clone. */
	struct strings copied;
	uint64_t first_copy; /* exec_count.copy for this body; inlined calls get the next */
	struct output scratch;
};

/* As in gprof, a pattern for a function may also name a source file. */
static bool is_selected(struct gatherer *gatherer, const struct exec_count *item)
{
	const struct annotate_options *options = gatherer->options;
	struct frame frame = { .module = item->module->facts.path,
			       .function = item->function,
			       .file = item->file };

	if (options->functions && strings_find(options->functions, item->function) == NO_ID)
		return false;
	return !selection_has_frames(options->selection) ||
	       selection_admits_frame(options->selection, &frame,
				      item->file.len ? item->file : item->function,
				      &gatherer->input->profile.whole_names);
}

/* @file and @line are empty and 0 if they are not known. */
static void add_at_line(struct gatherer *gatherer, const struct body *body, struct str file,
			uint32_t line, struct exec_count item)
{
	struct exec_counts *counts = gatherer->counts;

	if (line) {
		struct str path = source_path(body->module->facts.source, file, &gatherer->scratch);

		item.path = strings_keep(&counts->strings, path);
		item.file = strings_keep(&counts->strings, file);
		item.line = line;
	}
	item.module = body->module;
	if (is_selected(gatherer, &item))
		vec_add(&counts->list, item);
}

static void add_count(struct gatherer *gatherer, const struct body *body, uint32_t location,
		      struct exec_count item)
{
	struct location at = location != NO_ID ? body->locations.v[location] : (struct location){};

	item.copy = at.line && item.kind != FROM_NOTHING ? gatherer->first_copy + at.scope : 0;
	add_at_line(gatherer, body, at.file, at.line, item);
}

/* A clone's linker name is its function's, with a suffix such as ".isra.0". */
static struct str without_suffix(const struct symbol *symbol)
{
	struct str rest = str_of(symbol->raw);

	return str_cut(&rest, '.');
}

/* A function with no calls may still have run: inlined, as a clone, or built without -pg. */
static bool may_have_run_uncounted(const struct gatherer *gatherer, const struct body *body)
{
	const char *raw = body->symbol->raw;

	return strchr(raw, '.') || strings_find(&gatherer->copied, str_of(raw)) != NO_ID ||
	       (!body->blocks.n && module_code_lacks_mcount(body->module, body->symbol));
}

/* Note the lines that must not be said never to have run. */
static void add_doubts(struct gatherer *gatherer, const struct body *body, struct str function)
{
	struct exec_count doubt = { .function = function, .kind = FROM_NOTHING };
	struct lines *lines = body->module->lines;
	struct place place;

	vec_each(range, &body->ranges) {
		if (!range->metrics.run_kind)
			add_count(gatherer, body, range->location, doubt);
		if (!lines || (range->metrics.run_kind && !range->metrics.runs))
			continue;
		/* These statements ran here, though the optimizer moved their code elsewhere. */
		for (size_t i = 0;
		     lines_codeless_at(lines, range->address, range->end - 1, i, &place); i++)
			add_at_line(gatherer, body, place.file, place.file.len ? place.line : 0,
				    doubt);
	}
	for (uint32_t i = 0; i < body->locations.n; i++) {
		if (body->locations.v[i].is_doubtful)
			add_count(gatherer, body, i, doubt);
	}
	/* A line ran if the call that was inlined at it did. */
	vec_each(scope, &body->scopes) {
		if (scope->metrics.runs && scope->location != NO_ID)
			add_count(gatherer, body, scope->location, doubt);
	}
}

/* @entry says what is known of the function's calls. */
static void add_body(struct gatherer *gatherer, const struct body *body, struct exec_count entry)
{
	uint32_t location = body->entry;
	bool is_unrun = entry.kind == FROM_CALLS && !entry.count;

	while (location != NO_ID && body->locations.v[location].scope)
		location = body->scopes.v[body->locations.v[location].scope].location;
	entry.address = body->entry_address;
	if (is_unrun && body->symbol && may_have_run_uncounted(gatherer, body))
		return;
	if (!is_unrun || (!body->blocks.n && !gatherer->input->profile.has_arcs))
		add_doubts(gatherer, body, entry.function);
	if (entry.kind == FROM_CALLS || location != NO_ID)
		add_count(gatherer, body, location, entry);
	vec_each(block, &body->blocks)
		add_count(gatherer, body, block->location,
			  (struct exec_count){ .count = block->metrics.runs,
					       .function = entry.function,
					       .address = block->address,
					       .kind = FROM_BLOCK });
	for (uint32_t i = 0; i < body->locations.n; i++) {
		if (body->locations.v[i].metrics.run_kind)
			add_count(gatherer, body, i,
				  (struct exec_count){ .count = body->locations.v[i].metrics.runs,
						       .function = entry.function,
						       .kind = FROM_FLOW });
	}
	gatherer->first_copy += body->scopes.n;
}

/* A function that ran with no recorded calls, such as main, gets no count rather than 0. */
static struct exec_count entry_count(const struct profile *profile, size_t id)
{
	const struct node *node = &profile->nodes.v[id];
	bool ran = node->made_calls || node_runs(profile, node);

	vec_each(measure, &profile->measures)
		ran |= measure_cost(measure, id).samples > 0;
	return (struct exec_count){ .count = node->calls,
				    .function = node->name,
				    .kind = node->calls || !ran ? FROM_CALLS : FROM_ENTRY };
}

static int add_node(struct gatherer *gatherer, size_t id, struct error *err)
{
	struct annotate_input *input = gatherer->input;
	struct body body;
	int rc = body_of_node(&body, input, id, &(struct body_options){ .lines = true }, err);
	const struct node *node = &input->profile.nodes.v[id];

	if (!rc && !body.symbol && node->made_calls)
		pairs_add(&gatherer->called_from, (uintptr_t)body.module,
			  strings_add(&gatherer->callers, node->name));
	if (!rc && body.symbol && strchr(body.symbol->raw, '.'))
		strings_add(&gatherer->copied, without_suffix(body.symbol));
	if (!rc) {
		pairs_add(&gatherer->seen, (uintptr_t)body.module, (uintptr_t)body.symbol);
		add_body(gatherer, &body, entry_count(&input->profile, id));
	}
	body_free(&body);
	return rc;
}

static void add_unrun(struct gatherer *gatherer, struct module_code *module)
{
	struct symtab *tab = &module->binary->symtab;

	vec_each(symbol, &tab->symbols) {
		struct body body;

		if (!symtab_is_function(tab, symbol) ||
		    pairs_find(&gatherer->seen, (uintptr_t)module, (uintptr_t)symbol) != NO_ID ||
		    !lines_at(module_code_lines(module), symbol->address).line)
			continue;

		struct str name = symtab_name(tab, symbol);
		bool ran = pairs_find(&gatherer->called_from, (uintptr_t)module,
				      strings_find(&gatherer->callers, name)) != NO_ID;
		struct exec_count entry = { .function = name,
					    .kind = ran ? FROM_ENTRY : FROM_CALLS };

		body_of_symbol(&body, gatherer->input, module, symbol);
		add_body(gatherer, &body, entry);
		body_free(&body);
	}
}

static int by_place(const void *left, const void *right)
{
	const struct exec_count *a = left, *b = right;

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
static int prepare(struct annotate_input *input, struct error *err)
{
	vec_each(node, &input->profile.nodes) {
		if ((node->calls || node_runs(&input->profile, node)) &&
		    !binaries_open(&input->binaries, node->module, err))
			return -1;
	}
	for (size_t i = 0; i < input->profile.nodes.n; i++) {
		struct module_code *module =
			&input->binaries.modules.v[input->profile.nodes.v[i].module];

		if (module->opened)
			body_want(input, module, i);
	}
	binaries_load_lines(&input->binaries);
	return 0;
}

int exec_counts_gather(struct exec_counts *counts, struct annotate_input *input,
		       const struct annotate_options *options, bool unrun, struct error *err)
{
	struct gatherer gatherer = {
		.counts = counts, .input = input, .options = options, .first_copy = 1
	};
	const struct profile *profile = &input->profile;
	int rc = prepare(input, err);

	if (!profile->has_arcs && !profile->has_blocks)
		error_warn(err, "no calls or block counts to list; see prof-bb(7) and gcc's -pg");
	vec_each(module, &input->binaries.modules) {
		if (!rc && unrun && module->opened && module_code_lines(module))
			lines_inlined_functions(module->lines, &gatherer.copied);
	}
	for (size_t i = 0; !rc && i < profile->nodes.n; i++) {
		if (input->binaries.modules.v[profile->nodes.v[i].module].opened)
			rc = add_node(&gatherer, i, err);
	}
	vec_each(module, &input->binaries.modules) {
		if (!rc && unrun && module->opened && module_code_lines(module))
			add_unrun(&gatherer, module);
	}
	vec_sort(&counts->list, by_place);
	pairs_free(&gatherer.seen);
	pairs_free(&gatherer.called_from);
	strings_free(&gatherer.callers);
	strings_free(&gatherer.copied);
	output_free(&gatherer.scratch);
	return rc;
}

void exec_counts_free(struct exec_counts *counts)
{
	vec_free(&counts->list);
	strings_free(&counts->strings);
}
