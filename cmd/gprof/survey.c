#include "gprof/survey.h"

#include "stream/facts.h"

struct survey {
	struct sink sink;
	struct request *request;
	unsigned possible; /* the reports that the stream has the records for */
	bool done;	   /* the rest could change nothing, so the reading was stopped */
	struct names functions;
	struct pairs arcs; /* callers and callees, as numbers in `functions` */
};

static int survey_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct survey *survey = container_of(sink, struct survey, sink);

	(void)err;
	if (rec->kind == RECORD_SAMPLE)
		survey->possible |= REPORT_FLAT;
	if (rec->kind == RECORD_ARC || record_has_stack(rec))
		survey->possible |= REPORT_GRAPH;
	if (rec->kind == RECORD_ARC && survey->request->choices.n) {
		uint32_t caller =
			names_add(&survey->functions, record_real_frame(rec, 1)->function);

		pairs_add(&survey->arcs, caller,
			  names_add(&survey->functions, rec->frames->function));
	}
	vec_each(choice, &survey->request->choices) {
		/* An empty end of an arc stays empty, and so matches all. */
		for (size_t i = 0; *choice->spec.text && i < rec->depth; i++)
			symspec_offer(&choice->spec, &rec->frames[i]);
	}
	survey->done =
		!survey->request->choices.n && survey->possible == (REPORT_FLAT | REPORT_GRAPH);
	return survey->done ? -1 : 0;
}

static int survey_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	(void)err;
	if (fact->kind == FACT_HISTOGRAM)
		container_of(sink, struct survey, sink)->possible |= REPORT_FLAT;
	return 0;
}

/* Name only the arcs that there are: all pairs of two files' functions would be far too many. */
static void drop_arcs(const struct survey *survey, struct symspec *from, struct symspec *to)
{
	const struct str *functions = survey->functions.keys.v;
	struct request *request = survey->request;

	vec_each(arc, &survey->arcs.keys) {
		const char *caller = symspec_end_pattern(from, functions[arc->a]);
		const char *callee = caller ? symspec_end_pattern(to, functions[arc->b]) : NULL;

		if (callee)
			names_add(&request->dropped_arcs,
				  arena_printf(&request->arena, "%s/%s", caller, callee));
	}
}

static void complete_request(const struct survey *survey, const struct error *err)
{
	struct request *request = survey->request;

	if (!request->reports)
		request->reports =
			(survey->possible ? survey->possible : REPORT_COUNTS) & ~request->refused;
	vec_each(choice, &request->choices) {
		/* What is to be included is for the report to miss: it may know more functions. */
		if (*choice->spec.text && !choice->spec.matches.keys.n && choice->role != INCLUDE)
			error_warn(err, "no function matches '%s'", choice->spec.text);
		if (choice->role == DROP_FROM)
			drop_arcs(survey, &choice[0].spec, &choice[1].spec);
	}
}

int survey_stream(struct request *request, struct cli *cli, const char *path)
{
	struct survey survey = { { .record = survey_record, .fact = survey_fact },
				 .request = request };
	int rc = cli_read_stream(cli, path, &survey.sink) < 0 && !survey.done ? -1 : 0;

	if (!rc)
		complete_request(&survey, &cli->err);
	names_free(&survey.functions);
	pairs_free(&survey.arcs);
	return rc;
}
