#include "symbolize/namer.h"

#include <inttypes.h>

#include "binary/function_names.h"
#include "symbolize/mcount_check.h"
#include "symbolize/site.h"

enum {
	WIDE_BIN = 16,
	DOUBTFUL_PERCENT = 5,
};

/* Append a copy of @frame that has the module and the address of @site. */
static struct frame *put_copy(struct namer *namer, const struct site *site,
			      const struct frame *frame)
{
	vec_add(&namer->frames, *frame);

	struct frame *copy = vec_last(&namer->frames);

	copy->module = site->module_name;
	if (site->is_linked) {
		copy->address = site->address;
		copy->address_kind = ADDRESS_LINKED;
	}
	return copy;
}

/* Append a frame for each call that was inlined at @place, and move @place out of them. */
static void put_inlined(struct namer *namer, const struct site *site, struct place *place)
{
	while (place->call != NO_ID) {
		struct frame *frame = put_copy(namer, site,
					       &(struct frame){ .file = place->file,
								.line = place->line,
								.role = FRAME_INLINE });

		frame->function =
			stream_name(&namer->names, lines_step_out(site->module->lines, place));
		/* Drop it if it has no name, as when a dwz file is missing. */
		namer->frames.n -= !has_function(frame);
	}
}

/* Append @site's frame, in @function at @place. It keeps what the binary cannot supply. */
static struct frame *put_named(struct namer *namer, const struct site *site,
			       struct symbol *function, const struct place *place)
{
	struct frame *frame = put_copy(namer, site, site->frame);

	if (function || !frame->function.len)
		frame->function = stream_name(&namer->names,
					      symtab_name(&site->module->binary->symtab, function));
	if (place->file.len || function) {
		frame->file = place->file;
		frame->line = place->line;
	}
	return frame;
}

/* Append the frames of @site, whose code is at @address. */
static struct symbol *put_site(struct namer *namer, const struct site *site, uint64_t address)
{
	struct symbol *function = function_at(site->module, address);
	struct place place = place_of(site->module->lines, address);

	put_inlined(namer, site, &place);
	put_named(namer, site, function, &place);
	return function;
}

/* Append the frames from @added up to @site's own, with the functions that they came with. */
static void put_unchanged(struct namer *namer, const struct site *site, const struct frame *added)
{
	bool demangle = !namer->modules.search->options.raw_names;

	for (; added <= site->frame; added++) {
		struct site same = *site;

		/* A tail frame has an address of its own, and an inline frame may have none. */
		same.is_linked &= added->address_kind == site->frame->address_kind &&
				  added->address == site->frame->address;
		if (!str_eq(added->module, site->frame->module))
			same.module_name = added->module;

		struct frame *frame = put_copy(namer, &same, added);

		if (demangle && frame->role != FRAME_LABEL)
			frame->function = stream_name_demangled(&namer->names, frame->function);
	}
	if (!site->frame->function.len && site->frame->role != FRAME_LABEL) {
		struct module *module = modules_get(&namer->modules, site->frame->module);

		if (module->keeps_offsets)
			module->missing =
				"its addresses are those of one boot; -k names its kallsyms";
		module->lost_names |= module->missing != nullptr;
		vec_last(&namer->frames)->function = UNKNOWN_FUNCTION;
	}
}

void namer_note_calls(struct namer *namer, const struct binary *binary)
{
	if (binary->threads && binary->glibc_profiling)
		namer->threaded = binary;
	if (binary_is_debug_file(binary))
		namer->codeless = binary;
}

/* Append an arc's callee. Calls count on the line that their function starts at. */
static struct symbol *put_callee(struct namer *namer, const struct site *site)
{
	struct symbol *callee = function_at(site->module, site->address);
	struct place place =
		place_of(site->module->lines, callee ? callee->address : site->address);

	while (place.call != NO_ID)
		lines_step_out(site->module->lines, &place);
	put_named(namer, site, callee, &place);
	namer_note_calls(namer, site->module->binary);
	return callee;
}

/* The callee, which is the first frame, lies outside the program. The call site may name it. */
static void name_library_callee(struct namer *namer, const struct site *caller)
{
	struct frame *callee = &namer->frames.v[namer->first_frame];
	struct call calls[CALLSITE_WIDEST];

	if (has_function(callee) || binary_section_at(caller->module->binary, callee->address))
		return;

	size_t n = callsites_list(caller->module->callsites, caller->address,
				  MAX(caller->frame->size, 1), calls);
	struct str name =
		libraries_name_callee(caller->module->libraries, calls, n, callee->address);

	if (name.len)
		callee->function = stream_name(&namer->names, name);
}

