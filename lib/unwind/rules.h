/* The rule for each run-time address. Each is worked out once, from the binary of its module. */
#ifndef PROF_UNWIND_RULES_H
#define PROF_UNWIND_RULES_H
#include "symbolize/search.h"
#include "unwind/tables.h"

struct unwind_module {
	struct module_facts facts;
	bool sought;
	const struct binary *binary;
	struct unwind_tables *tables; /* Null if the right binary was not found */
	const char *why_missing;
	bool other_build; /* a file was there, but it is not the one that ran */
};

#define RECENT_RULES ((size_t)8192)

/* Zero it, and set `search`. */
struct rules {
	struct search *search;
	struct error failure; /* of a binary that the user named; its text is empty if none */
	VEC(struct unwind_module) modules;

	struct strings module_keys;
	struct pairs places; /* by module and offset */
	VEC(const struct rule *) list;
	struct arena arena;
	/* A direct-mapped cache, which saves asking the map where an address lies. */
	struct recent_rule {
		uint64_t map, pc;
		const struct rule *rule;
	} *recent; /* RECENT_RULES for return addresses, then as many for exact ones; or null */
};

void rules_free(struct rules *rules);

/* As unwinder.module(). */
uint32_t rules_module(struct rules *rules, const struct module_facts *facts);

/* The rule for @pc, which is a return address unless @exact. It lives as long as @rules. */
const struct rule *rules_find(struct rules *rules, const struct abi *abi,
			      const struct code_map *map, uint64_t pc, bool exact);

/* Forget the maps, whose ids may then be used again. */
void rules_forget_maps(struct rules *rules);

#endif
