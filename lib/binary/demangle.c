#include "binary/demangle.h"

#include <libiberty/demangle.h>

#include "base/escape.h"
#include "binary/rust_escapes.h"

enum {
	/* The demangler works on the stack, and a short name can stand for an enormous one. */
	MANGLED_MAX = 8 << 10,
	DEMANGLED_MAX = 1 << 20,
	D_OUTPUT_MAX = 64 << 20,
	MOST_CLAUSE_TRIES = 8,
	RUST_HASH_SIZE = 17, /* "h" and 16 digits */
};

void naming_observe(struct naming *naming, const char *raw)
{
	if (raw[0] != '_' && raw[0] != 'M')
		return;
	naming->fortran |= !strncmp(raw, "_gfortran_", 10) || !strcmp(raw, "MAIN__") ||
			   !strcmp(raw, "_QQmain");
	naming->ada |= !strncmp(raw, "_ada_", 5);
}

void demangler_free(struct demangler *demangler)
{
	arena_free(&demangler->arena);
	watchdog_free(&demangler->watchdog);
	instance_cache_free(&demangler->instances);
	output_free(&demangler->printed);
}

/* One run of the C++ or Rust demangler. */
struct demangling {
	struct demangler *demangler;
	struct str raw; /* a NUL follows it */
	void *tree_memory;
	bool demangled;
};

static void collect(const char *piece, size_t len, void *context)
{
	struct demangler *demangler = context;

	if (demangler->printed.buffer.n + len > DEMANGLED_MAX)
		watchdog_abandon(&demangler->watchdog);
	demangler->watchdog.paused = true; /* the buffer may grow */
	output_str(&demangler->printed, (struct str){ piece, len });
	demangler->watchdog.paused = false;
}

/* The hash that ends a legacy Rust name, before any suffix such as ".cold"; or empty. */
static struct str rust_hash(struct str raw)
{
	for (struct str rest = raw; rest.len;) {
		struct str part = str_cut(&rest, '.');
		uint64_t value;

		if (part.len < RUST_HASH_SIZE + 3 || !str_ends(part, STR("E")))
			continue;

		const char *mark = part.p + part.len - (RUST_HASH_SIZE + 3);

		if (!memcmp(mark, "17h", 3) &&
		    parse_hex((struct str){ mark + 3, RUST_HASH_SIZE - 1 }, &value))
			return (struct str){ mark + 2, RUST_HASH_SIZE };
	}
	return STR("");
}

/* Whether @code, of two letters, starts in @text. It reads one byte more. This loop runs in
 * vectors. */
static bool has_code(struct str text, const char code[static 2])
{
	uint8_t found = 0;

	for (size_t i = 0; i < text.len; i++)
		found |= (uint8_t)((text.p[i] == code[0]) & (text.p[i + 1] == code[1]));
	return found;
}

/*
 * Whether cplus_demangle_v3_components() can be trusted with @raw. It can take exponential time
 * over a conversion operator ("cv"). For a dependent name ("sr"), it chooses between two grammars
 * by a field that it never sets. The "sr" in a suffix such as ".isra.0" is harmless.
 */
static bool tree_is_safe(struct str raw)
{
	struct str suffix = raw, stem = str_cut(&suffix, '.');

	return !has_code(raw, "cv") && !has_code(stem, "sr");
}

/* The parse tree of the job's name, with markers for its instances; or null. */
static struct demangle_component *marked_tree(struct demangling *job)
{
	if (!tree_is_safe(job->raw))
		return nullptr;
	job->demangler->watchdog.paused = true; /* parsing and marking allocate */

	struct demangle_component *tree =
		cplus_demangle_v3_components(job->raw.p, DEMANGLE_OPTIONS, &job->tree_memory);

	instance_cache_mark(&job->demangler->instances, tree, job->raw.len);
	job->demangler->watchdog.paused = false;
	return tree;
}

static void run_demangler(void *context)
{
	const int options = DEMANGLE_OPTIONS | DMGL_NO_RECURSE_LIMIT;
	struct demangling *job = context;
	struct demangler *demangler = job->demangler;

	if (job->raw.p[1] == 'R' || rust_hash(job->raw).len)
		job->demangled =
			rust_demangle_callback(job->raw.p, DEMANGLE_OPTIONS, collect, demangler);
	if (job->demangled) {
		rust_decode_escapes(&demangler->printed);
		return;
	}
	demangler->printed.buffer.n = 0;

	struct demangle_component *tree = marked_tree(job);

	job->demangled = tree ? cplus_demangle_print_callback(options, tree, collect, demangler)
			      : cplus_demangle_v3_callback(job->raw.p, options, collect, demangler);
}

