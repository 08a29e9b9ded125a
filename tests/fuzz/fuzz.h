/* The fuzz targets. Each takes any bytes, and aborts if the library breaks a promise. */
#ifndef PROF_TESTS_FUZZ_H
#define PROF_TESTS_FUZZ_H
#include "format/format.h"

/* One input. It is a plain file of its kind, so the programs can be run on it too. */
struct trial {
	struct str bytes;
	const struct format *format; /* for fuzz_format() */
	uint64_t dice;
};

struct fuzz_target {
	const char *name;
	void (*run)(struct trial *trial);
	const struct format *format;
};

/* Each format, then the others. The one after the last has no name. */
struct fuzz_target fuzz_target_at(size_t index);
/* Exits if there is none. */
struct fuzz_target fuzz_target_named(const char *name);
void fuzz_run(const struct fuzz_target *target, struct str bytes);

void fuzz_format(struct trial *trial);
void fuzz_binary(struct trial *trial);
void fuzz_nm(struct trial *trial);
void fuzz_machine(struct trial *trial);
void fuzz_unwind(struct trial *trial);
void fuzz_name(struct trial *trial);
void fuzz_annotate(struct trial *trial);

/* Choose among @n options. It goes by the input's length, which most mutations keep. */
unsigned roll(struct trial *trial, unsigned n);

/* Abort, saying @promise and @detail, unless it was @kept. */
void require(bool kept, const char *promise, const char *detail);

/* The path of a file that holds @bytes until the next call. */
const char *file_holding(struct str bytes);

/* Feed @sink the stream @text, which one of our programs wrote. Only the sink may fail. */
int feed(struct str text, struct sink *sink, struct error *err);
/* A sink that adds up counts, by kind of record. */
struct totals {
	struct sink sink;
	count_t of[RECORD_BLOCK + 1];
};

struct totals totals_of(struct str text);

/* Require that the reader takes the stream @text, and that it is then written alike. */
struct totals require_readable(struct str text);
/* Require that the counts @after some @step are @times those @before. */
void require_conserved(struct totals before, struct totals after, unsigned times, const char *step);

/* Encode and report on the stream @text. */
void use_stream(struct trial *trial, struct str text, struct totals totals);
/* Make each of the reports. */
void report_stream(struct trial *trial, struct str text);
/* Filter it. */
void filter_stream(struct trial *trial, struct str text);
/* Symbolize the stream @text against a few symbols. */
void symbolize_stream(struct trial *trial, struct str text);

#endif
