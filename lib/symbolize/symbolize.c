/*
 * Records go straight through, but for two kinds that are held as text. A "#" line may stand
 * anywhere, so a record waits for the one that says how to read its addresses. And with lines,
 * records wait in batches, so that the units they hit can be read in parallel.
 */
#include "symbolize/symbolize.h"

#include <inttypes.h>

#include "binary/unique.h"
#include "stream/reader.h"
#include "stream/writer.h"
#include "symbolize/module.h"
#include "symbolize/pieces.h"
#include "symbolize/plain.h"

enum {
	BATCH_SIZE = 32 << 20,

	WIDE_BIN = 16,
	DOUBTFUL_PERCENT = 5,
};

struct symbolizer {
	struct sink intake, worker;
	struct modules modules;
	struct output batch, unplaced;
	struct named_batch named;
	struct pieces pieces;
	const struct frame *lone_sample; /* the recorded frame of a sample with no stack */
	VEC(struct frame) frames;	 /* of the record on its way out */
	/* For the explanations at the end. */
	count_t samples, in_wide_bins;
	uint64_t widest_bin;
	const struct binary *threaded;
};

/* A recorded frame with a link-time address, and its module if that has a binary. */
struct site {
	struct frame frame;
	struct module *module;
};

static bool is_added(const struct frame *frame)
{
	return frame->role == FRAME_INLINE || frame->role == FRAME_TAIL;
}

static bool has_address(const struct frame *frame)
{
	return frame->address_kind != ADDRESS_NONE && frame->role != FRAME_LABEL;
}

/*
 * A pmcstat map names functions but not programs, so all its programs look like the main one. A
 * frame whose name the binary does not have at that address is of another.
 */
static bool is_of_another_program(const struct symbolizer *sym, const struct frame *frame,
				  struct binary *binary)
{
	struct symtab *tab = &binary->symtab;

	return !frame->module.len && frame->function.len && frame->size == 1 &&
	       !sym->modules.ranges.list.n && !str_eq(frame->function, UNKNOWN_FUNCTION) &&
	       binary->machine &&
	       !symtab_is_called(tab, symtab_function_at(tab, frame->address), frame->function);
}

static int locate(struct symbolizer *sym, const struct frame *frame, uint64_t shift,
		  struct site *site, struct error *err)
{
	site->frame = *frame;
	site->module = NULL;
	if (!has_address(frame))
		return 0;

	struct module *module = modules_get(&sym->modules, frame->module);

	if (!module->searched && module_open(&sym->modules, module, err) < 0)
		return -1;
	if (module->binary && frame == sym->lone_sample &&
	    is_of_another_program(sym, frame, module->binary)) {
		site->frame.module = STR("[other]");
		return 0;
	}
	site->frame.module = module->name;
	if (frame_may_be_loaded(frame) && frame->address >= shift)
		site->frame.address -= shift;
	if (module->binary &&
	    (frame->address_kind == ADDRESS_LINKED || module_resolve_offset(module, &site->frame)))
		site->module = module;
	return 0;
}

/* Append @site's frame, and before it, if @expand, the calls inlined at @place. */
static void put_frames(struct symbolizer *sym, const struct site *site, struct symbol *function,
		       struct place place, bool expand)
{
	struct frame frame = site->frame;

	while (place.call != NO_ID) {
		struct frame inlined = { .module = frame.module,
					 .file = place.file,
					 .line = place.line,
					 .address = frame.address,
					 .address_kind = ADDRESS_LINKED,
					 .role = FRAME_INLINE };

		inlined.function = lines_step_out(site->module->lines, &place);
		if (expand)
			vec_add(&sym->frames, inlined);
	}
	frame.function = symtab_name(&site->module->binary->symtab, function);
	frame.file = place.file;
	frame.line = place.line;
	vec_add(&sym->frames, frame);
}

static struct symbol *function_at(const struct site *site, uint64_t address)
{
	return symtab_function_at(&site->module->binary->symtab, address);
}

static void put_site(struct symbolizer *sym, const struct site *site, uint64_t address)
{
	put_frames(sym, site, function_at(site, address), place_of(site->module->lines, address),
		   true);
}

/* A frame with no binary keeps what it came with, and so do the added frames before it. */
static void put_unresolved(struct symbolizer *sym, const struct frame *added,
			   const struct frame *frame, struct site *site)
{
	for (; added < frame; added++)
		vec_add(&sym->frames, *added);
	if (!frame->function.len && frame->role != FRAME_LABEL) {
		struct module *module = modules_get(&sym->modules, frame->module);

		module->lost_names |= module->missing != NULL;
		site->frame.function = UNKNOWN_FUNCTION;
	}
	vec_add(&sym->frames, site->frame);
}

static void note_calls(struct symbolizer *sym, const struct binary *binary)
{
	if (binary->threads && binary->glibc_profiling)
		sym->threaded = binary;
}

/* Calls count on the line that their function starts at. */
static struct symbol *put_callee(struct symbolizer *sym, const struct site *site)
{
	struct symbol *callee = function_at(site, site->frame.address);
	struct lines *lines = site->module->lines;

