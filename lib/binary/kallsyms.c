/* Symbols from kallsyms, whose lines read as "ffffffffc0000100 t xfs_write [xfs]". */
#include "base/input.h"
#include "base/number.h"
#include "binary/load.h"

#define PAGE 4096

static void add_line(struct binary *binary, struct str line)
{
	struct str digits = str_cut(&line, ' ');
	uint64_t address;

	if (line.len < 3 || !parse_hex(digits, &address) || !address || line.p[0] == 'A' ||
	    line.p[2] == '$')
		return;

	struct str name = str_from(line, 2);
	bool code = strchr("tTwW", line.p[0]) && !str_ends(name, STR("etext"));

	symtab_add(&binary->symtab,
		   (struct symbol){ .address = address,
				    .end = address + MIN(LAST_SYMBOL_SIZE, ~address),
				    .raw = arena_copy(&binary->arena, name).p,
				    .flags = code ? binding_of_type(line.p[0]) : SYMBOL_BOUNDARY });
}

/* A module starts with the page that its first function is in. */
static void count_from_start(struct binary *binary)
{
	uint64_t start = UINT64_MAX;

	vec_each(symbol, &binary->symtab.symbols) {
		if (!(symbol->flags & SYMBOL_BOUNDARY))
			start = MIN(start, symbol->address / PAGE * PAGE);
	}
	vec_each(symbol, &binary->symtab.symbols) {
		symbol->address -= start;
		symbol->end -= start;
	}
	vec_add(&binary->segments, (struct segment){ .align = 1, .executable = true });
}

int load_kallsyms(struct binary *binary, struct str text, const char *tag, struct error *err)
{
	struct str wanted = str_of(tag);
	bool listed = false;

	vec_reserve(&binary->symtab.symbols, wanted.len ? 0 : text.len / 32);
	while (text.len) {
		struct str line = line_trim(str_cut(&text, '\n'));

		if (wanted.len ? !str_ends(line, wanted) : str_ends(line, STR("]")))
			continue;
		line.len -= wanted.len;
		add_line(binary, wanted.len ? str_trim(line) : line);
		listed = true;
	}
	if (!listed)
		return error_set(err, "%s does not list it", binary->path);
	if (!binary->symtab.symbols.n)
		return error_set(err, "%s: every address is 0; only root can read them",
				 binary->path);
	if (wanted.len)
		count_from_start(binary);
	return 0;
}
