#include "symbolize/stream_names.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "stream/bounder.h"

static struct str long_name(const struct stream_names *names, size_t id)
{
	struct pair key = names->long_names.keys.v[id];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct str){ (const char *)key.a, key.b };
}

static struct str bound(struct arena *arena, struct str whole)
{
	struct output scratch = { 0 };
	struct str bounded = name_bound(whole, &scratch);

	if (bounded.p != whole.p)
		bounded = arena_copy(arena, bounded);
	output_free(&scratch);
	return bounded;
}

struct str stream_names_add(struct stream_names *names, struct str whole)
{
	uint32_t id = pairs_add(&names->long_names, (uintptr_t)whole.p, whole.len);

	if (id == names->bounded.n)
		vec_add(&names->bounded, bound(names->arenas, whole));
	return names->bounded.v[id];
}

/* The job for the long name that is @index places past the last bounded one. */
static void bound_new_name(void *context, unsigned worker, size_t index)
{
	struct stream_names *names = context;
	size_t id = names->bounded.n + index;

	names->bounded.v[id] = bound(&names->arenas[worker], long_name(names, id));
}

void stream_names_prepare(struct stream_names *names, struct symtab *tab,
			  struct symbol *const *functions, size_t n)
{
	symtab_name_all(tab, functions, n);
	for (size_t i = 0; i < n; i++) {
		struct str whole = functions[i]->name;

		if (whole.len > NAME_LIMIT)
			pairs_add(&names->long_names, (uintptr_t)whole.p, whole.len);
	}

	size_t total = names->long_names.keys.n;

	vec_reserve(&names->bounded, total);
	parallel_for(total - names->bounded.n, MIN(parallel_processors(), NAMING_WORKERS),
		     bound_new_name, names);
	names->bounded.n = total;
}

struct str stream_name_demangled(struct stream_names *names, struct str name)
{
	if (name.len < 3 || name.p[0] != '_' || (name.p[1] != 'Z' && name.p[1] != 'R'))
		return name;

	uint32_t id = strings_add(&names->mangled, name);

	if (id == names->demangled.n) {
		struct str whole = demangle(&(struct naming){ .watchdog = &names->watchdog },
					    unescape(names->arenas, name), names->arenas);

		vec_add(&names->demangled, stream_name(names, whole));
	}
	return names->demangled.v[id];
}

int stream_names_send(struct stream_names *names, struct sink *sink, struct error *err)
{
	for (; names->sent < names->bounded.n; names->sent++) {
		if (sink_whole_name(sink, long_name(names, names->sent),
				    names->bounded.v[names->sent], err) < 0)
			return -1;
	}
	return 0;
}

void stream_names_free(struct stream_names *names)
{
	pairs_free(&names->long_names);
	vec_free(&names->bounded);
	watchdog_free(&names->watchdog);
	strings_free(&names->mangled);
	vec_free(&names->demangled);
	for (size_t i = 0; i < NAMING_WORKERS; i++)
		arena_free(&names->arenas[i]);
}
