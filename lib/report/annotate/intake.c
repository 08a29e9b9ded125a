#include "report/annotate/intake.h"

#include "report/annotate/binaries.h"

static bool needs_symbolizing(const struct intake *intake, const struct frame *frame)
{
	if (frame->address_kind != ADDRESS_LINKED)
		return frame->address_kind == ADDRESS_OFFSET;
	return !frame->function.len || str_eq(frame->function, UNKNOWN_FUNCTION) ||
	       (intake->options.lines && !frame->file.len);
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct intake *intake = container_of(sink, struct intake, sink);
	const struct frame *real = record_real_frame(rec, 0);
	const struct frame *last = rec->kind == RECORD_ARC ? record_real_frame(rec, 1) : real;
	struct record cut = *rec;

	if (selection_has_labels(intake->selection) &&
	    !selection_admits_labels(intake->selection, rec))
		return 0;
	cut.depth = last ? (size_t)(last - rec->frames) + 1 : record_code_depth(rec);
	for (size_t i = cut.depth; intake->caller_modules && i < record_code_depth(rec); i++) {
		if (!str_eq(rec->frames[i].module, rec->frames[i - 1].module))
			strings_add(intake->caller_modules, rec->frames[i].module);
	}
	if (!real || !needs_symbolizing(intake, real))
		return sink_record(sink->next, &cut, err);
	if (real->module.len || intake->has_program)
		return sink_record(symbolizer_sink(intake->symbolizer), &cut, err);
	if (!real->function.len)
		return error_set(err, "the records have no functions, and there is no a.out; %s",
				 NAME_THE_PROGRAM);
	return sink_record(sink->next, &cut, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct intake *intake = container_of(sink, struct intake, sink);

	/* The symbolizer would open the program, to check the histogram against it. */
	if (fact->kind == FACT_HISTOGRAM && !fact->histogram.module.len && !intake->has_program)
		return sink_fact(sink->next, fact, err);
	return sink_fact(symbolizer_sink(intake->symbolizer), fact, err);
}

struct sink *intake_start(struct intake *intake, struct search *search, struct sink *next)
{
	intake->sink = (struct sink){ .record = take_record, .fact = take_fact, .next = next };
	intake->symbolizer = symbolizer_create(search, &intake->options, next);
	intake->has_program = search_has_program(search);
	return &intake->sink;
}

int intake_finish(struct intake *intake, struct error *err)
{
	return symbolizer_finish(intake->symbolizer, err);
}

void intake_free(struct intake *intake)
{
	symbolizer_destroy(intake->symbolizer);
}
