#include "binary/libbfd.h"

#include <dlfcn.h>
#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/file.h"

int library_load(const char *soname, const char *const *names, size_t n, void *functions,
		 struct error *err)
{
	void *library = dlopen(soname, RTLD_LAZY);

	for (size_t i = 0; library && i < n; i++) {
		void *function = dlsym(library, names[i]);

		memcpy((void **)functions + i, &function, sizeof(function));
		library = function ? library : nullptr;
	}
	return library ? 0 : error_set(err, "cannot load a library of binutils: %s", dlerror());
}

/* libbfd would print a line for each damaged symbol, with its name unescaped. */
static void keep_quiet(const char *, va_list)
{
}

int libbfd_load(struct libbfd *lib, struct error *err)
{
	static const char *const names[] = {
		"bfd_init",	    "bfd_fdopenr",
		"bfd_check_format", "bfd_get_full_section_contents",
		"bfd_get_arch",	    "bfd_arch_bits_per_address",
		"bfd_close",	    "bfd_set_error_handler",
	};

	static_assert(sizeof(names) == sizeof(*lib), "one name for each function");
	if (library_load(LIBBFD, names, ARRAY_SIZE(names), lib, err) < 0)
		return -1;
	lib->init();
	lib->set_error_handler(keep_quiet);
	return 0;
}

/* libbfd reads from a descriptor, so an image that is only in memory needs a copy in a file. */
static int open_descriptor(const struct binary *binary, struct error *err)
{
	if (!binary->is_elf || binary->file.mapped)
		return elf_file_reopen(&binary->file, err);

	int fd = memfd_create("image", MFD_CLOEXEC);
	int code = fd < 0 ? errno : file_write(fd, binary->file.image);

	if (!code && !lseek(fd, 0, SEEK_SET))
		return fd;
	close(fd);
	return error_errno(err, binary->path, code);
}

bfd *libbfd_open(const struct libbfd *lib, const struct binary *binary, struct error *err)
{
	int fd = open_descriptor(binary, err);

	if (fd < 0)
		return nullptr;

	bfd *file = lib->fdopenr(binary->path, nullptr, fd);

	if (file)
		file->flags |= BFD_DECOMPRESS;
	if (file && lib->check_format(file, bfd_object))
		return file;
	if (file)
		lib->close(file);
	error_set(
		err,
		"%s: not an ELF or PE binary; for other kinds, prof-symbolize -S takes nm's output",
		binary->path);
	return nullptr;
}
