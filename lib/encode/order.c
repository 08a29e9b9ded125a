#include "encode/order.h"

#include "base/escape.h"
#include "binary/function_names.h"
#include "binary/open.h"
#include "encode/order_clusters.h"
#include "name/module.h"

/*
 * A function's heat is its share of the samples, plus its share of the calls times this weight. So
 * a function that ran but was never sampled still comes before those that never ran.
 */
#define CALL_WEIGHT 0.01

struct ordering {
	struct tally *tally;
	double *class_scales; /* by class: turns a count into a share of its kind and unit */
	struct str module;
	struct binary *binary;
	struct pairs symbols; /* by function: its position in the symtab, and 0 */
	VEC(struct order_function) functions;
	struct pairs calls; /* callers and callees, as numbers of functions */
	VEC(double) call_weights;
	struct arena arena;
};

static double *scale_classes(const struct tally *tally)
{
	const struct tally_class *classes = tally->classes.v;
	size_t n = tally->classes.n;
	double *scales = mem_zero(n, sizeof(*scales)), *totals = mem_zero(n, sizeof(*totals));
	uint32_t *groups = mem_zero(n, sizeof(*groups));
	struct strings keys = {};
	struct arena arena = {};

	for (size_t i = 0; i < n; i++) {
		groups[i] = strings_add(&keys, arena_printf(&arena, "%d %.*s", classes[i].kind,
							    STR_FMT(classes[i].unit.name)));
		scales[i] = (double)classes[i].unit.mul / (double)classes[i].unit.div;
	}
	vec_each(entry, &tally->entries)
		totals[groups[entry->class]] += (double)entry->count * scales[entry->class];
	for (size_t i = 0; i < n; i++)
		scales[i] = totals[groups[i]] > 0 ? scales[i] / totals[groups[i]] : 0;
	arena_free(&arena);
	strings_free(&keys);
	free(groups);
	free(totals);
	return scales;
}

static double entry_share(const struct ordering *ordering, const struct tally_entry *entry)
{
	return (double)entry->count * ordering->class_scales[entry->class];
}

static bool is_symbolized_code(const struct frame *frame)
{
	return frame->address_kind == ADDRESS_LINKED && frame->function.len &&
	       frame->role != FRAME_INLINE;
}

/* Whether @module is the binary that the user named or, if none was named, may be a program. */
static bool is_candidate(struct ordering *ordering, struct str module, const char *binary)
{
	if (!binary)
		return !module.len || module_is_program(module);

	struct str path = unescape(&ordering->arena, module);

	return str_eq(str_basename(path), str_basename(str_of(binary)));
}

/* Set ordering->module to the candidate with the greatest share of the records. */
static int choose_module(struct ordering *ordering, const char *binary, struct error *err)
{
	const struct tally *tally = ordering->tally;
	struct strings modules = {};
	VEC(double) weights = {};
	double best = -1;

	vec_each(entry, &tally->entries) {
		for (size_t i = 0; i < entry->depth; i++) {
			const struct frame *frame = &tally->frames.v[entry->frames[i]];

			if (!is_symbolized_code(frame))
				continue;

			uint32_t id = strings_add(&modules, frame->module);

			vec_extend(&weights, modules.keys.n);
			weights.v[id] += entry_share(ordering, entry);
		}
	}
	for (size_t i = 0; i < weights.n; i++) {
		if (weights.v[i] > best && is_candidate(ordering, modules.keys.v[i], binary)) {
			best = weights.v[i];
			ordering->module = arena_copy(&ordering->arena, modules.keys.v[i]);
		}
	}
	vec_free(&weights);
	strings_free(&modules);
	if (best >= 0)
		return 0;
	if (binary)
		return error_set(err, "the profile has no addresses in %s", binary);
	return error_set(err, "a link order needs symbolized addresses in a program; "
			      "name the program or library as an operand");
}

static int open_binary(struct ordering *ordering, const struct order_options *options,
		       struct error *err)
{
	struct binary_options opening = { .symbols = options->symbols,
					  .debug_dir = options->debug_dir };
	const char *path =
		options->binary ? options->binary : unescape(&ordering->arena, ordering->module).p;

	if (!*path && !options->symbols)
		return error_set(err, "a link order needs the program, or its symbols with -S");
	ordering->binary = *path ? binary_open(path, &opening, err)
				 : binary_open_symbols(options->symbols, &opening, err);
	if (!ordering->binary)
		return -1;
	vec_each(fact, &ordering->tally->facts.list) {
		if (fact->kind == FACT_MODULE && str_eq(fact->module.path, ordering->module) &&
		    build_ids_differ(fact->module.build_id, ordering->binary->build_id))
			return error_set(err,
					 "%s: not the binary that was profiled: "
					 "its build id differs",
					 path);
	}
	return 0;
}

/*
 * The function of @frame. A caller's address is a return address, which may be just past its end.
 * If that address was rounded down to a range, the caller may start inside the range.
 */
static struct symbol *symbol_of(struct symtab *tab, const struct frame *frame, bool is_caller)
{
	bool returns = is_caller && frame->role == FRAME_RECORDED;
	struct symbol *before = symtab_function_at(tab, frame->address - returns);
	struct symbol *last = symtab_function_at(tab, frame->address + MAX(frame->size, 1) - 1);

	if (last && last != before && (!before || symtab_is_called(tab, last, frame->function)))
		return last;
	return before;
}

