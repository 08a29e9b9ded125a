/*
 * How the library reports trouble. A function that can fail takes a struct error last, and returns
 * -1 or null after describing the failure in it. The program decides what is printed.
 */
#ifndef PROF_BASE_ERROR_H
#define PROF_BASE_ERROR_H
#include <stdint.h>

#define PRINTF_LIKE(format_at) [[gnu::format(printf, format_at, (format_at) + 1)]]

struct error {
	char text[1024];
	int code;	     /* the errno behind the failure, or 0 */
	bool relayed;	     /* the text is the "#error" of an earlier program in the pipeline */
	uint64_t printed_on; /* if it came through a pipe: that program's standard error */
	/* Receives doubts that do not stop the work, from any thread. May be null. */
	void (*warn)(const char *text);
};

/* Each of these returns -1. */
PRINTF_LIKE(2) int error_set(struct error *err, const char *format, ...);
/* "PATH: offset 0x3d: CAUSE" */
PRINTF_LIKE(4)
int error_at(struct error *err, const char *path, uint64_t offset, const char *format, ...);
/* "PATH:LINE: CAUSE" */
PRINTF_LIKE(4)
int error_line(struct error *err, const char *path, uint64_t line, const char *format, ...);
/* "PATH: No such file or directory" */
int error_errno(struct error *err, const char *path, int code);
/* Put context, and a colon, before the failure that @err holds. */
PRINTF_LIKE(2) int error_prefix(struct error *err, const char *format, ...);

PRINTF_LIKE(2) void error_warn(const struct error *err, const char *format, ...);

#endif
