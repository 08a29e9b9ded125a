#include "record/mapped_files.h"

#include <inttypes.h>
#include <sys/mman.h>

#include "binary/open.h"

#define VDSO STR("[vdso]")
#define LARGEST_COPY ((size_t)32 << 20)
#define MOST_BYTES_COPIED ((size_t)256 << 20)

/* Some file systems give stat() other high bits than they give /proc. */
static bool has_inode(const char *path, uint64_t inode)
{
	struct stat status;

	return !stat(path, &status) && (uint32_t)status.st_ino == (uint32_t)inode;
}

/* The mapped file may be deleted, or be in another mount namespace. Null if it cannot be read. */
static struct binary *open_mapped(const struct maps_line *line, uint32_t tid,
				  const struct binary_options *options)
{
	struct arena arena = {};
	struct error ignored = {};
	const char *in_its_root =
		arena_printf(&arena, "/proc/%u/root%.*s", tid, STR_FMT(line->path)).p;
	const char *paths[] = {
		arena_copy(&arena, line->path).p,
		arena_printf(&arena, "/proc/%u/exe", tid).p,
		arena_printf(&arena, "/proc/%u/map_files/%" PRIx64 "-%" PRIx64, tid, line->start,
			     line->end)
			.p,
	};
	const char *path = line->deleted ? nullptr : in_its_root;

	for (size_t i = 0; i < ARRAY_SIZE(paths); i++) {
		if (has_inode(paths[i], line->inode)) {
			path = paths[i];
			break;
		}
	}

	struct binary *binary = path ? binary_open_headers(path, options, &ignored) : nullptr;

	arena_free(&arena);
	return binary;
}

/* Memory that is not a file's, under any of the kernel's names for it. */
static bool is_anonymous(struct str path)
{
	return (!str_starts(path, STR("/")) && !str_eq(path, VDSO)) ||
	       str_starts(path, STR("/memfd:")) || str_starts(path, STR("/dev/zero")) ||
	       str_starts(path, STR("/SYSV")) || str_starts(path, STR("/anon_hugepage"));
}

/* As in perf, generated code has the name of the file in which a JIT compiler lists it. */
static struct recorded_module generated_module(struct mapped_files *files, uint32_t pid)
{
	char *name = mem_printf("/tmp/perf-%u.map", pid);
	uint32_t id = collector_module(files->collector, str_of(name), STR(""));

	free(name);
	return (struct recorded_module){ id, NO_ID };
}

static bool is_overwritten(const struct elf_file *file)
{
	struct error ignored = {};

	return elf_file_check_unchanged(file, &ignored) < 0;
}

/* Whether the module @id, which has the path and build id of a new file, can stand for it. */
static bool can_share(const struct mapped_files *files, uint32_t id, struct str build_id)
{
	const struct binary *binary = files->binaries.v[id].binary;

	return binary && build_id.len && str_eq(binary->build_id, build_id) &&
	       !is_overwritten(&binary->file);
}

/* The module for @binary, which may be null. Different files at one path get numbers. */
static uint32_t add_binary(struct mapped_files *files, struct str path, struct binary *binary)
{
	struct collector *collector = files->collector;
	struct str build_id = binary ? binary->build_id : STR(""), name = path;
	size_t known = collector->modules.n;
	uint32_t id;

	vec_extend(&files->binaries, known);
	for (unsigned number = 2; (id = collector_module(collector, name, build_id)) < known;
	     number++) {
		if (can_share(files, id, build_id)) {
			binary_close(binary);
			return id;
		}
		name = arena_printf(&collector->arena, "%.*s (%u)", STR_FMT(path), number);
	}
	search_adopt(files->search, collector->modules.v[id].path, binary);
	vec_add(&files->binaries, (struct module_binary){ .binary = binary });
	return id;
}

static struct known_file open_file(struct mapped_files *files, const struct maps_line *line,
				   uint32_t pid, uint32_t tid)
{
	const struct binary_options *options = &files->search->options;
	struct error ignored = {};
	struct binary *binary = nullptr;

	if (str_eq(line->path, VDSO))
		binary = binary_open_vdso(&(struct binary_options){ .is_vdso = true }, &ignored);
	else if (line->inode)
		binary = open_mapped(line, tid, options);
	if (!binary && is_anonymous(line->path))
		return (struct known_file){ .module = generated_module(files, pid) };

	struct known_file file = {};

	if (binary) {
		file.as_opened = binary->file;
		file.as_opened.path = arena_copy(&files->collector->arena, str_of(binary->path)).p;
	}

	uint32_t id = add_binary(files, line->path, binary);

	file.module = (struct recorded_module){
		id, files->unwinder->module(files->unwinder, &files->collector->modules.v[id])
	};
	return file;
}

struct recorded_module mapped_files_find(struct mapped_files *files, const struct maps_line *line,
					 uint32_t pid, uint32_t tid, bool trust_inode)
{
	char *key = mem_printf("%.*s %u %.*s", STR_FMT(line->file_id),
			       is_anonymous(line->path) ? pid : 0, STR_FMT(line->path));
	uint32_t id = strings_add(&files->keys, str_of(key));
	bool is_new = id == files->by_key.n;

	free(key);
	vec_extend(&files->by_key, id + 1);
	if (is_new || (!trust_inode && is_overwritten(&files->by_key.v[id].as_opened)))
		files->by_key.v[id] = open_file(files, line, pid, tid);
	return files->by_key.v[id].module;
}

/* Put a copy of the bytes of @file in the place of its mapping, so that all pointers stay valid. */
static void replace_with_copy(struct elf_file *file)
{
	size_t size = file->image.len;
	void *copy = mmap(nullptr, size, PROT_READ | PROT_WRITE,
			  MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);

	if (copy == MAP_FAILED)
		return;
	memcpy(copy, file->image.p, size);
	if (mremap(copy, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, file->image.p) == MAP_FAILED)
		munmap(copy, size);
	else
		file->opened.st_ino = 0;
}

/*
 * A linker makes a new file, and the old one lives on in our mapping. But cp writes over the old
 * one. Package managers do not, so what they own needs no copy.
 */
void mapped_files_use(struct mapped_files *files, struct recorded_module module)
{
	if (module.in_unwinder == NO_ID)
		return;

	struct module_binary *used = &files->binaries.v[module.in_collector];
	struct elf_file *file = used->binary ? &used->binary->file : nullptr;

	if (!used->has_samples && file && file->mapped && file->image.len <= LARGEST_COPY &&
	    files->bytes_copied < MOST_BYTES_COPIED &&
	    !str_starts(str_of(file->path), STR("/usr/lib")) && !is_overwritten(file)) {
		replace_with_copy(file);
		files->bytes_copied += file->image.len;
	}
	used->has_samples = true;
}

void mapped_files_drop_overwritten(struct mapped_files *files)
{
	for (size_t id = 0; id < files->binaries.n; id++) {
		const struct binary *binary = files->binaries.v[id].binary;

		if (binary && is_overwritten(&binary->file))
			search_adopt(files->search, files->collector->modules.v[id].path, nullptr);
	}
}

void mapped_files_free(struct mapped_files *files)
{
	strings_free(&files->keys);
	vec_free(&files->by_key);
	vec_free(&files->binaries);
}
