#include "binary/symtab.h"

#include "base/number.h"

#define MANY_SPANS 2048 /* fewer stay in the cache, and need no prefetch */

/*
 * Which of two names for one address programmers know. Prefer a function to a label, then an
 * exported name, no version, few underscores, a strong name, and a short one: logl, not logf64x.
 */
static bool is_better_alias(const struct symbol *a, const struct symbol *b)
{
	int order = COMPARE(b->flags & SYMBOL_BOUNDARY, a->flags & SYMBOL_BOUNDARY);

	if (order)
		return order > 0;
	order = COMPARE(a->flags & SYMBOL_SIZED, b->flags & SYMBOL_SIZED);
	order = order ? order : COMPARE(a->flags & SYMBOL_TYPED, b->flags & SYMBOL_TYPED);
	order = order ? order : COMPARE(a->flags & SYMBOL_GLOBAL, b->flags & SYMBOL_GLOBAL);
	order = order ? order : COMPARE(!strchr(a->raw, '@'), !strchr(b->raw, '@'));
	order = order ? order : COMPARE(strspn(b->raw, "_"), strspn(a->raw, "_"));
	order = order ? order : COMPARE(b->flags & SYMBOL_WEAK, a->flags & SYMBOL_WEAK);
	order = order ? order : COMPARE(strlen(b->raw), strlen(a->raw));
	return (order ? order : strcmp(b->raw, a->raw)) > 0;
}

/* Pick one of the @n symbols at one address, and give it the largest size among them. */
static struct symbol *choose_alias(struct symtab *tab, const struct keyed *aliases, size_t n)
{
	struct symbol *symbols = tab->symbols.v, *best = &symbols[aliases[0].item];

	for (size_t i = 1; i < n; i++) {
		if (is_better_alias(&symbols[aliases[i].item], best))
			best = &symbols[aliases[i].item];
	}
	for (size_t i = 0; i < n; i++) {
		struct symbol *alias = &symbols[aliases[i].item];

		alias->function = (uint32_t)(best - symbols);
		alias->next_part = NO_ID;
		alias->next_alike = (uint32_t)aliases[i].item;
		if (alias->flags & SYMBOL_SIZED)
			best->end = MAX(best->end, alias->end);
	}
	return best;
}

static void build_spans(struct symtab *tab)
{
	size_t n = tab->symbols.n;
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));
	uint64_t sized_until = 0;

	for (size_t i = 0; i < n; i++)
		order[i] = (struct keyed){ tab->symbols.v[i].address, i };
	sort_keyed(order, n);
	vec_reserve(&tab->spans.list, n);
	for (size_t first = 0, next = 0; first < n; first = next) {
		while (next < n && order[next].key == order[first].key)
			next++;

		struct symbol *best = choose_alias(tab, order + first, next - first);
		bool sized = best->flags & SYMBOL_SIZED;

		if (!sized && next < n)
			best->end = MIN(best->end, order[next].key);
		/* An assembler label inside a function does not start a new one. */
		if (best->flags & SYMBOL_BOUNDARY || best->end <= best->address ||
		    (!sized && best->address < sized_until)) {
			for (size_t i = first; i < next; i++)
				tab->symbols.v[order[i].item].function = NO_ID;
			continue;
		}
		if (sized)
			sized_until = MAX(sized_until, best->end);
		spans_add(&tab->spans, best->address, best->end, best->function);
	}
	free(order);
	spans_build(&tab->spans);
}

/* @raw without ".cold" or ".cold.N". */
static struct str without_cold(struct str raw)
{
	const char *dot = memrchr(raw.p, '.', raw.len);
	uint64_t number;
	struct str stem = raw;

	if (!dot)
		return raw;
	if (parse_decimal(str_between(dot + 1, raw.p + raw.len), &number))
		stem = str_between(raw.p, dot);
	if (stem.len > 5 && str_ends(stem, STR(".cold")))
		return (struct str){ raw.p, stem.len - 5 };
	return raw;
}

/*
 * Link the symbols whose names may be equal once demangled into a circular list. That finds the
 * namesakes of a function without demangling every name. "f.cold" joins the list of "f".
 */
