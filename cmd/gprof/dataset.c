#include "gprof/dataset.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "pipeline/inputs.h"
#include "stream/whole_names.h"
#include "stream/writer.h"

static bool needs_lines(const struct request *request)
{
	bool lines = request->lines || request->inline_file_names;

	vec_each(choice, &request->choices)
		lines |= symspec_needs_lines(&choice->spec);
	return lines;
}

bool dataset_can_bypass(const struct request *request)
{
	const unsigned others = REPORT_FLAT | REPORT_GRAPH | REPORT_FILE_INFO | REPORT_SUM;

	return !(request->reports & ~others) && !needs_lines(request) && !request->choices.n &&
	       !request->zeros && !request->static_calls && !request->debug;
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct dataset *data = container_of(sink, struct dataset, sink);

	for (const struct record *rec = records; rec < records + n; rec++) {
		if (rec->kind == RECORD_SAMPLE)
			data->default_reports |= REPORT_FLAT;
		if (rec->kind == RECORD_ARC ||
		    (rec->kind == RECORD_SAMPLE && record_has_stack(rec)))
			data->default_reports |= REPORT_GRAPH;
		/* If blocks turn out to be all there is, the report is of execution counts. */
		if (rec->kind == RECORD_BLOCK && data->bypass &&
		    sink_record(&data->tally.sink, rec, err) < 0)
			return -1;
	}
	return sink_records(data->bypass ? data->bypass : &data->tally.sink, records, n, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct dataset *data = container_of(sink, struct dataset, sink);

	if (fact->kind == FACT_HISTOGRAM)
		data->default_reports |= REPORT_FLAT;
	return sink_fact(data->bypass, fact, err) < 0 ? -1
						      : sink_fact(&data->tally.sink, fact, err);
}

static struct inputs inputs_of(struct request *request)
{
	struct inputs inputs = { .lines = needs_lines(request),
				 .merge = true,
				 .warnings = &request->warnings,
				 .symbols = request->symbols,
				 .wants_symbolizer = true };

	if (request->binary)
		vec_add(&inputs.binaries, request->binary);
	if (request->format_option)
		vec_add(&inputs.decoder_options, request->format_option);
	if (request->full_paths)
		vec_add(&inputs.symbolizer_options, "--full-paths");
	if (request->raw_names)
		vec_add(&inputs.symbolizer_options, "--no-demangle");
	if (request->no_static)
		vec_add(&inputs.symbolizer_options, "--no-static");
	if (request->symbols) {
		vec_add(&inputs.symbolizer_options, "-S");
		vec_add(&inputs.symbolizer_options, request->symbols);
	}
	return inputs;
}

/* Passes on the records of one kind. */
struct kind_filter {
	struct sink sink;
	enum record_kind kind;
};

static int filter_kind(struct sink *sink, const struct record *rec, struct error *err)
{
	const struct kind_filter *filter = container_of(sink, struct kind_filter, sink);

	return rec->kind == filter->kind ? sink_record(sink->next, rec, err) : 0;
}

/* Add what prof-calls finds in the binary: its calls as arcs, or its functions as blocks. */
static int read_code(struct dataset *data, struct inputs *inputs, enum record_kind kind,
		     struct cli *cli)
{
	struct kind_filter filter = { { .record = filter_kind, .next = &data->tally.sink }, kind };

	return inputs_read_code(inputs, cli, kind == RECORD_BLOCK ? "--functions=all" : nullptr,
				&filter.sink);
}

static int read_records(struct dataset *data, struct request *request, struct cli *cli)
{
	struct inputs inputs = inputs_of(request);
	int rc = inputs_read(&inputs, cli, &data->sink);

	if (!rc && request->static_calls)
		rc = read_code(data, &inputs, RECORD_ARC, cli);
	data->first_listed = data->tally.entries.n;
	if (!rc && request_needs_all_functions(request))
		rc = read_code(data, &inputs, RECORD_BLOCK, cli);
	inputs_free(&inputs);
	return rc;
}

static void number_functions(struct dataset *data, const struct error *err)
{
	const struct tally *tally = &data->tally;
	struct whole_names whole = {};

	whole_names_add_all(&whole, &tally->facts);
	data->function_of = mem_zero(tally->frames.n, sizeof(*data->function_of));
	for (size_t i = 0; i < tally->frames.n; i++) {
		const struct frame *frame = &tally->frames.v[i];

		if (!frame->function.len || frame->role == FRAME_LABEL)
			data->function_of[i] = NO_ID;
		else
			data->function_of[i] = strings_add(
				&data->functions, whole_names_find(&whole, frame->function));
	}
	whole_names_warn_missing(&whole, err);
	whole_names_free(&whole);
}

/* Fill spec->matches. Returns false if it matches no function. */
static bool match_symspec(const struct dataset *data, struct symspec *spec)
{
	bool *tried = mem_zero(data->functions.keys.n, sizeof(*tried)), any = false;

	spec->matches = mem_zero(data->functions.keys.n, sizeof(*spec->matches));
	for (size_t i = 0; i < data->tally.frames.n; i++) {
		uint32_t id = data->function_of[i];

		/* If the place does not matter, the first frame of a function settles it. */
		if (id == NO_ID || spec->matches[id] || (tried[id] && !symspec_needs_lines(spec)))
			continue;
		tried[id] = true;
		spec->matches[id] =
			symspec_matches(spec, data->functions.keys.v[id], &data->tally.frames.v[i]);
		any |= spec->matches[id];
	}
	free(tried);
	return any;
}

int dataset_load(struct dataset *data, struct request *request, struct sink *bypass,
		 struct cli *cli)
{
	*data = (struct dataset){ .sink = { .records = take_records, .fact = take_fact },
				  .bypass = bypass };
	tally_init(&data->tally);
	if (read_records(data, request, cli) < 0)
		return -1;
	if (!data->default_reports)
		data->default_reports = REPORT_COUNTS;
	number_functions(data, &cli->err);

	struct strings unmatched = {};

	vec_each(choice, &request->choices) {
		if (!match_symspec(data, &choice->spec) && *choice->spec.text)
			strings_add(&unmatched, str_of(choice->spec.text));
	}
	vec_each(text, &unmatched.keys)
		error_warn(&cli->err, "no function matches '%s'", text->p);
	strings_free(&unmatched);
	return 0;
}

void dataset_free(struct dataset *data)
{
	free(data->function_of);
	strings_free(&data->functions);
	tally_free(&data->tally);
}

bool *dataset_matches(const struct dataset *data, const struct request *request,
		      enum purpose purpose, bool excludes)
{
	size_t n = data->functions.keys.n;
	bool *matches = mem_zero(n, sizeof(*matches));

	vec_each(choice, &request->choices) {
		if (choice->purpose != purpose || choice->excludes != excludes)
			continue;
		for (size_t i = 0; i < n; i++)
			matches[i] |= choice->spec.matches[i];
	}
	return matches;
}

bool *dataset_selection(const struct dataset *data, const struct request *request,
			enum purpose purpose)
{
	bool includes = request_has_choice(request, purpose, false);
	bool *selection = dataset_matches(data, request, purpose, !includes);

	for (size_t i = 0; !includes && i < data->functions.keys.n; i++)
		selection[i] = !selection[i];
	return selection;
}

uint32_t dataset_real_function(const struct dataset *data, const struct tally_entry *entry,
			       size_t position)
{
	while (position + 1 < entry->depth &&
	       data->tally.frames.v[entry->frames[position]].role == FRAME_INLINE)
		position++;
	return data->function_of[entry->frames[position]];
}

bool dataset_drops(const struct dataset *data, const struct request *request,
		   const struct tally_entry *entry)
{
	if (!request->choices.n || tally_kind(&data->tally, entry) != RECORD_ARC)
		return false;

	uint32_t callee = dataset_real_function(data, entry, 0),
		 caller = dataset_real_function(data, entry, 1);
	bool dropped = request_has_choice(request, FOR_ARC_CALLER, false);

	vec_each(choice, &request->choices) {
		if (choice->purpose != FOR_ARC_CALLER || caller == NO_ID || callee == NO_ID ||
		    !choice[0].spec.matches[caller] || !choice[1].spec.matches[callee])
			continue;
		if (!choice->excludes)
			return false;
		dropped = true;
	}
	return dropped;
}

int dataset_write(struct dataset *data, const struct request *request, bool listed, int fd,
		  struct error *err)
{
	struct tally *tally = &data->tally;
	struct writer writer;
	struct output out;

	output_to_fd(&out, fd, "the sum of the profiles");
	writer_init(&writer, &out);

	int rc = sink_facts(&writer.sink, &tally->facts, err);

	for (size_t i = 0; !rc && i < (listed ? tally->entries.n : data->first_listed); i++) {
		struct record rec = tally_record(tally, i);

		if (!dataset_drops(data, request, &tally->entries.v[i]))
			rc = sink_record(&writer.sink, &rec, err);
	}
	if (writer_close(&writer, rc) == 0)
		rc = output_flush(&out, err);
	output_free(&out);
	return rc;
}

int dataset_run(struct dataset *data, struct request *request, bool listed,
		struct pipeline *pipeline, struct cli *cli, struct output *out)
{
	int stream = memfd_create("stream", MFD_CLOEXEC);
	int rc = stream < 0 ? error_errno(&cli->err, "memfd_create", errno)
			    : dataset_write(data, request, listed, stream, &cli->err);

	pipeline->warnings = &request->warnings;
	if (!rc && lseek(stream, 0, SEEK_SET) < 0)
		rc = error_errno(&cli->err, "lseek", errno);
	if (!rc)
		rc = pipeline_capture(pipeline, cli, stream, out);
	pipeline_free(pipeline);
	if (stream >= 0)
		close(stream);
	return rc;
}
