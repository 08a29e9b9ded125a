/* What the path of a module says about it. */
#ifndef PROF_NAME_MODULE_H
#define PROF_NAME_MODULE_H
#include "base/str.h"

/* Whether @module has a name, and that is not of a library, a driver or such as "[kernel]". */
bool module_is_program(struct str module);

#endif
