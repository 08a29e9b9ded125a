/*
 * What a gmon file misses of a program's shared libraries. Its histogram covers only the program. A
 * callee in a library that was built with -pg has only a run-time address.
 */
#ifndef PROF_SYMBOLIZE_LIBRARIES_H
#define PROF_SYMBOLIZE_LIBRARIES_H
#include "binary/callsite.h"
#include "symbolize/search.h"

struct libraries;

/* Null if @program needs no library but libc. Both arguments must outlive the result. */
struct libraries *libraries_create(struct search *search, struct binary *program);
void libraries_destroy(struct libraries *libraries); /* accepts null */

/* Note that @function of the program has samples. */
void libraries_note_sampled(struct libraries *libraries, const struct symbol *function);
/* Warn of the libraries that those functions call. */
void libraries_explain(struct libraries *libraries, const struct error *err);

/*
 * Name the library function at the run-time address @callee, as "name@plt", from the @n @calls that
 * may have called it. Empty if they leave it in doubt.
 */
struct str libraries_name_callee(struct libraries *libraries, const struct call *calls, size_t n,
				 uint64_t callee);

#endif