static void put_caller(struct namer *namer, const struct site *site, const struct symbol *callee)
{
	struct callsite call = callsites_resolve(site->module->callsites, callee, site->address,
						 MAX(site->frame->size, 1));

	if (!callee && site->module->libraries)
		name_library_callee(namer, site);
	if (call.tail) {
		struct site jump = { &(struct frame){ .role = FRAME_TAIL }, site->module_name,
				     site->module, call.jump, true };

		put_site(namer, &jump, call.jump);
	}
	put_site(namer, site, call.call);
}

/* Whether an earlier pass, or the profiler, put @frame in front of a recorded frame of @rec. */
static bool is_added(const struct record *rec, const struct frame *frame)
{
	return (frame->role == FRAME_INLINE || frame->role == FRAME_TAIL) &&
	       frame + 1 < rec->frames + rec->depth && frame[1].role != FRAME_LABEL;
}

/* Locate the first frame from @from on that is not an added one. */
static int locate_next(struct namer *namer, const struct record *rec, const struct frame *from,
		       uint64_t bias, struct site *site, struct error *err)
{
	while (is_added(rec, from))
		from++;
	return site_locate(&namer->modules, &namer->names, rec, from, bias, site, err);
}

int namer_flush(struct namer *namer, struct error *err)
{
	const struct frame *frames = namer->frames.v;
	size_t n = namer->n_records;

	for (size_t i = 0; i < n; i++) {
		namer->records[i].frames = frames;
		frames += namer->records[i].depth;
	}
	namer->n_records = namer->frames.n = namer->first_frame = 0;
	namer->last = nullptr;
	if (stream_names_send(&namer->names, namer->modules.next, err) < 0)
		return -1;
	return n ? sink_records(namer->modules.next, namer->records, n, err) : 0;
}

/* How many of @rec's outermost frames have been named already, for the last record. */
static size_t count_reusable(const struct namer *namer, const struct record *rec, size_t most,
			     uint64_t bias)
{
	if (bias != namer->last_bias)
		return 0;

	size_t n = record_shared_frames(rec, namer->last);

	n = MIN(n, most);
	while (n && (!namer->made_of.v[n] || is_added(rec, &rec->frames[rec->depth - n - 1])))
		n--;
	return n;
}

/* Append the frames of a stack from @next on. Sets *@shared to how many are the last record's. */
static int put_callers(struct namer *namer, const struct record *rec, const struct frame *next,
		       uint64_t bias, size_t *shared, struct error *err)
{
	const struct frame *end = rec->frames + rec->depth;
	size_t reused = count_reusable(namer, rec, (size_t)(end - next), bias);
	struct site site;

	vec_extend(&namer->made_of, rec->depth + 1);

	size_t *made_of = namer->made_of.v, copied = *shared = made_of[reused];

	/* Until the end is known, made_of[] holds where the frames start. */
	memset(made_of + reused + 1, 0, (rec->depth - reused) * sizeof(*made_of));
	for (; next < end - reused; next = site.frame + 1) {
		made_of[end - next] = namer->frames.n;
		if (locate_next(namer, rec, next, bias, &site, err) < 0)
			return -1;
		/* A return address lies after its call, perhaps in the next function. */
		if (site.module)
			put_site(namer, &site, site.address - (site.address > 0));
		else
			put_unchanged(namer, &site, next);
	}
	vec_reserve(&namer->frames, namer->frames.n + copied);
	memcpy(namer->frames.v + namer->frames.n, namer->frames.v + namer->first_frame - copied,
	       copied * sizeof(struct frame));
	namer->frames.n += copied;
	for (size_t n = reused + 1; n <= rec->depth; n++)
		made_of[n] = made_of[n] ? namer->frames.n - made_of[n] : 0;
	return 0;
}

/* Append the frames of @rec from @next on, and add it to the batch with the count of @part. */
static int finish_record(struct namer *namer, const struct record *rec, const struct frame *next,
			 const struct record *part, uint64_t bias, struct error *err)
{
	bool has_callers = next < rec->frames + rec->depth;
	struct record *out = &namer->records[namer->n_records];

	*out = *part;
	out->shared = 0;
	if (has_callers && put_callers(namer, rec, next, bias, &out->shared, err) < 0)
		return -1;
	out->depth = namer->frames.n - namer->first_frame;
	namer->first_frame = namer->frames.n;
	namer->last = has_callers ? rec : nullptr;
	namer->last_bias = bias;
	return ++namer->n_records == RECORD_BATCH ? namer_flush(namer, err) : 0;
}

