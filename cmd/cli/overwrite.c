#include "cli/overwrite.h"

#include <unistd.h>

#include "base/file.h"
#include "stream/reader.h"

enum {
	STREAM_HEAD = 4096, /* enough to recognise one */
};

static size_t count_names_of(const char *output, const char *const *paths, size_t n)
{
	char *real = file_real_path(output);
	size_t found = 0;

	for (size_t i = 0; i < n; i++)
		found += file_leads_to(paths[i], real);
	free(real);
	return found;
}

void overwrite_note_files(struct overwrite *overwrite, const char *output,
			  const struct paths *files)
{
	if (!output || !file_is_regular(output))
		return;

	size_t found = count_names_of(output, files->list.v, files->list.n);

	overwrite->found = MAX(overwrite->found, found);
	if (found && overwrite->is_only_stdin)
		overwrite->named = 0;
}

void overwrite_note_arguments(struct overwrite *overwrite, const char *output,
			      const char *const *arguments, size_t n)
{
	struct stat file, input;
	struct paths files = {};
	struct error ignored; /* the program itself reports an input that cannot be read */

	if (stat(output, &file) < 0 || !S_ISREG(file.st_mode))
		return;
	for (size_t i = 0; i < n && !overwrite->files_follow; i++)
		paths_add(&files, arguments[i], &ignored);
	overwrite_note_files(overwrite, output, &files);
	paths_free(&files);
	overwrite->named = count_names_of(output, arguments, n);
	overwrite->found = MAX(overwrite->found, overwrite->named);
	overwrite->is_only_stdin = !overwrite->found && !fstat(STDIN_FILENO, &input) &&
				   input.st_dev == file.st_dev && input.st_ino == file.st_ino;
	if (overwrite->is_only_stdin)
		overwrite->named = overwrite->found = 1;
}

static bool holds_stream(const char *path)
{
	struct input in = {};
	struct error ignored;
	struct str head;
	bool is_stream = !input_open(&in, path, &ignored) &&
			 !input_peek(&in, STREAM_HEAD, &head, &ignored) && stream_probe(head);

	input_close(&in);
	input_free(&in);
	return is_stream;
}

int overwrite_check(const struct overwrite *overwrite, const char *output, struct str bytes,
		    struct error *err)
{
	if (overwrite->found > overwrite->named)
		return error_set(err,
				 "%s is in a directory or list that is being read; "
				 "remove it, or add to it with prof-merge --into",
				 output);
	if (!overwrite->found || overwrite->keeps_format ||
	    (str_starts(bytes, STR("#prof ")) && holds_stream(output)))
		return 0;
	return error_set(err, "%s is an input, and would be lost; write to another file", output);
}