/* The number of @frame's function, or NO_ID if the linker does not place it in this binary. */
static uint32_t function_of(struct ordering *ordering, const struct frame *frame, bool is_caller)
{
	struct symtab *tab = &ordering->binary->symtab;

	if (!is_symbolized_code(frame) || !str_eq(frame->module, ordering->module) ||
	    str_eq(frame->function, UNKNOWN_FUNCTION))
		return NO_ID;

	const struct symbol *symbol = symbol_of(tab, frame, is_caller);

	if (!symbol || symbol->flags & SYMBOL_PLT)
		return NO_ID;

	uint32_t id = pairs_add(&ordering->symbols, (uint64_t)(symbol - tab->symbols.v), 0);

	if (id == ordering->functions.n)
		vec_add(&ordering->functions,
			(struct order_function){ MAX(symbol->end - symbol->address, 1), 0, NO_ID });
	return id;
}

static void add_call(struct ordering *ordering, uint32_t caller, uint32_t callee, double weight)
{
	uint32_t id = pairs_add(&ordering->calls, caller, callee);

	vec_extend(&ordering->call_weights, ordering->calls.keys.n);
	ordering->call_weights.v[id] += weight;
}

/* In a stack, the samples that pass through a call stand in for how often it was made. */
static void add_entry(struct ordering *ordering, const struct tally_entry *entry)
{
	const struct tally *tally = ordering->tally;
	bool is_sample = tally_kind(tally, entry) == RECORD_SAMPLE, is_caller = false;
	double share = entry_share(ordering, entry);
	uint32_t callee = NO_ID;

	for (size_t i = 0; i < entry->depth; i++) {
		const struct frame *frame = &tally->frames.v[entry->frames[i]];
		uint32_t id = function_of(ordering, frame, is_caller);

		if (id != NO_ID) {
			double weight = is_sample && !is_caller ? 1 : CALL_WEIGHT / entry->depth;

			ordering->functions.v[id].heat += share * weight;
			if (callee != NO_ID && callee != id && entry->count)
				add_call(ordering, id, callee, share);
			callee = id;
		}
		is_caller |= frame->role != FRAME_INLINE;
	}
}

static void choose_callers(struct ordering *ordering)
{
	double *heaviest = mem_zero(ordering->functions.n, sizeof(*heaviest));

	for (size_t i = 0; i < ordering->calls.keys.n; i++) {
		struct pair call = ordering->calls.keys.v[i];

		if (ordering->call_weights.v[i] > heaviest[call.b]) {
			heaviest[call.b] = ordering->call_weights.v[i];
			ordering->functions.v[call.b].caller = (uint32_t)call.a;
		}
	}
	free(heaviest);
}

/* The symbols to print, as positions in the symtab. A cold part stays where the compiler put it. */
static size_t list_symbols(const struct ordering *ordering, const uint32_t *order,
			   struct keyed *list)
{
	const struct symtab *tab = &ordering->binary->symtab;
	uint64_t *ranks = mem_zero(ordering->functions.n, sizeof(*ranks));
	size_t n = 0;

	for (size_t i = 0; i < ordering->functions.n; i++)
		ranks[order[i]] = i;
	for (size_t i = 0; i < tab->symbols.n; i++) {
		const struct symbol *symbol = &tab->symbols.v[i];
		uint32_t id = pairs_find(&ordering->symbols, symbol->function, 0);
		bool is_alias = symbol->function != i;

		if (id != NO_ID && symbol->address == tab->symbols.v[symbol->function].address &&
		    (!is_alias || symbol->flags & SYMBOL_TYPED))
			list[n++] = (struct keyed){ 2 * ranks[id] + is_alias, i };
	}
	sort_keyed(list, n);
	free(ranks);
	return n;
}

/* Static functions may share a name, and a linker takes each name once, without its version. */
static void print_names(struct ordering *ordering, const uint32_t *order, struct output *out)
{
	const struct symtab *tab = &ordering->binary->symtab;
	struct keyed *list = mem_zero(tab->symbols.n, sizeof(*list));
	size_t n = list_symbols(ordering, order, list);
	struct strings printed = {};

	for (size_t i = 0; i < n; i++) {
		const char *raw = tab->symbols.v[list[i].item].raw;
		struct str name = { raw, strcspn(raw, "@") };
		size_t known = printed.keys.n;

		if (name.len && strings_add(&printed, name) == known) {
			output_str(out, escape(&ordering->arena, name));
			output_char(out, '\n');
		}
	}
	strings_free(&printed);
	free(list);
}

static void write_order(struct ordering *ordering, struct output *out)
{
	vec_each(entry, &ordering->tally->entries)
		add_entry(ordering, entry);
	choose_callers(ordering);

	uint32_t *order = mem_zero(ordering->functions.n, sizeof(*order));

	order_by_clusters(ordering->functions.v, ordering->functions.n, order);
	print_names(ordering, order, out);
	free(order);
}

int order_write(struct tally *tally, const struct order_options *options, struct output *out,
		struct error *err)
{
	struct ordering ordering = { .tally = tally, .class_scales = scale_classes(tally) };
	int rc = choose_module(&ordering, options->binary, err);

	if (!rc)
		rc = open_binary(&ordering, options, err);
	if (!rc) {
		write_order(&ordering, out);
		rc = binary_check_unchanged(ordering.binary, err);
	}
	binary_close(ordering.binary);
	vec_free(&ordering.call_weights);
	pairs_free(&ordering.calls);
	vec_free(&ordering.functions);
	pairs_free(&ordering.symbols);
	arena_free(&ordering.arena);
	free(ordering.class_scales);
	return rc;
}
