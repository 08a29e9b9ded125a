#include "format/format.h"

#include <fnmatch.h>

#include "base/compress.h"

extern const struct format format_gmon, format_ld_profile, format_apple, format_bsd, format_old_bsd;
extern const struct format format_perf, format_minix, format_hwpmc, format_gperftools, format_pprof;
extern const struct format format_pmcstat, format_perf_script, format_folded, format_callgrind;
extern const struct format format_addresses;

/*
 * To add a format: write one file that defines its struct format, add a row here and a seed in
 * tests/fuzz/seeds.py, and describe it in prof-decode(1). Formats with a magic number come first,
 * then text, then those known only by their structure.
 */
const struct format *const formats[] = {
	&format_gmon,	&format_ld_profile, &format_apple,	 &format_perf,
	&format_minix,	&format_bsd,	    &format_hwpmc,	 &format_gperftools,
	&format_stream, &format_pmcstat,    &format_perf_script, &format_addresses,
	&format_folded, &format_pprof,	    &format_old_bsd,	 &format_callgrind,
	nullptr,
};

const struct format *format_by_name(const char *name)
{
	const struct format *const *format = formats;

	while (*format && strcmp((*format)->name, name) != 0)
		format++;
	return *format;
}

const struct format *format_by_content(struct str head)
{
	const struct format *const *format = formats;

	head.len = MIN(head.len, PROBE_SIZE);
	while (*format && !((*format)->probe && (*format)->probe(head)))
		format++;
	return *format;
}

static bool name_implies(const struct format *format, const char *name)
{
	for (const char *const *pattern = format->file_names; pattern && *pattern; pattern++) {
		if (!fnmatch(*pattern, name, 0))
			return true;
	}
	return false;
}

const struct format *format_by_path(const char *path)
{
	struct str name = str_basename(str_of(path));
	char *inner = mem_printf("%.*s", STR_FMT(without_compression_suffix(name)));
	const struct format *found = &format_stream;

	/* The last match wins, so that "gmon.folded" goes by its ending. */
	for (const struct format *const *format = formats; *format; format++) {
		if (name_implies(*format, name.p) || name_implies(*format, inner))
			found = *format;
	}
	free(inner);
	return found;
}

int format_salvage(const struct decode_options *options, struct error *err)
{
	if (err->code || err->relayed)
		return -1;
	if (!options->salvage)
		return error_set(err, "%s; prof-decode --salvage keeps the records before it",
				 err->text);
	error_warn(err, "%s; keeping the records before it", err->text);
	return 0;
}
