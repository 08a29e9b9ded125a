#include "format/decode.h"

#include "base/escape.h"
#include "stream/bounder.h"

/* A sink that labels each record with its file, in place of any such label that it has. */
struct labeller {
	struct sink sink;
	struct frame label;
	VEC(struct frame) frames;
};

static int label_records(struct sink *sink, const struct record *records, size_t n,
			 struct error *err)
{
	struct labeller *labeller = container_of(sink, struct labeller, sink);
	struct record batch[RECORD_BATCH];
	size_t frames = n;

	for (size_t i = 0; i < n; i++)
		frames += records[i].depth;
	vec_reserve(&labeller->frames, frames);

	struct frame *to = labeller->frames.v;

	for (size_t i = 0; i < n; i++) {
		batch[i] = records[i];
		batch[i].frames = to;
		for (const struct frame *frame = records[i].frames;
		     frame < records[i].frames + records[i].depth; frame++) {
			if (frame->role != FRAME_LABEL ||
			    (frame->module.len && !str_eq(frame->module, STR("file"))))
				*to++ = *frame;
		}
		*to++ = labeller->label;
		batch[i].depth = (size_t)(to - batch[i].frames);
		batch[i].shared = 0;
	}
	return sink_records(sink->next, batch, n, err);
}

static int read_labelled(const struct format *format, struct input *in,
			 const struct decode_options *options, struct sink *sink, struct error *err)
{
	struct arena arena = {};
	struct labeller labeller = {
		.sink = { .records = label_records, .next = sink },
		.label = frame_label(STR("file"), escape(&arena, str_of(in->path))),
	};
	int rc = format->read(in, options, &labeller.sink, err);

	vec_free(&labeller.frames);
	arena_free(&arena);
	return rc;
}

/* Whether @head has a heading of GNU ld's map, or of lld's. */
static bool is_linker_map(struct str head)
{
	static const char *const headings[] = { "Linker script and memory map",
						"Memory Configuration", "Discarded input sections",
						"Archive member included", "Align Out" };

	for (size_t i = 0; i < ARRAY_SIZE(headings); i++) {
		if (memmem(head.p, head.len, headings[i], strlen(headings[i])))
			return true;
	}
	return false;
}

/* Why a file has no known format. Files that people often give by mistake are named. */
static const char *why_unknown(struct str head)
{
	if (str_starts(head, STR("\177ELF")) || str_starts(head, STR("MZ")))
		return "this is a program, not a sample file; programs go to prof-symbolize";
	if (memmem(head.p, head.len, "Flat profile:", 13) ||
	    memmem(head.p, head.len, "index % time", 12))
		return "this is gprof's report, not a sample file; give the gmon.out behind it";
	if (str_starts(head, STR("call\n")))
		return "this is a MINIX call profile; only those of sprofile can be read";
	if (str_starts(head, STR("# callgrind format")))
		return "this is a callgrind file, which is written but not read";
	if (is_linker_map(head))
		return "this is a linker map, not a sample file; give it with -S";
	return "not a sample file of any known format";
}

/* Refuse an option that asks for something which the format does not record. */
static int check_options(const struct format *format, const struct decode_options *options,
			 const char *path, struct error *err)
{
	const struct {
		bool given;
		unsigned needs;
		const char *option, *what;
		const char *instead; /* the equivalent for a stream with labels */
	} uses[] = {
		{ options->events.n, KNOWS_EVENT, "--event", "events", nullptr },
		{ options->pids.n, KNOWS_PID, "--pid", "process ids",
		  "prof-filter --focus 'label:process=*-PID'" },
		{ options->comms.n, KNOWS_COMM, "--comm", "process names",
		  "prof-filter --focus label:comm=NAME" },
		{ options->labels & (LABEL_PROCESS | LABEL_THREAD | LABEL_COMM), KNOWS_COMM,
		  "this --label", "processes",
		  "--by label=KEY, or record with prof-record --label" },
		{ options->labels & LABEL_TIME, KNOWS_TIME, "--label time", "times",
		  "--by label=time, after prof-record --label time" },
		{ options->time_to, KNOWS_TIME, "--time", "times",
		  "prof-filter --focus label:time=SECOND, after prof-record --label time" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(uses); i++) {
		if (!uses[i].given || format->knows & uses[i].needs)
			continue;
		if (format == &format_stream && uses[i].instead)
			return error_set(err, "%s: %s is for sample files; on a stream, use %s",
					 path, uses[i].option, uses[i].instead);
		return error_set(err, "%s: %s needs %s, which the %s format does not have", path,
				 uses[i].option, uses[i].what, format->name);
	}
	if (options->rate && format->knows & KNOWS_UNIT)
		return error_set(
			err,
			"%s: --rate is only for gmon, MINIX, pmcstat and gperftools files, and lists of addresses",
			path);
	return 0;
}

int decode_input(struct input *in, const struct decode_options *options, struct sink *sink,
		 struct error *err)
{
	const struct format *format = options->format;
	struct str head;

	if (input_peek(in, PROBE_SIZE, &head, err) < 0)
		return -1;
	if (!head.len) {
		error_at(err, in->path, 0, "the file is empty");
		return options->salvage && options->one_of_many ? format_salvage(options, err) : -1;
	}
	if (!format)
		format = format_by_content(head);
	if (!format)
		return error_at(err, in->path, 0, "%s", why_unknown(head));
	if (check_options(format, options, in->path, err) < 0)
		return -1;

	struct bounder bounder;

	bounder_init(&bounder, sink);
	/* The stream's reader bounds names itself. */
	if (format != &format_stream)
		sink = &bounder.sink;

	int rc = options->labels & LABEL_FILE ? read_labelled(format, in, options, sink, err)
					      : format->read(in, options, sink, err);

	bounder_free(&bounder);
	return rc;
}

int decode_file(struct input *in, const char *path, const struct decode_options *options,
		struct sink *sink, struct error *err)
{
	int rc = input_open(in, path, err);

	if (!rc)
		rc = decode_input(in, options, sink, err);
	input_close(in);
	return rc;
}
