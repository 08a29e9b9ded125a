/* The loaders behind binary_open(). Each fills in a binary and leaves its symbol table unbuilt. */
#ifndef PROF_BINARY_LOAD_H
#define PROF_BINARY_LOAD_H
#include <gelf.h>

#include "binary/binary.h"

int load_elf(struct binary *binary, struct error *err);
int load_with_bfd(struct binary *binary, int fd, struct error *err);
int load_nm(struct binary *binary, const char *path, struct error *err);

/* Add a name@plt symbol for each stub through which an ELF binary calls another. */
void load_plt(struct binary *binary);

#endif
