#include "binary/source_path.h"

#include <sys/stat.h>

void source_root_narrow(struct str *root, struct str directory)
{
	size_t shared = 0;

	if (!root->p)
		*root = directory;
	for (size_t i = 0; i <= root->len && i <= directory.len; i++) {
		bool root_breaks = i == root->len || root->p[i] == '/';

		if (root_breaks && (i == directory.len || directory.p[i] == '/'))
			shared = i;
		if (i < root->len && i < directory.len && root->p[i] != directory.p[i])
			break;
	}
	root->len = shared;
}

static bool is_under(struct str name, struct str directory)
{
	return str_starts(name, directory) && str_starts(str_from(name, directory.len), STR("/"));
}

/* The relative @name without each "x/../" in it, unless x is a symbolic link. */
static struct str without_dot_dot(struct arena *arena, struct str directory, struct str name)
{
	if (!memmem(name.p, name.len, "/../", 4))
		return name;

	char *start = arena_alloc(arena, directory.len + name.len + 3);
	char *first = put_str(put_str(start, directory), STR("/")), *to = first;
	struct stat status;

	while (name.len) {
		struct str step = str_cut(&name, '/'),
			   so_far = str_between(first, to - (to > first));
		struct str last = str_basename(so_far);

		if (str_eq(step, STR("..")) && last.len && !str_eq(last, STR("..")) &&
		    !str_eq(last, STR("."))) {
			to[-1] = '\0';
			if (lstat(start, &status) < 0 || !S_ISLNK(status.st_mode)) {
				to -= last.len + 1;
				continue;
			}
			to[-1] = '/';
		}
		to = put_str(put_str(to, step), STR("/"));
	}
	return str_between(first, to - (to > first));
}

/* @name as seen from @directory. An absolute name stays as it is, since it may cross links. */
static struct str resolve(struct arena *arena, struct str directory, struct str name)
{
	/* DWARF 5 repeats the directory in its own list. */
	if (is_under(name, directory))
		name = str_from(name, directory.len + 1);
	else if (str_is_absolute(name))
		return name;
	name = without_dot_dot(arena, directory, str_without_dot(name));
	while (str_starts(name, STR("../")) && directory.len > 1 && directory.p[0] == '/') {
		directory = str_between(directory.p, str_basename(directory).p - 1);
		name = str_from(name, 3);
	}
	return str_without_dot(arena_printf(arena, "%.*s/%.*s", STR_FMT(directory), STR_FMT(name)));
}

struct str source_path_shown(struct arena *arena, struct str root, struct str directory,
			     struct str name)
{
	struct str path = resolve(arena, directory.len ? directory : STR("."), name);

	return root.len && is_under(path, root) ? str_from(path, root.len + 1) : path;
}
