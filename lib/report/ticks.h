/* The modules under which a whole-system trace counts ticks without saying where they fell. */
#ifndef PROF_REPORT_TICKS_H
#define PROF_REPORT_TICKS_H
#include "base/str.h"

#define IDLE_TICKS STR("[idle]")
#define USER_TICKS STR("[user]")

static inline bool module_is_ticks(struct str module)
{
	return str_eq(module, IDLE_TICKS) || str_eq(module, USER_TICKS);
}

#endif
