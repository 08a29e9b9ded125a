/* SPDX-License-Identifier: 0BSD */
#include "environment.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* AddressSanitizer refuses to start if another library is loaded before its own. */
#define ASAN_OPTION "verify_asan_link_order=0"
#define VARIABLES 4

/* The linker's name for the ELF header of this library, or of the recorder. */
[[gnu::visibility("hidden")]] extern const ElfW(Ehdr) own_header __asm__("__ehdr_start");

/* An item that a variable's list must have. */
struct addition {
	const char *name, *item;
	size_t length;
	const char *separators;
};

static const char *value_if_named(const char *entry, const char *name)
{
	size_t length = strlen(name);

	return !strncmp(entry, name, length) && entry[length] == '=' ? entry + length + 1 : nullptr;
}

const char *environment_value(char *const *environment, const char *name)
{
	const char *value = nullptr;

	for (; !value && environment && *environment; environment++)
		value = value_if_named(*environment, name);
	return value;
}

/* Returns how many there are. The first is for LD_PRELOAD. */
static size_t list_additions(const char *setting, struct addition *additions)
{
	const char *library = strrchr(setting, ':') + 1, *name = strrchr(library, '/') + 1;
	/* LD_PRELOAD is split at spaces, so such a directory goes in the search path instead. */
	bool by_name = strchr(library, ' ');

	additions[0] = (struct addition){ "LD_PRELOAD", by_name ? name : library,
					  strlen(by_name ? name : library), ": " };
	additions[1] = (struct addition){ "ASAN_OPTIONS", ASAN_OPTION, strlen(ASAN_OPTION), ": " };
	additions[2] =
		(struct addition){ "LD_LIBRARY_PATH", library, (size_t)(name - 1 - library), ":" };
	return by_name ? 3 : 2;
}

static size_t count_entries(char *const *environment)
{
	size_t n = 0;

	while (environment && environment[n])
		n++;
	return n;
}

size_t environment_room(char *const *environment, const char *setting)
{
	struct addition additions[VARIABLES];
	size_t bytes = VARIABLES * (strlen(setting) + 64);

	for (size_t i = list_additions(setting, additions); i--;) {
		const char *value = environment_value(environment, additions[i].name);

		bytes += value ? strlen(value) : 0;
	}
	return count_entries(environment) + VARIABLES + 1 + bytes / sizeof(char *);
}

/* Where @list has the item of @addition, or null. */
static const char *find_item(const char *list, const struct addition *addition)
{
	while (*list) {
		size_t length = strcspn(list, addition->separators);

		if (length == addition->length && !strncmp(list, addition->item, length))
			return list;
		list += length + (list[length] != '\0');
	}
	return nullptr;
}

/* Begin a new value of the variable @name at @text. Returns where the value goes. */
static char *begin_variable(char **environment, const char *name, char *text)
{
	while (*environment && !value_if_named(*environment, name))
		environment++;
	if (!*environment)
		environment[1] = nullptr;
	*environment = text;
	return stpcpy(stpcpy(text, name), "=");
}

/* Give a list its item, or take it out. New text goes at @text, and its end is returned. */
static char *edit_list(char **environment, const struct addition *addition, bool wanted, char *text)
{
	const char *old = environment_value(environment, addition->name);
	const char *found = old ? find_item(old, addition) : nullptr;

	if (wanted == (found != nullptr))
		return text;
	text = begin_variable(environment, addition->name, text);
	if (found)
		return stpcpy(mempcpy(text, old, (size_t)(found - old)), found + addition->length) +
		       1;
	if (old && *old)
		text = stpcpy(stpcpy(text, old), ":");
	return stpcpy(mempcpy(text, addition->item, addition->length), "") + 1;
}

void environment_build(char **room, char *const *environment, const char *setting, bool preload)
{
	size_t n = count_entries(environment);
	char *text = (char *)(room + n + VARIABLES + 1);
	struct addition additions[VARIABLES];
	size_t n_additions = list_additions(setting, additions);

	for (size_t i = 0; i < n; i++)
		room[i] = environment[i];
	room[n] = nullptr;
	for (size_t i = 0; i < (preload ? n_additions : 1); i++)
		text = edit_list(room, &additions[i], preload, text);
	/* A value that is there already may be that of a prof-record within this one. */
	if (preload && !environment_value(room, SESSION_VARIABLE))
		stpcpy(begin_variable(room, SESSION_VARIABLE, text), setting);
}

bool program_is_foreign(const char *path)
{
	struct {
		ElfW(Ehdr) header;
		char rest[960]; /* the name of the loader follows the program headers */
	} start;
	struct stat status;

	if (stat(path, &status) < 0 || !S_ISREG(status.st_mode))
		return false;

	int fd = open(path, O_RDONLY | O_CLOEXEC);

	if (fd < 0)
		return false;

	ssize_t size = read(fd, &start, sizeof(start));

	close(fd);
	if (size < (ssize_t)sizeof(start.header) || memcmp(&start, ELFMAG, SELFMAG) != 0)
		return false;
	return start.header.e_ident[EI_CLASS] != own_header.e_ident[EI_CLASS] ||
	       start.header.e_machine != own_header.e_machine ||
	       memmem(&start, (size_t)size, "/ld-musl", 8);
}
