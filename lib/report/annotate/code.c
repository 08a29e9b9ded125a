#include "report/annotate/code.h"

/* The innermost cell of body->path, which runs from inlined frames out to the real one. */
static uint32_t cell_of_path(struct body *body)
{
	uint32_t cell = NO_ID, scope = 0;

	for (size_t i = body->path.n; i--;) {
		const struct frame *frame = &body->path.v[i];
		uint32_t line = frame->file.len ? frame->line : 0;
		uint64_t file = names_add(&body->strings, line ? frame->file : STR(""));

		if (cell != NO_ID)
			scope = 1 + pairs_add(&body->scope_keys, cell,
					      names_add(&body->strings, frame->function));
		if (scope == body->scopes.n)
			vec_add(&body->scopes,
				(struct scope){ .name = frame->function,
						.cell = cell,
						.depth = (uint32_t)(body->path.n - 1 - i) });
		cell = pairs_add(&body->cell_keys, file << 32 | scope, line);
		if (cell == body->cells.n)
			vec_add(&body->cells, (struct cell){ .file = body->strings.keys.v[file],
							     .line = line,
							     .scope = scope });
		body->has_lines |= line > 0;
	}
	return cell;
}

uint32_t body_cell_at(struct body *body, struct lines *lines, struct place place)
{
	body->path.n = 0;
	while (true) {
		vec_add(&body->path, (struct frame){ .file = place.file, .line = place.line });
		if (place.call == NO_ID)
			return cell_of_path(body);
		vec_last(&body->path)->function = lines_step_out(lines, &place);
	}
}

uint32_t body_cell_of_entry(struct body *body, const struct subject *subject,
			    const struct tally_entry *entry)
{
	size_t real = entry_real_index(subject, entry);

	body->path.n = 0;
	for (size_t i = 0; i <= real; i++)
		vec_add(&body->path, *entry_frame(subject, entry, i));
	return cell_of_path(body);
}

static void describe(struct body *body, struct slot *slot, const struct instruction *insn)
{
	const struct symtab *tab = &body->image->module->binary->symtab;
	const struct symbol *target =
		insn->has_target ? symtab_function_at(tab, insn->target) : NULL;

	slot->end = slot->address + insn->size;
	slot->text = arena_copy(&body->arena, insn->text);
	slot->target = insn->target;
	slot->named = target ? target->name : STR("");
	slot->jumps = target && !insn->indirect && target == body->symbol &&
		      insn->target != target->address;
	slot->calls_hook = target && target == body->image->block_hook;
	body->has_instructions = true;
}

static void add_range(struct body *body, struct lines *lines, struct disassembly *dis,
		      uint64_t address, uint64_t end)
{
	struct place place = { .end = lines ? 0 : UINT64_MAX };
	uint32_t cell = NO_ID;

	while (address < end) {
		struct instruction insn;

		if (lines && address >= place.end) {
			place = lines_at(lines, address);
			cell = body_cell_at(body, lines, place);
		}

		struct slot slot = { .address = address,
				     .end = MIN(place.end, end),
				     .cell = cell,
				     .address_kind = ADDRESS_LINKED };

		if (dis && disassemble(dis, address, end, &insn))
			describe(body, &slot, &insn);
		vec_add(&body->slots, slot);
		address = slot.end;
	}
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(((const struct slot *)a)->address, ((const struct slot *)b)->address);
}

void body_add_code(struct body *body, struct lines *lines, struct disassembly *dis)
{
	const struct symtab *tab = &body->image->module->binary->symtab;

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
		vec_sort(&body->slots, by_address);
}

void body_describe_strays(struct body *body, struct disassembly *dis)
{
	vec_each(stray, &body->strays) {
		struct instruction insn;

		if (stray->address_kind == ADDRESS_LINKED && stray->end - stray->address == 1 &&
		    disassemble(dis, stray->address, UINT64_MAX, &insn))
			describe(body, stray, &insn);
	}
}
