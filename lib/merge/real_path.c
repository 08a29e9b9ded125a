#include "merge/real_path.h"

#include <unistd.h>

#include "base/mem.h"

char *real_path(const char *path)
{
	char *real = realpath(path, NULL);

	if (real)
		return real;

	const char *name = str_basename(str_of(path)).p;
	char *parent = mem_printf("%.*s.", (int)(name - path), path);
	char *directory = realpath(parent, NULL);

	real = mem_printf("%s/%s", directory ? directory : parent, name);
	free(directory);
	free(parent);
	return real;
}

bool leads_to(const char *path, const char *real)
{
	char target;

	if (!str_eq(str_basename(str_of(path)), str_basename(str_of(real))) &&
	    readlink(path, &target, 1) < 0)
		return false;

	char *found = real_path(path);
	bool same = !strcmp(found, real);

	free(found);
	return same;
}
