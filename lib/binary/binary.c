#include "binary/binary.h"

#include <sys/mman.h>
#include <unistd.h>

static int by_address(const void *a, const void *b)
{
	return COMPARE(*(const uint64_t *)a, *(const uint64_t *)b);
}

void binary_sort(struct binary *binary)
{
	vec_sort(&binary->sections, by_address);
	vec_sort(&binary->mappings, by_address);
}

int binary_check_unchanged(const struct binary *binary, struct error *err)
{
	if (elf_file_check_unchanged(&binary->file, err) < 0)
		return -1;
	return elf_file_check_unchanged(&binary->debug, err);
}

/* Whether @name is @stem, or @stem with a symbol version. */
static bool is_named(const char *name, struct str stem)
{
	return name[0] == stem.p[0] && !strncmp(name, stem.p, stem.len) &&
	       (!name[stem.len] || name[stem.len] == '@');
}

bool is_profiling_hook(const char *name)
{
	while (*name == '_' || *name == '.')
		name++;
	return is_named(name, STR("mcount")) || is_named(name, STR("gnu_mcount_nc")) ||
	       is_named(name, STR("fentry__"));
}

void binary_observe(struct binary *binary, const char *name, uint64_t address, bool defined)
{
	naming_observe(&binary->symtab.naming, name);
	if (defined &&
	    (is_named(name, STR("etext")) || (!binary->etext && is_named(name, STR("_etext")))))
		binary->etext = address;
	/* Every glibc program refers to this; only the start-up code of -pg defines it. */
	binary->glibc_profiling |= defined && is_named(name, STR("__gmon_start__"));
	binary->calls_mcount |= is_profiling_hook(name);
	binary->threads |= !defined && (is_named(name, STR("pthread_create")) ||
					is_named(name, STR("GOMP_parallel")) ||
					is_named(name, STR("__kmpc_fork_call")) ||
					!strncmp(name, "_ZNSt6thread15_M_start", 22));
}

bool binary_address_of(const struct binary *binary, uint64_t offset, uint64_t *address)
{
	vec_each(segment, &binary->segments) {
		if (offset - segment->offset < segment->size) {
			*address = segment->address + (offset - segment->offset);
			return true;
		}
	}
	return false;
}

void binary_release(const struct binary *binary, uint64_t address, uint64_t *released)
{
	const struct section *section = binary_section_at(binary, address);

	if (!binary->file.mapped || !section || !section->bytes)
		return;

	uint64_t from = MAX(*released, section->address), to = address - RELEASE_STEP / 4;
	const uint8_t *bytes = section->bytes + (from - section->address);

	if (from < to)
		madvise((void *)(bytes - (uintptr_t)bytes % (uintptr_t)getpagesize()), to - from,
			MADV_DONTNEED);
	*released = to;
}
