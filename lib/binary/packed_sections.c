#include "binary/packed_sections.h"

#include <libdeflate.h>
#include <zstd.h>

#include "base/parallel.h"

enum {
	COMPRESS_ZSTD = 2,  /* ELFCOMPRESS_ZSTD, which older headers lack */
	MOST_GROWTH = 1032, /* the most that deflate can reach; a header may claim anything */
};

struct packed_section {
	Elf_Scn *section;
	GElf_Chdr compression;
	struct str packed;
	char *bytes;
	bool is_unpacked;
};

/* libdw inflates every compressed section that it knows. Hide the large ones that we never read. */
static void hide_unused_sections(Elf *elf)
{
	static const char *const unused[] = { ".debug_loc",   ".debug_loclists", ".debug_frame",
					      ".debug_macro", ".debug_macinfo",	 ".debug_pubnames",
					      ".debug_types", ".debug_aranges" };
	GElf_Shdr header;

	for (size_t i = 0; i < ARRAY_SIZE(unused); i++) {
		Elf_Scn *section = elf_section_named(elf, unused[i]);

		if (section && gelf_getshdr(section, &header) && header.sh_flags & SHF_COMPRESSED) {
			header.sh_type = SHT_NOBITS;
			gelf_update_shdr(section, &header);
		}
	}
}

/* False if the section is missing, is not compressed, or cannot be as large as it says. */
static bool find_packed(Elf *elf, const char *name, struct packed_section *found)
{
	*found = (struct packed_section){ .section = elf_section_named(elf, name) };
	if (!found->section || !gelf_getchdr(found->section, &found->compression))
		return false;

	const Elf_Data *data = elf_rawdata(found->section, nullptr);

	found->packed = str_from((struct str){ data->d_buf, data->d_size },
				 gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT));
	return found->compression.ch_size / MOST_GROWTH < found->packed.len &&
	       found->compression.ch_size < SIZE_MAX / 2;
}

static bool inflate_exactly(struct str packed, char *to, size_t size)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();

	if (!inflater)
		out_of_memory();

	bool done = libdeflate_zlib_decompress(inflater, packed.p, packed.len, to, size, nullptr) ==
		    LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return done;
}

static void unpack(void *sections, unsigned, size_t index)
{
	struct packed_section *job = (struct packed_section *)sections + index;
	size_t size = job->compression.ch_size;

	if (job->compression.ch_type == ELFCOMPRESS_ZLIB)
		job->is_unpacked = inflate_exactly(job->packed, job->bytes, size);
	else if (job->compression.ch_type == COMPRESS_ZSTD)
		job->is_unpacked =
			ZSTD_decompress(job->bytes, size, job->packed.p, job->packed.len) == size;
}

static void show_unpacked(const struct packed_section *job)
{
	/* libdw asks for one of these or the other, depending on its version. */
	Elf_Data *views[] = { elf_getdata(job->section, nullptr),
			      elf_rawdata(job->section, nullptr) };
	GElf_Shdr header;

	if (!gelf_getshdr(job->section, &header))
		return;
	for (size_t i = 0; i < ARRAY_SIZE(views); i++) {
		views[i]->d_buf = job->bytes;
		views[i]->d_size = job->compression.ch_size;
		views[i]->d_type = ELF_T_BYTE;
	}
	header.sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	header.sh_size = job->compression.ch_size;
	gelf_update_shdr(job->section, &header);
}

bool unpack_debug_sections(Elf *elf, unsigned threads, struct arena *arena)
{
	static const char *const largest_first[] = { ".debug_info",	   ".debug_str",
						     ".debug_line",	   ".debug_abbrev",
						     ".debug_rnglists",	   ".debug_ranges",
						     ".debug_str_offsets", ".debug_addr",
						     ".debug_line_str" };
	struct packed_section jobs[ARRAY_SIZE(largest_first)];
	size_t n = 0;
	bool whole = true;

	hide_unused_sections(elf);
	for (size_t i = 0; i < ARRAY_SIZE(largest_first); i++) {
		if (find_packed(elf, largest_first[i], &jobs[n])) {
			jobs[n].bytes = arena_alloc(arena, jobs[n].compression.ch_size);
			n++;
		}
	}
	if (n)
		parallel_for(n, threads, unpack, jobs);
	for (size_t i = 0; i < n; i++) {
		if (jobs[i].is_unpacked)
			show_unpacked(&jobs[i]);
		whole &= jobs[i].is_unpacked;
	}
	return whole;
}
