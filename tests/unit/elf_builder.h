/* Small 64-bit ELF programs, made of functions whose code and unwind instructions a test gives. */
#ifndef PROF_TESTS_ELF_BUILDER_H
#define PROF_TESTS_ELF_BUILDER_H
#include "base/output.h"

/* Function N starts at this address, which is also its offset in the file. */
#define FUNCTION_SIZE 0x40
#define FUNCTION_AT(n) (0x1000 + FUNCTION_SIZE * (uint64_t)(n))
/* A .plt section follows them all. */
#define PLT_AT 0x2000
#define PLT_SIZE 0x40

struct built_function {
	const char *name; /* Null ends a list */
	struct str code;  /* the rest of it is zeros */
	struct str cfi;	  /* DWARF call frame instructions; `p` is null if it has no table */
	const char *augmentation; /* letters to add to "z", such as S for a signal frame */
	bool in_debug_frame;
};

struct built_program {
	uint16_t machine;
	const struct built_function *functions;
	struct str plt;
};

/* Write the program to a file that has no name, and return a descriptor of it. */
int elf_build(const struct built_program *program);

#endif
