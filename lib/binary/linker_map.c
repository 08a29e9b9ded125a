/*
 * Symbols from the map file of a linker. A map lists each input section with its address and size,
 * and under it the symbols that it holds. A symbol with no size ends with its input section.
 */
#include "base/input.h"
#include "base/number.h"
#include "binary/load.h"

#define COLD_PREFIX STR(".text.unlikely.")

struct cold_section {
	struct str function;
	uint64_t start, end;
};

struct map_reader {
	struct binary *binary;
	uint64_t start, end; /* of the current input section; equal if it holds no code */
	bool hides_statics;  /* a section of the user's may hold functions that are not listed */
	struct strings hot;  /* functions that have a section which is not a cold one */
	VEC(struct cold_section) cold;
};

/* A map does not give a section's flags, so the first part of its name must tell. */
static bool holds_code(struct str section)
{
	static const char *const words[] = { "text", "func", "code", "iram", "itcm", "critical" };
	struct str rest = str_from(section, str_starts(section, STR(".")));
	struct str first = str_cut(&rest, '.');

	for (size_t i = 0; i < ARRAY_SIZE(words); i++) {
		for (size_t at = 0, len = strlen(words[i]); at + len <= first.len; at++) {
			if (!strncasecmp(first.p + at, words[i], len))
				return true;
		}
	}
	return str_eq(section, STR(".init")) || str_eq(section, STR(".fini"));
}

static void add_symbol(struct map_reader *reader, struct str name, uint64_t start, uint64_t end,
		       unsigned flags)
{
	const char *raw = arena_copy(&reader->binary->arena, name).p;

	binary_observe(reader->binary, raw, start, true);
	symtab_add(&reader->binary->symtab,
		   (struct symbol){
			   .address = start, .end = end, .raw = raw, .flags = (uint8_t)flags });
}

static void enter_section(struct map_reader *reader, struct str name, uint64_t start, uint64_t size)
{
	reader->start = start;
	reader->end = start + (holds_code(name) ? MIN(size, ~start) : 0);
}

static bool is_in_code(const struct map_reader *reader, uint64_t address)
{
	return address >= reader->start && address < reader->end;
}

/* The function that -ffunction-sections named @section after; or empty. */
static struct str function_of(struct str section)
{
	static const char *const groups[] = { "startup", "unlikely", "hot", "exit" };

	if (!str_starts(section, STR(".text.")))
		return STR("");

	struct str name = str_from(section, STR(".text.").len), rest = name;
	struct str group = str_cut(&rest, '.');

	for (size_t i = 0; i < ARRAY_SIZE(groups); i++) {
		if (str_eq(group, str_of(groups[i])))
			return rest;
	}
	return name;
}

/* GNU ld lists no static functions, but a section may be named after one. */
static void enter_gnu_section(struct map_reader *reader, struct str name, uint64_t start,
			      uint64_t size, struct str object)
{
	struct str function = function_of(name);

	enter_section(reader, name, start, size);
	if (reader->start == reader->end)
		return;
	if (!function.len) {
		reader->hides_statics |= str_eq(name, STR(".text")) &&
					 !str_ends(object, STR(")")) &&
					 !memmem(object.p, object.len, "crt", 3);
	} else if (str_starts(name, COLD_PREFIX)) {
		vec_add(&reader->cold, (struct cold_section){ function, start, reader->end });
	} else {
		strings_add(&reader->hot, function);
		/* The map lists C++ symbols demangled. Make this mangled name win over those. */
		add_symbol(reader, function, start, reader->end,
			   str_starts(function, STR("_Z")) ? SYMBOL_TYPED : 0);
	}
}

/* ".text.unlikely.f" is the cold part of f if f has another section, and otherwise all of f. */
static void add_cold_sections(struct map_reader *reader)
{
	vec_each(cold, &reader->cold) {
		bool is_part = strings_find(&reader->hot, cold->function) != NO_ID;

		add_symbol(reader,
			   arena_printf(&reader->binary->arena, "%.*s%s", STR_FMT(cold->function),
					is_part ? ".cold" : ""),
			   cold->start, cold->end, 0);
	}
}

/* Take "0x1234" from the start of @line, if it is there. */
static bool take_gnu_number(struct str *line, uint64_t *number)
{
	struct str rest = *line, word = str_word(&rest);

	if (!str_starts(word, STR("0x")) || !parse_hex(word, number))
		return false;
	*line = str_trim(rest);
	return true;
}

