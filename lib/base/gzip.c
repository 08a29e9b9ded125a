#include "base/gzip.h"

#define ZLIB_CONST
#include <zlib.h>

#include "base/mem.h"

enum {
	LEVEL = 3, /* three times as fast as the default, and a tenth larger */
	MEMORY_LEVEL = 8,
	STEP = 1 << 30, /* zlib counts in 32 bits */
};

char *gzip_compress(struct str bytes, size_t *size)
{
	z_stream z = { .next_in = (const unsigned char *)bytes.p };

	if (deflateInit2(&z, LEVEL, Z_DEFLATED, GZIP_WINDOW, MEMORY_LEVEL, Z_DEFAULT_STRATEGY))
		out_of_memory();

	size_t room = deflateBound(&z, bytes.len);
	char *packed = mem_resize(NULL, room, 1);

	z.next_out = (unsigned char *)packed;
	do {
		z.avail_in = (unsigned)MIN(bytes.len - z.total_in, STEP);
		z.avail_out = (unsigned)MIN(room - z.total_out, STEP);
	} while (deflate(&z, z.total_in + z.avail_in == bytes.len ? Z_FINISH : Z_NO_FLUSH) == Z_OK);
	*size = z.total_out;
	deflateEnd(&z);
	return packed;
}
