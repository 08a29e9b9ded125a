#include "symbolize/load_bias.h"

#include <inttypes.h>

#include "binary/imports.h"

enum {
	PAGE = 4096,
	LARGEST_PAGE = 65536,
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

/* Find the bias that makes @hist end at @text_end. It must be whole pages, and fit the start. */
static bool find_bias(const struct histogram *hist, const struct binary *binary, uint64_t text_end,
		      uint64_t *bias)
{
	uint64_t end = (text_end + ROUNDING - 1) / ROUNDING * ROUNDING,
		 length = hist->high - hist->low;

	*bias = hist->high - end;
	return !*bias || (*bias % PAGE == 0 && length <= end && end - length >= binary->base);
}

/* In a stripped binary, etext was at the end of some section. */
static bool ends_with_a_section(const struct histogram *hist, const struct binary *binary,
				uint64_t *bias)
{
	for (size_t i = binary->sections.n; i--;) {
		if (find_bias(hist, binary,
			      binary->sections.v[i].address + binary->sections.v[i].size, bias))
			return true;
	}
	return false;
}

/* A library that can also be run, such as libc, has an interpreter too; but it has a soname. */
static bool is_library(const struct binary *binary)
{
	struct imports imports;

	if (!binary->is_elf)
		return false;
	imports_load(&imports, binary);
	imports_free(&imports);
	return imports.has_soname || !elf_section_named(binary->file.elf, ".interp");
}

bool fits_ld_profile(const struct histogram *hist, const struct binary *binary)
{
	uint64_t low = UINT64_MAX, high = 0;

	vec_each(segment, &binary->segments) {
		if (segment->executable) {
			low = MIN(low, segment->address);
			high = MAX(high, segment->address + segment->size);
		}
	}
	for (uint64_t page = PAGE; page <= LARGEST_PAGE; page *= 2) {
		if (hist->low == low / page * page && hist->high == (high + page - 1) / page * page)
			return is_library(binary);
	}
	return false;
}

int load_bias_find(const struct histogram *hist, const struct binary *binary, uint64_t *bias,
		   struct error *err)
{
	uint64_t found;

	*bias = 0;
	if (hist->origin == ORIGIN_LD_PROFILE) {
		if (!binary->is_elf || (hist->low | hist->high) % PAGE ||
		    fits_ld_profile(hist, binary))
			return 0;
		return error_set(err,
				 "%s: not the library that was profiled, whose code is in the "
				 "pages from 0x%" PRIx64 " to 0x%" PRIx64,
				 binary->path, hist->low, hist->high);
	}
	if (binary->glibc_profiling && binary->etext && hist->origin == ORIGIN_GNU) {
		/* If only the end has moved, by whole pages, the text has another length. */
		if (find_bias(hist, binary, binary->etext, &found) &&
		    (!found || !binary->machine || !starts_text(binary, hist->low))) {
			*bias = found;
			return 0;
		}
		return error_set(
			err,
			"%s: not the program that was profiled: its text ends at 0x%" PRIx64
			" and the histogram at 0x%" PRIx64,
			binary->path, binary->etext, hist->high);
	}

	/* Other runtimes write the same files without -pg, but choose their own range. */
	if (hist->whole_text && hist->origin == ORIGIN_GNU && !binary->etext &&
	    !binary->glibc_profiling && !ends_with_a_section(hist, binary, &found) &&
	    binary->file.elf && elf_section_named(binary->file.elf, ".interp")) {
		error_set(err,
			  "%s was not linked with -pg, and its text does not end where the "
			  "histogram does",
			  binary->path);
		if (starts_text(binary, hist->low))
			return -1;
		error_warn(err, "%s; is it the program that was profiled?", err->text);
	}

	/* Firmware and debuggers choose any range. If theirs covers some code, it has no bias. */
	bool from_libc = hist->whole_text && binary->etext;

	if (!from_libc && overlaps_code(hist, binary))
		return 0;
	if (binary->etext ? find_bias(hist, binary, binary->etext, &found)
			  : ends_with_a_section(hist, binary, &found))
		*bias = found;
	return 0;
}
