#include "record/program.h"

#include <errno.h>
#include <gelf.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "runtime/sampler/environment.h"

#define SAMPLER_PATH "../lib/proftools/libprof-record.so"
#define DEFAULT_PATH "/bin:/usr/bin"
#define NEEDS_NO_QUOTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789%+,-./:=@_"

char *program_find_sampler(struct error *err)
{
	char *expected = file_beside("/proc/self/exe", SAMPLER_PATH);
	char *path = realpath(expected, nullptr);

	if (!path) {
		error_errno(err, expected, errno);
	} else if (strpbrk(path, ":;")) {
		error_set(err, "%s: a library cannot be preloaded from a path with ':' or ';'",
			  path);
		free(path);
		path = nullptr;
	}
	free(expected);
	return path;
}

char *program_find(const char *name)
{
	struct str directories = str_of(getenv("PATH") ? getenv("PATH") : DEFAULT_PATH);

	if (strchr(name, '/'))
		return mem_printf("%s", name);
	while (directories.len) {
		struct str directory = str_cut(&directories, ':');
		char *path =
			mem_printf("%.*s%s%s", STR_FMT(directory), directory.len ? "/" : "", name);

		if (file_is_regular(path) && !access(path, X_OK))
			return path;
		free(path);
	}
	return nullptr;
}

/* The loader itself, which can be run as a program, has no interpreter either. */
static bool is_static(const char *path)
{
	struct error ignored = {};
	struct stat status;
	int fd = file_open_regular(path, &status, &ignored);
	GElf_Phdr header;

	if (fd < 0)
		return false;
	elf_version(EV_CURRENT);

	Elf *elf = elf_begin(fd, ELF_C_READ_MMAP, nullptr);
	bool found =
		elf_kind(elf) == ELF_K_ELF && !str_starts(str_basename(str_of(path)), STR("ld-"));

	for (int i = 0; found && gelf_getphdr(elf, i, &header); i++)
		found = header.p_type != PT_INTERP;
	elf_end(elf);
	close(fd);
	return found;
}

const char *program_obstacle(const char *path)
{
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode) || access(path, X_OK) < 0)
		return nullptr;
	if (program_is_foreign(path))
		return "is for another architecture or C library";
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "is set-user-ID";
	if (status.st_mode & S_ISGID && status.st_gid != getgid())
		return "is set-group-ID";
	if (getuid() && getxattr(path, "security.capability", nullptr, 0) > 0)
		return "has file capabilities";
	return is_static(path) ? "is statically linked" : nullptr;
}

static void put_quoted(struct output *out, const char *word)
{
	bool plain = *word && !word[strspn(word, NEEDS_NO_QUOTES)];

	output_repeat(out, '\'', !plain);
	for (; *word; word++)
		output_str(out, *word == '\'' ? STR("'\\''") : (struct str){ word, 1 });
	output_repeat(out, '\'', !plain);
}

char *program_quote(char *const *argv)
{
	struct output text = {};

	for (; *argv; argv++) {
		put_quoted(&text, *argv);
		output_char(&text, argv[1] ? ' ' : '\0');
	}
	return text.buffer.v;
}
