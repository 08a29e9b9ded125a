/* SPDX-License-Identifier: 0BSD */
/* The file of counts: a GNU gmon header and one basic-block record, in the machine's own layout. */
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "runtime.h"

enum {
	GMON_VERSION = 1,
	GMON_TAG_BLOCKS = 2,
	SUFFIX_SIZE = 16, /* a separator and a process id */
};

void prof_bb_complain(const char *format, ...)
{
	char text[PATH_MAX];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	dprintf(STDERR_FILENO, "prof-bb: %s\n", text);
}

/*
 * Where a function's last block is a bare return, gcc jumps to the hook, which then sees a return
 * address in the function's caller. Take those runs out of @sites and return their sum. If no site
 * plainly calls the hook, the machine or the code model hides its calls, and all are believed.
 */
static uint64_t drop_tail_calls(struct prof_bb_site *sites, size_t n)
{
	uint64_t dropped = 0;
	bool can_tell = false;

	for (size_t i = 0; i < n && !can_tell; i++)
		can_tell = sites[i].runs && prof_bb_calls_hook(sites[i].offset);
	for (size_t i = 0; i < n && can_tell; i++) {
		if (sites[i].runs && !prof_bb_calls_hook(sites[i].offset)) {
			dropped += sites[i].runs;
			sites[i].runs = 0;
		}
	}
	return dropped;
}

static int by_offset(const void *a, const void *b)
{
	const struct prof_bb_site *x = a, *y = b;

	return (x->offset > y->offset) - (x->offset < y->offset);
}

/* A count is as wide as an address. A larger one takes several entries, which readers add. */
static void put_blocks(FILE *file, const struct prof_bb_site *sites, size_t n)
{
	const uint32_t version_and_spare[4] = { GMON_VERSION };
	uint32_t entries = 0;

	for (size_t i = 0; i < n; i++)
		entries += sites[i].runs ? (uint32_t)((sites[i].runs - 1) / UINTPTR_MAX) + 1 : 0;
	fputs("gmon", file);
	fwrite(version_and_spare, sizeof(version_and_spare), 1, file);
	fputc(GMON_TAG_BLOCKS, file);
	fwrite(&entries, sizeof(entries), 1, file);
	for (size_t i = 0; i < n; i++) {
		for (uint64_t left = sites[i].runs; left;) {
			uintptr_t entry[] = { prof_bb_block_address(sites[i].offset),
					      left < UINTPTR_MAX ? (uintptr_t)left : UINTPTR_MAX };

			fwrite(entry, sizeof(entry), 1, file);
			left -= entry[1];
		}
	}
}

/* Replace @path only by a whole file. On failure, false with errno set. */
static bool save(const char *path, const struct prof_bb_site *sites, size_t n)
{
	char draft[PATH_MAX + SUFFIX_SIZE];

	snprintf(draft, sizeof(draft), "%s~%d", path, getpid());
	unlink(draft);

	FILE *file = fopen(draft, "wxe");

	if (!file)
		return false;
	put_blocks(file, sites, n);

	bool whole = !ferror(file);

	if (!fclose(file) && whole && !rename(draft, path))
		return true;

	int cause = errno;

	unlink(draft);
	errno = cause;
	return false;
}

/* A name that is cut short here is still too long to be opened. */
static void choose_path(char path[PATH_MAX], bool forked)
{
	const char *prefix = secure_getenv("GMON_OUT_PREFIX"), *library = prof_bb_library_name();
	const char *stem = library ? library : "gmon";

	if (prefix && *prefix)
		snprintf(path, PATH_MAX, "%s%s%s.cnt.%d", prefix, library ? "-" : "",
			 library ? library : "", getpid());
	else if (forked)
		snprintf(path, PATH_MAX, "%s.cnt.%d", stem, getpid());
	else
		snprintf(path, PATH_MAX, "%s.cnt", stem);
}

void prof_bb_write(struct prof_bb_site *sites, size_t n, uint64_t strays, bool forked)
{
	char path[PATH_MAX];

	choose_path(path, forked);
	strays += drop_tail_calls(sites, n);
	qsort(sites, n, sizeof(*sites), by_offset);
	if (!save(path, sites, n))
		prof_bb_complain("%s: %s", path, strerror(errno));
	else if (strays)
		prof_bb_complain("%s: %" PRIu64 " runs of blocks that only return are left out; "
				 "compile with -fno-optimize-sibling-calls to count them",
				 path, strays);
}
