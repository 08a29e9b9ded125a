/* The running Linux kernel, and the kallsyms files that list a kernel's functions. */
#ifndef PROF_SYMBOLIZE_KERNEL_H
#define PROF_SYMBOLIZE_KERNEL_H
#include "stream/record.h"

#define RUNNING_KALLSYMS "/proc/kallsyms"

/* The tag of a kernel module's lines in kallsyms: "[xfs]" for ".../xfs.ko.zst". Otherwise null. */
const char *kernel_module_tag(struct arena *arena, struct str path);

/*
 * Whether @module is of the running kernel, by its build id or else by its release. @tag is that of
 * a kernel module, or "" for the kernel itself.
 */
bool kernel_is_running(struct arena *arena, const struct module_facts *module, const char *tag);

/* The text of each file that was read. The kernel is slow to print it, and a pipe is read once. */
struct kallsyms_files {
	struct strings paths;
	VEC(struct str) texts;
	struct arena arena;
};

int kallsyms_read(struct kallsyms_files *files, const char *path, struct str *text,
		  struct error *err);
void kallsyms_free(struct kallsyms_files *files);

#endif
