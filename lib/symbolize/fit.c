#include "symbolize/fit.h"

#include <inttypes.h>

#include "binary/elf_file.h"

enum {
	PAGE = 4096,
	ROUNDING = 4, /* runtimes round the ends of the text outwards to this */
};

static bool overlaps_code(const struct histogram *hist, const struct binary *binary)
{
	struct span span = spans_find(&binary->symtab.spans, hist->low);

	vec_each(section, &binary->sections) {
		if (section->address < hist->high && hist->low < section->address + section->size)
			return true;
	}
	return span.id != NO_ID || span.end < hist->high;
}

/* glibc's range starts at the ELF header, or before version 2.35 at the entry point. */
static bool starts_text(const struct binary *binary, uint64_t low)
{
	return low == binary->base || low == binary->entry / ROUNDING * ROUNDING;
}

/* The shift that makes @hist end at @text_end, if whole pages do it and its start fits too. */
static bool find_shift(const struct histogram *hist, const struct binary *binary, uint64_t text_end,
		       uint64_t *shift)
{
	uint64_t end = (text_end + ROUNDING - 1) / ROUNDING * ROUNDING,
		 length = hist->high - hist->low;

	*shift = hist->high - end;
	return !*shift || (*shift % PAGE == 0 && length <= end && end - length >= binary->base);
}

/* In a stripped binary, etext was at the end of some section. */
static bool ends_with_a_section(const struct histogram *hist, const struct binary *binary,
				uint64_t *shift)
{
	for (size_t i = binary->sections.n; i--;) {
		if (find_shift(hist, binary,
			       binary->sections.v[i].address + binary->sections.v[i].size, shift))
			return true;
	}
	return false;
}

int histogram_fit(const struct histogram *hist, const struct binary *binary, uint64_t *shift,
		  struct error *err)
{
	uint64_t found;

	*shift = 0;
	if (binary->glibc_profiling && binary->etext && hist->origin == ORIGIN_GNU) {
		/* A range that starts in place was not moved: the text changed by whole pages. */
		if (find_shift(hist, binary, binary->etext, &found) &&
		    (!found || !binary->machine || !starts_text(binary, hist->low))) {
			*shift = found;
			return 0;
		}
		return error_set(
			err,
			"%s: not the program that was profiled: its text ends at 0x%" PRIx64
			" and the histogram at 0x%" PRIx64,
			binary->path, binary->etext, hist->high);
	}

	/* That is no proof, as other runtimes lay bins out as glibc does; but it is the usual
	 * mistake. */
	if (hist->whole_text && hist->origin == ORIGIN_GNU && !binary->etext &&
	    !binary->glibc_profiling && !ends_with_a_section(hist, binary, &found) &&
	    binary->file.elf && elf_section_named(binary->file.elf, ".interp"))
		error_warn(
			err,
			"%s was not linked with -pg, and its text does not end where the histogram does; "
			"is it the program that was profiled?",
			binary->path);

	/* Firmware and debuggers choose their ranges, so one that lies on the code stays there. */
	bool from_libc = hist->whole_text && binary->etext;

	if (!from_libc && overlaps_code(hist, binary))
		return 0;
	if (binary->etext ? find_shift(hist, binary, binary->etext, &found)
			  : ends_with_a_section(hist, binary, &found))
		*shift = found;
	return 0;
}
