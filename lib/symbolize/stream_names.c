#include "symbolize/stream_names.h"

#include "base/escape.h"
#include "binary/demangle.h"
#include "stream/bounder.h"

struct str stream_names_add(struct stream_names *names, struct str whole)
{
	uint32_t id = pairs_add(&names->long_names, (uintptr_t)whole.p, whole.len);

	if (id == names->bounded.n) {
		struct str bounded = name_bound(whole, &names->scratch);

		vec_add(&names->bounded,
			bounded.p == whole.p ? whole : arena_copy(&names->arena, bounded));
	}
	return names->bounded.v[id];
}

struct str stream_name_demangled(struct stream_names *names, struct str name)
{
	if (name.len < 3 || name.p[0] != '_' || (name.p[1] != 'Z' && name.p[1] != 'R'))
		return name;

	uint32_t id = names_add(&names->mangled, name);

	if (id == names->demangled.n) {
		struct str whole = demangle(&(struct naming){ .watchdog = &names->watchdog },
					    unescape(&names->arena, name), &names->arena);

		vec_add(&names->demangled, stream_name(names, whole));
	}
	return names->demangled.v[id];
}

int stream_names_send(struct stream_names *names, struct sink *sink, struct error *err)
{
	for (; names->sent < names->bounded.n; names->sent++) {
		struct pair key = names->long_names.keys.v[names->sent];
		/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
		struct str whole = { (const char *)key.a, key.b };

		if (sink_whole_name(sink, whole, names->bounded.v[names->sent], err) < 0)
			return -1;
	}
	return 0;
}

void stream_names_free(struct stream_names *names)
{
	pairs_free(&names->long_names);
	vec_free(&names->bounded);
	watchdog_free(&names->watchdog);
	names_free(&names->mangled);
	vec_free(&names->demangled);
	output_free(&names->scratch);
	arena_free(&names->arena);
}
