#include "report/annotate/ranges.h"

/* Add a location for each frame of body->inline_chain. Returns that of the first, the innermost. */
static uint32_t location_of_chain(struct body *body)
{
	uint32_t location = NO_ID, scope = 0;

	for (size_t i = body->inline_chain.n; i--;) {
		const struct frame *frame = &body->inline_chain.v[i];
		uint32_t line = frame->file.len ? frame->line : 0;
		uint64_t file = strings_add(&body->strings, line ? frame->file : STR(""));

		if (location != NO_ID)
			scope = 1 + pairs_add(&body->scope_keys, location,
					      strings_add(&body->strings, frame->function));
		if (scope == body->scopes.n)
			vec_add(&body->scopes,
				(struct scope){ .name = frame->function,
						.location = location,
						.depth =
							(uint32_t)(body->inline_chain.n - 1 - i) });
		location = pairs_add(&body->location_keys, file << 32 | scope, line);
		if (location == body->locations.n)
			vec_add(&body->locations,
				(struct location){ .file = body->strings.keys.v[file],
						   .line = line,
						   .scope = scope });
		body->has_lines |= line > 0;
	}
	return location;
}

uint32_t body_location_at(struct body *body, struct lines *lines, struct place place)
{
	body->inline_chain.n = 0;
	while (true) {
		vec_add(&body->inline_chain,
			(struct frame){ .file = place.file, .line = place.line });
		if (place.call == NO_ID)
			return location_of_chain(body);
		vec_last(&body->inline_chain)->function = lines_step_out(lines, &place);
	}
}

uint32_t body_location_of_record(struct body *body, const struct record *rec)
{
	const struct frame *last = outermost_frame(rec);

	body->inline_chain.n = 0;
	for (const struct frame *frame = rec->frames; frame <= last; frame++)
		vec_add(&body->inline_chain, *frame);
	return location_of_chain(body);
}

static void describe(struct body *body, struct body_range *range, const struct instruction *insn)
{
	const struct symtab *tab = &body->module->binary->symtab;
	const struct symbol *target =
		insn->has_target ? symtab_function_at(tab, insn->target) : nullptr;

	range->end = range->address + insn->size;
	range->text = arena_copy(&body->arena, insn->text);
	range->target = insn->target;
	range->named = target ? target->name : STR("");
	range->jumps = target && !insn->indirect && target == body->symbol &&
		       insn->target != target->address;
	range->names_hook = target && target == body->module->block_hook;
	body->has_instructions = true;
}

static void add_range(struct body *body, struct lines *lines, struct disassembly *dis,
		      uint64_t address, uint64_t end)
{
	struct place place = { .end = lines ? 0 : UINT64_MAX };
	uint32_t location = NO_ID;

	while (address < end) {
		struct instruction insn;

		if (lines && address >= place.end) {
			place = lines_at(lines, address);
			location = body_location_at(body, lines, place);
		}

		struct body_range range = { .address = address,
					    .end = MIN(place.end, end),
					    .location = location,
					    .address_kind = ADDRESS_LINKED };

		if (dis && disassemble(dis, address, end, &insn))
			describe(body, &range, &insn);
		vec_add(&body->ranges, range);
		address = range.end;
	}
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(((const struct body_range *)a)->address,
		       ((const struct body_range *)b)->address);
}

void body_add_code(struct body *body, struct lines *lines, struct disassembly *dis)
{
	const struct symtab *tab = &body->module->binary->symtab;

	for (uint32_t id = (uint32_t)(body->symbol - tab->symbols.v); id != NO_ID;
	     id = tab->symbols.v[id].next_part) {
		const struct symbol *part = &tab->symbols.v[id];

		/* Other functions may lie inside it. */
		for (uint64_t at = part->address; at < part->end;) {
			struct span span = spans_find(&tab->spans, at);

			if (span.id == id)
				add_range(body, lines, dis, at, span.end);
			at = span.end;
		}
	}
	if (body->symbol->next_part != NO_ID)
		vec_sort(&body->ranges, by_address);
}

void body_describe_unplaced(struct body *body, struct disassembly *dis)
{
	vec_each(hit, &body->unplaced) {
		struct instruction insn;

		if (hit->address_kind == ADDRESS_LINKED && hit->end - hit->address == 1 &&
		    disassemble(dis, hit->address, UINT64_MAX, &insn))
			describe(body, hit, &insn);
	}
}
