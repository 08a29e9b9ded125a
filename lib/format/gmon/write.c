/*
 * Writing GNU gmon. Readers add up repeated records, so a count too large for its field is written
 * as several. Whatever the format cannot hold is refused.
 */
#include <elf.h>
#include <inttypes.h>

#include "base/escape.h"
#include "base/file.h"
#include "base/limits.h"
#include "format/gmon/gnu.h"
#include "format/gmon/grid.h"

struct contents {
	struct grid grid;
	struct counters calls; /* arcs, blocks and the target */
	struct str module;
	struct unit unit; /* of the samples; it has no name until one is seen */
	uint64_t site_size;
	bool has_module;
};

static int take_module(struct contents *file, struct str module, struct error *err)
{
	if (file->has_module && !str_eq(module, file->module))
		return error_set(err, "gmon cannot hold several modules: '%.*s' and '%.*s'",
				 STR_FMT(file->module.len ? file->module : STR("-")),
				 STR_FMT(module.len ? module : STR("-")));
	file->module = module;
	file->has_module = true;
	return 0;
}

static int take_unit(struct contents *file, struct unit unit, struct error *err)
{
	if (unit.mul != 1 || unit.div > UINT32_MAX || !gnu_is_dimension(unit.name))
		return error_set(err,
				 "gmon cannot hold the unit %.*s*%" PRIu64 "/%" PRIu64
				 ": it has a short ASCII name and a rate, as in seconds/100",
				 STR_FMT(unit.name), unit.mul, unit.div);
	if (file->unit.name.len &&
	    (!str_eq(unit.name, file->unit.name) || unit.div != file->unit.div))
		return error_set(
			err,
			"gmon cannot hold mixed rates or units: %.*s/%" PRIu64 " and %.*s/%" PRIu64,
			STR_FMT(file->unit.name), file->unit.div, STR_FMT(unit.name), unit.div);
	file->unit = unit;
	return 0;
}

/* Find the record's @wanted recorded frames, and refuse it if it has more or they lack addresses.
 */
static int take_frames(struct contents *file, const struct record *rec, size_t wanted,
		       const struct frame **recorded, struct error *err)
{
	size_t n = 0;

	if (record_label(rec).len)
		return error_set(err, "gmon cannot hold labels");
	for (const struct frame *frame = rec->frames; frame < rec->frames + rec->depth; frame++) {
		if (frame->role != FRAME_RECORDED)
			continue;
		if (n == wanted)
			return error_set(err, "gmon cannot hold call stacks");
		if (frame->address_kind == ADDRESS_OFFSET)
			return error_set(
				err,
				"gmon cannot hold file offsets; prof-symbolize makes addresses of them");
		if (frame->address_kind == ADDRESS_NONE)
			break;
		if (take_module(file, frame->module, err) < 0)
			return -1;
		recorded[n++] = frame;
	}
	return n == wanted ? 0 : error_set(err, "gmon cannot hold a record with no address");
}

static int take_record(struct contents *file, const struct record *rec, struct error *err)
{
	const struct frame *frames[2];

	/* An indirect call that was found in the code has no address, and no count to lose. */
	if (!rec->count &&
	    (rec->kind == RECORD_SAMPLE || rec->frames->address_kind == ADDRESS_NONE))
		return 0;
	if (take_frames(file, rec, rec->kind == RECORD_ARC ? 2 : 1, frames, err) < 0)
		return -1;
	if (rec->kind == RECORD_SAMPLE) {
		vec_add(&file->grid.samples, (struct grid_sample){ .address = frames[0]->address,
								   .size = MAX(frames[0]->size, 1),
								   .count = rec->count });
		return take_unit(file, rec->unit, err);
	}
	if (!count_is_whole(rec->count))
		return error_set(err,
				 "gmon cannot hold fractions of calls or runs, as at 0x%" PRIx64,
				 frames[0]->address);
	if (rec->kind == RECORD_BLOCK) {
		vec_add(&file->calls.blocks,
			(struct raw_block){ frames[0]->address, count_whole(rec->count) });
		return 0;
	}
	vec_add(&file->calls.arcs, (struct raw_arc){ frames[1]->address, frames[0]->address,
						     count_whole(rec->count) });
	file->site_size = MAX(file->site_size, frames[1]->size);
	return 0;
}