	put_frames(sym, site, callee,
		   lines && callee ? lines_at_entry(lines, callee)
				   : place_of(lines, site->frame.address),
		   false);
	note_calls(sym, site->module->binary);
	return callee;
}

static void put_caller(struct symbolizer *sym, const struct site *site, const struct symbol *callee)
{
	struct callsite call = callsites_settle(site->module->callsites, callee,
						site->frame.address, MAX(site->frame.size, 1));

	if (call.tail) {
		struct site jump = { frame_at(site->frame.module, call.jump, 0), site->module };

		jump.frame.role = FRAME_TAIL;
		put_site(sym, &jump, call.jump);
	}
	put_site(sym, site, call.call);
}

/* A return address lies after its call; but where the kernel was entered, no call was made. */
static uint64_t code_address(const struct site *site, const struct site *inner)
{
	bool interrupted = str_eq(inner->frame.module, STR("[kernel]")) &&
			   !str_eq(site->frame.module, STR("[kernel]"));

	return site->frame.address - (site->frame.address && !interrupted);
}

/* Symbolize @rec into sym->frames. If @piece is given, it stands for the first recorded frame. */
static int put_record(struct symbolizer *sym, const struct record *rec, uint64_t shift,
		      const struct piece *piece, struct error *err)
{
	const struct frame *added = rec->frames, *end = rec->frames + rec->depth;
	const struct symbol *callee = NULL;
	struct site sites[2];
	size_t n = 0;

	sym->frames.n = 0;
	for (const struct frame *frame = rec->frames; frame < end; frame++) {
		struct site *site = &sites[n % 2], *inner = &sites[(n + 1) % 2];

		if (is_added(frame) && frame + 1 < end && frame[1].role != FRAME_LABEL)
			continue;
		if (locate(sym, frame, shift, site, err) < 0)
			return -1;
		if (!site->module) {
			put_unresolved(sym, added, frame, site);
		} else if (!n && piece) {
			site->frame.address = piece->address;
			site->frame.size = piece->size;
			put_frames(sym, site, piece->function, piece->place, true);
		} else if (rec->kind == RECORD_ARC && !n) {
			callee = put_callee(sym, site);
		} else if (rec->kind == RECORD_ARC && n == 1) {
			put_caller(sym, site, inner->module == site->module ? callee : NULL);
		} else {
			put_site(sym, site, n ? code_address(site, inner) : site->frame.address);
		}
		added = frame + 1;
		n++;
	}
	return 0;
}

static int emit(struct symbolizer *sym, const struct record *rec, count_t count, struct error *err)
{
	struct record out = { count, rec->unit, rec->kind, sym->frames.v, sym->frames.n };

	out.unit.mean &= count == rec->count;
	return sink_record(sym->modules.next, &out, err);
}

static int share_bin(struct symbolizer *sym, const struct record *rec, uint64_t shift,
		     const struct site *bin, struct error *err)
{
	struct pieces *pieces = &sym->pieces;

	pieces_cut(pieces, bin->module->binary, bin->module->lines, bin->frame.address,
		   bin->frame.size);
	if (bin->frame.size > WIDE_BIN &&
	    pieces->list.v->function != vec_last(&pieces->list)->function) {
		sym->in_wide_bins += rec->count;
		sym->widest_bin = MAX(sym->widest_bin, bin->frame.size);
	}

	struct share share = { .count = rec->count, .weight = pieces->size };

	vec_each(piece, &pieces->list) {
		count_t count = share_next(&share, piece->size);

		if ((count || !rec->count) &&
		    (put_record(sym, rec, shift, piece, err) < 0 || emit(sym, rec, count, err) < 0))
			return -1;
	}
	return 0;
}

static int symbolize(struct symbolizer *sym, const struct record *rec,
		     const struct loaded_range *range, struct error *err)
{
	const struct frame *leaf = record_real_frame(rec, 0);
	uint64_t shift = range ? range->shift : 0;
	struct site bin;

	sym->lone_sample = rec->kind == RECORD_SAMPLE && !record_has_stack(rec) ? leaf : NULL;
	if (rec->kind == RECORD_SAMPLE)
		sym->samples += rec->count;
	if (rec->kind == RECORD_SAMPLE && leaf && leaf->size > 1) {
		if (locate(sym, leaf, shift, &bin, err) < 0)
			return -1;
		if (bin.module)
			return share_bin(sym, rec, shift, &bin, err);
	}
	return put_record(sym, rec, shift, NULL, err) < 0 ? -1 : emit(sym, rec, rec->count, err);
}

static int take_held(struct sink *sink, const struct record *rec, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, worker);
	bool needed;

	return symbolize(sym, rec, ranges_find(&sym->modules.ranges, rec, &needed), err);
}

/* Fetch the records' functions, which lie all over memory, before they are needed. */
static int take_all_held(struct sink *sink, const struct record *records, size_t n,
			 struct error *err)
{
	const struct module *module = container_of(sink, struct symbolizer, worker)->modules.last;
	uint64_t addresses[2 * RECORD_BATCH];
	uint32_t spans[2 * RECORD_BATCH];
	size_t wanted = 0;
	int rc = 0;

