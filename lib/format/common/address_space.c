/*
 * An address space is a persistent treap. It has a node for each address at which the mapping
 * changes, and an update copies only the nodes on its path. A tree is known by the index of its
 * root plus one, so 0 is the empty tree.
 */
#include "format/common/address_space.h"

struct space_node {
	uint64_t start;
	uint32_t mapping; /* holds up to the next node's start */
	uint32_t priority;
	uint32_t child[2];
};

struct halves {
	uint32_t below, above;
};

static struct space_node *node_of(const struct address_spaces *spaces, uint32_t tree)
{
	return &spaces->nodes.v[tree - 1];
}

static uint32_t add_node(struct address_spaces *spaces, struct space_node node)
{
	if (spaces->nodes.n == NO_ID)
		out_of_memory();
	vec_add(&spaces->nodes, node);
	return (uint32_t)spaces->nodes.n;
}

static uint32_t add_leaf(struct address_spaces *spaces, uint64_t start, uint32_t mapping)
{
	uint32_t priority = (uint32_t)hash_pair(start, spaces->nodes.n);

	return add_node(spaces, (struct space_node){ start, mapping, priority, {} });
}

/* A tree that is built from the top down, out of copies of other trees' nodes. */
struct path {
	uint32_t root, last;
	bool side; /* which child of `last` is still to be set */
};

static void path_end(struct address_spaces *spaces, struct path *path, uint32_t tree)
{
	*(path->last ? &node_of(spaces, path->last)->child[path->side] : &path->root) = tree;
}

/* Add a copy of the root of @tree, and return the child that the path will replace. */
static uint32_t path_extend(struct address_spaces *spaces, struct path *path, uint32_t tree,
			    bool side)
{
	uint32_t copy = add_node(spaces, *node_of(spaces, tree));

	path_end(spaces, path, copy);
	path->last = copy;
	path->side = side;
	return node_of(spaces, tree)->child[side];
}

/* Split @tree into the nodes below @address and those above. A node at @address is dropped. */
static struct halves split(struct address_spaces *spaces, uint32_t tree, uint64_t address)
{
	struct path below = {}, above = {};

	while (tree && node_of(spaces, tree)->start != address) {
		bool is_below = node_of(spaces, tree)->start < address;

		tree = path_extend(spaces, is_below ? &below : &above, tree, is_below);
	}
	path_end(spaces, &below, tree ? node_of(spaces, tree)->child[0] : ADDRESS_SPACE_EMPTY);
	path_end(spaces, &above, tree ? node_of(spaces, tree)->child[1] : ADDRESS_SPACE_EMPTY);
	return (struct halves){ below.root, above.root };
}

/* Join two trees. Every node of @low must lie below every node of @high. */
static uint32_t join(struct address_spaces *spaces, uint32_t low, uint32_t high)
{
	struct path path = {};

	while (low && high) {
		if (node_of(spaces, low)->priority > node_of(spaces, high)->priority)
			low = path_extend(spaces, &path, low, true);
		else
			high = path_extend(spaces, &path, high, false);
	}
	path_end(spaces, &path, low ? low : high);
	return path.root;
}

/* The last node at or below @address, or null. */
static const struct space_node *floor_node(const struct address_spaces *spaces, uint32_t tree,
					   uint64_t address)
{
	const struct space_node *found = nullptr;

	while (tree) {
		const struct space_node *node = node_of(spaces, tree);

		found = node->start <= address ? node : found;
		tree = node->child[node->start <= address];
	}
	return found;
}

/* @space with the tree @middle in place of its nodes from @first to @last. */
static uint32_t replace(struct address_spaces *spaces, uint32_t space, uint64_t first,
			uint64_t last, uint32_t middle)
{
	struct halves halves = split(spaces, space, first);
	uint32_t above = split(spaces, halves.above, last).above;

	return join(spaces, join(spaces, halves.below, middle), above);
}

uint32_t address_space_find(const struct address_spaces *spaces, uint32_t space, uint64_t address)
{
	const struct space_node *node = floor_node(spaces, space, address);

	return node ? node->mapping : NO_ID;
}

uint32_t address_space_map(struct address_spaces *spaces, uint32_t space, uint64_t start,
			   uint64_t end, uint32_t mapping)
{
	if (start >= end)
		return space;

	uint32_t first = add_leaf(spaces, start, mapping);
	uint32_t after = add_leaf(spaces, end, address_space_find(spaces, space, end));

	return replace(spaces, space, start, end, join(spaces, first, after));
}

uint32_t address_space_map_open(struct address_spaces *spaces, uint32_t space, uint64_t start,
				uint32_t mapping)
{
	return replace(spaces, space, start, start, add_leaf(spaces, start, mapping));
}

uint32_t address_space_unmap_open(struct address_spaces *spaces, uint32_t space, uint64_t start,
				  uint64_t end)
{
	const struct space_node *last = start < end ? floor_node(spaces, space, end - 1) : nullptr;

	if (!last || last->start < start)
		return space;
	return replace(spaces, space, start, end - 1, add_leaf(spaces, start, NO_ID));
}

void address_spaces_free(struct address_spaces *spaces)
{
	vec_free(&spaces->nodes);
}