static int take_histogram(struct contents *file, struct str line, struct error *err)
{
	struct histogram hist;
	int rc = histogram_parse(line, &file->calls.arena, &hist, err);

	if (rc <= 0 || (file->has_module && !str_eq(hist.module, file->module)))
		return MIN(rc, 0);
	vec_add(&file->grid.declared, hist);
	return file->unit.name.len ? 0 : take_unit(file, hist.unit, err);
}

static int take_target(struct counters *target, struct str line, struct error *err)
{
	struct module_facts facts;
	int rc = module_facts_parse(line, &target->arena, &facts, err);

	if (rc <= 0 || !facts.pointer)
		return MIN(rc, 0);
	if (target->pointer &&
	    (target->pointer != facts.pointer || target->big_endian != facts.big_endian))
		return error_set(
			err,
			"gmon cannot hold profiles of different pointer widths or byte orders");
	target->pointer = facts.pointer;
	target->big_endian = facts.big_endian;
	return 0;
}

/* With no "#module" line: as the module's ELF header says, or as glibc's rounding of call sites. */
static void find_target(struct contents *file)
{
	struct counters *target = &file->calls;
	char ident[EI_NIDENT];
	struct str head = file_head(unescape(&target->arena, file->module).p, ident, sizeof(ident));

	target->pointer = file->site_size == 8 ? 4 : 8;
	if (head.len == sizeof(ident) && str_starts(head, STR(ELFMAG))) {
		target->pointer = ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
		target->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	}
}

struct writer {
	struct output bytes;
	const struct counters *target;
	uint64_t address_max;
	bool too_wide;
};

static void put(struct writer *writer, uint64_t value, size_t size)
{
	output_uint(&writer->bytes, value, size, writer->target->big_endian);
}

static void put_address(struct writer *writer, uint64_t address)
{
	writer->too_wide |= address > writer->address_max;
	put(writer, address, writer->target->pointer);
}

/* Take from *@count as much as a field of at most @max holds. */
static uint64_t take_part(uint64_t *count, uint64_t max)
{
	uint64_t part = MIN(*count, max);

	*count -= part;
	return part;
}

/* Whether @times records of @size bytes stay within the limit. */
static bool has_room(const struct writer *writer, uint64_t times, uint64_t size)
{
	return writer->bytes.buffer.n + (u128)times * size <= LIMIT_GMON_SIZE;
}

static bool put_histogram(struct writer *writer, const struct histogram *shape, struct unit unit,
			  uint64_t *counts)
{
	uint64_t largest = 1;

	for (uint64_t i = 0; i < shape->bins; i++)
		largest = MAX(largest, counts[i]);
	if (!has_room(writer, (largest - 1) / UINT16_MAX + 1, 2 * shape->bins + 41))
		return false;
	while (take_part(&largest, UINT16_MAX)) {
		put(writer, GNU_TAG_HISTOGRAM, 1);
		put_address(writer, shape->low);
		put_address(writer, shape->high);
		put(writer, shape->bins, 4);
		put(writer, unit.div, 4);
		output_str(&writer->bytes, unit.name);
		output_repeat(&writer->bytes, 0, GNU_DIMENSION_SIZE - unit.name.len);
		output_char(&writer->bytes, unit.name.p[0]);
		char *to = output_reserve(&writer->bytes, 2 * shape->bins);
		bool big = writer->target->big_endian;

		for (uint64_t i = 0; i < shape->bins; i++) {
			uint16_t part = (uint16_t)take_part(&counts[i], UINT16_MAX);

			part = big ? htobe16(part) : htole16(part);
			memcpy(to + 2 * i, &part, sizeof(part));
		}
		output_commit(&writer->bytes, to + 2 * shape->bins);
	}
	return true;
}

static int by_site(const void *left, const void *right)
{
	const struct raw_arc *a = left, *b = right;

	return a->from != b->from ? COMPARE(a->from, b->from) : COMPARE(a->self, b->self);
}

/* Records that differ only in what gmon leaves out become one, so that the bytes are the same. */
static bool put_arcs(struct writer *writer, struct counters *calls)
{
	vec_sort(&calls->arcs, by_site);
	for (size_t i = 0; i < calls->arcs.n;) {
		struct raw_arc arc = calls->arcs.v[i++];

		for (; i < calls->arcs.n && !by_site(&arc, &calls->arcs.v[i]); i++) {
			if (__builtin_add_overflow(arc.count, calls->arcs.v[i].count, &arc.count))
				return false;
		}
		if (!has_room(writer, arc.count / UINT32_MAX, 21))
			return false;
		do {
			put(writer, GNU_TAG_ARC, 1);
			put_address(writer, arc.from);
			put_address(writer, arc.self);
			put(writer, take_part(&arc.count, UINT32_MAX), 4);
		} while (arc.count);
	}
	return true;
}