static void note_sampled(const struct site *site, const struct symbol *function)
{
	if (function && site->module->libraries)
		libraries_note_sampled(site->module->libraries, function);
}

/* Pass on a record for each function and line in @bin, with its share of the count. */
static int share_bin(struct namer *namer, const struct record *rec, const struct site *bin,
		     uint64_t bias, struct error *err)
{
	struct bin_parts *parts = &namer->parts;
	uint64_t size = bin->frame->size;

	bin_split(parts, bin->module->binary, bin->module->lines, bin->address, size);
	if (size > WIDE_BIN && parts->list.v->function != vec_last(&parts->list)->function) {
		namer->in_wide_bins += rec->count;
		namer->widest_bin = MAX(namer->widest_bin, size);
	}

	struct share share = { .count = rec->count, .weight = parts->size };
	count_t given = 0;

	vec_each(part, &parts->list) {
		struct record shared = record_part(rec, share_next(&share, part->size), &given);
		struct site site = *bin;

		if (!shared.count && rec->count)
			continue;
		site.address = part->address;
		put_inlined(namer, &site, &part->place);
		put_named(namer, &site, part->function, &part->place)->size = part->size;
		note_sampled(bin, part->function);
		bin->module->unnamed += part->function ? 0 : shared.count;
		if (finish_record(namer, rec, bin->frame + 1, &shared, bias, err) < 0)
			return -1;
	}
	return 0;
}

static int put_arc(struct namer *namer, const struct record *rec, const struct site *first,
		   uint64_t bias, struct error *err)
{
	const struct frame *next = first->frame + 1;
	struct symbol *callee = nullptr;
	struct site caller;

	if (first->module)
		callee = put_callee(namer, first);
	else
		put_unchanged(namer, first, rec->frames);
	if (first->module && first->module->checks_mcount &&
	    is_glibc_arc(rec, first->module->binary) &&
	    mcount_check(first->module->binary, callee, first->address, err) < 0)
		return -1;
	if (next == rec->frames + rec->depth)
		return finish_record(namer, rec, next, rec, bias, err);
	if (locate_next(namer, rec, next, bias, &caller, err) < 0)
		return -1;
	if (caller.module)
		put_caller(namer, &caller, caller.module == first->module ? callee : nullptr);
	else
		put_unchanged(namer, &caller, next);
	return finish_record(namer, rec, caller.frame + 1, rec, bias, err);
}

int namer_put(struct namer *namer, const struct record *rec, uint64_t bias, struct error *err)
{
	struct site first;

	if (locate_next(namer, rec, rec->frames, bias, &first, err) < 0)
		return -1;
	if (rec->kind == RECORD_ARC)
		return put_arc(namer, rec, &first, bias, err);
	if (rec->kind == RECORD_SAMPLE)
		namer->samples += rec->count;
	if (!first.module)
		put_unchanged(namer, &first, rec->frames);
	else if (rec->kind == RECORD_SAMPLE && first.frame->size > 1)
		return share_bin(namer, rec, &first, bias, err);
	else if (!put_site(namer, &first, first.address) && rec->kind == RECORD_SAMPLE)
		first.module->unnamed += rec->count;
	return finish_record(namer, rec, first.frame + 1, rec, bias, err);
}

int namer_want_lines(struct namer *namer, const struct record *rec, size_t n, uint64_t bias,
		     struct error *err)
{
	bool waits = false;

	for (size_t i = 0; i < n; i++) {
		struct site site;

		if (rec->frames[i].role == FRAME_INLINE)
			continue;
		if (site_locate(&namer->modules, &namer->names, rec, &rec->frames[i], bias, &site,
				err) < 0)
			return -1;
		if (site.module && site.module->lines)
			waits |= lines_want(site.module->lines, site.address);
	}
	return waits;
}

void namer_explain(const struct namer *namer, const struct error *err)
{
	vec_each(module, &namer->modules.list) {
		const struct binary *binary = (*module)->binary;

		if ((*module)->unnamed * 100 > namer->samples * DOUBTFUL_PERCENT &&
		    binary->is_stripped && !binary->debug_problem)
			error_warn(
				err,
				"%s is stripped and has no debug file, so some of its samples are [unknown]",
				binary->path);
	}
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
	vec_free(&namer->parts.list);
	vec_free(&namer->frames);
	vec_free(&namer->made_of);
	stream_names_free(&namer->names);
}
