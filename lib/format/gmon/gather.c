#include "format/gmon/gather.h"

#include <elf.h>
#include <inttypes.h>

#include "base/escape.h"
#include "base/file.h"
#include "format/common/export_names.h"
#include "format/gmon/gnu.h"

static int take_module(struct gmon_output *file, struct str module, struct error *err)
{
	if (file->has_module && !str_eq(module, file->module))
		return error_set(err, "gmon cannot hold several modules: '%.*s' and '%.*s'",
				 STR_FMT(file->module.len ? file->module : STR("-")),
				 STR_FMT(module.len ? module : STR("-")));
	file->module = module;
	file->has_module = true;
	return 0;
}

static int take_unit(struct gmon_output *file, struct unit unit, struct error *err)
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

/* Find the @wanted recorded frames of @rec. Refuse it if it has more, or they lack addresses. */
static int take_frames(struct gmon_output *file, const struct record *rec, size_t wanted,
		       const struct frame **recorded, struct error *err)
{
	size_t n = 0;

	/* Tags, which nobody asked for, are left out. */
	for (size_t i = record_code_depth(rec); i < rec->depth; i++) {
		if (!label_is_tag(&rec->frames[i]))
			return error_set(err, "gmon cannot hold labels");
	}
	if (rec->unit.varying)
		return error_set(err, "gmon cannot hold samples of varying period");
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
	if (n == wanted)
		return 0;
	return error_set(err,
			 "gmon cannot hold a record with no address, such as that of '%.*s'; "
			 "leave it out with prof-filter --ignore, or keep the profile as a stream",
			 STR_BRIEF(rec->frames->function));
}

static int take_record(struct gmon_output *file, const struct record *rec, struct error *err)
{
	const struct frame *frames[2];

	/* prof-calls gives an indirect call no address. Its count is 0, so nothing is lost. */
	if (!rec->count &&
	    (rec->kind == RECORD_SAMPLE || rec->frames->address_kind == ADDRESS_NONE))
		return 0;
	if (take_frames(file, rec, rec->kind == RECORD_ARC ? 2 : 1, frames, err) < 0)
		return -1;
	if (rec->kind == RECORD_SAMPLE) {
		vec_add(&file->binning.samples,
			(struct binned_sample){ .address = frames[0]->address,
						.size = MAX(frames[0]->size, 1),
						.count = rec->count });
		return take_unit(file, rec->unit, err);
	}
	if (!count_is_whole(rec->count))
		return error_set(err,
				 "gmon cannot hold fractions of calls or runs, as at 0x%" PRIx64,
				 frames[0]->address);
	if (rec->kind == RECORD_BLOCK) {
		/* The program is named once it is symbolized, but must be read back unnamed. */
		if (!frames[0]->function.len || is_library_path(file->module))
			file->tables.block_module = file->module;
		vec_add(&file->tables.blocks,
			(struct raw_block){ frames[0]->address, count_whole(rec->count) });
		return 0;
	}
	vec_add(&file->tables.arcs, (struct raw_arc){ frames[1]->address, frames[0]->address,
						      count_whole(rec->count) });
	file->tables.site_size = MAX(file->tables.site_size, frames[1]->size);
	return 0;
}

static int take_histogram(struct gmon_output *file, struct histogram hist, struct error *err)
{
	if (file->has_module && !str_eq(hist.module, file->module))
		return 0;
	vec_add(&file->binning.declared, hist);
	return file->unit.name.len ? 0 : take_unit(file, hist.unit, err);
}

static int take_target(struct gmon_output *file, struct module_facts facts, struct error *err)
{
	struct counters *target = &file->tables;

	if (linker_build_id(facts.build_id).len && str_eq(facts.path, file->module))
		target->build_id = facts.build_id;
	if (!facts.pointer)
		return 0;
	if (target->pointer &&
	    (target->pointer != facts.pointer || target->big_endian != facts.big_endian))
		return error_set(
			err,
			"gmon cannot hold profiles of different pointer widths or byte orders");
	target->pointer = facts.pointer;
	target->big_endian = facts.big_endian;
	return 0;
}

/*
 * Find the pointer width and byte order where no fact gives them. The module's ELF header has both.
 * Failing that, glibc rounds call sites to twice the pointer width.
 */
static void find_target(struct gmon_output *file)
{
	struct counters *target = &file->tables;
	char ident[EI_NIDENT];
	struct str head = file_head(unescape(&target->arena, file->module).p, ident, sizeof(ident));

	target->pointer = target->site_size == 8 ? 4 : 8;
	if (head.len == sizeof(ident) && str_starts(head, STR(ELFMAG))) {
		target->pointer = ident[EI_CLASS] == ELFCLASS32 ? 4 : 8;
		target->big_endian = ident[EI_DATA] == ELFDATA2MSB;
	}
}

int gmon_gather_tally(struct gmon_output *file, struct tally *tally, struct error *err)
{
	*file = (struct gmon_output){};
	for (size_t i = 0; i < tally->entries.n; i++) {
		struct record rec = tally_record(tally, i);

		if (take_record(file, &rec, err) < 0)
			return -1;
	}
	vec_each(fact, &tally->facts.list) {
		if ((fact->kind == FACT_HISTOGRAM && !fact->histogram.rebinned &&
		     take_histogram(file, fact->histogram, err) < 0) ||
		    (fact->kind == FACT_MODULE && take_target(file, fact->module, err) < 0))
			return -1;
	}
	/* Samples and arcs are read back with no module, and the blocks must stay with them. */
	if (file->binning.samples.n || file->tables.arcs.n)
		file->tables.block_module = STR("");
	if (!file->tables.pointer)
		find_target(file);
	return binning_fill(&file->binning, err);
}

int gmon_gather_counters(struct gmon_output *file, const struct counters *counters,
			 struct error *err)
{
	const struct bins *bins = counters->histograms.v;

	*file = (struct gmon_output){ .tables = { .pointer = counters->pointer,
						  .big_endian = counters->big_endian } };
	vec_add(&file->binning.histograms, (struct binned_histogram){ .shape = bins->shape });
	vec_extend(&file->binning.counts, bins->shape.bins);
	for (size_t i = 0; i < bins->shape.bins; i++)
		file->binning.counts.v[i] = load_uint(bins->counts + i * bins->count_size,
						      bins->count_size, bins->big_endian);
	for (struct arc_chunk arcs = {}; counters_arcs(counters, &arcs);) {
		vec_each(arc, &arcs)
			vec_add(&file->tables.arcs, *arc);
	}
	return take_unit(file, bins->shape.unit, err);
}

void gmon_output_free(struct gmon_output *file)
{
	binning_free(&file->binning);
	counters_free(&file->tables);
}
