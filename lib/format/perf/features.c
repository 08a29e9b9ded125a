/* Features: what perf adds to a recording about the machine, the binaries and the events. */
#include "format/perf/perf.h"

/* The entry gives the length of its build id. Older ones pad it with zeros. */
#define MISC_BUILD_ID_SIZE 0x8000

static struct str take_string(struct cursor *cur)
{
	return cursor_text(cur, cursor_u32(cur));
}

void perf_read_build_id(struct perf *perf, struct perf_record *record)
{
	static const uint8_t padding[4];
	struct cursor *cur = &record->body;
	unsigned mode = record->misc & MODE_MASK;
	bool has_length = record->misc & MISC_BUILD_ID_SIZE;

	cursor_u32(cur);

	const uint8_t *id = cursor_take(cur, BUILD_ID_MAX + 4);
	struct str path = cursor_text(cur, cursor_left(cur));

	if (!id || !path.len || mode > MODE_USER)
		return;

	size_t length = has_length ? MIN(id[BUILD_ID_MAX], BUILD_ID_MAX) : BUILD_ID_MAX;

	while (!has_length && length && !memcmp(id + length - 4, padding, 4))
		length -= 4;
	/* perf puts the kernel's id under the path of its vmlinux, if it found one. */
	if (str_starts(path, PERF_KERNEL_NAME) ||
	    (mode == MODE_KERNEL && str_starts(str_basename(path), STR("vmlinux"))))
		path = KERNEL_MODULE;
	collector_module(&perf->collector, path, build_id_text(&perf->collector.arena, id, length));
}

static void read_event_names(struct perf *perf, struct cursor *cur)
{
	uint32_t events = cursor_u32(cur), attr_size = cursor_u32(cur);

	for (uint32_t i = 0; i < events && cursor_take(cur, attr_size); i++) {
		uint64_t id_count = cursor_u32(cur);
		struct str name = take_string(cur);
		struct cursor ids = cursor_part(cur, 8 * id_count);
		uint32_t event = id_count ? perf_event_by_id(perf, cursor_u64(&ids)) : NO_ID;

		perf_name_event(perf, event == NO_ID ? i : event, name);
	}
}

static void read_capabilities(struct perf *perf, struct cursor *cur)
{
	for (uint32_t n = cursor_u32(cur); n && !cur->overrun; n--) {
		struct str name = take_string(cur), value = take_string(cur);

		if (str_eq(name, STR("branches")))
			parse_decimal(value, &perf->lbr_depth);
	}
}

void perf_read_feature(struct perf *perf, uint64_t feature, struct cursor *cur)
{
	struct arena *arena = &perf->collector.arena;
	struct perf_record entry;

	if (!cursor_left(cur))
		return;
	switch (feature) {
	case FEATURE_BUILD_ID:
		while (perf_take_record(cur, &entry) > 0)
			perf_read_build_id(perf, &entry);
		break;
	case FEATURE_HOSTNAME:
		perf->hostname = arena_copy(arena, take_string(cur));
		break;
	case FEATURE_RELEASE:
		perf->release = arena_copy(arena, take_string(cur));
		break;
	case FEATURE_ARCH:
		perf->arch = arena_copy(arena, take_string(cur));
		break;
	case FEATURE_EVENT_NAMES:
		read_event_names(perf, cur);
		break;
	case FEATURE_CPU_CAPABILITIES:
		read_capabilities(perf, cur);
		break;
	default:
		break;
	}
}
