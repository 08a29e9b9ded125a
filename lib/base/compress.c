#include "base/compress.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <libdeflate.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/decompress.h"
#include "base/parallel.h"

enum {
	GZIP_LEVEL = 1, /* on pprof's data, twice as fast as level 3 and 3% larger */
	GZIP_MEMORY_LEVEL = 8,
	GZIP_PIECE = 512 << 10,
	XZ_PRESET = 3, /* the last of the fast presets */
	BZIP2_LEVEL = 9,
	BZIP2_PIECE = 1 << 30, /* libbz2 counts in 32 bits */
};

/* Each library is given room for its worst case, so it can fail only for lack of memory. */

struct gzip_piece {
	struct str bytes;
	bool is_last;
	struct output packed;
};

static void deflate_piece(void *pieces, unsigned, size_t index)
{
	struct gzip_piece *piece = (struct gzip_piece *)pieces + index;
	z_stream z = { .next_in = (const Bytef *)piece->bytes.p,
		       .avail_in = (uInt)piece->bytes.len };

	if (deflateInit2(&z, GZIP_LEVEL, Z_DEFLATED, -MAX_WBITS, GZIP_MEMORY_LEVEL,
			 Z_DEFAULT_STRATEGY))
		out_of_memory();
	z.avail_out = (uInt)deflateBound(&z, z.avail_in) + 16; /* and room for the flush */
	z.next_out = (Bytef *)output_reserve(&piece->packed, z.avail_out);
	deflate(&z, piece->is_last ? Z_FINISH : Z_SYNC_FLUSH);
	output_commit(&piece->packed, (char *)z.next_out);
	deflateEnd(&z);
}

/* Pieces are deflated side by side. Each ends on a whole byte, so they can be joined. */
void compress_gzip(struct output *out, struct str bytes)
{
	size_t n = bytes.len / GZIP_PIECE + 1;
	struct gzip_piece *pieces = mem_zero(n, sizeof(*pieces));

	for (size_t i = 0; i < n; i++) {
		pieces[i].bytes = str_from(bytes, i * GZIP_PIECE);
		pieces[i].bytes.len = MIN(pieces[i].bytes.len, GZIP_PIECE);
	}
	pieces[n - 1].is_last = true;
	parallel_for(n, parallel_processors(), deflate_piece, pieces);
	output_str(out, GZIP_MAGIC);
	output_str(out, STR("\0\0\0\0\0\0\3")); /* no flags, no time, made on Unix */
	for (size_t i = 0; i < n; i++) {
		output_str(out, output_bytes(&pieces[i].packed));
		output_free(&pieces[i].packed);
	}
	/* zlib's checksums cannot be linked beside those in the archive of elfutils 0.196. */
	output_uint(out, libdeflate_crc32(0, bytes.p, bytes.len), 4, false);
	output_uint(out, (uint32_t)bytes.len, 4, false);
	free(pieces);
}

static void compress_xz(struct output *out, struct str bytes)
{
	size_t room = lzma_stream_buffer_bound(bytes.len), size = 0;
	char *to = output_reserve(out, room);

	if (lzma_easy_buffer_encode(XZ_PRESET, LZMA_CHECK_CRC64, nullptr, (const uint8_t *)bytes.p,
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
		unsigned taken = (unsigned)MIN(bytes.len, BZIP2_PIECE);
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
	return nullptr;
}
