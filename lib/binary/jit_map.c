/* The map that a JIT compiler writes for perf: a line of "START SIZE NAME" for each function. */
#include "base/input.h"
#include "base/number.h"
#include "binary/load.h"

void load_jit_map(struct binary *binary, struct str text)
{
	VEC(struct symbol) listed = {};
	VEC(struct keyed) order = {};
	const struct keyed *last = nullptr;

	/* The compiler may still be writing, so a last line with no newline is not whole. */
	while (text.len && memchr(text.p, '\n', text.len)) {
		struct str line = str_cut(&text, '\n');
		uint64_t start, size;

		if (!parse_hex(str_word(&line), &start) || !parse_hex(str_word(&line), &size) ||
		    start + size <= start || !(line = line_trim(str_trim(line))).len)
			continue;
		vec_add(&order, (struct keyed){ start, listed.n });
		vec_add(&listed, (struct symbol){ .address = start,
						  .end = start + size,
						  .raw = arena_copy(&binary->arena, line).p,
						  .flags = SYMBOL_SIZED });
	}
	/* Memory is reused, so drop each entry that starts inside one listed after it. */
	sort_keyed(order.v, order.n);
	vec_each(entry, &order) {
		if (last && last->item > entry->item && entry->key < listed.v[last->item].end)
			continue;
		if (last && last->key == entry->key)
			binary->symtab.symbols.n--;
		symtab_add(&binary->symtab, listed.v[entry->item]);
		last = entry;
	}
	vec_free(&listed);
	vec_free(&order);
}
