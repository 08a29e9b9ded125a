#include "report/annotate/body.h"

#include "report/annotate/code.h"

void figures_add(struct figures *sum, const struct figures *more)
{
	sum->amount += more->amount;
	sum->samples += more->samples;
	if (more->run_kind > sum->run_kind ||
	    (more->run_kind == sum->run_kind && more->runs > sum->runs)) {
		sum->run_kind = more->run_kind;
		sum->runs = more->runs;
	}
}

/* The position of the first slot that ends after @address. */
static size_t slot_from(const struct body *body, uint64_t address)
{
	size_t n = vec_count_up_to(&body->slots, address);

	return n - (n && address < body->slots.v[n - 1].end);
}

static uint64_t overlap(const struct slot *slot, uint64_t start, uint64_t end)
{
	return MIN(slot->end, end) - MAX(slot->address, start);
}

/* Share a record among the slots that it overlaps. False if there are none. */
static bool spread(struct body *body, const struct slot *spot)
{
	size_t first = slot_from(body, spot->address), last = first;
	struct share samples = { .count = spot->figures.samples };

	for (; last < body->slots.n && body->slots.v[last].address < spot->end; last++)
		samples.weight += overlap(&body->slots.v[last], spot->address, spot->end);

	struct share amount = { .count = spot->figures.amount, .weight = samples.weight };

	for (size_t i = first; i < last; i++) {
		struct slot *slot = &body->slots.v[i];
		uint64_t weight = overlap(slot, spot->address, spot->end);
		struct figures part = spot->figures;

		part.samples = share_next(&samples, weight);
		part.amount = share_next(&amount, weight);
		figures_add(&slot->figures, &part);
		if (slot->cell == NO_ID)
			slot->cell = spot->cell;
	}
	return first < last;
}

static void credit(struct body *body, const struct slot *slot)
{
	if (slot->cell != NO_ID)
		figures_add(&body->cells.v[slot->cell].figures, &slot->figures);
	else
		figures_add(&body->scopes.v[0].figures, &slot->figures);
}

static int by_place(const void *left, const void *right)
{
	const struct slot *a = left, *b = right;

	if (a->address_kind != b->address_kind)
		return COMPARE(a->address_kind, b->address_kind);
	if (a->address != b->address)
		return COMPARE(a->address, b->address);
	return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->cell, b->cell);
}

/*
 * A spot is a record in the form of a slot, and waits in body->strays. Add up the equal ones, and
 * move all that fit into the slots. @own_lines: the slots have their cells from the binary.
 */
static void place_spots(struct body *body, bool own_lines)
{
	size_t kept = 0;

	vec_sort(&body->strays, by_place);
	for (size_t i = 0; i < body->strays.n;) {
		struct slot spot = body->strays.v[i++];

		for (; i < body->strays.n && !by_place(&spot, &body->strays.v[i]); i++) {
			const struct figures *more = &body->strays.v[i].figures;
			count_t runs = spot.figures.runs + more->runs;

			figures_add(&spot.figures, more);
			spot.figures.runs = runs;
		}

		bool placed = spot.address_kind == ADDRESS_LINKED && spread(body, &spot);

		if (!placed || !own_lines)
			credit(body, &spot);
		if (!placed)
			body->strays.v[kept++] = spot;
		if (placed && own_lines)
			spot.cell = body->slots.v[slot_from(body, spot.address)].cell;
		if (spot.figures.run_kind)
			vec_add(&body->blocks, spot);
	}
	body->strays.n = kept;
}

static const struct frame *real_frame(const struct subject *subject, const struct keyed *item)
{
	const struct tally_entry *entry = &subject->tally.entries.v[item->item];

	return entry_frame(subject, entry, entry_real_index(subject, entry));
}

static int add_spot(struct body *body, struct subject *subject, const struct keyed *item,
		    const struct body_options *options, bool own_lines, struct error *err)
{
	const struct tally_entry *entry = &subject->tally.entries.v[item->item];
	const struct frame *frame = real_frame(subject, item);
	struct record rec = tally_record(&subject->tally, item->item);
	uint64_t size = rec.kind == RECORD_SAMPLE ? MAX(frame->size, 1) : 1;
	struct slot spot = { .address = frame->address,
			     .end = frame->address + MIN(size, ~frame->address),
			     .cell = NO_ID,
			     .address_kind = frame->address_kind };

	body->has_addresses |= frame->address_kind != ADDRESS_NONE;
	if (rec.kind == RECORD_ARC && !body->symbol)
		body->entry_address = frame->address;
	if (rec.kind == RECORD_ARC && !own_lines && frame->line)
		body->entry = body_cell_of_entry(body, subject, entry);
	if (rec.kind == RECORD_BLOCK) {
		spot.figures = (struct figures){ .runs = rec.count, .run_kind = RUNS_OWN };
	} else if (rec.kind == RECORD_SAMPLE && options->measure &&
		   str_eq(rec.unit.name, options->measure->unit.name)) {
		spot.figures.samples = record_samples(&rec);
		if (unit_amount(&rec.unit, rec.count, &spot.figures.amount, err) < 0)
			return -1;
	} else {
		return 0;
	}
	/* Where the binary gives the lines, the record's own serve only if it is a stray. */
	if (!own_lines || spot.address_kind != ADDRESS_LINKED ||
	    symtab_function_at(&body->image->module->binary->symtab, spot.address) != body->symbol)
		spot.cell = body_cell_of_entry(body, subject, entry);
	vec_add(&body->strays, spot);
	return 0;
}

