#include "gprof/view.h"

#define NOT_KEPT STR("[not shown]")

/* With --inline-file-names, a name is followed by where the function starts: "main (main.c:9)". */
static void add_places(struct view *view)
{
	const struct dataset *data = view->data;
	const struct tally *tally = &data->tally;
	const struct frame **starts = mem_zero(data->functions.keys.n, sizeof(struct frame *));
	struct output text = {};

	for (size_t i = data->first_listed; i < tally->entries.n; i++) {
		uint32_t frame = tally->entries.v[i].frames[0];

		if (data->function_of[frame] != NO_ID &&
		    tally->frames.v[frame].role != FRAME_INLINE)
			starts[data->function_of[frame]] = &tally->frames.v[frame];
	}
	for (size_t i = 0; i < data->functions.keys.n; i++) {
		text.buffer.n = 0;
		output_str(&text, data->functions.keys.v[i]);
		if (starts[i] && starts[i]->line) {
			struct str file = starts[i]->file;

			file = view->request->full_paths ? file : str_basename(file);
			output_printf(&text, " (%.*s:%u)", STR_FMT(file), starts[i]->line);
		}
		strings_add(&view->printed, output_bytes(&text));
	}
	output_free(&text);
	free(starts);
}

static const struct strings *printed_names(const struct view *view)
{
	return view->printed.keys.n ? &view->printed : &view->data->functions;
}

static struct frame printed_frame(const struct view *view, uint32_t id)
{
	struct frame frame = view->data->tally.frames.v[id];
	uint32_t function = view->data->function_of[id];

	if (function != NO_ID && view->kept && !view->kept[function])
		return (struct frame){ .module = frame.module,
				       .function = NOT_KEPT,
				       .role = frame.role };
	if (function != NO_ID)
		frame.function = printed_names(view)->keys.v[function];
	return frame;
}

/* As with arcs, the innermost function that is included or excluded decides. */
static bool stack_counts(const struct view *view, const struct tally_entry *entry)
{
	for (size_t i = 0; i < entry->depth; i++) {
		uint32_t function = view->data->function_of[entry->frames[i]];

		if (function != NO_ID && view->time->excluded[function])
			return false;
		if (function != NO_ID && view->time->included && view->time->included[function])
			return true;
	}
	return !view->time->included;
}

/* How much of the sample @rec counts, from 0 to 1. */
static double counted_share(const struct view *view, const struct tally_entry *entry,
			    const struct record *rec)
{
	if (record_has_stack(rec))
		return stack_counts(view, entry);
	return time_share(view->time, dataset_real_function(view->data, entry, 0));
}

static int add_records(struct view *view, struct error *err)
{
	const struct tally *tally = &view->data->tally;
	size_t n = view->request->zeros ? tally->entries.n : view->data->first_listed;
	VEC(struct frame) frames = {};
	int rc = 0;

	for (const struct tally_entry *entry = tally->entries.v; !rc && n; entry++, n--) {
		if (dataset_drops(view->data, view->request, entry))
			continue;
		frames.n = 0;
		for (size_t i = 0; i < entry->depth; i++)
			vec_add(&frames, printed_frame(view, entry->frames[i]));

		struct record rec = { .count = entry->count,
				      .unit = tally_unit(tally, entry),
				      .kind = tally_kind(tally, entry),
				      .frames = frames.v,
				      .depth = frames.n,
				      .samples = entry->samples };
		double share = view->time && rec.kind == RECORD_SAMPLE
				       ? counted_share(view, entry, &rec)
				       : 1;

		if (share < 1)
			rec = record_part(&rec, (count_t)((double)rec.count * share + 0.5),
					  &(count_t){});
		if (share > 0)
			rc = sink_record(&view->profile.sink, &rec, err);
	}
	vec_free(&frames);
	return rc;
}

void view_init(struct view *view)
{
	view->options.full_names = dataset_can_bypass(view->request);
	profile_init(&view->profile, &view->options);
}

int view_fill(struct view *view, struct error *err)
{
	struct sink *sink = &view->profile.sink;

	if (view->request->inline_file_names && view->options.by == BY_FUNCTION)
		add_places(view);
	if (view->data->bypass != sink &&
	    (sink_facts(sink, &view->data->tally.facts, err) < 0 || add_records(view, err) < 0))
		return -1;
	if (profile_finish(&view->profile, err) < 0)
		return -1;
	profile_seal(&view->profile);
	return 0;
}

void view_free(struct view *view)
{
	profile_free(&view->profile);
	strings_free(&view->printed);
}

uint32_t view_function(const struct view *view, size_t node)
{
	const struct node *own = &view->profile.nodes.v[node];
	struct str function = node_function(&view->profile, own);

	return strings_find(printed_names(view), function.len ? function : own->name);
}

bool view_node_is_in(const struct view *view, size_t node, const bool *functions)
{
	uint32_t function = functions ? view_function(view, node) : NO_ID;

	return function != NO_ID && functions[function];
}