/* A crafted name can make either demangler take exponential time without printing anything. */
static struct str cxx_or_rust(struct str raw, struct demangler *demangler)
{
	char terminated[MANGLED_MAX + 1];
	struct demangling job = { demangler, { terminated, raw.len }, nullptr, false };
	struct str name = STR("");

	*put_str(terminated, raw) = '\0';
	demangler->printed.buffer.n = 0;
	watchdog_run(&demangler->watchdog, run_demangler, &job);

	struct str printed = output_bytes(&demangler->printed);

	if (job.demangled)
		name = job.tree_memory ? instance_cache_expand(&demangler->instances, printed,
							       DEMANGLED_MAX, &demangler->arena)
				       : arena_copy(&demangler->arena, printed);
	free(job.tree_memory);
	return name.len ? name : raw;
}

/* libiberty cannot read every C++20 requires-clause. One that ends a name begins at a "Q", and can
 * go. */
static struct str with_any_constraints(struct str raw, struct demangler *demangler)
{
	struct str name = cxx_or_rust(raw, demangler), suffix = raw, stem = str_cut(&suffix, '.');
	const char *clause = stem.p;

	for (size_t tries = MOST_CLAUSE_TRIES;
	     name.p == raw.p && tries &&
	     (clause = memchr(clause + 1, 'Q', (size_t)(stem.p + stem.len - clause - 1)));
	     tries--) {
		struct str shorter = arena_printf(&demangler->arena, "%.*s%.*s",
						  STR_FMT(str_between(stem.p, clause)),
						  STR_FMT(str_from(raw, stem.len)));

		name = cxx_or_rust(shorter, demangler);
		name = name.p == shorter.p ? raw : name;
	}
	return name;
}

static struct str demangle_with(char *(*demangler)(const char *, int), struct str raw,
				struct arena *arena)
{
	char *text = demangler(arena_copy(arena, raw).p, DEMANGLE_OPTIONS);

	/* The Ada demangler puts what it does not know in angle brackets. */
	if (text && text[0] != '<')
		raw = arena_copy(arena, str_of(text));
	free(text);
	return raw;
}

/* D's demangler cannot be stopped, and each back reference may double its output. */
static bool d_is_safe(struct str raw)
{
	size_t most = raw.len;

	for (size_t i = 0; i < raw.len && most <= D_OUTPUT_MAX; i++)
		most <<= raw.p[i] == 'Q';
	return most <= D_OUTPUT_MAX;
}

/* Ada's demangler overruns its buffer if more names follow a stream attribute, as in "aSO__bSO". */
static bool ada_is_safe(struct str raw)
{
	bool after_attribute = false;

	for (size_t i = 1; i < raw.len; i++) {
		if (after_attribute && raw.p[i] >= 'a' && raw.p[i] <= 'z')
			return false;
		after_attribute |= raw.p[i - 1] == 'S' && strchr("RWIO", raw.p[i]);
	}
	return true;
}

static struct str module_procedure(struct str raw, struct str joint, struct arena *arena)
{
	const char *at = memmem(raw.p, raw.len, joint.p, joint.len);

	if (!at || at == raw.p)
		return STR("");
	return arena_printf(arena, "%.*s::%.*s", (int)(at - raw.p), raw.p,
			    STR_FMT(str_between(at + joint.len, raw.p + raw.len)));
}

/* gfortran's __m_MOD_f, flang's _QMmPf, Intel's m_mp_f_, and the trailing underscore of f_. */
static struct str fortran(const struct naming *naming, struct str raw, struct arena *arena)
{
	struct str name = STR("");

	if (str_starts(raw, STR("__")) && memchr(raw.p, 'M', raw.len))
		name = module_procedure(str_from(raw, 2), STR("_MOD_"), arena);
	else if (str_starts(raw, STR("_QM")))
		name = module_procedure(str_from(raw, 3), STR("P"), arena);
	if (name.len || !naming->fortran)
		return name.len ? name : raw;
	if (str_starts(raw, STR("_QP")))
		return str_from(raw, 3);

