/* Folded stacks, as flame graph tools read them: "main;solve;step 12". */
#ifndef PROF_FORMAT_FOLDED_FOLDED_H
#define PROF_FORMAT_FOLDED_FOLDED_H
#include "format/format.h"

/* A name may end in a suffix that says what kind of code it is. All have one length. */
#define FOLDED_INLINE STR("_[i]")
#define FOLDED_KERNEL STR("_[k]")
#define FOLDED_JIT STR("_[j]")
#define FOLDED_SUFFIX_SIZE 4

/* The module of the functions that end in FOLDED_JIT. */
#define JIT_MODULE STR("[jit]")

/* The tally need not be sorted, but its samples must have units of one name. */
int folded_write(struct tally *tally, struct output *out, struct error *err);

#endif
