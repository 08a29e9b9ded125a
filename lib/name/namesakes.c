#include "name/namesakes.h"

#include "name/parts.h"

/* @name without a last mark such as " [a.c]". */
static struct str without_file(struct str name)
{
	struct str marks = name_marks(name);
	const char *open = str_ends(marks, STR("]")) ? memrchr(marks.p, '[', marks.len) : nullptr;
	bool is_file = open && open[-1] == ' ' &&
		       memchr(open, '.', (size_t)(marks.p + marks.len - open)) &&
		       !str_starts(str_between(open, marks.p + marks.len), STR("[clone ."));

	return is_file ? str_between(name.p, open - 1) : name;
}

void namesakes_find(const struct strings names[static 2], struct strings *joined)
{
	for (size_t side = 0; side < 2; side++) {
		const struct strings *other = &names[!side];

		vec_each(name, &names[side].keys) {
			struct str bare = without_file(*name);

			if (strings_find(other, *name) == NO_ID &&
			    strings_find(other, bare) != NO_ID)
				strings_add(joined, bare);
		}
	}
}

struct str namesakes_join(const struct strings *joined, struct str name)
{
	struct str bare = without_file(name);

	return strings_find(joined, bare) == NO_ID ? name : bare;
}
