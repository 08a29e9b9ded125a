#include "base/decompress.h"

#define ZLIB_CONST
#include <bzlib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

#include "base/limits.h"
#include "base/mem.h"

enum {
	GZIP_WINDOW = 16 + MAX_WBITS, /* the 16 asks zlib for a gzip header */
	MAX_STEP = 256 << 10,	      /* bytes in and out of one call of a library */
};

/* One call of a library. The codec lowers `in_left` and `out_left`, and sets one of the results. */
struct step {
	const char *in;
	char *out;
	size_t in_left, out_left;
	bool member_ended;
	const char *damage;
};

union codec_state {
	z_stream gzip;
	lzma_stream xz;
	ZSTD_DStream *zstd;
	bz_stream bzip2;
};

/* A compressed file is a series of members. Each is decoded from a freshly opened state. */
struct codec {
	const char *name, *suffix;
	bool (*open)(union codec_state *state);
	void (*step)(union codec_state *state, struct step *step);
	void (*close)(union codec_state *state);
};

struct decompressor {
	const struct codec *codec;
	union codec_state state;
	bool in_member;
	const char *path;
	uint64_t offset; /* in the compressed file */
};

static bool gzip_open(union codec_state *state)
{
	return inflateInit2(&state->gzip, GZIP_WINDOW) == Z_OK;
}

static void gzip_step(union codec_state *state, struct step *step)
{
	z_stream *z = &state->gzip;

	z->next_in = (const unsigned char *)step->in;
	z->avail_in = (unsigned)step->in_left;
	z->next_out = (unsigned char *)step->out;
	z->avail_out = (unsigned)step->out_left;

	int status = inflate(z, Z_NO_FLUSH);

	step->in_left = z->avail_in;
	step->out_left = z->avail_out;
	step->member_ended = status == Z_STREAM_END;
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		step->damage = z->msg ? z->msg : zError(status);
}

static void gzip_close(union codec_state *state)
{
	inflateEnd(&state->gzip);
}

static bool xz_open(union codec_state *state)
{
	return lzma_stream_decoder(&state->xz, LIMIT_INFLATED, 0) == LZMA_OK;
}

static void xz_step(union codec_state *state, struct step *step)
{
	lzma_stream *xz = &state->xz;

	xz->next_in = (const uint8_t *)step->in;
	xz->avail_in = step->in_left;
	xz->next_out = (uint8_t *)step->out;
	xz->avail_out = step->out_left;

	lzma_ret status = lzma_code(xz, LZMA_RUN);

	step->in_left = xz->avail_in;
	step->out_left = xz->avail_out;
	step->member_ended = status == LZMA_STREAM_END;
	if (status == LZMA_MEMLIMIT_ERROR || status == LZMA_MEM_ERROR)
		step->damage = "its dictionary is too large";
	else if (status != LZMA_OK && status != LZMA_STREAM_END && status != LZMA_BUF_ERROR)
		step->damage = "it is corrupt";
}

static void xz_close(union codec_state *state)
{
	lzma_end(&state->xz);
}

static bool zstd_open(union codec_state *state)
{
	state->zstd = ZSTD_createDStream();
	return state->zstd;
}

static void zstd_step(union codec_state *state, struct step *step)
{
	ZSTD_inBuffer in = { step->in, step->in_left, 0 };
	ZSTD_outBuffer out = { step->out, step->out_left, 0 };
	size_t status = ZSTD_decompressStream(state->zstd, &out, &in);

	step->in_left -= in.pos;
	step->out_left -= out.pos;
	step->member_ended = !status;
	if (ZSTD_isError(status))
		step->damage = ZSTD_getErrorName(status);
}

static void zstd_close(union codec_state *state)
{
	ZSTD_freeDStream(state->zstd);
}

static bool bzip2_open(union codec_state *state)
{
	return BZ2_bzDecompressInit(&state->bzip2, 0, 0) == BZ_OK;
}

static void bzip2_step(union codec_state *state, struct step *step)
{
	bz_stream *bz = &state->bzip2;

	bz->next_in = (char *)step->in;
	bz->avail_in = (unsigned)step->in_left;
	bz->next_out = step->out;
	bz->avail_out = (unsigned)step->out_left;

	int status = BZ2_bzDecompress(bz);

	step->in_left = bz->avail_in;
	step->out_left = bz->avail_out;
	step->member_ended = status == BZ_STREAM_END;
	if (status != BZ_OK && status != BZ_STREAM_END)
		step->damage = "it is corrupt";
}

static void bzip2_close(union codec_state *state)
{
	BZ2_bzDecompressEnd(&state->bzip2);
}

static const struct codec *codec_of(struct str head)
{
	static const struct codec gzip = { "gzip", ".gz", gzip_open, gzip_step, gzip_close },
				  xz = { "xz", ".xz", xz_open, xz_step, xz_close },
				  zstd = { "zstd", ".zst", zstd_open, zstd_step, zstd_close },
				  bzip2 = { "bzip2", ".bz2", bzip2_open, bzip2_step, bzip2_close };

	if (str_starts(head, GZIP_MAGIC))
		return &gzip;
	if (str_starts(head, STR("\3757zXZ\0")))
		return &xz;
	/* pzstd starts its files with a skippable frame. */
	if (str_starts(head, STR("\x28\xb5\x2f\xfd")) || str_starts(head, STR("P*M\x18")))
		return &zstd;
	/* Text can start with "BZh" too, so look for the first block or the end mark as well. */
	if (head.len > 4 && str_starts(head, STR("BZh")) &&
	    (str_starts(str_from(head, 4), STR("1AY&SY")) ||
	     str_starts(str_from(head, 4), STR("\x17rE8P\x90"))))
		return &bzip2;
	return nullptr;
}

struct decompressor *decompressor_create(struct str head, const char *path)
{
	const struct codec *codec = codec_of(head);

	if (!codec)
		return nullptr;

	struct decompressor *dec = mem_zero(1, sizeof(*dec));

	dec->codec = codec;
	dec->path = path;
	return dec;
}

const char *decompressor_suffix(const struct decompressor *dec)
{
	return dec->codec->suffix;
}

static void close_member(struct decompressor *dec)
{
	dec->codec->close(&dec->state);
	memset(&dec->state, 0, sizeof(dec->state));
	dec->in_member = false;
}

void decompressor_destroy(struct decompressor *dec)
{
	if (dec && dec->in_member)
		close_member(dec);
	free(dec);
}

static int refuse(const struct decompressor *dec, const char *damage, struct error *err)
{
	return error_at(err, dec->path, dec->offset, "damaged %s data: %s", dec->codec->name,
			damage);
}

ssize_t decompressor_run(struct decompressor *dec, struct str *packed, char *to, size_t room,
			 struct error *err)
{
	room = MIN(room, MAX_STEP);
	while (dec->in_member || packed->len) {
		size_t offered = MIN(packed->len, MAX_STEP);
		struct step step = {
			.in = packed->p, .in_left = offered, .out = to, .out_left = room
		};

		if (!dec->in_member && !dec->codec->open(&dec->state))
			out_of_memory();
		dec->in_member = true;
		dec->codec->step(&dec->state, &step);
		*packed = str_from(*packed, offered - step.in_left);
		dec->offset += offered - step.in_left;
		if (step.damage)
			return refuse(dec, step.damage, err);
		if (step.member_ended)
			close_member(dec);
		if (step.out_left < room || !packed->len)
			return (ssize_t)(room - step.out_left);
	}
	return 0;
}

int decompressor_finish(const struct decompressor *dec, struct error *err)
{
	return dec->in_member ? refuse(dec, "it is cut short", err) : 0;
}
