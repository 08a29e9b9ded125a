/* The sizes past which input is refused. proftools(7) lists them for users. */
#ifndef PROF_BASE_LIMITS_H
#define PROF_BASE_LIMITS_H
#include <stddef.h>

/* The bytes that a small input may stand for. Fuzzers build with less, to reach it quickly. */
#ifndef LIMIT_BULK
#define LIMIT_BULK ((size_t)1 << 30)
#endif

/* Bytes in one line of any text input. */
#define LIMIT_LINE ((size_t)64 << 20)
/* Frames in one record. */
#define LIMIT_FRAMES ((size_t)1 << 20)
/* Bytes that a gzipped file may inflate to, where its format must be held in memory. */
#define LIMIT_INFLATED LIMIT_BULK
/* Units, by name, in the input of one report. */
#define LIMIT_UNITS 256
/* Bins and bytes in a gmon file that is written. */
#define LIMIT_GMON_BINS (LIMIT_BULK / 8)
#define LIMIT_GMON_SIZE LIMIT_BULK

#endif
