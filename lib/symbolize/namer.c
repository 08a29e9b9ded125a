#include "symbolize/namer.h"

#include <inttypes.h>

#include "binary/unique.h"

enum {
	WIDE_BIN = 16,
	DOUBTFUL_PERCENT = 5,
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
static bool is_of_another_program(const struct namer *namer, const struct frame *frame,
				  struct binary *binary)
{
	struct symtab *tab = &binary->symtab;

	return !frame->module.len && frame->function.len && frame->size == 1 &&
	       !namer->modules.ranges.list.n && !str_eq(frame->function, UNKNOWN_FUNCTION) &&
	       binary->machine &&
	       !symtab_is_called(tab, symtab_function_at(tab, frame->address), frame->function);
}

static int locate(struct namer *namer, const struct frame *frame, uint64_t shift, struct site *site,
		  struct error *err)
{
	site->frame = *frame;
	site->module = NULL;
	if (!has_address(frame))
		return 0;

	struct module *module = modules_get(&namer->modules, frame->module);

	if (!module->searched && module_open(&namer->modules, module, err) < 0)
		return -1;
	if (module->binary && frame == namer->lone_sample &&
	    is_of_another_program(namer, frame, module->binary)) {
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
static void put_frames(struct namer *namer, const struct site *site, struct symbol *function,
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
			vec_add(&namer->frames, inlined);
	}
	frame.function = symtab_name(&site->module->binary->symtab, function);
	frame.file = place.file;
	frame.line = place.line;
	vec_add(&namer->frames, frame);
}

static struct symbol *function_at(const struct site *site, uint64_t address)
{
	return symtab_function_at(&site->module->binary->symtab, address);
}

static void put_site(struct namer *namer, const struct site *site, uint64_t address)
{
	put_frames(namer, site, function_at(site, address), place_of(site->module->lines, address),
		   true);
}

/* A frame with no binary keeps what it came with, and so do the added frames before it. */
static void put_unresolved(struct namer *namer, const struct frame *added,
			   const struct frame *frame, struct site *site)
{
	for (; added < frame; added++)
		vec_add(&namer->frames, *added);
	if (!frame->function.len && frame->role != FRAME_LABEL) {
		struct module *module = modules_get(&namer->modules, frame->module);

		module->lost_names |= module->missing != NULL;
		site->frame.function = UNKNOWN_FUNCTION;
	}
	vec_add(&namer->frames, site->frame);
}

void namer_note_calls(struct namer *namer, const struct binary *binary)
{
	if (binary->threads && binary->glibc_profiling)
		namer->threaded = binary;
	if (binary->sections.n && !binary->sections.v->bytes)
		namer->codeless = binary;
}

/* Calls count on the line that their function starts at. */
static struct symbol *put_callee(struct namer *namer, const struct site *site)
{
	struct symbol *callee = function_at(site, site->frame.address);
	struct lines *lines = site->module->lines;

