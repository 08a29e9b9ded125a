/*
 * One function's records laid over its code.
 *
 * A slot is an instruction, or without disassembly a run of code of one line. A cell is a source
 * line within a scope, and a scope is the function itself or a call inlined at some cell.
 */
#ifndef PROF_REPORT_ANNOTATE_BODY_H
#define PROF_REPORT_ANNOTATE_BODY_H
#include "report/annotate/subject.h"

enum run_kind {
	RUNS_UNKNOWN,
	RUNS_CARRIED, /* from a block that starts earlier */
	RUNS_OWN,
};

struct figures {
	amount_t amount;
	count_t samples, runs;
	enum run_kind run_kind;
};

struct slot {
	uint64_t address, end;
	struct figures figures;
	struct str text;  /* of an instruction */
	uint64_t target;  /* of a jump within the function, if `jumps` */
	struct str named; /* the function that its text names, or empty */
	uint32_t cell;	  /* NO_ID if it is not known */
	bool jumps, calls_hook;
	uint8_t address_kind;
};

struct cell {
	struct figures figures; /* of its own code, not of what is inlined at it */
	struct str file;
	uint32_t line; /* 0 for code that has none */
	uint32_t scope;
};

struct scope {
	struct figures figures; /* with all that is inlined in it */
	struct str name;
	uint32_t cell; /* of the call; NO_ID for the function itself, which is scope 0 */
	uint32_t depth;
};

struct body_options {
	/* NULL leaves out the samples, and the slots too unless the profile has blocks. */
	const struct measure *measure;
	bool lines, instructions;
};

struct body {
	struct image *image;
	const struct symbol *symbol; /* NULL if the binary does not have the function */
	uint32_t entry;		     /* the cell of its first address, or NO_ID */
	uint64_t entry_address;
	bool has_lines, has_instructions;
	bool has_addresses;	/* in any of its records */
	VEC(struct slot) slots; /* by address */
	/* Records at addresses that no slot holds, by address. They count in their cells too. */
	VEC(struct slot) strays;
	VEC(struct slot) blocks; /* each at its own address, those that never ran included */
	VEC(struct cell) cells;
	VEC(struct scope) scopes;

	struct pairs cell_keys, scope_keys;
	struct names strings;
	VEC(struct frame) path;
	struct arena arena;
};

/* Have the lines of @node read with those of others, by subject_load_lines(). */
void body_want(const struct subject *subject, struct image *image, size_t node);

/* The function of the profile's @node. Free the body in any case. */
int body_of_node(struct body *body, struct subject *subject, size_t node,
		 const struct body_options *options, struct error *err);
/* A function that has no records, with its lines. */
void body_of_symbol(struct body *body, struct subject *subject, struct image *image,
		    const struct symbol *symbol);
void body_free(struct body *body); /* accepts a zeroed one */

/* Samples add up. Of two counts the better known wins, and then the greater. */
void figures_add(struct figures *sum, const struct figures *more);

#endif
