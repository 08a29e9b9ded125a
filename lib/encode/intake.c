#include "encode/intake.h"

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct intake *intake = container_of(sink, struct intake, sink);

	if (intake->unit.len && rec->kind == RECORD_SAMPLE) {
		if (!str_eq(rec->unit.name, intake->unit)) {
			names_add(&intake->left_out, rec->unit.name);
			return 0;
		}
		intake->unit_seen = true;
	}
	return sink_record(&intake->tally.sink, rec, err);
}

void intake_init(struct intake *intake, struct str unit)
{
	*intake = (struct intake){ .sink = { .record = take_record, .next = &intake->tally.sink },
				   .unit = unit };
	tally_init(&intake->tally);
}

int intake_finish(struct intake *intake, struct error *err)
{
	if (intake->unit_seen || !intake->left_out.keys.n)
		return 0;
	error_set(err, "no samples have the unit '%.*s'; there are:", STR_BRIEF(intake->unit));
	for (size_t i = 0; i < MIN(intake->left_out.keys.n, 16); i++)
		error_set(err, "%s %.*s", err->text, STR_BRIEF(intake->left_out.keys.v[i]));
	return -1;
}

void intake_free(struct intake *intake)
{
	tally_free(&intake->tally);
	names_free(&intake->left_out);
}
