#include "unwind/code.h"

#include "binary/open.h"

const uint8_t *code_bytes(const struct binary *binary, uint64_t address, uint64_t size)
{
	const struct section *section = binary_section_at(binary, address);

	if (!section || !section->bytes || size > section->size - (address - section->address))
		return NULL;
	return section->bytes + (address - section->address);
}

bool code_matches(const struct binary *binary, uint64_t address, struct str code)
{
	const uint8_t *bytes = code_bytes(binary, address, code.len);

	return bytes && !memcmp(bytes, code.p, code.len);
}

bool code_is_stub(const struct binary *binary, uint64_t address, uint64_t header_size)
{
	const struct section *section = binary_section_at(binary, address);

	if (!section)
		return false;
	if (!strcmp(section->name, ".plt"))
		return address - section->address >= header_size;
	return str_starts(str_of(section->name), STR(".plt.")) || !strcmp(section->name, ".iplt");
}

bool code_before(struct binary *binary, uint64_t address, uint64_t pc, struct str *code)
{
	if (binary_load_symbols(binary, &(struct error){ 0 }) < 0)
		return false;

	const struct symbol *function = symtab_function_at(&binary->symtab, address);

	/* V8 links generated code into its binary. Much of it runs in the frame of its caller. */
	if (!function || str_starts(str_of(function->raw), STR("Builtins_")))
		return false;

	/* A cold part runs after the prologue in the function's main part. */
	bool cold = address < function->address || address >= function->end;

	code->len = (cold ? function->end : pc) - function->address;
	code->p = (const char *)code_bytes(binary, function->address, code->len);
	return code->p;
}
