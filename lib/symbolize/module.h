/* What the symbolizer knows of each module: its binary and its facts. */
#ifndef PROF_SYMBOLIZE_MODULE_H
#define PROF_SYMBOLIZE_MODULE_H
#include "binary/callsite.h"
#include "binary/lines.h"
#include "stream/facts.h"
#include "stream/ranges.h"
#include "symbolize/symbolize.h"

struct module {
	struct module_facts facts; /* as the stream has them */
	bool has_facts, searched, given;
	struct str name; /* in the output */
	struct binary *binary;
	struct lines *lines;
	struct callsites *callsites;
	struct span last_span; /* of its symbols */
	struct names anchors;
	struct str anchor; /* of the last offset */
	uint64_t base;	   /* its address, if `has_base` */
	bool has_base;
	const char *missing; /* why there is no binary */
	bool lost_names;     /* a frame had no function for want of it */
};

/* Zero all but the first three. */
struct modules {
	struct search *search;
	const struct symbolize_options *options;
	struct sink *next;

	struct names names;
	VEC(struct module *) list;
	struct module *last;
	struct loaded_ranges ranges; /* of the main program */
	struct arena arena;
};

struct module *modules_find(struct modules *modules, struct str name);

/* The module called @name, whose binary may not have been searched for yet. */
static inline struct module *modules_get(struct modules *modules, struct str name)
{
	if (!modules->last || !str_eq(modules->last->facts.path, name))
		modules->last = modules_find(modules, name);
	return modules->last;
}

/* Search for its binary, check it, and pass on the "#module" line. Call it once. */
int module_open(struct modules *modules, struct module *module, struct error *err);

/* Take in a fact, and pass it on as it reads after symbolizing. */
int modules_take_fact(struct modules *modules, const struct fact *fact, struct error *err);

/* Turn the offset in @frame into an address. False if the binary has no such offset. */
bool module_resolve_offset(struct module *module, struct frame *frame);

/* Pass on the facts of modules that were never hit, and say what was not found. */
int modules_finish(struct modules *modules, struct error *err);
void modules_free(struct modules *modules);

#endif
