/* Symbols from text: what nm prints, in its BSD or POSIX form. kallsyms has the first form. */
#include "base/input.h"
#include "base/number.h"
#include "binary/load.h"

#define EXPECTED "what nm prints, or a linker's map"

struct entry {
	uint64_t address, size;
	char type;
	struct str name;
};

static bool is_type(struct str word)
{
	return word.len == 1 && (((word.p[0] | 0x20) >= 'a' && (word.p[0] | 0x20) <= 'z') ||
				 word.p[0] == '-' || word.p[0] == '?');
}

/* [FILE:]ADDRESS [SIZE] TYPE NAME, then perhaps a tab and a source line or a kernel module. */
static bool parse_bsd(struct str line, struct entry *entry)
{
	struct str address = str_word(&line), type = str_word(&line);
	const char *colon = memrchr(address.p, ':', address.len);

	entry->size = 0;
	if (colon)
		address = str_between(colon + 1, address.p + address.len);
	if (!is_type(type) && parse_hex(type, &entry->size))
		type = str_word(&line);
	line = str_trim(line);
	entry->name = str_trim(str_cut(&line, '\t'));
	if (!is_type(type) || !parse_hex(address, &entry->address))
		return false;
	entry->type = type.p[0];
	return entry->name.len || !strchr("tTwWi", entry->type);
}

/* NAME TYPE ADDRESS [SIZE] */
static bool parse_posix(struct str line, struct entry *entry)
{
	entry->name = str_word(&line);
	entry->size = 0;

	struct str type = str_word(&line), address = str_word(&line), size = str_word(&line);

	if (!is_type(type) || !parse_hex(address, &entry->address) ||
	    (size.len && !parse_hex(size, &entry->size)) || line.len)
		return false;
	entry->type = type.p[0];
	return true;
}

/* Blank lines, comments, headings such as "prog:", and undefined symbols in either form. */
static bool is_ignorable(struct binary *binary, struct str line)
{
	struct str rest = line, first = str_word(&rest);

	if (str_ends(first, STR(":")) || !first.len)
		first = str_word(&rest);
	rest = str_trim(rest);
	if (!first.len || first.p[0] == '#' || str_ends(line, STR(":")))
		return true;
	if (!(first.len == 1 && strchr("Uwv", first.p[0])) &&
	    !(rest.len == 1 && strchr("Uwv", rest.p[0])))
		return false;
	binary_observe(binary, arena_copy(&binary->arena, first.len == 1 ? rest : first).p, 0,
		       false);
	return true;
}

static void add_entry(struct binary *binary, const struct entry *entry)
{
	const char *name = arena_copy(&binary->arena, entry->name).p;
	bool code = strchr("tTwWi", entry->type) && !str_ends(entry->name, STR("etext"));
	bool mapping = name[0] == '$' && name[1] && strchr("atdx", name[1]);

	binary_observe(binary, name, entry->address, true);
	if (mapping || !strncmp(name, ".L", 2) || strchr("aANnU-?", entry->type))
		return;

	uint64_t size = MIN(entry->size ? entry->size : LAST_SYMBOL_SIZE, ~entry->address);
	struct symbol symbol = { entry->address, entry->address + size, name,
				 .flags = binding_of_type(entry->type) };

	if (!code || !strncmp(name, ".text", 5))
		symbol.flags |= SYMBOL_BOUNDARY;
	if (code && entry->size)
		symbol.flags |= SYMBOL_SIZED;
	symtab_add(&binary->symtab, symbol);
}

/* Undo what the target adds to every function: an underscore, or the Thumb bit. */
static int normalize_symbols(struct binary *binary, const char *path, struct error *err)
{
	struct symtab *tab = &binary->symtab;
	size_t functions = 0, odd = 0, at_zero = 0;
	bool underscores =
		!symtab_find(tab, STR("main")) &&
		(symtab_find(tab, STR("_main")) || symtab_find(tab, STR("__mh_execute_header")));

	vec_each(symbol, &tab->symbols) {
		if (symbol->flags & SYMBOL_BOUNDARY)
			continue;
		functions++;
		odd += symbol->address & 1;
		at_zero += !symbol->address;
	}
	if (!functions)
		return error_set(err, "%s: no functions are listed; it should be " EXPECTED, path);
	if (functions > 1 && at_zero == functions)
		return error_set(
			err, "%s: every address is 0; only root can read those of kallsyms", path);
	vec_each(symbol, &tab->symbols) {
		symbol->raw += underscores && symbol->raw[0] == '_' && symbol->raw[1];
		if (functions > 1 && odd == functions && !(symbol->flags & SYMBOL_BOUNDARY)) {
			symbol->address--;
			symbol->end--;
		}
	}
	return 0;
}

int load_nm(struct binary *binary, const char *path, struct str text, struct error *err)
{
	struct entry entry;

	for (uint64_t number = 1; text.len; number++) {
		struct str line = line_trim(str_cut(&text, '\n')), rest = line;

		if (memchr(line.p, '\0', line.len))
			return error_line(err, path, number, "not text; it should be " EXPECTED);

		/* A name such as "add" looks like hex too, but an address is longer. */
		bool posix_first = str_word(&rest).len < 8;

		if ((posix_first && parse_posix(line, &entry)) || parse_bsd(line, &entry) ||
		    parse_posix(line, &entry))
			add_entry(binary, &entry);
		else if (!is_ignorable(binary, line))
			return error_line(
				err, path, number,
				"'%.*s' is not ADDRESS [SIZE] TYPE NAME; it should be " EXPECTED,
				STR_BRIEF(line));
	}
	return normalize_symbols(binary, path, err);
}
