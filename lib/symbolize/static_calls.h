/* The calls in a binary's machine code, as symbolized arcs of count 0. */
#ifndef PROF_SYMBOLIZE_STATIC_CALLS_H
#define PROF_SYMBOLIZE_STATIC_CALLS_H
#include "binary/binary.h"
#include "stream/record.h"

/*
 * Feed @sink an arc for each call site, in order of address. With @functions, follow them with a
 * block of count 0 for each function that is in none. Fails if the code cannot be decoded.
 */
int static_calls_emit(struct binary *binary, bool functions, struct sink *sink, struct error *err);

#endif
