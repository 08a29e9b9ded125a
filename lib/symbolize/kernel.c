#include "symbolize/kernel.h"

#include <elf.h>
#include <sys/utsname.h>

#include "base/cursor.h"
#include "base/file.h"
#include "base/input.h"

const char *kernel_module_tag(struct arena *arena, struct str path)
{
	static const char *const others[] = { "[kernel", "[vdso", "[vsyscall", "[unknown",
					      "[anon",	 "[heap", "[stack",    "[bpf",
					      "[guest",	 "[idle", "[user",     "[other" };
	struct str rest = str_basename(path), name = str_cut(&rest, '.');

	if (str_starts(path, STR("[")) && str_ends(path, STR("]"))) {
		for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
			if (str_starts(path, str_of(others[i])))
				return nullptr;
		}
		name = (struct str){ path.p + 1, path.len - 2 };
	} else if (!str_eq(str_cut(&rest, '.'), STR("ko"))) {
		return nullptr;
	}

	char *tag = (char *)arena_printf(arena, "[%.*s]", STR_FMT(name)).p;

	for (char *dash = tag; (dash = strchr(dash, '-'));)
		*dash = '_';
	return tag;
}

/* The build id among the ELF notes that the file at @path holds; or empty. */
static struct str build_id_in_notes(struct arena *arena, const char *path)
{
	char notes[4096];
	struct cursor cur =
		cursor_over(path, file_head(path, notes, sizeof(notes)), BYTE_ORDER == BIG_ENDIAN);

	while (cursor_left(&cur) && !cur.overrun) {
		uint64_t name_size = cursor_u32(&cur), size = cursor_u32(&cur);
		uint32_t type = cursor_u32(&cur);
		struct str name = cursor_text(&cur, (name_size + 3) / 4 * 4);
		const uint8_t *id = cursor_take(&cur, (size + 3) / 4 * 4);

		if (id && type == NT_GNU_BUILD_ID && str_eq(name, STR("GNU")))
			return build_id_text(arena, id, size);
	}
	return STR("");
}

bool kernel_is_running(struct arena *arena, const struct module_facts *module, const char *tag)
{
	const char *notes = "/sys/kernel/notes";
	struct utsname system;

	if (!module->build_id.len)
		return !uname(&system) && str_eq(module->release, str_of(system.release));
	if (*tag)
		notes = arena_printf(arena, "/sys/module/%.*s/notes/.note.gnu.build-id",
				     (int)strlen(tag) - 2, tag + 1)
				.p;

	struct str id = build_id_in_notes(arena, notes);

	return id.len && !build_ids_differ(id, module->build_id);
}

int kallsyms_read(struct kallsyms_files *files, const char *path, struct str *text,
		  struct error *err)
{
	uint32_t id = strings_find(&files->paths, str_of(path));
	struct input in = {};

	if (id != NO_ID) {
		*text = files->texts.v[id];
		return 0;
	}

	int rc = input_open(&in, path, err) < 0 ? -1 : input_all(&in, text, err);

	if (rc >= 0) {
		*text = arena_copy(&files->arena, *text);
		strings_add(&files->paths, str_of(path));
		vec_add(&files->texts, *text);
	}
	input_close(&in);
	input_free(&in);
	return rc < 0 ? -1 : 0;
}

void kallsyms_free(struct kallsyms_files *files)
{
	strings_free(&files->paths);
	vec_free(&files->texts);
	arena_free(&files->arena);
}
