/*
 * Records go straight through, but for two kinds that are held as text. A "#" line may stand
 * anywhere, so a record waits for the one that says how to read its addresses. And with lines,
 * records wait in batches, so that the units they hit can be read in parallel.
 */
#include "symbolize/symbolize.h"

#include "stream/reader.h"
#include "stream/writer.h"
#include "symbolize/namer.h"
#include "symbolize/plain.h"

#define BATCH_SIZE (32 << 20)

struct symbolizer {
	struct sink intake, worker;
	struct namer namer;
	struct output batch, unplaced;
	struct named_batch named;
};

static int take_held(struct sink *sink, const struct record *rec, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, worker);
	bool needed;

	return namer_put(&sym->namer, rec, ranges_find(&sym->namer.modules.ranges, rec, &needed),
			 err);
}

/* Fetch the records' functions, which lie all over memory, before they are needed. */
static int take_all_held(struct sink *sink, const struct record *records, size_t n,
			 struct error *err)
{
	const struct module *module =
		container_of(sink, struct symbolizer, worker)->namer.modules.last;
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

/* Whether some offset in @rec is of a module whose "#module" line may yet come. */
static bool lacks_facts(struct symbolizer *sym, const struct record *rec)
{
	for (const struct frame *frame = rec->frames; frame < rec->frames + rec->depth; frame++) {
		if (frame->address_kind == ADDRESS_OFFSET &&
		    !modules_get(&sym->namer.modules, frame->module)->has_facts)
			return true;
	}
	return false;
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);
	bool needs_range, lines = sym->namer.modules.options->lines;
	const struct loaded_range *range =
		ranges_find(&sym->namer.modules.ranges, rec, &needs_range);
	bool waits_for_facts = lacks_facts(sym, rec);

	if (lines && !waits_for_facts && namer_want_lines(&sym->namer, rec, range, err) < 0)
		return -1;
	if (waits_for_facts || (needs_range && !range)) {
		record_write(&sym->unplaced, rec);
		return 0;
	}
	if (!lines)
		return namer_put(&sym->namer, rec, range, err);
	record_write(&sym->batch, rec);
	return sym->batch.buffer.n < BATCH_SIZE ? 0 : release(sym, &sym->batch, err);
}

/* How many of the @n records, from the first, are in `named` by the short cut. */
static size_t try_plain(struct symbolizer *sym, const struct record *records, size_t n)
{
	bool needs_range;
	const struct loaded_range *range =
		ranges_find(&sym->namer.modules.ranges, records, &needs_range);

	if (!range || sym->namer.modules.options->lines)
		return 0;

	struct module *module = modules_get(&sym->namer.modules, STR(""));
	size_t named = module->binary ? name_plain(module, range, records, n, &sym->named) : 0;

	if (named && records->kind == RECORD_ARC)
		namer_note_calls(&sym->namer, module->binary);
	return named;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);
	int rc = 0;

	for (size_t i = 0, named; !rc && i < n; i += MAX(named, 1)) {
		named = try_plain(sym, records + i, n - i);
		rc = named ? sink_records(sym->namer.modules.next, sym->named.records, named, err)
			   : take_record(sink, &records[i], err);
	}
	return rc;
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	return modules_take_fact(&container_of(sink, struct symbolizer, intake)->namer.modules,
				 fact, err);
}

struct symbolizer *symbolizer_create(struct search *search, const struct symbolize_options *options,
				     struct sink *next)
{
	struct symbolizer *sym = mem_zero(1, sizeof(*sym));

	sym->intake =
		(struct sink){ .record = take_record, .records = take_records, .fact = take_fact };
	sym->worker = (struct sink){ .record = take_held, .records = take_all_held };
	sym->namer.modules = (struct modules){ .search = search, .options = options, .next = next };
	return sym;
}

struct sink *symbolizer_sink(struct symbolizer *sym)
{
	return &sym->intake;
}

int symbolizer_finish(struct symbolizer *sym, struct error *err)
{
	if (release(sym, &sym->batch, err) < 0 || release(sym, &sym->unplaced, err) < 0 ||
	    modules_finish(&sym->namer.modules, err) < 0)
		return -1;
	sym->namer.samples += sym->named.samples;
	namer_explain(&sym->namer, err);
	return 0;
}

void symbolizer_destroy(struct symbolizer *sym)
{
	namer_free(&sym->namer);
	output_free(&sym->batch);
	output_free(&sym->unplaced);
	free(sym);
}
