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

int bins_emit(const struct bins *bins, struct sink *sink, struct error *err)
{
	const struct histogram *shape = &bins->shape;
	struct frame frame = frame_at(shape->module, 0, 0);
	struct record rec = { .unit = shape->unit, .frames = &frame, .depth = 1 };
	uint64_t per_block = SIMD_BLOCK / bins->count_size;

	for (uint64_t first = 0; first < shape->bins; first += per_block) {
		uint64_t end = MIN(first + per_block, shape->bins);

		if (end - first == per_block &&
		    simd_all_zero(bins->counts + first * bins->count_size))
			continue;
		for (uint64_t i = first; i < end; i++) {
			uint64_t count = load_uint(bins->counts + i * bins->count_size,
						   bins->count_size, bins->big_endian);

			if (!count)
				continue;
			rec.count = count_of(count);
			frame.address = histogram_bin_start(shape, i);
			frame.size = histogram_bin_start(shape, i + 1) - frame.address;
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
