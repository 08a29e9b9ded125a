/*
 * What the nodes of libiberty's parse trees are, to instance_cache.c.
 *
 * Their numbers change from version to version, and GCC may link its own libiberty in place of the
 * one whose header is installed. So the numbers are learnt from the library, by parsing examples.
 */
#ifndef PROF_BINARY_NODE_ROLES_H
#define PROF_BINARY_NODE_ROLES_H
#include <stdint.h>

enum node_role : uint8_t {
	NODE_OTHER,
	NODE_IDENTIFIER,
	NODE_FIXED_TEXT, /* such as "std::string" */
	NODE_BUILTIN_TYPE,
	NODE_FUNCTION, /* its name, and its type */
	NODE_WRAPPER,  /* it may hold a function's name, as a clone does */
	NODE_INSTANCE, /* of a template */
	NODE_PAIR,     /* its text depends on its two children alone */
};

struct node_roles {
	enum node_role by_type[UINT8_MAX + 1];
	uint8_t fixed_text; /* the type of a NODE_FIXED_TEXT; 0 until they have been learnt */
};

void node_roles_learn(struct node_roles *roles);

#endif