	struct str clone = raw, stem = str_cut(&clone, '.');

	if (!str_ends(stem, STR("_")) || stem.p[0] < 'a' || stem.p[0] > 'z')
		return raw;
	raw = arena_printf(arena, "%.*s%.*s", (int)stem.len - 1, stem.p,
			   STR_FMT(str_from(raw, stem.len)));
	name = module_procedure(raw, STR("_mp_"), arena);
	return name.len ? name : raw;
}

static struct str decode(const struct naming *naming, struct str raw, struct demangler *demangler)
{
	struct arena *arena = &demangler->arena;

	if (naming->raw || raw.len < 2 || raw.len > MANGLED_MAX ||
	    (raw.p[0] != '_' && !naming->fortran && !naming->ada))
		return raw;

	/* "@plt" and symbol versions are no part of the mangling. */
	struct str rest = raw, stem = str_cut(&rest, '@'), name;

	if (str_starts(stem, STR("_Z")) || str_starts(stem, STR("_R")))
		name = with_any_constraints(stem, demangler);
	else if (str_starts(stem, STR("_D")))
		name = d_is_safe(stem) ? demangle_with(dlang_demangle, stem, arena) : stem;
	else if (naming->ada)
		name = ada_is_safe(stem) ? demangle_with(ada_demangle, stem, arena) : stem;
	else
		name = fortran(naming, stem, arena);
	if (stem.len == raw.len)
		return name;
	return arena_printf(arena, "%.*s@%.*s", STR_FMT(name), STR_FMT(rest));
}

struct str demangle(const struct naming *naming, struct str raw, struct demangler *demangler)
{
	struct str name = decode(naming, raw, demangler);
	/* A C++ name is far longer than its mangled form, and has no odd byte that that lacks. */
	bool is_cxx = name.len > 2 * raw.len && str_starts(raw, STR("_Z")) &&
		      !memchr(raw.p, '$', raw.len);

	return is_cxx && !may_need_escape(raw) ? name : escape(&demangler->arena, name);
}

/*
 * Itanium names that demangle alike differ only in the digit of a constructor or destructor, the L
 * of internal linkage, the "_0" that tells a function's local classes apart, or Rust's hash. This
 * hash leaves those out. It takes no note of the order of the other bytes, and so runs in vectors.
 */
static uint64_t itanium_hash(struct str raw)
{
	struct str hash = rust_hash(raw);
	size_t len = hash.len ? (size_t)(hash.p - raw.p) : raw.len;
	const uint8_t *text = (const uint8_t *)raw.p;
	uint8_t is_local = len > 2 && memchr(text + 2, 'Z', len - 2);
	uint16_t squares = 0, cubes = 0;

	for (size_t i = 1; i < len; i++) {
		uint8_t digit = (uint8_t)(text[i] - '0') < 10;
		uint8_t dropped =
			(uint8_t)((text[i] == 'L') | (digit & ((uint8_t)(text[i - 1] - 'C') < 2)) |
				  (is_local & (digit | (text[i] == '_'))));
		uint8_t byte = dropped ? 0 : text[i];

		squares += (uint16_t)(byte * byte);
		cubes += (uint16_t)(byte * byte * byte);
	}
	return hash_pair(squares, cubes);
}

uint64_t demangled_hash(const struct naming *naming, struct str raw, struct demangler *demangler)
{
	if (!naming->raw && str_starts(raw, STR("_Z")) && raw.len <= MANGLED_MAX)
		return itanium_hash(raw);
	raw = decode(naming, raw, demangler);
	return hash_bytes(raw.p, raw.len, 0);
}

struct str demangled_variant(struct str raw, struct str other)
{
	static const char *const variants[] = { "deleting", "complete", "base" };
	size_t at = 0;

	while (at < raw.len && at < other.len && raw.p[at] == other.p[at])
		at++;
	if (at == raw.len || !at)
		return STR("");
	if ((raw.p[at - 1] == 'C' || raw.p[at - 1] == 'D') && raw.p[at] >= '0' && raw.p[at] <= '2')
		return str_of(variants[raw.p[at] - '0']);
	return rust_hash(raw);
}
