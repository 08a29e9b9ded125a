/* The DWARF expressions in unwind tables, which serve PLTs, signal frames and realigned stacks. */
#ifndef PROF_UNWIND_EXPRESSION_H
#define PROF_UNWIND_EXPRESSION_H
#include "unwind/walk.h"

/* Evaluate the @n @ops in the current frame of @walk. Returns WALK_GOING if it found the @value. */
enum walk_status expression_evaluate(const struct walk *walk, const Dwarf_Op *ops, size_t n,
				     uint64_t cfa, uint64_t *value);

#endif
