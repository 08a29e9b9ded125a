#include "gprof/stages.h"

bool part_is_wanted(const struct request *request, enum part part)
{
	static const enum report reports[PARTS] = {
		[PART_ENTRIES] = REPORT_GRAPH, [PART_FLAT] = REPORT_FLAT,
		[PART_INDEX] = REPORT_GRAPH,   [PART_GRAPH] = REPORT_GRAPH,
		[PART_COUNTS] = REPORT_COUNTS, [PART_SOURCE] = REPORT_SOURCE,
	};
	bool split = request->bsd && request->reports & REPORT_FLAT;

	if (reports[part] == REPORT_GRAPH && split == (part == PART_GRAPH))
		return false;
	return request->reports & reports[part];
}

static void add_flag(struct pipeline *pipeline, bool wanted, const char *flag)
{
	if (wanted)
		pipeline_word(pipeline, flag);
}

/* Nothing, if @argument is NULL. */
static void add_option(struct pipeline *pipeline, const char *option, const char *argument)
{
	add_flag(pipeline, argument, option);
	add_flag(pipeline, argument, argument);
}

static void add_profiles(struct pipeline *pipeline, const struct request *request)
{
	pipeline_word(pipeline, "--");
	for (char *const *path = request->profiles; *path; path++)
		pipeline_word(pipeline, *path);
}

static bool needs_lines(const struct request *request)
{
	bool lines = request->lines;

	vec_each(choice, &request->choices)
		lines |= symspec_needs_lines(&choice->spec);
	return lines;
}

static void add_symbolizer(struct pipeline *pipeline, const struct request *request,
			   const char *symbols, const char *binary)
{
	pipeline_stage(pipeline, "prof-symbolize");
	add_flag(pipeline, needs_lines(request), "-l");
	add_flag(pipeline, request->raw_names, "--no-demangle");
	add_option(pipeline, "-S", symbols);
	add_option(pipeline, "--", binary);
}

void add_profile_stages(struct pipeline *pipeline, const struct request *request)
{
	pipeline_stage(pipeline, "prof-decode");
	add_profiles(pipeline, request);
	add_symbolizer(pipeline, request, request->symbols, request->binary);
}

void add_calls_stages(struct pipeline *pipeline, const struct request *request)
{
	const char *binary = request->binary ? request->binary : "a.out";

	pipeline_stage(pipeline, "prof-calls");
	add_flag(pipeline, request->zeros, "--functions");
	add_flag(pipeline, request->raw_names, "--no-demangle");
	add_option(pipeline, "--", binary);
	if (needs_lines(request))
		add_symbolizer(pipeline, request, NULL, binary);
}

void add_merge_stage(struct pipeline *pipeline, const struct request *request)
{
	pipeline_stage(pipeline, "prof-merge");
	add_option(pipeline, "-o", "gmon.sum");
	add_profiles(pipeline, request);
}

/* As in gprof, what is included is not excluded. */
static bool is_included(const struct request *request, enum report report, struct str function)
{
	vec_each(choice, &request->choices) {
		if (choice->report == report && choice->role == INCLUDE &&
		    names_find(&choice->spec.matches, function) != NO_ID)
			return true;
	}
	return false;
}

static void add_choices(struct pipeline *pipeline, struct request *request, enum report report,
			const char *include)
{
	vec_each(choice, &request->choices) {
		struct symspec *spec = &choice->spec;

		for (size_t i = 0; choice->report == report && i < symspec_patterns(spec); i++) {
			if (choice->role == INCLUDE)
				add_option(pipeline, include, symspec_pattern(spec, i));
			else if (spec->matches.keys.n &&
				 !is_included(request, report, spec->matches.keys.v[i]))
				add_option(pipeline, "--exclude", symspec_pattern(spec, i));
		}
	}
}

static void add_timed_report(struct pipeline *pipeline, struct request *request, enum part part)
{
	bool flat = part == PART_FLAT;

	pipeline_stage(pipeline, flat ? "prof-sum" : "prof-graph");
	add_option(pipeline, "--layout", request->bsd ? "bsd" : "gprof");
	add_flag(pipeline, !request->brief, "--legend");
	add_flag(pipeline, request->zeros, "--zeros");
	add_flag(pipeline, flat && request->lines, "--by=line");
	add_flag(pipeline, part == PART_ENTRIES, "--part=entries");
	add_flag(pipeline, part == PART_INDEX, "--part=index");
	add_choices(pipeline, request, flat ? REPORT_FLAT : REPORT_GRAPH,
		    flat ? "--only" : "--from");
	vec_each(arc, &request->dropped_arcs.keys)
		add_option(pipeline, "--drop-arc", arc->p);
}

static void add_counted_report(struct pipeline *pipeline, struct request *request,
			       enum report report)
{
	pipeline_stage(pipeline, "prof-annotate");
	pipeline_word(pipeline, report == REPORT_COUNTS ? "--counts" : "--listing");
	add_flag(pipeline, report == REPORT_SOURCE && request->all_lines, "--all-lines");
	add_option(pipeline, "--top", report == REPORT_SOURCE ? request->table_length : NULL);
	add_flag(pipeline, request->raw_names, "--no-demangle");
	add_option(pipeline, "--min-count", request->min_count);
	vec_each(directory, &request->directories)
		add_option(pipeline, "-I", *directory);
	add_choices(pipeline, request, report, "--only");
	/* It knows files too, and so the functions in them that left no record. */
	vec_each(choice, &request->choices) {
		if (choice->report == report)
			add_option(pipeline, "--only", choice->spec.text);
	}
}

void add_report_stage(struct pipeline *pipeline, struct request *request, enum part part)
{
	if (part == PART_COUNTS || part == PART_SOURCE)
		add_counted_report(pipeline, request,
				   part == PART_COUNTS ? REPORT_COUNTS : REPORT_SOURCE);
	else
		add_timed_report(pipeline, request, part);
}
