#include "symbolize/stream_names.h"

#include "base/escape.h"
#include "base/parallel.h"
#include "stream/bounder.h"

enum {
	LONG_NAME = 1 << 10, /* a usual size where templates are used heavily */
	MOST_RESERVED_NAMES = 2048,
	LISTS_PER_JOB = 16, /* so that threads seldom write to one cache line */
};

static struct str long_name(const struct stream_names *names, size_t id)
{
	struct pair key = names->long_names.keys.v[id];

	/* NOLINTNEXTLINE(performance-no-int-to-ptr) */
	return (struct str){ (const char *)key.a, key.b };
}

static uint32_t long_name_id(struct stream_names *names, struct str whole)
{
	return pairs_add(&names->long_names, (uintptr_t)whole.p, whole.len);
}

static struct str bound(struct bounding_space *space, struct str whole)
{
	struct str bounded = name_bound(whole, &space->scratch);

	return bounded.p == whole.p ? whole : arena_copy(&space->arena, bounded);
}

struct str stream_names_add(struct stream_names *names, struct str whole)
{
	uint32_t id = long_name_id(names, whole);

	if (id == names->bounded.n)
		vec_add(&names->bounded, bound(names->spaces, whole));
	return names->bounded.v[id];
}

struct preparation {
	struct stream_names *names;
	struct symtab *tab;
	const bool *wanted; /* by symbol, like `bounded` */
	struct str *bounded;
	VEC(uint32_t) lists; /* one symbol of each list of namesakes */
};

static void prepare_list(struct preparation *work, unsigned worker, uint32_t first)
{
	struct symbol *symbols = work->tab->symbols.v;
	uint32_t id = first;

	symtab_name_alike(work->tab, &symbols[first], worker);
	do {
		if (work->wanted[id])
			work->bounded[id] = bound(&work->names->spaces[worker], symbols[id].name);
	} while ((id = symbols[id].next_alike) != first);
}

static void prepare_lists(void *context, unsigned worker, size_t job)
{
	struct preparation *work = context;

	for (size_t i = job * LISTS_PER_JOB; i < MIN((job + 1) * LISTS_PER_JOB, work->lists.n); i++)
		prepare_list(work, worker, work->lists.v[i]);
}

void stream_names_prepare(struct stream_names *names, struct symtab *tab, const bool *wanted,
			  void (*meanwhile)(void *), void *context)
{
	const struct symbol *symbols = tab->symbols.v;
	struct preparation work = {
		names, tab, wanted, mem_zero(tab->symbols.n, sizeof(struct str)), {}
	};
	bool *listed = mem_zero(tab->symbols.n, sizeof(*listed));

	for (uint32_t first = 0; first < tab->symbols.n; first++) {
		if (!wanted[first] || listed[first] || symbols[first].name.p)
			continue;
		vec_add(&work.lists, first);
		for (uint32_t id = first; !listed[id]; id = symbols[id].next_alike)
			listed[id] = true;
	}

	unsigned workers = MIN(parallel_processors(), NAMING_WORKERS);

	/* Only this thread's heap is in huge pages, so the others start with memory from it. */
	for (unsigned i = 1; i < workers; i++)
		arena_reserve(&tab->demanglers[i].arena,
			      MIN(work.lists.n, MOST_RESERVED_NAMES) * LONG_NAME / (workers - 1));

	struct parallel *naming = parallel_start((work.lists.n + LISTS_PER_JOB - 1) / LISTS_PER_JOB,
						 workers, prepare_lists, &work);

	meanwhile(context);
	parallel_finish(naming);
	for (size_t id = 0; id < tab->symbols.n; id++) {
		if (work.bounded[id].p && symbols[id].name.len > NAME_LIMIT &&
		    long_name_id(names, symbols[id].name) == names->bounded.n)
			vec_add(&names->bounded, work.bounded[id]);
	}
	vec_free(&work.lists);
	free(work.bounded);
	free(listed);
}

struct str stream_name_demangled(struct stream_names *names, struct str name)
{
	if (name.len < 3 || name.p[0] != '_' || (name.p[1] != 'Z' && name.p[1] != 'R'))
		return name;

	uint32_t id = strings_add(&names->mangled, name);

	if (id == names->demangled.n) {
		struct str whole =
			demangle(&(struct naming){}, unescape(&names->spaces->arena, name),
				 &names->demangler);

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
	demangler_free(&names->demangler);
	strings_free(&names->mangled);
	vec_free(&names->demangled);
	for (size_t i = 0; i < NAMING_WORKERS; i++) {
		arena_free(&names->spaces[i].arena);
		output_free(&names->spaces[i].scratch);
	}
}
