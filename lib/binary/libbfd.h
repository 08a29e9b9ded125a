/*
 * libbfd, loaded on demand. Its multiarch build takes milliseconds to load, which is more than a
 * small profile of an ELF program is worth.
 */
#ifndef PROF_BINARY_LIBBFD_H
#define PROF_BINARY_LIBBFD_H
#define PACKAGE "proftools" /* bfd.h insists on it */
#include <bfd.h>

#include "binary/binary.h"

struct libbfd {
	typeof(bfd_init) *init;
	typeof(bfd_fdopenr) *fdopenr;
	typeof(bfd_check_format) *check_format;
	typeof(bfd_get_full_section_contents) *get_full_section_contents;
	typeof(bfd_get_arch) *get_arch;
	typeof(bfd_arch_bits_per_address) *arch_bits_per_address;
	typeof(bfd_close) *close;
	typeof(bfd_set_error_handler) *set_error_handler;
};

/* Load the shared library @soname, and fill @functions with the addresses of the @n @names. */
int library_load(const char *soname, const char *const *names, size_t n, void *functions,
		 struct error *err);

int libbfd_load(struct libbfd *lib, struct error *err);

/* Open the file of @binary. Null on failure. */
bfd *libbfd_open(const struct libbfd *lib, const struct binary *binary, struct error *err);

#endif