/*
 * A block that never ran has no record, but its call to the hook shows where it is. With every
 * block known, each count holds up to the next one's call.
 */
static void carry_runs(struct body *body)
{
	struct figures carried = { 0 };

	vec_each(slot, &body->slots) {
		struct slot *call = slot > body->slots.v && slot[-1].calls_hook ? slot - 1 : NULL;
		bool first = !carried.run_kind;

		if (call && call->end == slot->address && !slot->figures.run_kind) {
			slot->figures.run_kind = RUNS_OWN;
			vec_add(&body->blocks, *slot);
		}
		if (slot->figures.run_kind != RUNS_OWN) {
			figures_add(&slot->figures, &carried);
			continue;
		}
		carried = (struct figures){ .runs = slot->figures.runs, .run_kind = RUNS_CARRIED };
		if (call && call->figures.run_kind != RUNS_OWN)
			call->figures.runs = carried.runs;
		/* The prologue runs as often as the first block. */
		for (struct slot *before = body->slots.v; first && before < slot; before++)
			figures_add(&before->figures, &carried);
	}
}

static void add_up(struct body *body, bool own_lines)
{
	carry_runs(body);
	for (size_t i = 0; own_lines && i < body->slots.n; i++)
		credit(body, &body->slots.v[i]);
	vec_each(cell, &body->cells)
		figures_add(&body->scopes.v[cell->scope].figures, &cell->figures);
	/* A scope is made after the one that it lies in. */
	for (size_t i = body->scopes.n; --i;) {
		const struct scope *scope = &body->scopes.v[i];

		figures_add(&body->scopes.v[body->cells.v[scope->cell].scope].figures,
			    &scope->figures);
	}
}

/* The function that holds the first of @node's addresses that any holds. */
static const struct symbol *symbol_of(const struct subject *subject, const struct image *image,
				      size_t node)
{
	const struct symbol *symbol = NULL;
	size_t n;
	const struct keyed *items = subject_entries(subject, node, &n);

	for (size_t i = 0; i < n && !symbol && image->module->binary; i++) {
		const struct frame *frame = real_frame(subject, &items[i]);

		if (frame->address_kind == ADDRESS_LINKED &&
		    !str_eq(frame->function, UNKNOWN_FUNCTION))
			symbol = symtab_function_at(&image->module->binary->symtab, frame->address);
	}
	return symbol;
}

void body_want(const struct subject *subject, struct image *image, size_t node)
{
	const struct symbol *symbol = symbol_of(subject, image, node);

	if (symbol)
		vec_add(&image->wanted, symbol->address);
}

static void body_init(struct body *body, struct image *image, const struct symbol *symbol)
{
	*body = (struct body){ .image = image, .symbol = symbol, .entry = NO_ID };
	vec_add(&body->scopes, (struct scope){ .cell = NO_ID });
}

/* Without samples or blocks nothing would lie in the slots, so only the entry is found. */
static void add_code(struct body *body, const struct subject *subject, bool samples,
		     struct lines *lines, struct disassembly *dis)
{
	if (samples || subject->profile.has_blocks)
		body_add_code(body, lines, dis);
	body->entry_address = body->symbol->address;
	if (lines)
		body->entry = body_cell_at(body, lines, lines_at(lines, body->entry_address));
}

int body_of_node(struct body *body, struct subject *subject, size_t node,
		 const struct body_options *options, struct error *err)
{
	struct image *image = subject_image(subject, subject->profile.nodes.v[node].module, err);

	body_init(body, image, image ? symbol_of(subject, image, node) : NULL);
	if (!image)
		return -1;

	struct lines *lines = body->symbol && options->lines ? image_lines(image) : NULL;
	struct disassembly *dis = options->instructions || image->block_hook
					  ? image_disassembly(subject, image)
					  : NULL;
	size_t n;
	const struct keyed *items = subject_entries(subject, node, &n);

	if (body->symbol && (lines || dis))
		add_code(body, subject, options->measure, lines, dis);
	for (size_t i = 0; i < n; i++) {
		if (add_spot(body, subject, &items[i], options, lines, err) < 0)
			return -1;
	}
	place_spots(body, lines);
	if (dis)
		body_describe_strays(body, dis);
	add_up(body, lines);
	return 0;
}

void body_of_symbol(struct body *body, struct subject *subject, struct image *image,
		    const struct symbol *symbol)
{
	body_init(body, image, symbol);
	add_code(body, subject, false, image_lines(image),
		 image->block_hook ? image_disassembly(subject, image) : NULL);
	add_up(body, true);
}

void body_free(struct body *body)
{
	vec_free(&body->slots);
	vec_free(&body->strays);
	vec_free(&body->blocks);
	vec_free(&body->cells);
	vec_free(&body->scopes);
	vec_free(&body->path);
	pairs_free(&body->cell_keys);
	pairs_free(&body->scope_keys);
	names_free(&body->strings);
	arena_free(&body->arena);
}