/* Assignments and remarks stand in the same column as symbols. */
static bool is_symbol_name(struct str text)
{
	return text.len && !memmem(text.p, text.len, " = ", 3) &&
	       !str_starts(text, STR("ASSERT ")) && !str_starts(text, STR("(size before"));
}

static void read_gnu_symbol(struct map_reader *reader, uint64_t address, struct str name)
{
	if (str_eq(name, STR("PROVIDE (etext = .)")))
		reader->binary->etext = address;
	else if (is_in_code(reader, address) && is_symbol_name(name))
		add_symbol(reader, name, address, reader->end, SYMBOL_GLOBAL);
}

/*
 *  .text.main     0x1040    0x2b main.o      an input section; a long name has a line to itself
 *                 0x1040         main        a global symbol
 */
static void read_gnu_map(struct map_reader *reader, struct str text)
{
	struct str section = {};

	while (text.len) {
		struct str line = line_trim(str_cut(&text, '\n'));
		uint64_t address, size;

		if (!str_starts(line, STR(" ")))
			section.len = 0;
		else if (!str_starts(line, STR("  ")))
			section = str_word(&line);
		if (!str_starts(line, STR(" ")) || !take_gnu_number(&line, &address))
			continue;
		if (take_gnu_number(&line, &size) && section.len)
			enter_gnu_section(reader, section, address, size, line);
		else if (!section.len)
			read_gnu_symbol(reader, address, line);
		section.len = 0;
	}
	add_cold_sections(reader);
}

/*
 * VMA   LMA  Size Align Out     In      Symbol
 * 1650 1650    2b    16         main.o:(.text)
 * 1650 1650    2b     1                 main
 */
static void read_lld_map(struct map_reader *reader, struct str text, bool has_lma)
{
	bool is_arm = memmem(text.p, text.len, "(.ARM.attributes)", STR("(.ARM.attributes)").len);

	while (text.len) {
		struct str line = line_trim(str_cut(&text, '\n')), vma = str_word(&line);
		uint64_t address, size;

		if (has_lma)
			str_word(&line);
		if (!parse_hex(vma, &address) || !parse_hex(str_word(&line), &size) ||
		    !str_word(&line).len)
			continue;

		struct str name = str_trim(line);
		const char *section = memmem(name.p, name.len, ":(", 2);

		if (line.len - name.len <= STR(" Out     ").len) {
			if (section && str_ends(name, STR(")")))
				enter_section(reader,
					      str_between(section + 2, name.p + name.len - 1),
					      address, size);
			continue;
		}
		address &= ~(uint64_t)is_arm; /* the low bit marks Thumb code */
		if (is_in_code(reader, address) && name.p[0] != '$' && !str_starts(name, STR(".L")))
			add_symbol(reader, name, address,
				   size ? address + MIN(size, ~address) : reader->end,
				   size ? SYMBOL_SIZED : 0);
	}
}

/* What follows the first @heading in @text; empty if there is none. */
static struct str after(struct str text, struct str heading)
{
	const char *at = text.len ? memmem(text.p, text.len, heading.p, heading.len) : nullptr;

	return at ? str_between(at + heading.len, text.p + text.len) : STR("");
}

bool load_linker_map(struct binary *binary, const char *path, struct str text,
		     const struct error *err)
{
	struct map_reader reader = { .binary = binary };
	struct str rest = text, first = str_cut(&rest, '\n');

	/* Skip the discarded sections, which come first. A translated map has only "*default*". */
	struct str gnu = after(text, STR("Linker script and memory map"));

	gnu = gnu.len ? gnu : after(text, STR("\nMemory map"));
	gnu = gnu.len ? gnu : after(text, STR("\n*default* "));
	if (after(first, STR(" Align Out ")).len)
		read_lld_map(&reader, rest, after(first, STR(" LMA ")).len);
	else if (gnu.len)
		read_gnu_map(&reader, gnu);
	if (reader.hides_statics)
		error_warn(err,
			   "%s lists no static functions, so one may count as the function before "
			   "it; a map names them after -ffunction-sections",
			   path);
	strings_free(&reader.hot);
	vec_free(&reader.cold);
	return binary->symtab.symbols.n;
}
