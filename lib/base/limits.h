/* The sizes past which input is refused. proftools(7) lists them for users. */
#ifndef PROF_BASE_LIMITS_H
#define PROF_BASE_LIMITS_H
#include <stddef.h>

/* Bytes in one line of any text input. */
#define LIMIT_LINE ((size_t)64 << 20)
/* Frames in one record. */
#define LIMIT_FRAMES ((size_t)1 << 20)
/* Bytes that a gzipped file may inflate to, where its format must be held in memory. */
#define LIMIT_INFLATED ((size_t)1 << 30)
/* Units, by name, in the input of one report. */
#define LIMIT_UNITS 256
/* Bins and bytes in a gmon file that is written. */
#define LIMIT_GMON_BINS ((size_t)1 << 27)
#define LIMIT_GMON_SIZE ((size_t)1 << 30)

#endif
