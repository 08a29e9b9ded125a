#include "stream/counters.h"

#include "base/cursor.h"
#include "base/simd.h"

void counters_free(struct counters *counters)
{
	vec_each(bins, &counters->histograms)
		vec_free(&bins->used);
	vec_free(&counters->histograms);
	vec_free(&counters->arcs);
	vec_free(&counters->packed_arcs);
	vec_free(&counters->blocks);
	arena_free(&counters->arena);
}

ALWAYS_INLINE void unpack(struct arc_chunk *chunk, const uint8_t *arc, size_t stride,
			  size_t pointer, bool big_endian)
{
#pragma GCC unroll 4
	for (struct raw_arc *to = chunk->unpacked, *end = to + chunk->n; to < end;
	     to++, arc += stride)
		*to = (struct raw_arc){ load_uint(arc, pointer, big_endian),
					load_uint(arc + pointer, pointer, big_endian),
					load_uint(arc + 2 * pointer, 4, big_endian) };
}

bool counters_arcs(const struct counters *counters, struct arc_chunk *chunk)
{
	if (!chunk->v && counters->arcs.n) {
		chunk->v = counters->arcs.v;
		chunk->n = counters->arcs.n;
		return true;
	}
	if (chunk->run == counters->packed_arcs.n)
		return false;

	const struct packed_arcs *run = &counters->packed_arcs.v[chunk->run];
	const uint8_t *first = run->first + chunk->done * run->stride;

	chunk->v = chunk->unpacked;
	chunk->n = MIN(run->n - chunk->done, ARC_CHUNK);
	/* The usual layout gets a loop with constant sizes. */
	if (counters->pointer == 8 && !counters->big_endian)
		unpack(chunk, first, run->stride, 8, false);
	else
		unpack(chunk, first, run->stride, counters->pointer, counters->big_endian);
	chunk->done = (chunk->done + chunk->n) % run->n;
	chunk->run += !chunk->done;
	return true;
}

/* The bitwise OR of the four vectors of a block. */
static inline bytes16 fold_block(const uint8_t *block)
{
	return simd_load(block) | simd_load(block + 16) | simd_load(block + 32) |
	       simd_load(block + 48);
}

/* Append the used blocks from @block up to @end, and return the OR of all their bytes. */
static bytes16 find_used(struct bins *bins, size_t block, size_t end)
{
	vec_reserve(&bins->used, bins->used.n + end - block);

	const uint8_t *counts = bins->counts;
	uint32_t *to = bins->used.v + bins->used.n;
	bytes16 all = {};

	/* A branch here would often be mispredicted. */
	for (; block < end; block++) {
		bytes16 bits = fold_block(counts + block * SIMD_BLOCK);

		all |= bits;
		*to = (uint32_t)block;
		to += simd_bits((bytes16)(bits == 0)) != UINT16_MAX;
	}
	bins->used.n = (size_t)(to - bins->used.v);
	return all;
}

void bins_find_used(struct bins *bins)
{
	const size_t step = 8192; /* so that the list takes little more room than it needs */
	size_t size = bins->shape.bins * bins->count_size, whole_blocks = size / SIMD_BLOCK;
	uint8_t last[SIMD_BLOCK] = {};
	bytes16 all = fold_block(
		memcpy(last, bins->counts + size - size % SIMD_BLOCK, size % SIMD_BLOCK));

	bins->used.n = 0;
	for (size_t block = 0; block < whole_blocks; block += step)
		all |= find_used(bins, block, MIN(block + step, whole_blocks));
	if (size % SIMD_BLOCK)
		vec_add(&bins->used, (uint32_t)whole_blocks);
	for (size_t high = !bins->big_endian; high < sizeof(all); high += 2)
		bins->has_top_bit |= all[high] >> 7;
}

/* One bit for each byte of @block that is not zero. The last block may be short. */
static inline uint64_t busy_bytes(const uint8_t *block, uint64_t left)
{
	uint8_t last[SIMD_BLOCK];

	if (left >= SIMD_BLOCK)
		return simd_nonzero(block);
	memcpy(memset(last, 0, sizeof(last)), block, left);
	return simd_nonzero(last);
}

/* Records on their way to a sink. They differ only in their counts and their frames' places. */
struct batch {
	struct sink *sink;
	size_t n;
	struct record records[RECORD_BATCH];
	struct frame frames[RECORD_BATCH][2];
};

static void batch_init(struct batch *batch, struct sink *sink, struct record model,
		       struct str module)
{
	batch->sink = sink;
	batch->n = 0;
	for (size_t i = 0; i < RECORD_BATCH; i++) {
		batch->frames[i][0] = batch->frames[i][1] = frame_at(module, 0, 1);
		batch->records[i] = model;
		batch->records[i].frames = batch->frames[i];
	}
}

