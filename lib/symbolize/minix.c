#include "symbolize/minix.h"

#include <glob.h>

void candidates_add_minix(struct candidates *list, const char *tree, struct str name)
{
	static const char *const homes[] = {
		"", "servers/", "drivers/", "fs/", "net/", "drivers/*/"
	};
	const char *cut = minix_name_may_be_cut(name) ? "*" : "";
	char *quoted = arena_alloc(list->arena, 2 * strlen(tree) + 1), *to = quoted;

	if (strpbrk(name.p, "/*?[\\"))
		return;
	for (; *tree; *to++ = *tree++) {
		if (strchr("*?[\\", *tree))
			*to++ = '\\';
	}
	*to = '\0';
	for (size_t i = 0; i < 2 * ARRAY_SIZE(homes); i++) {
		const char *pattern =
			arena_printf(list->arena, "%s/%s%s%s%s/%s%s", quoted, i % 2 ? "minix/" : "",
				     homes[i / 2], name.p, cut, name.p, cut)
				.p;
		glob_t matches;

		if (glob(pattern, 0, nullptr, &matches))
			continue;
		for (size_t j = 0; j < matches.gl_pathc; j++) {
			if (!strchr(str_basename(str_of(matches.gl_pathv[j])).p, '.'))
				candidates_add(list, "%s", matches.gl_pathv[j]);
		}
		globfree(&matches);
	}
}
