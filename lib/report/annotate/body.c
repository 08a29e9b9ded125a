#include "report/annotate/body.h"

#include "report/annotate/flow.h"
#include "report/annotate/ranges.h"
#include "stream/clocks.h"

/* The position of the first range that ends after @address. */
static size_t range_from(const struct body *body, uint64_t address)
{
	size_t n = vec_count_up_to(&body->ranges, address);

	return n - (n && address < body->ranges.v[n - 1].end);
}

static uint64_t overlap(const struct body_range *range, uint64_t start, uint64_t end)
{
	return MIN(range->end, end) - MAX(range->address, start);
}

/* Share a record among the ranges that it overlaps. False if there are none. */
static bool spread(struct body *body, const struct body_range *hit)
{
	size_t first = range_from(body, hit->address), last = first;
	struct share samples = { .count = hit->metrics.samples };

	for (; last < body->ranges.n && body->ranges.v[last].address < hit->end; last++)
		samples.weight += overlap(&body->ranges.v[last], hit->address, hit->end);

	struct share amount = { .count = hit->metrics.amount, .weight = samples.weight };

	for (size_t i = first; i < last; i++) {
		struct body_range *range = &body->ranges.v[i];
		uint64_t weight = overlap(range, hit->address, hit->end);
		struct metrics part = hit->metrics;

		part.samples = share_next(&samples, weight);
		part.amount = share_next(&amount, weight);
		metrics_add(&range->metrics, &part);
		if (range->location == NO_ID)
			range->location = hit->location;
	}
	return first < last;
}

/* Add the metrics of @range to its location, or to the function itself if it has none. */
static void credit(struct body *body, const struct body_range *range)
{
	if (range->location != NO_ID)
		metrics_add(&body->locations.v[range->location].metrics, &range->metrics);
	else
		metrics_add(&body->scopes.v[0].metrics, &range->metrics);
}

static int by_place(const void *left, const void *right)
{
	const struct body_range *a = left, *b = right;

	if (a->address_kind != b->address_kind)
		return COMPARE(a->address_kind, b->address_kind);
	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->location, b->location);
}

/*
 * Each record starts in body->unplaced, as a range of its own. Add up those that are equal, and
 * spread them over the function's ranges where these hold them. If @binary_has_lines, a record that
 * is spread counts at the lines of those ranges. Any other counts at the line that it came with.
 */
static void place_records(struct body *body, bool binary_has_lines)
{
	size_t kept = 0;

	vec_sort(&body->unplaced, by_place);
	for (size_t i = 0; i < body->unplaced.n;) {
		struct body_range hit = body->unplaced.v[i++];

		for (; i < body->unplaced.n && !by_place(&hit, &body->unplaced.v[i]); i++) {
			const struct metrics *more = &body->unplaced.v[i].metrics;
			count_t runs = hit.metrics.runs + more->runs;

			metrics_add(&hit.metrics, more);
			hit.metrics.runs = runs;
		}

		bool placed = hit.address_kind == ADDRESS_LINKED && spread(body, &hit);

		if (!placed || !binary_has_lines)
			credit(body, &hit);
		if (!placed)
			body->unplaced.v[kept++] = hit;
		if (placed && binary_has_lines)
			hit.location = body->ranges.v[range_from(body, hit.address)].location;
		if (hit.metrics.run_kind)
			vec_add(&body->blocks, hit);
	}
	body->unplaced.n = kept;
}

/* What @rec is worth in @measure, which is in nanoseconds if CPU time has several names. */
static int amount_in(const struct measure *measure, const struct record *rec, amount_t *amount,
		     struct error *err)
{
	struct unit unit = rec->unit;

	if (!str_eq(unit.name, measure->unit.name) && unit_to_nanoseconds(&unit, err) < 0)
		return -1;
	return unit_amount(&unit, rec->count, amount, err);
}

static int add_record(struct body *body, const struct record *rec,
		      const struct body_options *options, bool binary_has_lines, struct error *err)
{
	const struct frame *frame = outermost_frame(rec);
	uint64_t size = rec->kind == RECORD_SAMPLE ? MAX(frame->size, 1) : 1;
	struct body_range hit = { .address = frame->address,
				  .end = frame->address + MIN(size, ~frame->address),
				  .location = NO_ID,
				  .address_kind = frame->address_kind };

	body->has_addresses |= frame->address_kind != ADDRESS_NONE;
	if (rec->kind == RECORD_ARC && !body->symbol)
		body->entry_address = frame->address;
	if (rec->kind == RECORD_ARC && !binary_has_lines && frame->line)
		body->entry = body_location_of_record(body, rec);
	if (rec->kind == RECORD_BLOCK) {
		hit.metrics = (struct metrics){ .runs = rec->count, .run_kind = RUNS_COUNTED };
	} else if (rec->kind == RECORD_SAMPLE && options->measure &&
		   units_add_up(rec->unit.name, options->measure->unit.name)) {
		hit.metrics.samples = record_samples(rec);
		if (amount_in(options->measure, rec, &hit.metrics.amount, err) < 0)
			return -1;
	} else {
		return 0;
	}
	/* Inside the function, the lines of the binary take the place of those of the record. */
	if (!binary_has_lines || hit.address_kind != ADDRESS_LINKED ||
	    symtab_function_at(&body->module->binary->symtab, hit.address) != body->symbol)
		hit.location = body_location_of_record(body, rec);
	vec_add(&body->unplaced, hit);
	return 0;
}

