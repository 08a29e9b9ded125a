/* The escapes of Rust's default mangling, such as "$LT$" and "$ue9$". */
#ifndef PROF_BINARY_RUST_ESCAPES_H
#define PROF_BINARY_RUST_ESCAPES_H
#include "base/output.h"

/* Decode in place those that libiberty has left: it gives up at a letter beyond ASCII. */
void rust_decode_escapes(struct output *name);

#endif
