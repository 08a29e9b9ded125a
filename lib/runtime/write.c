/* SPDX-License-Identifier: 0BSD */
/*
 * The file of counts: a GNU gmon header and basic-block records, in the machine's own layout.
 *
 * The first record is a note that says which module was counted. gprof rejects any new kind of
 * record, so the note is disguised as blocks that never ran. format/gmon/gnu.h has its layout.
 */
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
	NOTE_SIZE = PATH_MAX + 256,
	MAX_BUILD_ID = 64,
	START_TIME_FIELD = 22, /* of /proc/self/stat */
};

/* A file's bytes up to its counts. */
struct preamble {
	char *bytes;
	size_t size;
	bool names_process;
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

/* When the process began, in clock ticks since boot; 0 if that is not known. */
static unsigned long long start_time(void)
{
	FILE *file = fopen("/proc/self/stat", "re");
	char text[1024] = "";

	if (!file)
		return 0;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);

	/* Field 2 is the command's name in parentheses, which may hold spaces. */
	const char *at = strrchr(text, ')');

	for (int field = 2; at && field < START_TIME_FIELD; field++)
		at = strchr(at + 1, ' ');
	return at ? strtoull(at, NULL, 10) : 0;
}

static void start_block_record(FILE *file, size_t entries)
{
	fputc(GMON_TAG_BLOCKS, file);
	fwrite(&(uint32_t){ (uint32_t)entries }, sizeof(uint32_t), 1, file);
}

/* @began identifies this process, together with its id. It is left out if it is 0. */
static void put_note(FILE *file, const char *library, unsigned long long began)
{
	char text[NOTE_SIZE] = "";
	size_t id_size, len = 0;
	const unsigned char *id = prof_bb_build_id(&id_size);

	for (size_t i = 0; i < id_size && i < MAX_BUILD_ID; i++)
		len += (size_t)sprintf(text + len, "%02x", id[i]);
	len += (size_t)sprintf(text + len, "%c%.*s", 0, PATH_MAX, library ? library : "");
	if (began)
		len += (size_t)sprintf(text + len, "%c%d %llu", 0, getpid(), began);

	size_t words = len / sizeof(uintptr_t) + 1;

	start_block_record(file, 1 + words);
	fwrite((uintptr_t[]){ UINTPTR_MAX, 0 }, sizeof(uintptr_t), 2, file);
	for (size_t i = 0; i < words; i++) {
		fwrite(text + i * sizeof(uintptr_t), sizeof(uintptr_t), 1, file);
		fwrite(&(uintptr_t){ 0 }, sizeof(uintptr_t), 1, file);
	}
}

/* The caller frees preamble->bytes, even after a failure. */
static bool make_preamble(struct preamble *preamble)
{
	const uint32_t version_and_spare[4] = { GMON_VERSION };
	const char *library = prof_bb_library_path();
	unsigned long long began = library ? start_time() : 0;
	FILE *file = open_memstream(&preamble->bytes, &preamble->size);

	if (!file)
		return false;
	preamble->names_process = began;
	fputs("gmon", file);
	fwrite(version_and_spare, sizeof(version_and_spare), 1, file);
	put_note(file, library, began);
	return !fclose(file);
}

/* A library may be loaded again after dlclose(). Keep what it wrote before in this process. */
static bool copy_earlier_counts(FILE *file, const char *path, const struct preamble *preamble)
{
	FILE *earlier = preamble->names_process ? fopen(path, "re") : NULL;
	size_t matched = 0;

	if (!earlier)
		return true;
	while (matched < preamble->size && getc(earlier) == (unsigned char)preamble->bytes[matched])
		matched++;
	for (int byte; matched == preamble->size && (byte = getc(earlier)) != EOF;)
		putc(byte, file);

	bool whole = !ferror(earlier);

	fclose(earlier);
	return whole;
}

/* A count is as wide as an address. A larger one takes several entries, which readers add. */
static void put_blocks(FILE *file, const struct prof_bb_site *sites, size_t n)
{
	size_t entries = 0;

	for (size_t i = 0; i < n; i++)
		entries += sites[i].runs ? (size_t)((sites[i].runs - 1) / UINTPTR_MAX) + 1 : 0;
	start_block_record(file, entries);
	for (size_t i = 0; i < n; i++) {
		for (uint64_t left = sites[i].runs; left;) {
			uintptr_t entry[] = { prof_bb_block_address(sites[i].offset),
					      left < UINTPTR_MAX ? (uintptr_t)left : UINTPTR_MAX };

			fwrite(entry, sizeof(entry), 1, file);
			left -= entry[1];
		}
	}
}

static bool put_file(FILE *file, const char *path, const struct prof_bb_site *sites, size_t n)
{
	struct preamble preamble = { 0 };
	bool whole = make_preamble(&preamble) && fwrite(preamble.bytes, preamble.size, 1, file) &&
		     copy_earlier_counts(file, path, &preamble);

	free(preamble.bytes);
	put_blocks(file, sites, n);
	return whole && !ferror(file);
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

	bool whole = put_file(file, path, sites, n);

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
	const char *prefix = secure_getenv("GMON_OUT_PREFIX"), *loaded = prof_bb_library_path();
	const char *library = loaded ? basename(loaded) : NULL;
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
