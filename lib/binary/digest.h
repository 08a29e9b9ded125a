/* A stand-in for the build id of an ELF file that was linked without one. */
#ifndef PROF_BINARY_DIGEST_H
#define PROF_BINARY_DIGEST_H
#include "binary/binary.h"

/*
 * DIGEST_PREFIX and a hash of the code and constants, which strip leaves alone. It lives as long as
 * @binary. It is empty for a debug file, which lacks those bytes.
 */
struct str binary_digest(struct binary *binary);

#endif
