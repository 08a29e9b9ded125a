#include "stream/counters.h"

#include "base/cursor.h"
#include "base/simd.h"

void counters_free(struct counters *counters)
{
	vec_free(&counters->histograms);
	vec_free(&counters->arcs);
	vec_free(&counters->blocks);
	arena_free(&counters->arena);
}

/* One bit for each byte of the block at @at that is not zero. The last block may be short. */
static uint64_t busy_bytes(const struct bins *bins, uint64_t at)
{
	uint64_t left = bins->shape.bins * bins->count_size - at;
	uint8_t last[SIMD_BLOCK];

	if (left >= SIMD_BLOCK)
		return simd_all_zero(bins->counts + at) ? 0 : simd_nonzero(bins->counts + at);
	memcpy(memset(last, 0, sizeof(last)), bins->counts + at, left);
	return simd_nonzero(last);
}

int bins_emit(const struct bins *bins, struct sink *sink, struct error *err)
{
	const struct histogram *shape = &bins->shape;
	struct frame frame = frame_at(shape->module, 0, 0);
	struct record rec = { .unit = shape->unit, .frames = &frame, .depth = 1 };
	unsigned size = bins->count_size, shift = (unsigned)__builtin_ctz(size);

	for (uint64_t at = 0; at < shape->bins * size; at += SIMD_BLOCK) {
		for (uint64_t busy = busy_bytes(bins, at); busy;) {
			unsigned byte = (unsigned)__builtin_ctzll(busy) & -size;
			uint64_t bin = (at + byte) >> shift;

			busy &= ~(((1ULL << size) - 1) << byte);
			rec.count = count_of(
				load_uint(bins->counts + at + byte, size, bins->big_endian));
			frame.address = histogram_bin_start(shape, bin);
			frame.size = histogram_bin_start(shape, bin + 1) - frame.address;
			frame.size += !frame.size;
			if (sink_record(sink, &rec, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Move @frame into the module whose histogram covers it. Only Apple's files name any. */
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

int counters_emit_calls(const struct counters *counters, struct sink *sink, struct error *err)
{
	struct frame frames[] = { frame_at(STR(""), 0, 1), frame_at(STR(""), 0, 1) };
	struct record rec = {
		.kind = RECORD_ARC, .unit = UNIT("calls"), .frames = frames, .depth = 2
	};
	uint64_t site_size = MAX(counters->site_size, 1);
	bool has_modules = false;

	vec_each(bins, &counters->histograms)
		has_modules |= bins->shape.module.len > 0;
	vec_each(arc, &counters->arcs) {
		rec.count = count_of(arc->count);
		frames[0].address = arc->self;
		frames[1].address = arc->from;
		/* A site off the grid was not rounded by the runtime. */
		frames[1].size =
			(arc->from - counters->site_base) & (site_size - 1) ? 1 : site_size;
		if (has_modules) {
			find_module(counters, &frames[0]);
			find_module(counters, &frames[1]);
		}
		if (sink_record(sink, &rec, err) < 0)
			return -1;
	}
	rec = (struct record){
		.kind = RECORD_BLOCK, .unit = UNIT("runs"), .frames = frames, .depth = 1
	};
	vec_each(block, &counters->blocks) {
		rec.count = count_of(block->count);
		frames[0] = frame_at(STR(""), block->address, 1);
		if (sink_record(sink, &rec, err) < 0)
			return -1;
	}
	return 0;
}

int counters_emit_notes(const struct counters *counters, struct sink *sink, struct error *err)
{
	struct module_facts facts = { .pointer = counters->pointer,
				      .big_endian = counters->big_endian };

	if (facts.pointer && module_facts_emit(&facts, sink, err) < 0)
		return -1;
	vec_each(bins, &counters->histograms) {
		if (histogram_emit(&bins->shape, sink, err) < 0)
			return -1;
	}
	return 0;
}

int counters_emit(const struct counters *counters, struct sink *sink, struct error *err)
{
	if (sink->counters)
		return sink->counters(sink, counters, err);
	if (counters_emit_notes(counters, sink, err) < 0)
		return -1;
	vec_each(bins, &counters->histograms) {
		if (bins_emit(bins, sink, err) < 0)
			return -1;
	}
	return counters_emit_calls(counters, sink, err);
}
