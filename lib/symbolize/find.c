#include "symbolize/find.h"

#include <errno.h>

#include "base/escape.h"
#include "symbolize/minix.h"
#include "symbolize/system_modules.h"

#define DELETED STR(" (deleted)")

/* How surely the file @path is @module, from 0 for not at all. */
static unsigned likeness(const char *path, struct str module)
{
	struct str name = str_basename(str_of(path));

	if (str_eq(str_without_dot(str_of(path)), module))
		return 3;
	if (str_eq(name, str_basename(module)))
		return 2;
	return minix_name_may_be_cut(module) && str_starts(name, module);
}

/* The file that the user named for the module, judging by names alone; or null. */
static const char *operand_by_name(const struct query *query)
{
	const struct search *search = query->search;
	const char *symbols = search->options.symbols, *best = nullptr;

	if (!query->path.len && search->program)
		return search->program;
	if (!query->path.len)
		return search->binaries.n ? search->binaries.v[0] : symbols ? symbols : "a.out";
	if (symbols && likeness(symbols, query->path) == 3)
		return symbols;
	vec_each(path, &search->binaries) {
		if (likeness(*path, query->path) > (best ? likeness(best, query->path) : 0))
			best = *path;
	}
	return best;
}

/* Set found->binary to the file that the user named for the module, if there is one. */
static int open_given(const struct query *query)
{
	struct search *search = query->search;
	struct found *found = query->found;
	const char *path = operand_by_name(query);
	bool is_kernel = str_eq(query->path, KERNEL_MODULE) || str_eq(query->path, STR("kernel"));

	if (search->kernel && is_kernel)
		path = search->kernel;
	else if (query->path.len || !(search->program || search->options.symbols))
		found->binary = search_operand_with_id(search, query->facts->build_id, false);
	if (found->binary || !path)
		return 0;
	found->binary = path == search->kernel ? query_open_given_kernel(query)
					       : search_open(search, path, query->err);
	if (!found->binary && query->err->code == ENOENT && !query->path.len && !search->binaries.n)
		return error_set(query->err, "%s; name the profiled program as an operand",
				 query->err->text);
	if (!found->binary)
		return -1;
	if (search_check_build_id(search, found->binary, query->facts, query->err) < 0)
		return error_set(query->err, "%s; --force overrides", query->err->text);
	return 0;
}

/* Without build ids, a binary and its debug file are known by where their code lies. */
static bool are_one_build(const struct binary *a, const struct binary *b)
{
	if (linker_build_id(a->build_id).len || linker_build_id(b->build_id).len)
		return build_ids_match(a->build_id, b->build_id);

	bool same =
		a->is_elf && b->is_elf && a->entry == b->entry && a->sections.n == b->sections.n;

	for (size_t i = 0; same && i < a->sections.n; i++)
		same = a->sections.v[i].address == b->sections.v[i].address &&
		       a->sections.v[i].size == b->sections.v[i].size;
	return same;
}

/* If the user named both a binary and its debug file, in either order, use the two together. */
static struct binary *with_debug_operand(struct search *search, struct binary *binary)
{
	bool is_debug = binary_is_debug_file(binary);

	vec_each(path, &search->binaries) {
		struct binary *other = search_open(search, *path, &(struct error){});

		if (!other || binary_is_debug_file(other) == is_debug ||
		    !are_one_build(binary, other))
			continue;

		struct binary *code = is_debug ? other : binary;

		code->options.debug_file = (is_debug ? binary : other)->path;
		return code;
	}
	return binary;
}

int search_find(struct search *search, const struct module_facts *module, struct found *found,
		struct error *err)
{
	struct str name = module->binary.len && !search->kernel ? module->binary : module->path;
	uint32_t adopted = strings_find(&search->adopted_names, module->path);
	struct query query = { search, module, .deleted = str_ends(name, DELETED), .found = found,
			       .err = err };

	name.len -= query.deleted ? DELETED.len : 0;
	query.path = unescape(&search->arena, name);
	*found = (struct found){};
	if (adopted != NO_ID) {
		*found = (struct found){ search->adopted.v[adopted], .stands_in = true };
		if (!found->binary)
			error_set(err, "its file changed while it ran");
		return 0;
	}
	if (open_given(&query) < 0)
		return -1;
	found->given = found->binary;
	if (!found->given)
		found->binary = query_open_unnamed(&query);
	if (found->binary) {
		found->other_build = false;
		found->binary = with_debug_operand(search, found->binary);
		found->binary->options.is_vdso |= str_starts(module->path, STR("[vdso"));
	}
	return 0;
}