static void link_alike(struct symtab *tab)
{
	struct symbol *symbols = tab->symbols.v;
	struct table table = {};

	table_reserve(&table, tab->symbols.n);
	for (uint32_t id = 0; id < tab->symbols.n; id++) {
		if (symbols[id].function == NO_ID)
			continue;

		struct str raw = str_of(symbols[id].raw), stem = without_cold(raw);
		uint64_t hash = demangled_hash(&tab->naming, stem, tab->demanglers);
		uint32_t first = table_guess(&table, hash);

		if (str_starts(raw, STR("_Z")) || str_starts(raw, STR("_R")))
			tab->mangled_bytes += raw.len;
		if (stem.len < raw.len)
			symbols[id].flags |= SYMBOL_COLD;
		if (first == NO_ID) {
			table_insert(&table, hash, id);
		} else {
			symbols[id].next_alike = symbols[first].next_alike;
			symbols[first].next_alike = id;
		}
	}
	table_free(&table);
}

/* The function that @cold was split from: the one in its file, a global one, or the only one. */
static const struct symbol *hot_part(const struct symtab *tab, const struct symbol *cold)
{
	const struct symbol *symbols = tab->symbols.v, *global = nullptr, *local = nullptr;
	struct str stem = without_cold(str_of(cold->raw));
	size_t locals = 0;

	for (const struct symbol *other = &symbols[cold->next_alike]; other != cold;
	     other = &symbols[other->next_alike]) {
		if (!str_eq(str_of(other->raw), stem) ||
		    symbols[other->function].flags & SYMBOL_COLD)
			continue;
		if (other->file && other->file == cold->file)
			return other;
		if (other->flags & SYMBOL_GLOBAL || !other->file)
			global = locals++ && global ? nullptr : other;
		else
			local = locals++ ? nullptr : other;
	}
	return global ? global : locals == 1 ? local : nullptr;
}

static void join_cold_parts(struct symtab *tab)
{
	vec_each(cold, &tab->symbols) {
		if (!(cold->flags & SYMBOL_COLD) || !symtab_is_function(tab, cold))
			continue;

		const struct symbol *hot = hot_part(tab, cold);

		if (hot) {
			struct symbol *function = &tab->symbols.v[hot->function];

			cold->next_part = function->next_part;
			function->next_part = cold->function;
			cold->function = hot->function;
		}
	}
}

void symtab_build(struct symtab *tab)
{
	build_spans(tab);
	if (tab->namesakes_are_one)
		return;
	link_alike(tab);
	join_cold_parts(tab);
}

void symtab_free(struct symtab *tab)
{
	vec_free(&tab->symbols);
	spans_free(&tab->spans);
	pairs_free(&tab->aliases);
	for (size_t i = 0; i < NAMING_WORKERS; i++)
		demangler_free(&tab->demanglers[i]);
}

void symtab_spans_at(const struct symtab *tab, const uint64_t *addresses, size_t n, uint32_t *ids)
{
	for (size_t i = 0; i < n && tab->spans.list.n >= MANY_SPANS; i++) {
		const struct span *near = spans_near(&tab->spans, addresses[i]);

		prefetch(near);
		prefetch(near + 2);
	}
	for (size_t i = 0; i < n; i++)
		ids[i] = spans_find(&tab->spans, addresses[i]).id;
}

void symtab_prefetch(const struct symtab *tab, const uint32_t *ids, size_t n)
{
	if (tab->spans.list.n < MANY_SPANS)
		return;
	for (size_t i = 0; i < n; i++) {
		if (ids[i] != NO_ID) {
			prefetch(&tab->symbols.v[ids[i]]);
			prefetch(&tab->symbols.v[ids[i]].name.len);
		}
	}
	for (size_t i = 0; i < n; i++) {
		const struct symbol *function = symtab_function(tab, ids[i]);

		if (function)
			prefetch(function->name.p ? function->name.p : function->raw);
	}
}

const struct symbol *symtab_find(const struct symtab *tab, struct str raw)
{
	vec_each(symbol, &tab->symbols) {
		if (!strncmp(symbol->raw, raw.p, raw.len) && !symbol->raw[raw.len])
			return symbol;
	}
	return nullptr;
}
