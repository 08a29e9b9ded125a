/* What the reader and the writer of pprof's profile.proto share. */
#ifndef PROF_FORMAT_PPROF_PPROF_H
#define PROF_FORMAT_PPROF_PPROF_H
#include "format/format.h"

/* The numbers of the fields, by message. */
enum {
	PROFILE_SAMPLE_TYPE = 1,
	PROFILE_SAMPLE,
	PROFILE_MAPPING,
	PROFILE_LOCATION,
	PROFILE_FUNCTION,
	PROFILE_STRING,
	PROFILE_DROP_FRAMES,
	PROFILE_KEEP_FRAMES,
	PROFILE_PERIOD_TYPE = 11,
	PROFILE_PERIOD,
	PROFILE_COMMENT,
	PROFILE_DEFAULT_TYPE,
	PROFILE_FIELDS = 16,
};

enum {
	VALUE_TYPE = 1,
	VALUE_UNIT,
};

enum {
	SAMPLE_LOCATION = 1,
	SAMPLE_VALUE,
	SAMPLE_LABEL,
};

enum {
	LABEL_KEY = 1,
	LABEL_TEXT,
	LABEL_NUMBER,
	LABEL_NUMBER_UNIT,
};

enum {
	LOCATION_ID = 1,
	LOCATION_MAPPING,
	LOCATION_ADDRESS,
	LOCATION_LINE,
};

enum {
	LINE_FUNCTION = 1,
	LINE_NUMBER,
};

enum {
	FUNCTION_ID = 1,
	FUNCTION_NAME,
	FUNCTION_SYSTEM_NAME,
	FUNCTION_FILE,
	FUNCTION_START_LINE,
};

enum {
	MAPPING_ID = 1,
	MAPPING_START,
	MAPPING_LIMIT,
	MAPPING_OFFSET,
	MAPPING_FILE,
	MAPPING_BUILD_ID,
	MAPPING_HAS_FUNCTIONS,
	MAPPING_HAS_FILES,
	MAPPING_HAS_LINES,
	MAPPING_HAS_INLINES,
};

/* The key that a label with no key is written under. */
#define PPROF_NO_KEY STR("label")
/* The file field of a tag whose value is a number. ":UNIT" may follow. */
#define PPROF_NUMBER_TAG STR("number")
/* The column before NAME is NAME_samples, or just "samples", if it counts NAME's samples. */
#define PPROF_COUNT_SUFFIX STR("_samples")

/* Comments that our writer leaves for our reader. pprof hides those that start with '#'. */

/* The counts had fractions, which the totals and the period still show. */
#define PPROF_ROUNDED STR("#counts rounded")
/* Functions of one name are one function, which has lines in several files. */
#define PPROF_UNIQUE_NAMES STR("#names unique")
/* The key that follows is of a label that the user asked for, and not of a tag. */
#define PPROF_LABEL_KEY STR("#label ")

struct value_type {
	struct str type, unit;
};

/* These two map a pprof type to the name of a unit, and back. Neither escapes its text. */
struct str pprof_unit_name(struct arena *arena, struct value_type type);
struct value_type pprof_value_type(struct str name);

bool pprof_probe(struct str head);
int pprof_read(struct input *in, const struct decode_options *options, struct sink *sink,
	       struct error *err);
int pprof_write(struct tally *tally, struct output *out, struct error *err);

#endif
