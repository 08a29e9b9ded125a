/*
 * Writing GNU gmon. Readers add up repeated records, so a count too large for its field is written
 * as several.
 */
#include <stdckdint.h>

#include "base/escape.h"
#include "base/limits.h"
#include "base/sort.h"
#include "format/gmon/doubts.h"
#include "format/gmon/gather.h"
#include "format/gmon/gnu.h"

/* With 64-bit addresses, and with their tags. */
enum {
	HISTOGRAM_HEADER_SIZE = 41,
	ARC_SIZE = 21,
};

struct gmon_writer {
	struct output bytes;
	const struct counters *target;
	uint64_t address_max;
	bool too_wide;
};

static void put(struct gmon_writer *writer, uint64_t value, size_t size)
{
	output_uint(&writer->bytes, value, size, writer->target->big_endian);
}

static void put_address(struct gmon_writer *writer, uint64_t address)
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
static bool has_room(const struct gmon_writer *writer, uint64_t times, uint64_t size)
{
	return writer->bytes.buffer.n + (u128)times * size <= LIMIT_GMON_SIZE;
}

/* Write one bin for each of @counts, and take from that count as much as the bin holds. */
static void put_bins(struct gmon_writer *writer, uint64_t *counts, uint64_t n)
{
	char *to = output_reserve(&writer->bytes, 2 * n);
	bool big = writer->target->big_endian;

	for (uint64_t i = 0; i < n; i++) {
		uint16_t part = (uint16_t)take_part(&counts[i], UINT16_MAX);

		part = big ? htobe16(part) : htole16(part);
		memcpy(to + 2 * i, &part, sizeof(part));
	}
	output_commit(&writer->bytes, to + 2 * n);
}

static bool put_histogram(struct gmon_writer *writer, const struct histogram *shape,
			  struct unit unit, uint64_t *counts)
{
	uint64_t largest = 1;

	for (uint64_t i = 0; i < shape->bins; i++)
		largest = MAX(largest, counts[i]);
	if (!has_room(writer, (largest - 1) / UINT16_MAX + 1,
		      2 * shape->bins + HISTOGRAM_HEADER_SIZE))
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
		put_bins(writer, counts, shape->bins);
	}
	return true;
}

/* The keys of arcs: their call sites, and then their callees. */
static bool arc_level(const void *arcs, struct keyed *items, size_t n, size_t level)
{
	for (size_t i = 0; level < 2 && i < n; i++) {
		const struct raw_arc *arc = (const struct raw_arc *)arcs + items[i].item;

		items[i].key = level ? arc->self : arc->from;
	}
	return level < 2;
}

static bool put_arc(struct gmon_writer *writer, struct raw_arc arc)
{
	if (!has_room(writer, arc.count / UINT32_MAX, ARC_SIZE))
		return false;
	do {
		put(writer, GNU_TAG_ARC, 1);
		put_address(writer, arc.from);
		put_address(writer, arc.self);
		put(writer, take_part(&arc.count, UINT32_MAX), 4);
	} while (arc.count);
	return true;
}

/* Arcs with equal addresses are added, so a symbolized stream gives the same bytes as a raw one. */
static bool put_arcs(struct gmon_writer *writer, const struct raw_arc *arcs, size_t n)
{
	struct keyed *order = mem_resize(nullptr, n, sizeof(*order));
	bool fits = true;

	for (size_t i = 0; i < n; i++)
		order[i].item = i;
	sort_by_levels(order, n, n, arc_level, arcs);
	for (size_t i = 0; fits && i < n;) {
		struct raw_arc arc = arcs[order[i++].item];

		for (; i < n && arcs[order[i].item].from == arc.from &&
		       arcs[order[i].item].self == arc.self;
		     i++)
			fits &= !ckd_add(&arc.count, arc.count, arcs[order[i].item].count);
		fits = fits && put_arc(writer, arc);
	}
	free(order);
	return fits;
}

/* Say whose blocks they are, as libprof-bb does. gnu.h has the layout. */
static void put_module_note(struct gmon_writer *writer, struct counters *calls)
{
	struct output text = {};

	output_str(&text, unescape(&calls->arena, calls->build_id));
	output_char(&text, '\0');
	output_str(&text, unescape(&calls->arena, calls->block_module));
	output_repeat(&text, '\0', calls->pointer - text.buffer.n % calls->pointer);
	put(writer, GNU_TAG_BLOCKS, 1);
	put(writer, 1 + text.buffer.n / calls->pointer, 4);
	put_address(writer, writer->address_max);
	put(writer, 0, calls->pointer);
	for (size_t at = 0; at < text.buffer.n; at += calls->pointer) {
		output_str(&writer->bytes, (struct str){ text.buffer.v + at, calls->pointer });
		put(writer, 0, calls->pointer);
	}
	output_free(&text);
}

static bool put_blocks(struct gmon_writer *writer, struct counters *calls)
{
	u128 n = 0;

	vec_each(block, &calls->blocks)
		n += block->count ? (block->count - 1) / writer->address_max + 1 : 1;
	if (n > UINT32_MAX || !has_room(writer, (uint64_t)n, 2 * (uint64_t)calls->pointer))
		return false;
	if (n && (calls->build_id.len || calls->block_module.len))
		put_module_note(writer, calls);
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
static struct str header_mark(const struct gmon_output *file)
{
	bool chosen = true, of_library = true, order_is_open = false;
	uint64_t fullest = 0;

	if (!file->binning.histograms.n)
		return STR("");
	vec_each(hist, &file->binning.histograms) {
		chosen &= hist->shape.origin == ORIGIN_CHOSEN && !hist->shape.scale;
		of_library &= hist->shape.origin == ORIGIN_LD_PROFILE;
		order_is_open |= gnu_order_is_open(&file->tables, &hist->shape);
	}
	if (chosen || of_library)
		return chosen ? GNU_CHOSEN_RANGES : GNU_LD_PROFILE;
	vec_each(count, &file->binning.counts)
		fullest = MAX(fullest, *count);
	if (order_is_open && fullest > UINT8_MAX)
		return GNU_BIG_BINS;
	return fullest >= FULL_BIN ? GNU_EXACT_BINS : STR("");
}

static int write_output(struct gmon_output *file, struct output *out, struct error *err)
{
	struct gmon_writer writer = { .target = &file->tables,
				      .address_max =
					      file->tables.pointer == 4 ? UINT32_MAX : UINT64_MAX };
	bool fits = true;
	int rc = 0;

	output_str(&writer.bytes, GNU_MAGIC);
	put(&writer, 1, 4);
	output_str(&writer.bytes, header_mark(file));
	output_repeat(&writer.bytes, 0, GNU_HEADER_SIZE - writer.bytes.buffer.n);
	vec_each(hist, &file->binning.histograms)
		fits = fits && put_histogram(&writer, &hist->shape, file->unit,
					     file->binning.counts.v + hist->first);
	if (!fits || !put_arcs(&writer, file->tables.arcs.v, file->tables.arcs.n) ||
	    !put_blocks(&writer, &file->tables))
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
	struct gmon_output file;
	int rc = gmon_gather_tally(&file, tally, err) < 0 ? -1 : write_output(&file, out, err);

	gmon_output_free(&file);
	return rc;
}

int gnu_write_counters(const struct counters *counters, struct output *out, struct error *err)
{
	struct gmon_output file;
	int rc =
		gmon_gather_counters(&file, counters, err) < 0 ? -1 : write_output(&file, out, err);

	gmon_output_free(&file);
	return rc;
}
