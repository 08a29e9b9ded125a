/* Stored streams hold these digests, so the rules must never change. */
#include "binary/digest.h"

#include <inttypes.h>

#include "base/output.h"
#include "stream/facts.h"

/* Of a larger section, only so many bytes at each end are read. Most changes move what follows. */
#define END_SIZE ((size_t)512 << 10)

static bool is_code_or_constants(Elf *elf, const GElf_Shdr *header)
{
	struct str name = str_of(elf_section_name(elf, header));

	return header->sh_flags & SHF_ALLOC && header->sh_type != SHT_NOBITS &&
	       (header->sh_flags & SHF_EXECINSTR || str_eq(name, STR(".rodata")) ||
		str_eq(name, STR(".dynstr")));
}

struct str binary_digest(struct binary *binary)
{
	Elf *elf = binary->file.elf;
	struct output parts = {};
	GElf_Shdr header;

	if (!binary->sections.n || binary_is_debug_file(binary))
		return STR("");
	for (Elf_Scn *scn = nullptr; (scn = elf_nextscn(elf, scn)) && gelf_getshdr(scn, &header);) {
		const uint8_t *bytes =
			elf_file_bytes(&binary->file, header.sh_offset, header.sh_size);

		if (!bytes || !is_code_or_constants(elf, &header))
			continue;

		size_t head = MIN(header.sh_size, END_SIZE),
		       tail = MIN(header.sh_size - head, END_SIZE);
		const uint64_t words[] = { header.sh_addr, header.sh_size,
					   hash_bytes(bytes, head, 0),
					   hash_bytes(bytes + header.sh_size - tail, tail, 0) };

		for (size_t i = 0; i < ARRAY_SIZE(words); i++)
			output_uint(&parts, words[i], sizeof(*words), false);
	}

	uint64_t digest = hash_bytes(parts.buffer.v, parts.buffer.n, 0);

	output_free(&parts);
	return arena_printf(&binary->arena, DIGEST_PREFIX "%016" PRIx64, digest);
}
