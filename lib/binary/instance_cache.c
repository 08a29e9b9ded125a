#include "binary/instance_cache.h"

#include <libiberty/demangle.h>

enum {
	/*
	 * A marker is a NUL, which no name holds, then the instance's number, and then '>'.
	 * libiberty looks at that last byte to print "> >".
	 */
	MARKER_SIZE = 1 + sizeof(uint32_t) + 1,
	LONGEST_INSTANCE = 8 << 10,
	STEPS_PER_BYTE = 8,
	IDENTIFIER_BYTES_PER_STEP = 64,
};

static void append(const char *piece, size_t len, void *out)
{
	output_str(out, (struct str){ piece, len });
}

/* Take the next piece from *@printed: the text up to a marker, or else what that stands for. */
static struct str take_piece(const struct instance_cache *cache, struct str *printed)
{
	struct str plain = { printed->p, *printed->p ? strnlen(printed->p, printed->len) : 0 };
	uint32_t id;

	*printed = str_from(*printed, plain.len ? plain.len : MARKER_SIZE);
	if (plain.len)
		return plain;
	memcpy(&id, plain.p + 1, sizeof(id));
	return cache->instances.v[id].text;
}

struct str instance_cache_expand(struct instance_cache *cache, struct str printed, size_t most,
				 struct arena *arena)
{
	size_t len = 0;

	for (cache->pieces.n = 0; printed.len; len += vec_last(&cache->pieces)->len)
		vec_add(&cache->pieces, take_piece(cache, &printed));
	if (len > most)
		return STR("");

	char *text = arena_alloc(arena, len + 1), *to = text;

	vec_each(piece, &cache->pieces)
		to = put_str(to, *piece);
	*to = '\0';
	return (struct str){ text, len };
}

/* Print @instance and keep its text. That is empty if it is too long, or cannot be printed. */
static void add_instance(struct instance_cache *cache, struct demangle_component *instance)
{
	char marker[MARKER_SIZE] = { [MARKER_SIZE - 1] = '>' };
	struct arena *arena = &cache->arena;
	struct str text = STR("");

	memcpy(marker + 1, &(uint32_t){ (uint32_t)cache->instances.n }, sizeof(uint32_t));
	cache->printed.buffer.n = 0;
	if (cplus_demangle_print_callback(DEMANGLE_OPTIONS, instance, append, &cache->printed))
		text = instance_cache_expand(cache, output_bytes(&cache->printed), LONGEST_INSTANCE,
					     arena);
	vec_add(&cache->instances,
		(struct cached_instance){ arena_copy(arena, (struct str){ marker, MARKER_SIZE }).p,
					  text });
}

/* The hash of a tree whose text may differ from name to name, as a template parameter's does. */
#define VARIES 0

static uint64_t hash_node(const struct demangle_component *node, uint64_t left, uint64_t right)
{
	return left == VARIES || right == VARIES
		       ? VARIES
		       : hash_wide(hash_wide(left, node->type), right) | 1;
}

/* Turn @instance, whose tree has @hash, into a marker. False if it has to stay. */
static bool replace(struct instance_cache *cache, struct demangle_component *instance,
		    uint64_t hash)
{
	uint32_t id = pairs_add(&cache->hashes, hash, 0);

	if (id == cache->instances.n)
		add_instance(cache, instance);
	if (!cache->instances.v[id].text.len)
		return false;
	instance->type = cache->roles.fixed_text;
	instance->u.s_string.string = cache->instances.v[id].marker;
	instance->u.s_string.len = MARKER_SIZE;
	return true;
}

/*
 * Mark the instances in the tree of @node, and return its hash. @is_function says that @node names
 * a function, whose arguments must stay for its template parameters to refer to.
 */
/* NOLINTNEXTLINE(misc-no-recursion): it goes no deeper than libiberty's parser and printer. */
static uint64_t mark(struct instance_cache *cache, struct demangle_component *node,
		     bool is_function)
{
	if (!node || !cache->steps_left)
		return node ? VARIES : 1;
	cache->steps_left--;

	enum node_role role = cache->roles.by_type[(uint8_t)node->type];

	switch (role) {
	case NODE_IDENTIFIER:
		cache->steps_left -= MIN(cache->steps_left,
					 (size_t)node->u.s_name.len / IDENTIFIER_BYTES_PER_STEP);
		return hash_bytes(node->u.s_name.s, (size_t)node->u.s_name.len, 0) | 1;
	case NODE_FIXED_TEXT:
		return (uintptr_t)node->u.s_string.string;
	case NODE_BUILTIN_TYPE:
		return (uintptr_t)node->u.s_builtin.type;
	case NODE_FUNCTION:
		mark(cache, node->u.s_binary.left, true);
		mark(cache, node->u.s_binary.right, false);
		return VARIES;
	case NODE_WRAPPER:
		mark(cache, node->u.s_binary.left, is_function);
		mark(cache, node->u.s_binary.right, is_function);
		return VARIES;
	case NODE_INSTANCE:
	case NODE_PAIR:
		break;
	default:
		return VARIES;
	}

	uint64_t left = mark(cache, node->u.s_binary.left, false);
	uint64_t hash = hash_node(node, left, mark(cache, node->u.s_binary.right, false));

	if (role != NODE_INSTANCE || hash == VARIES || is_function)
		return hash;
	return replace(cache, node, hash) ? (uintptr_t)node->u.s_string.string : VARIES;
}

void instance_cache_mark(struct instance_cache *cache, struct demangle_component *tree,
			 size_t mangled_len)
{
	if (!cache->roles.fixed_text)
		node_roles_learn(&cache->roles);
	cache->steps_left = STEPS_PER_BYTE * mangled_len;
	mark(cache, tree, false);
}

void instance_cache_free(struct instance_cache *cache)
{
	pairs_free(&cache->hashes);
	vec_free(&cache->instances);
	vec_free(&cache->pieces);
	arena_free(&cache->arena);
	output_free(&cache->printed);
}