static bool put_blocks(struct writer *writer, struct counters *calls)
{
	u128 n = 0;

	vec_each(block, &calls->blocks)
		n += block->count ? (block->count - 1) / writer->address_max + 1 : 1;
	if (n > UINT32_MAX || !has_room(writer, (uint64_t)n, 2 * (uint64_t)calls->pointer))
		return false;
	if (n) {
		put(writer, GNU_TAG_BLOCKS, 1);
		put(writer, (uint64_t)n, 4);
	}
	vec_each(block, &calls->blocks) {
		do {
			put_address(writer, block->address);
			put(writer, take_part(&block->count, writer->address_max), calls->pointer);
		} while (block->count);
	}
	return true;
}

/* What the spare bytes must say, so that the file is read back as it was meant. */
static struct str header_mark(const struct contents *file)
{
	bool chosen = file->grid.histograms.n, may_be_swapped = false;

	vec_each(hist, &file->grid.histograms) {
		chosen &= hist->shape.origin == ORIGIN_CHOSEN && !hist->shape.scale;
		if (!gnu_order_is_open(&file->calls, &hist->shape))
			continue;
		for (size_t i = 0; i < hist->shape.bins; i++)
			may_be_swapped |= file->grid.counts.v[hist->first + i] > UINT8_MAX;
	}
	return chosen ? GNU_CHOSEN_RANGES : may_be_swapped ? GNU_BIG_BINS : STR("");
}

static int write_contents(struct contents *file, struct output *out, struct error *err)
{
	struct writer writer = { .target = &file->calls,
				 .address_max =
					 file->calls.pointer == 4 ? UINT32_MAX : UINT64_MAX };
	bool fits = true;
	int rc = 0;

	output_str(&writer.bytes, GNU_MAGIC);
	put(&writer, 1, 4);
	output_str(&writer.bytes, header_mark(file));
	output_repeat(&writer.bytes, 0, GNU_HEADER_SIZE - writer.bytes.buffer.n);
	vec_each(hist, &file->grid.histograms)
		fits = fits && put_histogram(&writer, &hist->shape, file->unit,
					     file->grid.counts.v + hist->first);
	if (!fits || !put_arcs(&writer, &file->calls) || !put_blocks(&writer, &file->calls))
		rc = error_set(err,
			       "gmon cannot hold counts this large within the limit of %zu MiB",
			       LIMIT_GMON_SIZE >> 20);
	else if (writer.too_wide)
		rc = error_set(err, "32-bit gmon cannot hold an address above 0xffffffff");
	else
		output_str(out, output_bytes(&writer.bytes));
	output_free(&writer.bytes);
	return rc;
}

int gnu_write(struct tally *tally, struct output *out, struct error *err)
{
	struct contents file = { 0 };
	int rc = 0;

	for (size_t i = 0; !rc && i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		rc = take_record(&file, &rec, err);
	}
	vec_each(note, &tally->notes.keys) {
		if (!rc)
			rc = take_histogram(&file, *note, err);
		if (!rc)
			rc = take_target(&file.calls, *note, err);
	}
	if (!rc && !file.calls.pointer)
		find_target(&file);
	if (!rc)
		rc = grid_fill(&file.grid, err);
	if (!rc)
		rc = write_contents(&file, out, err);
	grid_free(&file.grid);
	counters_free(&file.calls);
	return rc;
}

int gnu_write_counters(const struct counters *counters, struct output *out, struct error *err)
{
	const struct bins *bins = counters->histograms.v;
	struct contents file = { .calls = { .pointer = counters->pointer,
					    .big_endian = counters->big_endian } };

	vec_add(&file.grid.histograms, (struct grid_histogram){ .shape = bins->shape });
	vec_extend(&file.grid.counts, bins->shape.bins);
	for (size_t i = 0; i < bins->shape.bins; i++)
		file.grid.counts.v[i] = load_uint(bins->counts + i * bins->count_size,
						  bins->count_size, bins->big_endian);
	vec_each(arc, &counters->arcs)
		vec_add(&file.calls.arcs, *arc);

	int rc = take_unit(&file, bins->shape.unit, err) < 0 ? -1 : write_contents(&file, out, err);

	grid_free(&file.grid);
	counters_free(&file.calls);
	return rc;
}
