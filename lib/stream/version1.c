#include "stream/version1.h"

static bool lacks_anchor(const struct frame *frame)
{
	return frame->address_kind == ADDRESS_OFFSET && !frame->anchor.len;
}

static bool needs_upgrade(const struct record *rec)
{
	for (size_t i = 0; i < rec->depth; i++) {
		if (lacks_anchor(&rec->frames[i]))
			return true;
	}
	return false;
}

/* Pass on @rec with its anchors. If some module's line has not come, it goes to @if_unknown. */
static int add_anchors(struct version1 *upgrade, const struct record *rec, struct sink *if_unknown,
		       struct error *err)
{
	struct record anchored = *rec;
	struct sink *next = upgrade->sink.next;

	upgrade->frames.n = 0;
	for (size_t i = 0; i < rec->depth; i++) {
		struct frame frame = rec->frames[i];

		if (lacks_anchor(&frame)) {
			uint32_t id = strings_find(&upgrade->modules, frame.module);

			if (id == NO_ID)
				next = if_unknown;
			else
				frame.anchor = upgrade->anchors.v[id];
		}
		vec_add(&upgrade->frames, frame);
	}
	anchored.frames = upgrade->frames.v;
	return sink_record(next, &anchored, err);
}

static int take_records(struct sink *sink, const struct record *records, size_t n,
			struct error *err)
{
	struct version1 *upgrade = container_of(sink, struct version1, sink);
	size_t ready = 0;

	while (ready < n && !needs_upgrade(&records[ready]))
		ready++;

	int rc = ready ? sink_records(sink->next, records, ready, err) : 0;

	for (size_t i = ready; !rc && i < n; i++)
		rc = add_anchors(upgrade, &records[i], &upgrade->waiting.sink, err);
	return rc;
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct version1 *upgrade = container_of(sink, struct version1, sink);

	if (fact->kind != FACT_MODULE)
		return sink_fact(sink->next, fact, err);

	struct module_facts module = fact->module;
	uint32_t id = strings_add(&upgrade->modules, module.path);

	vec_extend(&upgrade->anchors, (size_t)id + 1);
	upgrade->anchors.v[id] = arena_copy(&upgrade->modules.arena, module.base);
	module.base = STR("");
	return sink_module(sink->next, &module, err);
}

void version1_init(struct version1 *upgrade, struct sink *next)
{
	*upgrade = (struct version1){
		.sink = { .records = take_records, .fact = take_fact, .next = next }
	};
	tally_init(&upgrade->waiting);
}

int version1_finish(struct version1 *upgrade, struct error *err)
{
	for (size_t i = 0; i < upgrade->waiting.entries.n; i++) {
		struct record rec = tally_record(&upgrade->waiting, i);

		if (add_anchors(upgrade, &rec, upgrade->sink.next, err) < 0)
			return -1;
	}
	return 0;
}

void version1_free(struct version1 *upgrade)
{
	strings_free(&upgrade->modules);
	vec_free(&upgrade->anchors);
	vec_free(&upgrade->frames);
	tally_free(&upgrade->waiting);
}
