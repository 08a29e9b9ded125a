#include "unwind/code.h"

#include "binary/debug_file.h"

#define WINDOW_SIZE ((uint64_t)1 << 20)

void code_free(struct code *code)
{
	vec_each(functions, &code->functions)
		spans_free(functions);
	vec_free(&code->functions);
	pairs_free(&code->windows);
}

const uint8_t *code_bytes(const struct code *code, uint64_t address, uint64_t size)
{
	const struct section *section = binary_section_at(code->binary, address);

	if (!section || !section->bytes || size > section->size - (address - section->address))
		return nullptr;
	return section->bytes + (address - section->address);
}

bool code_matches(const struct code *code, uint64_t address, struct str bytes)
{
	const uint8_t *found = code_bytes(code, address, bytes.len);

	return found && !memcmp(found, bytes.p, bytes.len);
}

bool code_is_stub(const struct code *code, uint64_t address, uint64_t header_size)
{
	const struct section *section = binary_section_at(code->binary, address);

	return section && section_is_plt(section) &&
	       (strcmp(section->name, ".plt") != 0 || address - section->address >= header_size);
}

/* The fullest symbol table that @binary has, and the file that it is in. Null if there is none. */
static Elf_Scn *symbol_table(struct binary *binary, Elf **elf)
{
	Elf_Scn *table = elf_section_of_type(*elf = binary->file.elf, SHT_SYMTAB);

	if (!table && (*elf = binary_debug_elf(binary)))
		table = elf_section_of_type(*elf, SHT_SYMTAB);
	return table ? table : elf_section_of_type(*elf = binary->file.elf, SHT_DYNSYM);
}

/* V8 links generated code into its binary. Much of it runs in the frame of its caller. */
static bool is_generated(const char *name)
{
	return str_starts(str_of(name), STR("Builtins_"));
}

/*
 * The functions in the window that starts at @low. Few addresses lack a table, so a pass over the
 * raw symbols costs far less than the binary's own symtab, which sorts and names them all.
 */
static struct spans find_functions(struct binary *binary, uint64_t low)
{
	struct spans functions = {};
	Elf *elf;
	Elf_Scn *table = symbol_table(binary, &elf);
	const Elf64_Shdr *header = elf64_getshdr(table);
	const Elf_Data *data = header ? elf_getdata(table, nullptr) : nullptr;
	size_t size = data && data->d_buf ? data->d_size : 0;
	Elf64_Sym symbol;

	for (size_t at = 0; at + sizeof(symbol) <= size; at += sizeof(symbol)) {
		memcpy(&symbol, (const char *)data->d_buf + at, sizeof(symbol));
		if (symbol.st_value < low + WINDOW_SIZE && symbol.st_value + symbol.st_size > low &&
		    ELF64_ST_TYPE(symbol.st_info) == STT_FUNC &&
		    !is_generated(elf_strptr(elf, header->sh_link, symbol.st_name)))
			spans_add(&functions, symbol.st_value, symbol.st_value + symbol.st_size, 0);
	}
	spans_build(&functions);
	return functions;
}

bool code_before(struct code *code, uint64_t address, uint64_t pc, struct str *bytes)
{
	uint64_t low = address - address % WINDOW_SIZE;
	uint32_t window = pairs_add(&code->windows, low, 0);

	if (window == code->functions.n)
		vec_add(&code->functions, find_functions(code->binary, low));

	struct span function = spans_find(&code->functions.v[window], address);

	if (function.id == NO_ID)
		return false;
	bytes->len = pc - function.start;
	bytes->p = (const char *)code_bytes(code, function.start, bytes->len);
	return bytes->p;
}
