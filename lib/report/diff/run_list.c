#include "report/diff/run_list.h"

#include <dirent.h>

static int is_visible(const struct dirent *entry)
{
	return entry->d_name[0] != '.';
}

int list_runs(struct paths *runs, const char *path, struct error *err)
{
	struct dirent **entries;
	int n = strcmp(path, "-") ? scandir(path, &entries, is_visible, alphasort) : -1;

	/* If it cannot be read at all, whoever opens it will say why. */
	if (n < 0) {
		vec_add(&runs->list, path);
		return 0;
	}
	for (int i = 0; i < n; i++) {
		vec_add(&runs->list, arena_printf(&runs->arena, "%s%s%s", path,
						  str_ends(str_of(path), STR("/")) ? "" : "/",
						  entries[i]->d_name)
					     .p);
		free(entries[i]);
	}
	free(entries);
	return n ? 0 : error_set(err, "%s: the directory holds no runs", path);
}