static void add_up(struct body *body, bool binary_has_lines)
{
	if (body->module->block_hook && body->symbol && body->has_instructions)
		body_infer_runs(body);
	for (size_t i = 0; binary_has_lines && i < body->ranges.n; i++) {
		struct body_range range = body->ranges.v[i];

		/*
		 * Compilers often give a call of the hook the line of the code before it. The call
		 * belongs to the next block, so its runs must not count for that line.
		 */
		if (range.names_hook && range.metrics.run_kind == RUNS_INFERRED && i &&
		    body->ranges.v[i - 1].location == range.location)
			range.metrics = (struct metrics){ .amount = range.metrics.amount,
							  .samples = range.metrics.samples };
		credit(body, &range);
	}
	if (binary_has_lines && body->blocks.n && body->ranges.n &&
	    lines_is_optimized(body->module->lines, body->entry_address))
		body_doubt_optimized(body);
	vec_each(location, &body->locations)
		metrics_add(&body->scopes.v[location->scope].metrics, &location->metrics);
	/* An inlined call has a higher number than its caller, so go backwards. */
	for (size_t i = body->scopes.n; --i;) {
		const struct scope *scope = &body->scopes.v[i];

		metrics_add(&body->scopes.v[body->locations.v[scope->location].scope].metrics,
			    &scope->metrics);
	}
}

/* The symbol of @node: that of the first of its addresses that has one. */
static const struct symbol *symbol_of(struct annotate_input *input,
				      const struct module_code *module, size_t node)
{
	const struct symbol *symbol = nullptr;
	size_t n = module->binary ? records_count(&input->records, node) : 0;

	for (size_t i = 0; i < n && !symbol; i++) {
		struct record rec = records_get(&input->records, node, i);
		const struct frame *frame = outermost_frame(&rec);

		if (frame->address_kind == ADDRESS_LINKED &&
		    !str_eq(frame->function, UNKNOWN_FUNCTION))
			symbol = symtab_function_at(&module->binary->symtab, frame->address);
	}
	return symbol;
}

void body_want(struct annotate_input *input, struct module_code *module, size_t node)
{
	const struct symbol *symbol = symbol_of(input, module, node);

	if (symbol)
		vec_add(&module->wanted, symbol->address);
}

static void body_init(struct body *body, struct module_code *module, const struct symbol *symbol)
{
	*body = (struct body){ .module = module, .symbol = symbol, .entry = NO_ID };
	vec_add(&body->scopes, (struct scope){ .location = NO_ID });
}

/* With neither samples nor blocks the ranges would stay empty, so only the entry is looked up. */
static void add_code(struct body *body, const struct annotate_input *input, bool samples,
		     struct lines *lines, struct disassembly *dis)
{
	if (samples || input->profile.has_blocks)
		body_add_code(body, lines, dis);
	body->entry_address = body->symbol->address;
	if (lines)
		body->entry = body_location_at(body, lines, lines_at(lines, body->entry_address));
}

int body_of_node(struct body *body, struct annotate_input *input, size_t node,
		 const struct body_options *options, struct error *err)
{
	struct module_code *module =
		binaries_open(&input->binaries, input->profile.nodes.v[node].module, err);

	body_init(body, module, module ? symbol_of(input, module, node) : nullptr);
	if (!module)
		return -1;

	struct lines *lines = body->symbol && options->lines ? module_code_lines(module) : nullptr;
	struct disassembly *dis = options->instructions || module->block_hook
					  ? module_code_disassembly(module)
					  : nullptr;
	size_t n = records_count(&input->records, node);

	if (body->symbol && (lines || dis))
		add_code(body, input, options->measure, lines, dis);
	for (size_t i = 0; i < n; i++) {
		struct record rec = records_get(&input->records, node, i);

		if (add_record(body, &rec, options, lines, err) < 0)
			return -1;
	}
	place_records(body, lines);
	if (dis)
		body_describe_unplaced(body, dis);
	add_up(body, lines);
	return 0;
}

void body_of_symbol(struct body *body, struct annotate_input *input, struct module_code *module,
		    const struct symbol *symbol)
{
	body_init(body, module, symbol);
	add_code(body, input, false, module_code_lines(module),
		 module->block_hook ? module_code_disassembly(module) : nullptr);
	add_up(body, true);
}

void body_free(struct body *body)
{
	vec_free(&body->ranges);
	vec_free(&body->unplaced);
	vec_free(&body->blocks);
	vec_free(&body->locations);
	vec_free(&body->scopes);
	vec_free(&body->inline_chain);
	pairs_free(&body->location_keys);
	pairs_free(&body->scope_keys);
	strings_free(&body->strings);
	arena_free(&body->arena);
}
