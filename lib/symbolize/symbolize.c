/*
 * Most records go straight to the namer. Two kinds wait:
 *
 * - After sort, a '#' line may come behind the records that need it. A record that cannot be read
 *   without such a line waits until the end, added up with its equals.
 * - Records wait in a short queue while the slow work that they need is gathered, to be done in
 *   parallel: reading compilation units, and demangling the names in a large C++ gmon file.
 */
#include "symbolize/symbolize.h"

#include "stream/tally.h"
#include "symbolize/gmon_batch.h"
#include "symbolize/record_queue.h"
#include "symbolize/site.h"

/* A program with fewer bytes of mangled names is not worth starting threads for. */
#define MANY_MANGLED_BYTES (128 << 10)

struct symbolizer {
	struct sink intake;
	struct sink ready; /* takes records that need no more facts */
	struct namer namer;
	struct tally awaiting_facts;
	struct record_queue queue;
	/* The least and greatest address of the main program that went on with no histogram. */
	uint64_t unbiased_low, unbiased_high;
};

static uint64_t bias_of(const struct symbolizer *sym, const struct record *rec)
{
	bool has_program_frame;
	const struct loaded_range *range =
		ranges_find(&sym->namer.modules.ranges, rec, &has_program_frame);

	return range ? range->bias : 0;
}

/* The program of a gmon file if demangling will be much of the work; otherwise null. */
static struct binary *heavily_mangled_program(struct symbolizer *sym)
{
	struct modules *modules = &sym->namer.modules;
	struct binary *binary =
		modules->ranges.list.n ? modules_get(modules, STR(""))->binary : nullptr;

	return binary && binary->symtab.mangled_bytes >= MANY_MANGLED_BYTES ? binary : nullptr;
}

/* Decode the call sites of the queued arcs ahead of need. The answers are cached. */
static void decode_call_sites(void *context)
{
	struct symbolizer *sym = context;
	struct module *program = modules_get(&sym->namer.modules, STR(""));

	vec_each(rec, &sym->queue.records) {
		if (rec->kind != RECORD_ARC || !frame_may_be_loaded(&rec->frames[1]))
			continue;

		uint64_t bias = bias_of(sym, rec);

		callsites_resolve(program->callsites,
				  function_at(program, rec->frames[0].address - bias),
				  rec->frames[1].address - bias, MAX(rec->frames[1].size, 1));
	}
}

/* Name the functions of @program that the queued records start with. */
static void prepare_names(struct symbolizer *sym, struct binary *program)
{
	bool *wanted = mem_zero(program->symtab.symbols.n, sizeof(*wanted));

	vec_each(rec, &sym->queue.records) {
		const struct symbol *function = symtab_function_at(
			&program->symtab, rec->frames->address - bias_of(sym, rec));

		if (function && frame_may_be_loaded(rec->frames))
			wanted[function->function] = true;
	}
	stream_names_prepare(&sym->namer.names, &program->symtab, wanted, decode_call_sites, sym);
	free(wanted);
}

/* How many of the @n records, from the first, the short cut for gmon files has passed on; or -1. */
static int try_gmon_batch(struct symbolizer *sym, const struct record *records, size_t n,
			  struct error *err)
{
	struct modules *modules = &sym->namer.modules;
	bool has_program_frame;

	if (modules->options->lines || !modules->ranges.list.n)
		return 0;

	const struct loaded_range *range =
		ranges_find(&modules->ranges, records, &has_program_frame);
	struct module *program = modules_get(modules, STR(""));

	return range && program->binary ? gmon_batch_put(&sym->namer, program, *range, records,
							 MIN(n, RECORD_BATCH), err)
					: 0;
}

static int drain_queue(struct symbolizer *sym, struct error *err)
{
	struct binary *program = heavily_mangled_program(sym);

	record_queue_seal(&sym->queue);
	if (program)
		prepare_names(sym, program);
	for (size_t i = 0, n = sym->queue.records.n; i < n;) {
		const struct record *rec = &sym->queue.records.v[i];
		int done = try_gmon_batch(sym, rec, n - i, err);

		if (done < 0 || (!done && namer_put(&sym->namer, rec, bias_of(sym, rec), err) < 0))
			return -1;
		i += (size_t)MAX(done, 1);
	}
	if (namer_flush(&sym->namer, err) < 0)
		return -1;
	record_queue_clear(&sym->queue);
	return 0;
}

static int put_or_queue(struct symbolizer *sym, const struct record *rec, uint64_t bias,
			struct error *err)
{
	struct record_queue *queue = &sym->queue;
	struct namer *namer = &sym->namer;
	int waits = 0;

