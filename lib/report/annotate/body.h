/*
 * One function's records laid over its code.
 *
 * The code is divided into ranges: its instructions, or without a disassembler the stretches that
 * belong to one line. Each range has a location, which is a source line within a scope. A scope is
 * the function itself or a call that was inlined into it, so a line that was inlined twice is two
 * locations.
 */
#ifndef PROF_REPORT_ANNOTATE_BODY_H
#define PROF_REPORT_ANNOTATE_BODY_H
#include "report/annotate/annotate.h"
#include "report/annotate/metrics.h"

struct body_range {
	uint64_t address, end;
	struct metrics metrics;
	struct str text;   /* of an instruction */
	uint64_t target;   /* of a jump within the function, if `jumps` */
	struct str named;  /* the function that its text names, or empty */
	uint32_t location; /* NO_ID if it is not known */
	bool jumps;
	bool names_hook; /* it calls or jumps to the function that counts blocks */
	enum address_kind address_kind;
};

struct location {
	struct metrics metrics; /* without the calls that are inlined here */
	struct str file;
	uint32_t line; /* 0 for code that has none */
	uint32_t scope;
	bool is_doubtful; /* it has no runs, but the optimizer may have hidden some */
};

struct scope {
	struct metrics metrics; /* with all that is inlined in it */
	struct str name;
	uint32_t location; /* of the call; NO_ID for the function itself, which is scope 0 */
	uint32_t depth;
};

struct body_options {
	/* Null leaves out the samples. The ranges are then made only if there are block counts. */
	const struct measure *measure;
	bool lines, instructions;
};

struct body {
	struct module_code *module;
	const struct symbol *symbol; /* Null if the binary does not have the function */
	uint32_t entry;		     /* the location of its first address, or NO_ID */
	uint64_t entry_address;
	bool has_lines, has_instructions;
	bool has_addresses;	       /* in any of its records */
	VEC(struct body_range) ranges; /* by address */
	/* The records that no range holds, by address. They still count in their locations. */
	VEC(struct body_range) unplaced;
	VEC(struct body_range) blocks; /* the counted ones, even if they never ran */
	VEC(struct location) locations;
	VEC(struct scope) scopes;

	struct pairs location_keys, scope_keys;
	struct strings strings;
	VEC(struct frame) inline_chain; /* scratch, for ranges.c */
	struct arena arena;
};

/* Ask for the lines of @node, so that they are read by binaries_load_lines(). */
void body_want(struct annotate_input *input, struct module_code *module, size_t node);

/* The function of the profile's @node. Free the body in any case. */
int body_of_node(struct body *body, struct annotate_input *input, size_t node,
		 const struct body_options *options, struct error *err);
/* A function that has no records, with its lines. */
void body_of_symbol(struct body *body, struct annotate_input *input, struct module_code *module,
		    const struct symbol *symbol);
void body_free(struct body *body); /* accepts a zeroed one */

#endif
