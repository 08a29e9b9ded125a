/*
 * What is annotated: the records of each real function, and the binaries and sources behind them.
 *
 * Callers are cut from the samples, and records that have no function yet go through the
 * symbolizer. Lines and instructions are read later, and only for the functions that are shown.
 */
#ifndef PROF_REPORT_ANNOTATE_SUBJECT_H
#define PROF_REPORT_ANNOTATE_SUBJECT_H
#include "analysis/profile.h"
#include "binary/disassemble.h"
#include "report/annotate/source.h"
#include "stream/tally.h"
#include "symbolize/module.h"

/* One module's code. */
struct image {
	struct module *module; /* its `binary` is NULL if there is none */
	struct str root;       /* that relative source files are under */
	struct disassembly *disassembly;
	const char *no_instructions;	 /* why there can be none, once that is known */
	const struct symbol *block_hook; /* what instrumented blocks call, or NULL */
	VEC(uint64_t) wanted;		 /* addresses for subject_load_lines() */
	bool opened, lines_opened;
};

/* Others may read `profile`, whose nodes are the real functions, and `tally`. */
struct subject {
	struct sink sink;
	struct profile profile;
	struct tally tally;

	struct symbolize_options options;
	struct symbolizer *symbolizer;
	struct sink symbolized;
	struct modules modules;
	bool no_main_program;
	VEC(struct keyed) entries; /* the tally's, by node */
	VEC(struct image) images;  /* by the profile's numbers for modules */
	struct names rooted;	   /* modules whose source directory the stream gives */
	VEC(struct str) roots;
	struct sources sources;
	struct arena arena;
};

/* The pointers must outlive @subject. @unit may be NULL. */
void subject_init(struct subject *subject, struct search *search, bool force,
		  const struct source_paths *paths, const char *unit);
/* Call it after the last record. */
int subject_finish(struct subject *subject, struct error *err);
void subject_free(struct subject *subject);

/* The *@n entries of the tally whose first real frame is in @node, as each one's `item`. */
const struct keyed *subject_entries(const struct subject *subject, size_t node, size_t *n);

static inline const struct frame *entry_frame(const struct subject *subject,
					      const struct tally_entry *entry, size_t index)
{
	return &subject->tally.frames.v[entry->frames[index]];
}

/* The position of the first frame that is not inline, or else of the last. */
size_t entry_real_index(const struct subject *subject, const struct tally_entry *entry);

/* The image of the profile's module @number. NULL if its binary is bad or is the wrong one. */
struct image *subject_image(struct subject *subject, uint32_t number, struct error *err);

/* Read, on all processors, the lines that body_want() asked for. */
void subject_load_lines(struct subject *subject);

/* NULL if it has none. */
struct lines *image_lines(struct image *image);
/* NULL if there is none, and then image->no_instructions says why. */
struct disassembly *image_disassembly(struct subject *subject, struct image *image);
struct source *image_source(struct subject *subject, const struct image *image, struct str file);

/* After a report: warn of the source and debug information that it lacked. */
void subject_explain(const struct subject *subject, const struct error *err);

#endif
