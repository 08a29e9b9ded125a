/* Reading a file of any format. */
#ifndef PROF_FORMAT_DECODE_H
#define PROF_FORMAT_DECODE_H
#include "format/format.h"

/* Find the format of the open input @in by its content, and feed @sink. */
int decode_input(struct input *in, const struct decode_options *options, struct sink *sink,
		 struct error *err);

/* The same for the file @path. It is opened in @in, whose buffer is reused, and closed again. */
int decode_file(struct input *in, const char *path, const struct decode_options *options,
		struct sink *sink, struct error *err);

#endif
