#include "name/module.h"

bool module_is_program(struct str module)
{
	struct str name = str_basename(module);

	return name.len && name.p[0] != '[' && !str_ends(name, STR(".so")) &&
	       !memmem(name.p, name.len, ".so.", strlen(".so.")) &&
	       !str_ends(name, STR(".dylib")) && !str_ends(name, STR(".dll")) &&
	       !str_ends(name, STR(".ko"));
}
