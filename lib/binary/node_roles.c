#include "binary/node_roles.h"

#include "base/mem.h"

/* After that, or both would define ARRAY_SIZE. */
#include <libiberty/demangle.h>

static const struct example {
	const char *mangled;
	const char *path; /* the steps from the root to the node, left or right */
	enum node_role role;
} examples[] = {
	{ "1a", "", NODE_IDENTIFIER },
	{ "Ss", "", NODE_FIXED_TEXT },
	{ "i", "", NODE_BUILTIN_TYPE },
	{ "_Z1fv", "", NODE_FUNCTION },
	{ "_ZZ1fvE1a", "", NODE_WRAPPER },   /* a local name */
	{ "_Z1fv.a", "", NODE_WRAPPER },     /* a clone */
	{ "_ZNK1a1fEv", "l", NODE_WRAPPER }, /* a const method */
	{ "Dpi", "", NODE_WRAPPER },	     /* a pack's expansion */
	{ "1aIiE", "", NODE_INSTANCE },
	{ "1aIiE", "r", NODE_PAIR },	 /* template arguments */
	{ "1aILi1EE", "rl", NODE_PAIR }, /* a literal */
	{ "N1a1bE", "", NODE_PAIR },	 /* a::b */
	{ "1aB1b", "", NODE_PAIR },	 /* a[abi:b] */
	{ "FviE", "", NODE_PAIR },	 /* void (int) */
	{ "FviE", "r", NODE_PAIR },	 /* its parameters */
	{ "Pi", "", NODE_PAIR },	 /* int* */
	{ "Ri", "", NODE_PAIR },	 /* int& */
	{ "Oi", "", NODE_PAIR },	 /* int&& */
	{ "Ki", "", NODE_PAIR },	 /* int const */
};

void node_roles_learn(struct node_roles *roles)
{
	for (const struct example *example = examples; example < examples + ARRAY_SIZE(examples);
	     example++) {
		void *memory;
		const struct demangle_component *node = cplus_demangle_v3_components(
			example->mangled, DMGL_PARAMS | DMGL_TYPES, &memory);

		if (!node)
			out_of_memory();
		for (const char *step = example->path; *step; step++)
			node = *step == 'l' ? node->u.s_binary.left : node->u.s_binary.right;
		roles->by_type[(uint8_t)node->type] = example->role;
		if (example->role == NODE_FIXED_TEXT)
			roles->fixed_text = (uint8_t)node->type;
		free(memory);
	}
}
