/*
 * How the library reports trouble. A function that can fail takes a struct error last, and returns
 * -1 or NULL after describing the failure in it. The program decides what is printed.
 */
#ifndef PROF_BASE_ERROR_H
#define PROF_BASE_ERROR_H
#include <stdbool.h>
#include <stdint.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

struct error {
	char text[1024];
	int code;	     /* the errno behind the failure, or 0 */
	bool relayed;	     /* the text is the "#error" of an earlier program in the pipeline */
	uint64_t printed_on; /* if it came through a pipe: that program's standard error */
	/* Receives doubts that do not stop the work, from any thread. May be NULL. */
	void (*warn)(const char *text);
};

/* Each of these returns -1. */
int error_set(struct error *err, const char *format, ...) PRINTF_LIKE(2);
/* "PATH: offset 0x3d: CAUSE" */
int error_at(struct error *err, const char *path, uint64_t offset, const char *format, ...)
	PRINTF_LIKE(4);
/* "PATH:LINE: CAUSE" */
int error_line(struct error *err, const char *path, uint64_t line, const char *format, ...)
	PRINTF_LIKE(4);
/* "PATH: No such file or directory" */
int error_errno(struct error *err, const char *path, int code);
/* Put context, and a colon, before the failure that @err holds. */
int error_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2);

void error_warn(const struct error *err, const char *format, ...) PRINTF_LIKE(2);

#endif
