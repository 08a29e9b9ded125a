/* Programs and nm text: load one, then symbolize a profile that covers its code. */
#include <elf.h>

#include "binary/lines.h"
#include "binary/open.h"
#include "fuzz.h"
#include "stream/writer.h"
#include "symbolize/static_calls.h"
#include "symbolize/symbolize.h"

#define MAX_SYMBOLS 64

/* A bin, a stack, a block and some calls at @symbol. */
static void profile_symbol(const struct symbol *symbol, const struct symbol *other,
			   struct output *text)
{
	const struct str program = {};
	struct frame bin = frame_at(program, symbol->address, 64);
	struct frame pair[] = { frame_at(program, other->address + 4, 1),
				frame_at(program, symbol->address + 8, 1) };

	if (MAX(symbol->address, other->address) > UINT64_MAX - 256)
		return;
	records_write(text,
		      &(struct record){ COUNT_ONE, UNIT("samples"), RECORD_SAMPLE, &bin, 1, 0, 0 },
		      1);
	records_write(text,
		      &(struct record){ COUNT_ONE, UNIT("samples"), RECORD_SAMPLE, pair, 2, 0, 0 },
		      1);
	records_write(text,
		      &(struct record){ COUNT_ONE, UNIT("runs"), RECORD_BLOCK, pair, 1, 0, 0 }, 1);
	for (uint64_t offset = 0; offset < 64; offset += 16) {
		pair[1] = frame_at(program, symbol->address + offset, 16);
		records_write(
			text,
			&(struct record){ COUNT_ONE, UNIT("calls"), RECORD_ARC, pair, 2, 0, 0 }, 1);
	}
}

static void symbolize(struct trial *trial, struct search *search, struct str stream)
{
	struct symbolize_options options = { .lines = roll(trial, 8) };
	struct output text = {};
	struct error err = {};
	struct writer writer;

	search->force = roll(trial, 4);
	options.inlines = options.lines && roll(trial, 4);
	writer_init(&writer, &text);

	struct symbolizer *symbolizer = symbolizer_create(search, &options, &writer.sink);

	int rc = feed(stream, symbolizer_sink(symbolizer), &err);

	if (!writer_close(&writer, rc ? rc : symbolizer_finish(symbolizer, &err)))
		require_conserved(totals_of(stream), require_readable(output_bytes(&text)), 1,
				  "symbolizing");
	symbolizer_destroy(symbolizer);
	output_free(&text);
}

/* Symbolize a profile of @binary, which is what @search names, and close it. */
static void symbolize_all(struct trial *trial, struct binary *binary, struct search *search)
{
	const struct symbol *symbols = binary->symtab.symbols.v;
	unsigned n = (unsigned)MIN(binary->symtab.symbols.n, MAX_SYMBOLS);
	struct output text = {};

	for (unsigned i = 0; i < n; i++)
		profile_symbol(&symbols[i], &symbols[roll(trial, n)], &text);
	symbolize(trial, search, output_bytes(&text));
	output_free(&text);
	binary_close(binary);
}

void symbolize_stream(struct trial *trial, struct str text)
{
	/* The root keeps the modules that a stream names away from this system's files. */
	struct search search = { .sysroot = "/nonexistent" };

	search.options.symbols =
		file_holding(STR("1000 T f\n1006 t g\n1021 T main\n1040 T etext\n"));
	symbolize(trial, &search, text);
	search_free(&search);
}

/* The annotator asks for these, and the symbolizer does not. */
static void find_declarations(struct binary *binary)
{
	struct lines *lines = lines_open(binary, true);

	for (size_t i = 0; lines && i < MIN(binary->symtab.symbols.n, MAX_SYMBOLS); i++)
		lines_declaration(lines, binary->symtab.symbols.v[i].address);
	lines_close(lines);
}

static void list_calls(struct trial *trial, struct binary *binary)
{
	struct output text = {};
	struct writer writer;

	writer_init(&writer, &text);
	if (!writer_close(&writer, static_calls_emit(binary, roll(trial, 2), &writer.sink,
						     &(struct error){})))
		require_readable(output_bytes(&text));
	output_free(&text);
}

void fuzz_binary(struct trial *trial)
{
	/* Anything else would only exercise libbfd. */
	if (!str_starts(trial->bytes, STR(ELFMAG)) && !str_starts(trial->bytes, STR("MZ")))
		return;

	const char *path = file_holding(trial->bytes);
	struct search search = {};
	struct binary *binary = binary_open(path, &search.options, &(struct error){});

	vec_add(&search.binaries, path);
	if (binary) {
		find_declarations(binary);
		list_calls(trial, binary);
		symbolize_all(trial, binary, &search);
	}
	search_free(&search);
}

/* The lists that only a search for a module reads. */
static void open_other_lists(struct trial *trial, const char *path)
{
	const struct binary_options options = {};
	struct error err = {};

	binary_close(binary_open_jit_map(path, &err));
	binary_close(binary_open_kallsyms(path, trial->bytes, roll(trial, 2) ? "" : "[m]", &options,
					  &err));
}

void fuzz_nm(struct trial *trial)
{
	static const char *const headings[] = {
		"", "", "Linker script and memory map\n .text.f 0x0 0x40 a.o\n",
		" VMA LMA Size Align Out In Symbol\n0 0 40 1         a.o:(.text)\n"
	};
	struct output text = {};

	output_str(&text, str_of(headings[roll(trial, ARRAY_SIZE(headings))]));
	output_str(&text, trial->bytes);

	const char *path = file_holding(output_bytes(&text));
	struct search search = { .options = { .symbols = path, .raw_names = !roll(trial, 4) } };
	struct binary *binary = binary_open_symbols(path, &search.options, &(struct error){});

	if (binary)
		symbolize_all(trial, binary, &search);
	open_other_lists(trial, path);
	search_free(&search);
	output_free(&text);
}
