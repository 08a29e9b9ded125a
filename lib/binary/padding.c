#include "binary/padding.h"

enum {
	FUNCTION_ALIGNMENT = 16,
};

uint64_t padding_end(const struct binary *binary, const struct section *section, uint64_t start,
		     uint64_t end)
{
	(void)binary;
	(void)section;
	return end - start < FUNCTION_ALIGNMENT ? end : start;
}

unsigned entry_mask_size(const struct binary *binary)
{
	return binary->machine == EM_VAX ? 2 : 0;
}
