#include "stream/bounder.h"

#include "name/parts.h"
#include "name/shorten.h"
#include "stream/counters.h"

int sink_whole_name(struct sink *sink, struct str whole, struct str bounded, struct error *err)
{
	struct str marks;

	if (str_eq(whole, bounded))
		return 0;

	struct fact fact = { .kind = FACT_NAME, .name.hash = bounded_name_hash(bounded, &marks) };

	fact.name.text = (struct str){ whole.p, whole.len - marks.len };
	return sink_fact(sink, &fact, err);
}

static bool has_long_name(const struct frame *frame)
{
	return frame->function.len > NAME_LIMIT && frame->role != FRAME_LABEL;
}

static int bound_name(struct bounder *bounder, struct str *name, struct error *err)
{
	struct str whole = *name;
	uint32_t id = strings_add(&bounder->long_names, whole);
	bool is_new = id == bounder->bounded.n;

	if (is_new)
		vec_add(&bounder->bounded, arena_copy(&bounder->long_names.arena,
						      name_bound(whole, &bounder->scratch)));
	*name = bounder->bounded.v[id];
	return is_new ? sink_whole_name(bounder->sink.next, whole, *name, err) : 0;
}

static int pass_bounded(struct bounder *bounder, struct record rec, struct error *err)
{
	vec_reserve(&bounder->frames, rec.depth);
	rec.frames = memcpy(bounder->frames.v, rec.frames, rec.depth * sizeof(*rec.frames));
	for (struct frame *frame = bounder->frames.v; frame < rec.frames + rec.depth; frame++) {
		if (has_long_name(frame) && bound_name(bounder, &frame->function, err) < 0)
			return -1;
	}
	return sink_record(bounder->sink.next, &rec, err);
}

static bool needs_bounding(const struct record *rec, size_t shared)
{
	for (size_t i = 0; i < rec->depth - shared; i++) {
		const struct frame *frame = &rec->frames[i];

		if (has_long_name(frame) &&
		    frame->function.len - name_marks(frame->function).len > NAME_LIMIT)
			return true;
	}
	return false;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	int rc = 0;

	for (size_t run; !rc && n; records += run, n -= run) {
		for (run = 0;
		     run < n && !needs_bounding(&records[run], run ? records[run].shared : 0);)
			run++;
		rc = run ? sink_records(sink->next, records, run, err)
			 : pass_bounded(container_of(sink, struct bounder, sink), records[run++],
					err);
	}
	return rc;
}

/* A gmon file has no names. */
static int take_counters(struct sink *sink, const struct counters *counters, struct error *err)
{
	return counters_emit(counters, sink->next, err);
}

void bounder_init(struct bounder *bounder, struct sink *next)
{
	*bounder = (struct bounder){
		.sink = { .records = take_records, .counters = take_counters, .next = next }
	};
}

void bounder_free(struct bounder *bounder)
{
	strings_free(&bounder->long_names);
	vec_free(&bounder->bounded);
	vec_free(&bounder->frames);
	output_free(&bounder->scratch);
}