	put_frames(namer, site, callee,
		   lines && callee ? lines_at_entry(lines, callee)
				   : place_of(lines, site->frame.address),
		   false);
	namer_note_calls(namer, site->module->binary);
	return callee;
}

static void put_caller(struct namer *namer, const struct site *site, const struct symbol *callee)
{
	struct callsite call = callsites_settle(site->module->callsites, callee,
						site->frame.address, MAX(site->frame.size, 1));

	if (call.tail) {
		struct site jump = { frame_at(site->frame.module, call.jump, 0), site->module };

		jump.frame.role = FRAME_TAIL;
		put_site(namer, &jump, call.jump);
	}
	put_site(namer, site, call.call);
}

/* A return address lies after its call; but where the kernel was entered, no call was made. */
static uint64_t code_address(const struct site *site, const struct site *inner)
{
	bool interrupted = str_eq(inner->frame.module, STR("[kernel]")) &&
			   !str_eq(site->frame.module, STR("[kernel]"));

	return site->frame.address - (site->frame.address && !interrupted);
}

/* Symbolize @rec into namer->frames. If @piece is given, it stands for the first recorded frame. */
static int put_record(struct namer *namer, const struct record *rec, uint64_t shift,
		      const struct piece *piece, struct error *err)
{
	const struct frame *added = rec->frames, *end = rec->frames + rec->depth;
	const struct symbol *callee = NULL;
	struct site sites[2];
	size_t n = 0;

	namer->frames.n = 0;
	for (const struct frame *frame = rec->frames; frame < end; frame++) {
		struct site *site = &sites[n % 2], *inner = &sites[(n + 1) % 2];

		if (is_added(frame) && frame + 1 < end && frame[1].role != FRAME_LABEL)
			continue;
		if (locate(namer, frame, shift, site, err) < 0)
			return -1;
		if (!site->module) {
			put_unresolved(namer, added, frame, site);
		} else if (!n && piece) {
			site->frame.address = piece->address;
			site->frame.size = piece->size;
			put_frames(namer, site, piece->function, piece->place, true);
		} else if (rec->kind == RECORD_ARC && !n) {
			callee = put_callee(namer, site);
		} else if (rec->kind == RECORD_ARC && n == 1) {
			put_caller(namer, site, inner->module == site->module ? callee : NULL);
		} else {
			put_site(namer, site, n ? code_address(site, inner) : site->frame.address);
		}
		added = frame + 1;
		n++;
	}
	return 0;
}

static int emit(struct namer *namer, struct record out, struct error *err)
{
	out.frames = namer->frames.v;
	out.depth = namer->frames.n;
	return sink_record(namer->modules.next, &out, err);
}

static int share_bin(struct namer *namer, const struct record *rec, uint64_t shift,
		     const struct site *bin, struct error *err)
{
	struct pieces *pieces = &namer->pieces;

	pieces_cut(pieces, bin->module->binary, bin->module->lines, bin->frame.address,
		   bin->frame.size);
	if (bin->frame.size > WIDE_BIN &&
	    pieces->list.v->function != vec_last(&pieces->list)->function) {
		namer->in_wide_bins += rec->count;
		namer->widest_bin = MAX(namer->widest_bin, bin->frame.size);
	}

	struct share share = { .count = rec->count, .weight = pieces->size };
	count_t given = 0;

	vec_each(piece, &pieces->list) {
		count_t count = share_next(&share, piece->size);

		if ((count || !rec->count) &&
		    (put_record(namer, rec, shift, piece, err) < 0 ||
		     emit(namer, record_part(rec, count, &given), err) < 0))
			return -1;
	}
	return 0;
}

int namer_put(struct namer *namer, const struct record *rec, const struct loaded_range *range,
	      struct error *err)
{
	const struct frame *leaf = record_real_frame(rec, 0);
	uint64_t shift = range ? range->shift : 0;
	struct site bin;

	namer->lone_sample = rec->kind == RECORD_SAMPLE && !record_has_stack(rec) ? leaf : NULL;
	if (rec->kind == RECORD_SAMPLE)
		namer->samples += rec->count;
	if (rec->kind == RECORD_SAMPLE && leaf && leaf->size > 1) {
		if (locate(namer, leaf, shift, &bin, err) < 0)
			return -1;
		if (bin.module)
			return share_bin(namer, rec, shift, &bin, err);
	}
	return put_record(namer, rec, shift, NULL, err) < 0 ? -1 : emit(namer, *rec, err);
}

int namer_want_lines(struct namer *namer, const struct record *rec,
		     const struct loaded_range *range, struct error *err)
{
	for (size_t i = 0; i < rec->depth; i++) {
		struct site site;

		if (locate(namer, &rec->frames[i], range ? range->shift : 0, &site, err) < 0)
			return -1;
		if (site.module && site.module->lines)
			lines_want(site.module->lines, site.frame.address);
	}
	return 0;
}

void namer_explain(const struct namer *namer, const struct error *err)
{
	if (namer->in_wide_bins * 100 > namer->samples * DOUBTFUL_PERCENT)
		error_warn(
			err,
			"%.0f%% of the samples are in bins of up to %" PRIu64
			" bytes that several functions share; they are split by size, not measured",
			100 * (double)namer->in_wide_bins / (double)namer->samples,
			namer->widest_bin);
	if (namer->codeless)
		error_warn(err,
			   "%s holds no code, so calls may go to the wrong caller; "
			   "name the program in place of its debug file",
			   namer->codeless->path);
	if (namer->threaded)
		error_warn(
			err,
			"%s uses threads, and glibc drops calls that they make at the same time; "
			"call counts may be low",
			namer->threaded->path);
}

void namer_free(struct namer *namer)
{
	modules_free(&namer->modules);
	vec_free(&namer->pieces.list);
	vec_free(&namer->frames);
}
