/* Programs and nm text: load one, then symbolize a profile that covers its code. */
#include <elf.h>

#include "binary/lines.h"
#include "fuzz.h"
#include "stream/writer.h"
#include "symbolize/symbolize.h"

#define MAX_SYMBOLS 64

/* A bin, a stack, a block and some calls at @symbol. */
static int profile_symbol(const struct symbol *symbol, const struct symbol *other,
			  struct sink *sink, struct error *err)
{
	const struct str main = { 0 };
	struct frame bin = frame_at(main, symbol->address, 64);
	struct frame pair[] = { frame_at(main, other->address + 4, 1),
				frame_at(main, symbol->address + 8, 1) };
	struct record rec = { count_of(3), UNIT("samples"), RECORD_SAMPLE, &bin, 1 };

	if (MAX(symbol->address, other->address) > UINT64_MAX - 256)
		return 0;

	int rc = sink_record(sink, &rec, err);

	rec.frames = pair;
	rec.depth = 2;
	rc = rc ? rc : sink_record(sink, &rec, err);
	rc = rc ? rc
		: sink_record(sink,
			      &(struct record){ COUNT_ONE, UNIT("runs"), RECORD_BLOCK, pair, 1 },
			      err);
	rec.kind = RECORD_ARC;
	rec.unit = UNIT("calls");
	for (uint64_t offset = 0; !rc && offset < 64; offset += 16) {
		pair[1] = frame_at(main, symbol->address + offset, 16);
		rc = sink_record(sink, &rec, err);
	}
	return rc;
}

/* Symbolize with what @search names, which is @binary, and close that. */
static void symbolize(struct trial *trial, struct binary *binary, struct search *search)
{
	struct symbolize_options options = { .lines = roll(trial, 8), .force = true };
	const struct symbol *symbols = binary->symtab.symbols.v;
	size_t n = MIN(binary->symtab.symbols.n, MAX_SYMBOLS);
	struct output text = { 0 };
	struct error err = { 0 };
	struct writer writer;
	int rc = 0;

	options.inlines = options.lines && roll(trial, 4);
	writer_init(&writer, &text);

	struct symbolizer *symbolizer = symbolizer_create(search, &options, &writer.sink);

	for (size_t i = 0; !rc && i < n; i++)
		rc = profile_symbol(&symbols[i], &symbols[roll(trial, (unsigned)n)],
				    symbolizer_sink(symbolizer), &err);
	if (!rc && !symbolizer_finish(symbolizer, &err))
		require_readable(output_bytes(&text));
	symbolizer_destroy(symbolizer);
	writer_free(&writer);
	output_free(&text);
	binary_close(binary);
}

/* The annotator asks for these, and the symbolizer does not. */
static void find_declarations(struct binary *binary)
{
	struct lines *lines = lines_open(binary, false);

	for (size_t i = 0; lines && i < MIN(binary->symtab.symbols.n, MAX_SYMBOLS); i++)
		lines_declaration(lines, binary->symtab.symbols.v[i].address);
	lines_close(lines);
}

void fuzz_binary(struct trial *trial)
{
	/* Anything else would only exercise libbfd. */
	if (!str_starts(trial->bytes, STR(ELFMAG)) && !str_starts(trial->bytes, STR("MZ")))
		return;

	const char *path = file_holding(trial->bytes);
	struct search search = { 0 };
	struct binary *binary = binary_open(path, &search.options, &(struct error){ 0 });

	vec_add(&search.binaries, path);
	if (binary) {
		find_declarations(binary);
		symbolize(trial, binary, &search);
	}
	search_free(&search);
}

void fuzz_nm(struct trial *trial)
{
	const char *path = file_holding(trial->bytes);
	struct search search = { .options = { .symbols = path, .raw_names = !roll(trial, 4) } };
	struct binary *binary = binary_open_symbols(path, &search.options, &(struct error){ 0 });

	if (binary)
		symbolize(trial, binary, &search);
	search_free(&search);
}
