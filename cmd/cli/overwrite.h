/*
 * Guarding a program's inputs against its own -o. An input is not replaced by something else, and
 * an earlier result is not counted again through a directory or a list.
 */
#ifndef PROF_CLI_OVERWRITE_H
#define PROF_CLI_OVERWRITE_H
#include "base/paths.h"

/* How the output file figures among the inputs. Zero it to begin. */
struct overwrite {
	size_t named;	    /* times that the user gave it as an input */
	size_t found;	    /* times that it is read, through directories and lists too */
	bool is_only_stdin; /* only standard input reads it; that counts as named and found */
	bool files_follow; /* overwrite_note_files() will be called, so no directory need be read */
	bool keeps_format; /* the program knows that it writes what the file holds now */
};

/* Look for @output among @arguments, which may be directories, and on standard input. */
void overwrite_note_arguments(struct overwrite *overwrite, const char *output,
			      const char *const *arguments, size_t n);
/* The same among @files, which are all the inputs of a program that takes lists of them. */
void overwrite_note_files(struct overwrite *overwrite, const char *output,
			  const struct paths *files);

/* Fail unless @output may be replaced by @bytes. A stream may be rewritten as a stream. */
int overwrite_check(const struct overwrite *overwrite, const char *output, struct str bytes,
		    struct error *err);

#endif