static int batch_flush(struct batch *batch, struct error *err)
{
	size_t n = batch->n;

	batch->n = 0;
	return n ? sink_records(batch->sink, batch->records, n, err) : 0;
}

/* Add the record whose frames have been filled in. */
static inline int batch_add(struct batch *batch, uint64_t count, struct error *err)
{
	batch->records[batch->n].count = count_of(count);
	return ++batch->n < RECORD_BATCH ? 0 : batch_flush(batch, err);
}

static int emit_bins(const struct bins *bins, struct sink *sink, struct error *err)
{
	const struct histogram *shape = &bins->shape;
	unsigned size = bins->count_size, shift = (unsigned)__builtin_ctz(size);
	uint64_t width = histogram_bin_width(shape);
	struct batch batch;

	batch_init(&batch, sink, (struct record){ .unit = shape->unit, .depth = 1 }, shape->module);
	vec_each(block, &bins->used) {
		uint64_t at = (uint64_t)*block * SIMD_BLOCK, end = shape->bins * size;

		for (uint64_t busy = busy_bytes(bins->counts + at, end - at); busy;) {
			unsigned byte = (unsigned)__builtin_ctzll(busy) & -size;
			uint64_t bin = (at + byte) >> shift;
			struct frame *frame = batch.frames[batch.n];

			busy &= ~(((1ULL << size) - 1) << byte);
			frame->address =
				width ? shape->low + bin * width : histogram_bin_start(shape, bin);
			frame->size =
				width ? width
				      : MAX(histogram_bin_start(shape, bin + 1) - frame->address,
					    1);
			if (batch_add(&batch,
				      load_uint(bins->counts + at + byte, size, bins->big_endian),
				      err) < 0)
				return -1;
		}
	}
	return batch_flush(&batch, err);
}

/* Move @frame into the library whose histogram covers it. Only Apple's files name libraries. */
static void find_module(const struct counters *counters, struct frame *frame)
{
	frame->module = STR("");
	vec_each(bins, &counters->histograms) {
		uint64_t address = frame->address - bins->slide;

		if (address >= bins->shape.low && address < bins->shape.high) {
			frame->module = bins->shape.module;
			frame->address = address;
			return;
		}
	}
}

static int emit_arcs(const struct counters *counters, struct sink *sink, struct error *err)
{
	uint64_t site_size = MAX(counters->site_size, 1);
	bool has_modules = false;
	struct batch batch;

	batch_init(&batch, sink,
		   (struct record){ .kind = RECORD_ARC, .unit = UNIT("calls"), .depth = 2 },
		   STR(""));
	vec_each(bins, &counters->histograms)
		has_modules |= bins->shape.module.len > 0;
	for (struct arc_chunk arcs = {}; counters_arcs(counters, &arcs);) {
		vec_each(arc, &arcs) {
			struct frame *frames = batch.frames[batch.n];

			frames[0].address = arc->self;
			frames[1].address = arc->from;
			/* A call site that is no multiple of the size was not rounded. */
			frames[1].size =
				(arc->from - counters->site_base) & (site_size - 1) ? 1 : site_size;
			if (has_modules) {
				find_module(counters, &frames[0]);
				find_module(counters, &frames[1]);
			}
			if (batch_add(&batch, arc->count, err) < 0)
				return -1;
		}
	}
	return batch_flush(&batch, err);
}

static int emit_blocks(const struct counters *counters, struct sink *sink, struct error *err)
{
	struct batch batch;

	batch_init(&batch, sink,
		   (struct record){ .kind = RECORD_BLOCK, .unit = UNIT("runs"), .depth = 1 },
		   counters->block_module);
	vec_each(block, &counters->blocks) {
		batch.frames[batch.n]->address = block->address;
		if (batch_add(&batch, block->count, err) < 0)
			return -1;
	}
	return batch_flush(&batch, err);
}

static int emit_facts(const struct counters *counters, struct sink *sink, struct error *err)
{
	struct module_facts facts = { .path = counters->block_module,
				      .build_id = counters->build_id,
				      .pointer = counters->pointer,
				      .big_endian = counters->big_endian };

	if (facts.pointer && sink_module(sink, &facts, err) < 0)
		return -1;
	vec_each(bins, &counters->histograms) {
		if (sink_histogram(sink, &bins->shape, err) < 0)
			return -1;
	}
	return 0;
}

int counters_emit_records(const struct counters *counters, struct sink *sink, struct error *err)
{
	if (emit_facts(counters, sink, err) < 0)
		return -1;
	vec_each(bins, &counters->histograms) {
		if (emit_bins(bins, sink, err) < 0)
			return -1;
	}
	return emit_arcs(counters, sink, err) < 0 ? -1 : emit_blocks(counters, sink, err);
}

int counters_emit(const struct counters *counters, struct sink *sink, struct error *err)
{
	return sink->counters ? sink->counters(sink, counters, err)
			      : counters_emit_records(counters, sink, err);
}