	for (size_t i = 0; i < n; i++) {
		addresses[wanted++] = records[i].frames[0].address;
		if (records[i].kind == RECORD_ARC)
			addresses[wanted++] = records[i].frames[1].address;
	}
	if (module && module->binary) {
		symtab_spans_at(&module->binary->symtab, addresses, wanted, spans);
		symtab_prefetch(&module->binary->symtab, spans, wanted);
	}
	for (size_t i = 0; !rc && i < n; i++)
		rc = take_held(sink, &records[i], err);
	return rc;
}

static int release(struct symbolizer *sym, struct output *held, struct error *err)
{
	return stream_replay(held, &sym->worker, err);
}

static int want_lines(struct symbolizer *sym, const struct record *rec, uint64_t shift,
		      struct error *err)
{
	for (size_t i = 0; i < rec->depth; i++) {
		struct site site;

		if (locate(sym, &rec->frames[i], shift, &site, err) < 0)
			return -1;
		if (site.module && site.module->lines)
			lines_want(site.module->lines, site.frame.address);
	}
	return 0;
}

/* Whether some offset in @rec is of a module whose "#module" line may yet come. */
static bool lacks_facts(struct symbolizer *sym, const struct record *rec)
{
	for (const struct frame *frame = rec->frames; frame < rec->frames + rec->depth; frame++) {
		if (frame->address_kind == ADDRESS_OFFSET &&
		    !modules_get(&sym->modules, frame->module)->has_facts)
			return true;
	}
	return false;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);
	bool needs_range, lines = sym->modules.options->lines;
	const struct loaded_range *range = ranges_find(&sym->modules.ranges, rec, &needs_range);
	bool waits_for_facts = lacks_facts(sym, rec);

	if (lines && !waits_for_facts && want_lines(sym, rec, range ? range->shift : 0, err) < 0)
		return -1;
	if (waits_for_facts || (needs_range && !range)) {
		record_write(&sym->unplaced, rec);
		return 0;
	}
	if (!lines)
		return symbolize(sym, rec, range, err);
	record_write(&sym->batch, rec);
	return sym->batch.buffer.n < BATCH_SIZE ? 0 : release(sym, &sym->batch, err);
}

/* How many of the @n records, from the first, are in `named` by the short cut. */
static size_t try_plain(struct symbolizer *sym, const struct record *records, size_t n)
{
	bool needs_range;
	const struct loaded_range *range = ranges_find(&sym->modules.ranges, records, &needs_range);

	if (!range || sym->modules.options->lines)
		return 0;

	struct module *module = modules_get(&sym->modules, STR(""));
	size_t named = module->binary ? name_plain(module, range, records, n, &sym->named) : 0;

	if (named && records->kind == RECORD_ARC)
		note_calls(sym, module->binary);
	return named;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);
	int rc = 0;

	for (size_t i = 0, named; !rc && i < n; i += MAX(named, 1)) {
		named = try_plain(sym, records + i, n - i);
		rc = named ? sink_records(sym->modules.next, sym->named.records, named, err)
			   : take_record(sink, &records[i], err);
	}
	return rc;
}

static int take_note(struct sink *sink, struct str line, struct error *err)
{
	return modules_take_note(&container_of(sink, struct symbolizer, intake)->modules, line,
				 err);
}

struct symbolizer *symbolizer_create(struct search *search, const struct symbolize_options *options,
				     struct sink *next)
{
	struct symbolizer *sym = mem_zero(1, sizeof(*sym));

	sym->intake =
		(struct sink){ .record = take_record, .records = take_records, .note = take_note };
	sym->worker = (struct sink){ .record = take_held, .records = take_all_held };
	sym->modules = (struct modules){ .search = search, .options = options, .next = next };
	return sym;
}

struct sink *symbolizer_sink(struct symbolizer *sym)
{
	return &sym->intake;
}

int symbolizer_finish(struct symbolizer *sym, struct error *err)
{
	if (release(sym, &sym->batch, err) < 0 || release(sym, &sym->unplaced, err) < 0 ||
	    modules_finish(&sym->modules, err) < 0)
		return -1;
	sym->samples += sym->named.samples;
	if (sym->in_wide_bins * 100 > sym->samples * DOUBTFUL_PERCENT)
		error_warn(
			err,
			"%.0f%% of the samples are in bins of up to %" PRIu64
			" bytes that several functions share; they are split by size, not measured",
			100 * (double)sym->in_wide_bins / (double)sym->samples, sym->widest_bin);
	if (sym->threaded)
		error_warn(
			err,
			"%s uses threads, and glibc drops calls that they make at the same time; "
			"call counts may be low",
			sym->threaded->path);
	return 0;
}

void symbolizer_destroy(struct symbolizer *sym)
{
	modules_free(&sym->modules);
	output_free(&sym->batch);
	output_free(&sym->unplaced);
	vec_free(&sym->pieces.list);
	vec_free(&sym->frames);
	free(sym);
}
