#include "report/clashes.h"

void clashes_add(struct clashes *clashes, struct str text)
{
	uint32_t id = strings_add(&clashes->texts, text);

	if (id < clashes->is_repeated.n)
		clashes->is_repeated.v[id] = true;
	else
		vec_add(&clashes->is_repeated, false);
}

bool clashes_has(const struct clashes *clashes, struct str text)
{
	uint32_t id = strings_find(&clashes->texts, text);

	return id != NO_ID && clashes->is_repeated.v[id];
}

struct str clashes_mark(struct clashes *clashes, struct str text)
{
	if (!clashes_has(clashes, text))
		return STR("");
	return str_between(clashes->mark,
			   put_decimal(put_str(clashes->mark, STR(" #")), ++clashes->marks_given));
}

void clashes_free(struct clashes *clashes)
{
	strings_free(&clashes->texts);
	vec_free(&clashes->is_repeated);
}
