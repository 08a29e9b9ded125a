/* What the symbolizer knows of each module: the stream's facts about it, and its binary. */
#ifndef PROF_SYMBOLIZE_MODULE_H
#define PROF_SYMBOLIZE_MODULE_H
#include "binary/callsite.h"
#include "binary/lines.h"
#include "stream/ranges.h"
#include "symbolize/libraries.h"
#include "symbolize/symbolize.h"

struct module {
	struct module_facts facts; /* as the stream has them */
	bool has_facts;
	struct str name; /* in the output */

	bool searched;
	bool given;	     /* the user named its binary */
	bool stands_in;	     /* its binary is a copy of its file */
	bool verified;	     /* a build id or a histogram shows that the binary is the right one */
	bool came_named;     /* its first frame already had a function */
	bool keeps_offsets;  /* its binary is a kallsyms that the user did not name */
	bool checks_mcount;  /* each arc's callee must follow a call of mcount */
	bool lost_names;     /* a frame has no function because there is no binary */
	count_t unnamed;     /* the samples that no symbol of its binary covers */
	const char *missing; /* why there is no binary */
	struct binary *binary;
	struct lines *lines;
	struct callsites *callsites;
	struct libraries *libraries; /* only for the program of a gmon file; may be null */

	struct str anchor;	 /* of the last offset */
	uint64_t anchor_address; /* if `has_anchor_address` */
	bool has_anchor_address;
};

/* Zero it, and set the first three fields. */
struct modules {
	struct search *search;
	const struct symbolize_options *options;
	struct sink *next;

	struct strings names, anchors;
	VEC(struct module *) list; /* by their numbers in `names` */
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

/* Search for its binary, load it, and pass on the module's facts. Call it once. */
int module_open(struct modules *modules, struct module *module, struct error *err);

/* Take in a fact, and pass it on as it reads after symbolizing. */
int modules_take_fact(struct modules *modules, const struct fact *fact, struct error *err);

/* The link-time address of the offset in @frame. False if the binary has no such offset. */
bool module_resolve_offset(struct modules *modules, struct module *module,
			   const struct frame *frame, uint64_t *address);

/* Pass on the facts of modules that had no frames, and warn of what was not found. */
int modules_finish(struct modules *modules, struct error *err);
void modules_free(struct modules *modules);

#endif
