/* SPDX-License-Identifier: 0BSD */
/* What the module's own headers and instructions say. */
#include <string.h>

#include "runtime.h"

static const ElfW(Phdr) * segments(size_t *n)
{
	const ElfW(Ehdr) *header = (const void *)prof_bb_module;

	*n = header->e_phnum;
	return (const void *)(prof_bb_module + header->e_phoff);
}

/* The link-time address of prof_bb_module. */
static uintptr_t link_base(void)
{
	size_t n;

	for (const ElfW(Phdr) *segment = segments(&n); n--; segment++) {
		if (segment->p_type == PT_LOAD)
			return segment->p_vaddr - segment->p_offset;
	}
	return 0;
}

size_t prof_bb_code_size(void)
{
	size_t n, end = 0;

	for (const ElfW(Phdr) *segment = segments(&n); n--; segment++) {
		if (segment->p_type == PT_LOAD && segment->p_flags & PF_X)
			end = segment->p_vaddr + segment->p_memsz;
	}
	return end - link_base();
}

/*
 * A block goes by the hook's return address, its first instruction. The call would be the worse
 * choice: where gcc gives it no line, it has that of the block which happens to lie before it.
 */
uintptr_t prof_bb_block_address(size_t offset)
{
#ifdef __arm__
	offset &= ~(size_t)1; /* the Thumb bit */
#endif
	return link_base() + offset;
}

bool prof_bb_calls_hook(size_t offset)
{
	const unsigned char *after = prof_bb_module + offset;
	intptr_t distance = (intptr_t)((uintptr_t)prof_bb_hook - (uintptr_t)after);
	int32_t word;

	memcpy(&word, after - sizeof(word), sizeof(word));
#if defined(__x86_64__) || defined(__i386__)
	return word == distance && after[-5] == 0xe8; /* call rel32 */
#elif defined(__AARCH64EL__)
	return (uint32_t)word == (0x94000000 | ((distance / 4 + 1) & 0x3ffffff)); /* bl */
#else
	(void)distance;
	return false;
#endif
}

/* The loader lists the main program first. */
struct search {
	bool past_program;
	const char *path;
};

static int match_module(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;
	size_t n;

	(void)size;
	if (search->past_program && info->dlpi_phdr == segments(&n))
		search->path = info->dlpi_name;
	search->past_program = true;
	return search->path != NULL;
}

const char *prof_bb_library_name(void)
{
	struct search search = { 0 };

	return dl_iterate_phdr(match_module, &search) ? basename(search.path) : NULL;
}
