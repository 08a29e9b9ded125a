#include "encode/encode.h"

#include "base/file.h"

int encode(struct tally *sorted, const struct format *format, struct output *out, struct error *err)
{
	if (!format->write)
		return error_set(err, "the %s format cannot be written", format->name);
	return format->write(sorted, out, err);
}

int encode_to_file(struct tally *sorted, const struct format *format, const char *path,
		   struct error *err)
{
	struct output bytes = { 0 };
	int rc = encode(sorted, format, &bytes, err);

	if (!rc)
		rc = file_replace(path, output_bytes(&bytes), err);
	output_free(&bytes);
	return rc;
}
