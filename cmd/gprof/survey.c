#include "gprof/survey.h"

struct survey {
	struct sink sink;
	struct request *request;
	unsigned possible; /* the reports that the stream has the records for */
	bool done;	   /* the rest could change nothing, so the reading was stopped */
};

static int survey_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct survey *survey = container_of(sink, struct survey, sink);

	(void)err;
	if (rec->kind == RECORD_SAMPLE)
		survey->possible |= REPORT_FLAT;
	if (rec->kind == RECORD_ARC || record_has_stack(rec))
		survey->possible |= REPORT_GRAPH;
	vec_each(choice, &survey->request->choices) {
		/* An empty end of an arc stays empty, and so matches all. */
		for (size_t i = 0; *choice->spec.text && i < rec->depth; i++)
			symspec_offer(&choice->spec, &rec->frames[i]);
	}
	survey->done =
		!survey->request->choices.n && survey->possible == (REPORT_FLAT | REPORT_GRAPH);
	return survey->done ? -1 : 0;
}

static int survey_note(struct sink *sink, struct str line, struct error *err)
{
	(void)err;
	if (str_starts(line, STR("#histogram ")))
		container_of(sink, struct survey, sink)->possible |= REPORT_FLAT;
	return 0;
}

int survey_stream(struct request *request, struct cli *cli, const char *path)
{
	struct survey survey = { { .record = survey_record, .note = survey_note },
				 .request = request };

	if (cli_read_stream(cli, path, &survey.sink) < 0 && !survey.done)
		return -1;
	if (!request->reports)
		request->reports =
			(survey.possible ? survey.possible : REPORT_COUNTS) & ~request->refused;
	vec_each(choice, &request->choices) {
		/* A report warns of what it was to include, and prof-annotate knows more functions.
		 */
		if (*choice->spec.text && !choice->spec.matches.keys.n && choice->role != INCLUDE)
			error_warn(&cli->err, "no function matches '%s'", choice->spec.text);
	}
	return 0;
}
