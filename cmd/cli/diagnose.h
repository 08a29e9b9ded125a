/* Messages on standard error, and the two failures that cannot travel up to main(). */
#ifndef PROF_CLI_DIAGNOSE_H
#define PROF_CLI_DIAGNOSE_H
#include "base/error.h"

void diagnose_init(const char *program);

/* Print "PROGRAM: TEXT" as one line, with control bytes escaped. Allocates nothing. */
void diagnose(const char *text);

/* From now on, diagnose_failure() also ends standard output with an "#error" line. */
void diagnose_on_stream(void);

/* Report a failure, unless an earlier program has printed it in the same place. */
void diagnose_failure(const struct error *err);

#endif
