#include "encode/encode.h"

#include "analysis/stacks.h"
#include "encode/arc_costs.h"
#include "sink/coarsen.h"
#include "sink/cpu_time.h"
#include "sink/unit_filter.h"
#include "stream/whole_names.h"

/* A step that makes one tally from another. */
typedef int conversion(struct tally *from, struct sink *to, struct error *err);

/* Replace @tally by the result of @step. */
static int convert(struct tally *tally, conversion *step, struct error *err)
{
	struct tally old = *tally;

	tally_init(tally);

	int rc = step(&old, &tally->sink, err);

	tally_free(&old);
	return rc;
}

static int keep_default_unit(struct tally *from, struct sink *to, struct error *err)
{
	struct unit_filter filter;
	int rc = tally_emit(from, unit_filter_init(&filter, nullptr, DEFAULT_UNIT, to), err);

	if (!rc)
		rc = unit_filter_finish(&filter, err);
	unit_filter_free(&filter);
	return rc;
}

static int add_by_function(struct tally *from, struct sink *to, struct error *err)
{
	struct coarsener coarsener;
	int rc = tally_emit(from, coarsener_init(&coarsener, BY_FUNCTION, to), err);

	coarsener_free(&coarsener);
	return rc;
}

/* How many names the units of the samples have: 0, 1, or 2 for any more. */
static unsigned count_units(const struct tally *tally)
{
	const struct unit *first = nullptr;

	vec_each(class, &tally->classes) {
		if (class->kind != RECORD_SAMPLE)
			continue;
		if (first && !str_eq(class->unit.name, first->name))
			return 2;
		first = &class->unit;
	}
	return first != nullptr;
}

/* Bring @tally into the form that a viewer's format needs. */
static int prepare_export(struct tally *tally, const struct format *format, struct error *err)
{
	if (tally_unify_cpu_time(tally, err) < 0)
		return -1;
	if (format->arcs == ARCS_AS_STACKS && !count_units(tally))
		error_warn(err, "the profile has no samples, and %s holds nothing else",
			   format->name);
	if (format->names_only && count_units(tally) > 1 &&
	    convert(tally, keep_default_unit, err) < 0)
		return -1;

	bool estimate = stacks_need_estimate(tally);

	/* Adding a function's samples first means that its share of a path is rounded only once. */
	if (estimate && format->names_only && convert(tally, add_by_function, err) < 0)
		return -1;
	/* Folded stacks have an order of their own. */
	if (estimate || !format->names_only)
		tally_sort(tally);
	if (!estimate)
		return 0;
	return format->arcs == ARCS_WITH_COSTS ? arc_costs_append(tally, err)
					       : stacks_estimate_in_place(tally, err);
}

static int write_with_whole_names(struct tally *tally, const struct format *format,
				  struct output *out, struct error *err)
{
	struct whole_names names = {};
	struct str bounded = STR(""), whole = bounded; /* of the frame before */

	whole_names_add_all(&names, &tally->facts);
	vec_each(frame, &tally->frames) {
		if (frame->role == FRAME_LABEL)
			continue;
		if (!str_eq(frame->function, bounded)) {
			bounded = frame->function;
			whole = whole_names_find(&names, bounded);
		}
		frame->function = whole;
	}
	whole_names_warn_missing(&names, err);

	int rc = format->write(tally, out, err);

	whole_names_free(&names);
	return rc;
}

int encode_tally(struct tally *tally, const struct encode_options *options, struct output *out,
		 struct error *err)
{
	const struct format *format = options->format;

	if (format->arcs == ARCS_AS_THEY_ARE) {
		tally_sort(tally);
		return format->write(tally, out, err);
	}
	if (prepare_export(tally, format, err) < 0)
		return -1;
	if (format->names_only && !options->full_names)
		return format->write(tally, out, err);
	return write_with_whole_names(tally, format, out, err);
}
