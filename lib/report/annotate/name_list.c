#include "report/annotate/name_list.h"

#include "base/input.h"
#include "binary/function_names.h"

int name_list_read(struct strings *names, const char *path, struct error *err)
{
	struct input in = {};
	struct str line;
	int rc = input_open(&in, path, err);

	while (rc >= 0 && (rc = input_line(&in, &line, err)) > 0) {
		if (line.len)
			strings_add(names, str_trim(line));
	}
	input_close(&in);
	input_free(&in);
	return rc;
}

static void mark_known(const struct strings *names, struct str name, bool *known)
{
	uint32_t id = strings_find(names, name);

	if (id != NO_ID)
		known[id] = true;
}

static void mark_functions(const struct strings *names, struct symtab *tab, bool *known)
{
	vec_each(symbol, &tab->symbols) {
		if (symtab_is_function(tab, symbol))
			mark_known(names, symtab_name(tab, symbol), known);
	}
}

void name_list_warn_unknown(const struct strings *names, const struct annotate_input *input,
			    const struct error *err)
{
	if (!names->keys.n)
		return;

	bool *known = mem_zero(names->keys.n, sizeof(*known));

	vec_each(node, &input->profile.nodes)
		mark_known(names, node->name, known);
	vec_each(module, &input->binaries.modules) {
		/* This demangles all of a binary, so do it only while some name is unknown. */
		if (module->binary && memchr(known, false, names->keys.n))
			mark_functions(names, &module->binary->symtab, known);
	}
	for (size_t i = 0; i < names->keys.n; i++) {
		if (!known[i])
			error_warn(err, "--names: there is no function '%.*s'",
				   STR_BRIEF(names->keys.v[i]));
	}
	free(known);
}
