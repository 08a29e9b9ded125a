#include "base/compress.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/decompress.h"

enum {
	GZIP_LEVEL = 3, /* three times as fast as the default, and a tenth larger */
	GZIP_MEMORY_LEVEL = 8,
	XZ_PRESET = 3, /* the last of the fast presets */
	BZIP2_LEVEL = 9,
	MAX_STEP = 1 << 30, /* zlib and libbz2 count in 32 bits */
};

/* Each library is given room for its worst case, so it can fail only for lack of memory. */

void compress_gzip(struct output *out, struct str bytes)
{
	z_stream z = { .next_in = (const unsigned char *)bytes.p };

	if (deflateInit2(&z, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW, GZIP_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY))
		out_of_memory();

	size_t room = deflateBound(&z, bytes.len);

	z.next_out = (unsigned char *)output_reserve(out, room);
	do {
		z.avail_in = (unsigned)MIN(bytes.len - z.total_in, MAX_STEP);
		z.avail_out = (unsigned)MIN(room - z.total_out, MAX_STEP);
	} while (deflate(&z, z.total_in + z.avail_in == bytes.len ? Z_FINISH : Z_NO_FLUSH) == Z_OK);
	output_commit(out, (char *)z.next_out);
	deflateEnd(&z);
}

static void compress_xz(struct output *out, struct str bytes)
{
	size_t room = lzma_stream_buffer_bound(bytes.len), size = 0;
	char *to = output_reserve(out, room);

	if (lzma_easy_buffer_encode(XZ_PRESET, LZMA_CHECK_CRC64, NULL, (const uint8_t *)bytes.p,
				    bytes.len, (uint8_t *)to, &size, room) != LZMA_OK)
		out_of_memory();
	output_commit(out, to + size);
}

static void compress_zstd(struct output *out, struct str bytes)
{
	size_t room = ZSTD_compressBound(bytes.len);
	char *to = output_reserve(out, room);
	ZSTD_CCtx *context = ZSTD_createCCtx();

	if (!context)
		out_of_memory();
	ZSTD_CCtx_setParameter(context, ZSTD_c_checksumFlag, 1);

	size_t size = ZSTD_compress2(context, to, room, bytes.p, bytes.len);

	if (ZSTD_isError(size))
		out_of_memory();
	ZSTD_freeCCtx(context);
	output_commit(out, to + size);
}

/* A large input becomes several members, which readers join. */
static void compress_bzip2(struct output *out, struct str bytes)
{
	do {
		unsigned taken = (unsigned)MIN(bytes.len, MAX_STEP);
		unsigned size = taken + taken / 100 + 600; /* the bound in libbz2's manual */
		char *to = output_reserve(out, size);

		if (BZ2_bzBuffToBuffCompress(to, &size, (char *)(taken ? bytes.p : ""), taken,
					     BZIP2_LEVEL, 0, 0) != BZ_OK)
			out_of_memory();
		output_commit(out, to + size);
		bytes = str_from(bytes, taken);
	} while (bytes.len);
}

compressor *compressor_for(struct str name)
{
	static const struct {
		const char *suffix;
		compressor *compress;
	} suffixes[] = {
		{ ".gz", compress_gzip },   { ".xz", compress_xz },	{ ".zst", compress_zstd },
		{ ".zstd", compress_zstd }, { ".bz2", compress_bzip2 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(suffixes); i++) {
		if (str_ends(name, str_of(suffixes[i].suffix)))
			return suffixes[i].compress;
	}
	return NULL;
}
