#include "base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Fill the array @text from the variable arguments that follow @format. */
#define FORMAT_INTO(text, format)                            \
	do {                                                 \
		va_list args;                                \
		va_start(args, format);                      \
		vsnprintf(text, sizeof(text), format, args); \
		va_end(args);                                \
	} while (0)

int error_set(struct error *err, const char *format, ...)
{
	char text[sizeof(err->text)] = ""; /* an argument may be err->text itself */

	FORMAT_INTO(text, format);
	memcpy(err->text, text, sizeof(text));
	err->code = 0;
	err->relayed = false;
	return -1;
}

int error_at(struct error *err, const char *path, uint64_t offset, const char *format, ...)
{
	char cause[sizeof(err->text)];

	FORMAT_INTO(cause, format);
	return error_set(err, "%s: offset 0x%" PRIx64 ": %s", path, offset, cause);
}

int error_line(struct error *err, const char *path, uint64_t line, const char *format, ...)
{
	char cause[sizeof(err->text)];

	FORMAT_INTO(cause, format);
	return error_set(err, "%s:%" PRIu64 ": %s", path, line, cause);
}

int error_errno(struct error *err, const char *path, int code)
{
	error_set(err, "%s: %s", path, strerror(code));
	err->code = code;
	return -1;
}

int error_prefix(struct error *err, const char *format, ...)
{
	char context[sizeof(err->text)];
	int code = err->code;

	if (err->relayed)
		return -1;
	FORMAT_INTO(context, format);
	error_set(err, "%s: %s", context, err->text);
	err->code = code;
	return -1;
}

void error_warn(const struct error *err, const char *format, ...)
{
	char text[sizeof(err->text)];

	FORMAT_INTO(text, format);
	if (err->warn)
		err->warn(text);
}
