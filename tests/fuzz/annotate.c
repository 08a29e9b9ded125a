/*
 * prof-annotate. The input is a program in ELF, for which a profile is made up. Or it is a stream
 * and then, after a form feed, the source file that stands for every file in the stream.
 */
#include <elf.h>

#include "binary/open.h"
#include "fuzz.h"
#include "report/annotate/annotate.h"
#include "report/annotate/intake.h"
#include "report/ticks.h"
#include "stream/writer.h"

enum {
	MOST_SYMBOLS = 16,
};

/* A sink that gives each frame that has a source file the same one. */
struct redirect {
	struct sink sink;
	struct str file;
	VEC(struct frame) frames;
};

static int redirect_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct redirect *redirect = container_of(sink, struct redirect, sink);
	struct record changed = *rec;

	redirect->frames.n = 0;
	for (size_t i = 0; i < rec->depth; i++) {
		vec_add(&redirect->frames, rec->frames[i]);
		if (rec->frames[i].file.len)
			vec_last(&redirect->frames)->file = redirect->file;
	}
	changed.frames = redirect->frames.v;
	return sink_record(sink->next, &changed, err);
}

static void require_all_samples(const struct profile *profile, struct str table)
{
	count_t expected = 0, found = 0, count;

	vec_each(measure, &profile->measures) {
		for (size_t i = 0; i < profile->nodes.n; i++) {
			if (!module_is_ticks(node_module(profile, &profile->nodes.v[i])))
				expected += measure_cost(measure, i).samples;
		}
	}
	for (str_cut(&table, '\n'); table.len; found += count) {
		struct str row = str_cut(&table, '\n');

		str_cut(&row, '\t');
		str_cut(&row, '\t');
		require(count_parse(str_cut(&row, '\t'), &count), "a row has samples", "tsv");
	}
	require(found == expected, "every sample is in one row", "tsv");
}

static void report(struct trial *trial, struct annotate_input *input, struct selection *selection)
{
	struct annotate_options options = { .selection = selection };
	struct output out = {};
	struct error err = {};

	options.view = roll(trial, VIEW_INTERLEAVED + 1);
	options.context = roll(trial, 2) ? WHOLE_FUNCTION : roll(trial, 3);
	options.columns = roll(trial, 2) ? roll(trial, 100) : 0;
	options.min_count = roll(trial, 2);
	options.all_lines = roll(trial, 2);
	options.full_names = roll(trial, 2);
	for (options.format = ANNOTATE_TEXT; options.format <= ANNOTATE_HTML; options.format++) {
		out.buffer.n = 0;
		if (!annotate_functions(input, &options, &out, &err) &&
		    options.format == ANNOTATE_TSV)
			require_all_samples(&input->profile, output_bytes(&out));
	}
	annotate_counts(input, &options, &out, &err);
	annotate_listing(input, &options, &out, &err);
	binaries_explain(&input->binaries, &err);
	output_free(&out);
}

static void annotate(struct trial *trial, struct search *search, struct str stream,
		     struct str source)
{
	struct annotate_input input = { .binaries.search = search };
	struct selection selection = {};
	struct intake intake = { .selection = &selection, .caller_modules = &input.caller_modules };
	struct redirect redirect = { .sink.record = redirect_record, .file = source };
	struct error err = {};

	tally_init(&input.records.tally);
	profile_init(&input.profile, &(struct profile_options){ .keep_whole_names = true });
	redirect.sink.next = intake_start(&intake, search, &input.records.tally.sink);
	if (!feed(stream, &redirect.sink, &err) && !intake_finish(&intake, &err) &&
	    !records_finish(&input.records, &input.profile, &err)) {
		binaries_add_modules(&input.binaries, &input.profile, &input.records.tally.facts);
		report(trial, &input, &selection);
	}
	vec_free(&redirect.frames);
	intake_free(&intake);
	strings_free(&input.caller_modules);
	binaries_free(&input.binaries);
	profile_free(&input.profile);
	records_free(&input.records);
	selection_free(&selection);
}

/* A bin, calls, and block counts at some of the first addresses of @symbol. */
static void profile_symbol(struct trial *trial, const struct symbol *symbol, struct output *text)
{
	struct frame bin = frame_at(STR(""), symbol->address, 64);
	struct frame arc[] = { frame_at(STR(""), symbol->address, 1),
			       frame_at(STR(""), symbol->address, 1) };

	if (symbol->address > UINT64_MAX - 256)
		return;
	records_write(text,
		      &(struct record){ COUNT_ONE, UNIT("samples"), RECORD_SAMPLE, &bin, 1, 0, 0 },
		      1);
	records_write(text, &(struct record){ COUNT_ONE, UNIT("calls"), RECORD_ARC, arc, 2, 0, 0 },
		      1);
	for (; arc->address < symbol->address + 64; arc->address += 1 + roll(trial, 4))
		records_write(text,
			      &(struct record){ count_of(roll(trial, 9)), UNIT("runs"),
						RECORD_BLOCK, arc, 1, 0, 0 },
			      1);
}

static void annotate_program(struct trial *trial, struct search *search)
{
	const char *path = file_holding(trial->bytes);
	struct binary *binary = binary_open(path, &search->options, &(struct error){});
	struct output text = {};

	if (!binary)
		return;
	for (size_t i = 0; i < MIN(binary->symtab.symbols.n, MOST_SYMBOLS); i++)
		profile_symbol(trial, &binary->symtab.symbols.v[i], &text);
	binary_close(binary);
	vec_add(&search->binaries, path);
	annotate(trial, search, output_bytes(&text), STR(""));
	output_free(&text);
}

void fuzz_annotate(struct trial *trial)
{
	/* The root keeps the modules that a stream names away from this system's files. */
	struct search search = { .sysroot = "/nonexistent" };
	struct str source = trial->bytes, stream = str_cut(&source, '\f');

	if (str_starts(trial->bytes, STR(ELFMAG)))
		annotate_program(trial, &search);
	else
		annotate(trial, &search, stream, str_of(file_holding(source)));
	search_free(&search);
}
