#include "symbolize/gmon_batch.h"

#include "binary/function_names.h"
#include "symbolize/mcount_check.h"

struct gmon_batch {
	struct namer *namer;
	struct module *program;
	struct symtab *tab;
	struct loaded_range range;
	struct record records[RECORD_BATCH];
	struct frame frames[4 * RECORD_BATCH]; /* an arc may gain a tail call, and have a label */
};

/* Whether @frame is just an address, and one in the batch's range. */
ALWAYS_INLINE bool is_bare(const struct gmon_batch *batch, const struct frame *frame)
{
	return frame_may_be_loaded(frame) && frame->role == FRAME_RECORDED &&
	       !(frame->function.len | frame->file.len | frame->line) &&
	       range_holds(&batch->range, frame->address);
}

/* Whether @rec is of @kind and has @depth frames, apart from one label such as its rank's. */
ALWAYS_INLINE bool has_shape(const struct record *rec, enum record_kind kind, size_t depth)
{
	return rec->kind == kind &&
	       (rec->depth == depth ||
		(rec->depth == depth + 1 && rec->frames[depth].role == FRAME_LABEL));
}

/* Make @to a copy of @rec with the frames from @start to @end, and any label. Returns their end. */
ALWAYS_INLINE struct frame *put_record(struct record *to, const struct record *rec,
				       const struct frame *start, struct frame *end)
{
	if (rec->frames[rec->depth - 1].role == FRAME_LABEL)
		*end++ = rec->frames[rec->depth - 1];
	*to = *rec;
	to->frames = start;
	to->depth = (size_t)(end - start);
	to->shared = 0;
	return end;
}

/* Make @to a frame of the function in the span numbered @span. */
ALWAYS_INLINE void put_frame(struct gmon_batch *batch, struct frame *to, uint64_t address,
			     uint64_t size, uint32_t span)
{
	to->module = batch->program->name;
	to->function = stream_name(&batch->namer->names,
				   symtab_name(batch->tab, symtab_function(batch->tab, span)));
	to->file = STR("");
	to->address = address;
	to->size = size;
	to->line = 0;
	to->address_kind = ADDRESS_LINKED;
	to->role = FRAME_RECORDED;
}

static int name_bins(struct gmon_batch *batch, const struct record *records, size_t n)
{
	struct libraries *libraries = batch->program->libraries;
	uint64_t bias = batch->range.bias;
	uint32_t spans[RECORD_BATCH];
	struct span span = {};
	struct frame *to = batch->frames;
	size_t bins = 0;

	for (; bins < n && has_shape(&records[bins], RECORD_SAMPLE, 1); bins++) {
		const struct frame *bin = records[bins].frames;

		spans_find_again(&batch->tab->spans, &span, bin->address - bias);
		if (!is_bare(batch, bin) || span.id == NO_ID ||
		    bin->size > span.end - (bin->address - bias))
			break;
		spans[bins] = span.id;
	}
	if (!bins)
		return 0;
	symtab_prefetch(batch->tab, spans, bins);
	for (size_t i = 0; i < bins; i++) {
		put_frame(batch, to, records[i].frames->address - bias, records[i].frames->size,
			  spans[i]);
		to = put_record(&batch->records[i], &records[i], to, to + 1);
		batch->namer->samples += records[i].count;
		if (libraries)
			libraries_note_sampled(libraries, symtab_function(batch->tab, spans[i]));
	}
	return (int)bins;
}

static int name_arcs(struct gmon_batch *batch, const struct record *records, size_t n,
		     struct error *err)
{
	const struct module *program = batch->program;
	uint64_t entries[RECORD_BATCH], sites[RECORD_BATCH];
	uint32_t callees[RECORD_BATCH];
	struct frame *to = batch->frames;
	struct span caller = {};
	size_t arcs = 0;

	for (; arcs < n && has_shape(&records[arcs], RECORD_ARC, 2); arcs++) {
		const struct frame *frames = records[arcs].frames;

		if (!is_bare(batch, &frames[0]) || !is_bare(batch, &frames[1]))
			break;
		entries[arcs] = frames[0].address - batch->range.bias;
		sites[arcs] = frames[1].address - batch->range.bias;
		callsites_prefetch(program->callsites, sites[arcs]);
	}
	if (!arcs)
		return 0;
	symtab_spans_at(batch->tab, entries, arcs, callees);
	symtab_prefetch(batch->tab, callees, arcs);
	for (size_t i = 0; i < arcs; i++) {
		const struct frame *frames = records[i].frames;
		struct symbol *callee = symtab_function(batch->tab, callees[i]);
		struct callsite call = callsites_resolve(program->callsites, callee, sites[i],
							 MAX(frames[1].size, 1));

		if (program->checks_mcount && is_glibc_arc(&records[i], program->binary) &&
		    mcount_check(program->binary, callee, entries[i], err) < 0)
			return -1;

		const struct frame *start = to;

		put_frame(batch, to++, entries[i], frames[0].size, callees[i]);
		if (call.tail) {
			put_frame(batch, to, call.jump, 0,
				  spans_find(&batch->tab->spans, call.jump).id);
			to++->role = FRAME_TAIL;
		}
		put_frame(batch, to++, sites[i], frames[1].size,
			  spans_find_again(&batch->tab->spans, &caller, call.call).id);
		to = put_record(&batch->records[i], &records[i], start, to);
	}
	namer_note_calls(batch->namer, program->binary);
	return (int)arcs;
}

int gmon_batch_put(struct namer *namer, struct module *program, struct loaded_range range,
		   const struct record *records, size_t n, struct error *err)
{
	struct gmon_batch batch;

	/* The arrays are large, and so are not zeroed. */
	batch.namer = namer;
	batch.program = program;
	batch.tab = &program->binary->symtab;
	batch.range = range;

	int named = records->kind == RECORD_SAMPLE ? name_bins(&batch, records, n)
						   : name_arcs(&batch, records, n, err);

	if (named > 0 && (namer_flush(namer, err) < 0 ||
			  sink_records(namer->modules.next, batch.records, (size_t)named, err) < 0))
		return -1;
	return named;
}
