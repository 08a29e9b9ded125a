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
 * A block's address is the hook's return address, not that of the call to the hook. gcc often gives
 * the call no source line, and it would then get the line of whatever block lies before it.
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
struct path_search {
	bool past_program;
	const char *path;
};

static int match_module(struct dl_phdr_info *info, size_t size, void *data)
{
	struct path_search *search = data;
	size_t n;

	(void)size;
	if (search->past_program && info->dlpi_phdr == segments(&n))
		search->path = info->dlpi_name;
	search->past_program = true;
	return search->path != NULL;
}

const char *prof_bb_library_path(void)
{
	struct path_search search = { 0 };

	return dl_iterate_phdr(match_module, &search) ? search.path : NULL;
}

static size_t round_up(size_t size, size_t alignment)
{
	return (size + alignment - 1) / alignment * alignment;
}

/* Search the notes of one PT_NOTE segment. */
static const unsigned char *find_build_id(const ElfW(Phdr) * segment, size_t *size)
{
	const unsigned char *notes = prof_bb_module + (segment->p_vaddr - link_base());
	size_t alignment = segment->p_align == 8 ? 8 : 4;

	for (size_t at = 0; at + sizeof(ElfW(Nhdr)) <= segment->p_memsz;) {
		const ElfW(Nhdr) *note = (const void *)(notes + at);
		size_t body = round_up(at + sizeof(*note) + note->n_namesz, alignment);

		if (note->n_type == NT_GNU_BUILD_ID && note->n_namesz == sizeof("GNU") &&
		    !memcmp(note + 1, "GNU", sizeof("GNU"))) {
			*size = note->n_descsz;
			return notes + body;
		}
		at = round_up(body + note->n_descsz, alignment);
	}
	return NULL;
}

const unsigned char *prof_bb_build_id(size_t *size)
{
	const unsigned char *id = NULL;
	size_t n;

	*size = 0;
	for (const ElfW(Phdr) *segment = segments(&n); !id && n--; segment++) {
		if (segment->p_type == PT_NOTE)
			id = find_build_id(segment, size);
	}
	return id;
}