	if (namer->modules.options->lines) {
		size_t known = record_shared_frames(rec, namer->last);

		waits = namer_want_lines(namer, rec, rec->depth - known, bias, err);
	}
	if (waits < 0)
		return -1;
	if (!waits && !queue->records.n && !heavily_mangled_program(sym))
		return namer_put(namer, rec, bias, err);
	record_queue_add(queue, rec);
	return queue->frames.n < QUEUE_FRAMES ? 0 : drain_queue(sym, err);
}

static int take_ready(struct sink *sink, const struct record *rec, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, ready);

	return put_or_queue(sym, rec, bias_of(sym, rec), err) < 0 ? -1
								  : namer_flush(&sym->namer, err);
}

/* Whether some offset in @rec is of a module whose build id may yet come. */
static bool lacks_module_facts(struct symbolizer *sym, const struct record *rec)
{
	size_t n = rec->depth - record_shared_frames(rec, sym->namer.last);

	for (const struct frame *frame = rec->frames; frame < rec->frames + n; frame++) {
		if (frame->address_kind == ADDRESS_OFFSET &&
		    !modules_get(&sym->namer.modules, frame->module)->has_facts)
			return true;
	}
	return false;
}

/*
 * Whether @rec, which is in no histogram's range, can do without one: 1 if its address is in the
 * main program's code as linked, 0 if not, or -1. Among several binaries, the histogram of an
 * LD_PROFILE file may yet choose another as the main program.
 */
static int needs_no_bias(struct symbolizer *sym, const struct record *rec, struct error *err)
{
	struct modules *modules = &sym->namer.modules;
	struct module *program = modules_get(modules, STR(""));
	const struct frame *frame = rec->frames;

	while (!frame_may_be_loaded(frame))
		frame++;
	if (!program->searched) {
		if (modules->search->binaries.n > 1)
			return 0;
		program->came_named = frame->function.len;
		if (module_open(modules, program, err) < 0)
			return -1;
	}
	if (!program->binary || !binary_has_code_at(program->binary, frame->address))
		return 0;
	sym->unbiased_low = MIN(sym->unbiased_low, frame->address);
	sym->unbiased_high = MAX(sym->unbiased_high, frame->address);
	return 1;
}

static int route(struct symbolizer *sym, const struct record *rec, struct error *err)
{
	bool has_program_frame;
	const struct loaded_range *range =
		ranges_find(&sym->namer.modules.ranges, rec, &has_program_frame);
	int ready = has_program_frame && !range ? needs_no_bias(sym, rec, err) : 1;

	if (ready < 0)
		return -1;
	if (!ready || lacks_module_facts(sym, rec))
		return sink_record(&sym->awaiting_facts.sink, rec, err);
	return put_or_queue(sym, rec, range ? range->bias : 0, err);
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);

	for (size_t i = 0; i < n;) {
		int done = heavily_mangled_program(sym)
				   ? 0
				   : try_gmon_batch(sym, records + i, n - i, err);

		if (done < 0 || (!done && route(sym, &records[i], err) < 0))
			return -1;
		i += (size_t)MAX(done, 1);
	}
	return namer_flush(&sym->namer, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct symbolizer *sym = container_of(sink, struct symbolizer, intake);

	if (modules_take_fact(&sym->namer.modules, fact, err) < 0)
		return -1;
	if (fact->kind != FACT_HISTOGRAM || sym->unbiased_low > sym->unbiased_high)
		return 0;
	vec_each(range, &sym->namer.modules.ranges.list) {
		if (range->bias && range->low <= sym->unbiased_high &&
		    sym->unbiased_low < range->high)
			return error_set(err,
					 "this #histogram line moves addresses that came before "
					 "it; put the '#' lines first");
	}
	return 0;
}

struct symbolizer *symbolizer_create(struct search *search, const struct symbolize_options *options,
				     struct sink *next)
{
	struct symbolizer *sym = mem_zero(1, sizeof(*sym));

	sym->intake = (struct sink){ .records = take_records, .fact = take_fact };
	sym->ready = (struct sink){ .record = take_ready };
	sym->namer.modules = (struct modules){ .search = search, .options = options, .next = next };
	sym->unbiased_low = UINT64_MAX;
	tally_init(&sym->awaiting_facts);
	return sym;
}

struct sink *symbolizer_sink(struct symbolizer *sym)
{
	return &sym->intake;
}

int symbolizer_finish(struct symbolizer *sym, struct error *err)
{
	if (tally_emit(&sym->awaiting_facts, &sym->ready, err) < 0 || drain_queue(sym, err) < 0 ||
	    modules_finish(&sym->namer.modules, err) < 0)
		return -1;
	namer_explain(&sym->namer, err);
	return 0;
}

void symbolizer_destroy(struct symbolizer *sym)
{
	namer_free(&sym->namer);
	tally_free(&sym->awaiting_facts);
	record_queue_free(&sym->queue);
	free(sym);
}
