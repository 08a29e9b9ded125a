/* What the unit tests share: cmocka, a seeded generator and conversions from and to text. */
#ifndef PROF_TESTS_SUPPORT_H
#define PROF_TESTS_SUPPORT_H
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* cmocka 2 has new names for its checks, which cmocka 1 lacks. */
#define CMOCKA_DISABLE_DEPRECATION_WARNINGS
#include <cmocka.h>

#include "base/output.h"
#include "stream/record.h"

/* The next number from the generator whose state is *@seed, and one below @limit. */
uint64_t random_next(uint64_t *seed);
uint64_t random_below(uint64_t *seed, uint64_t limit);

/* Feed @sink the stream @text, in which '|' stands for a tab. */
int feed(const char *text, struct sink *sink, struct error *err);

void assert_str_equal(struct str actual, const char *expected);

#endif
