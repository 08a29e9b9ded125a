#include "symbolize/static_calls.h"

#include <gelf.h>

#include "base/escape.h"
#include "base/parallel.h"
#include "binary/calls.h"
#include "binary/function_names.h"
#include "binary/lines.h"
#include "symbolize/stream_names.h"

#define INDIRECT_FUNCTION STR("(*)")

enum {
	SPANS_PER_JOB = 256,
};

struct scan {
	struct binary *binary;
	const struct got *got;
	struct calls *found; /* by job */
	size_t jobs;
	bool *calls_hook; /* by span */

	struct sink *sink;
	struct str module;
	bool *in_arc; /* by symbol */
	struct stream_names names;
	struct strings imports;
	VEC(struct str) import_names;
	struct arena arena;
};

static int check_decodable(const struct binary *binary, struct error *err)
{
	const char *name = machine_unsupported_name(binary->machine);
	GElf_Ehdr header;
	bool has_code = false;

	if (name)
		return error_set(err, "%s: cannot find calls in %s code", binary->path, name);
	if (!machine_find(binary->machine))
		return error_set(err, "%s: cannot find calls in the code of machine number %u",
				 binary->path, binary->machine);
	if (gelf_getehdr(binary->file.elf, &header) && header.e_type == ET_REL)
		return error_set(err,
				 "%s: an object file's calls have no targets yet; link it first",
				 binary->path);
	vec_each(section, &binary->sections)
		has_code |= section->bytes != nullptr;
	if (!has_code)
		return error_set(err, "%s: it holds no machine code", binary->path);
	vec_each(symbol, &binary->symtab.symbols) {
		if (binary->machine == EM_MIPS && symbol->flags & SYMBOL_THUMB)
			return error_set(err, "%s: cannot find calls in MIPS16 or microMIPS code",
					 binary->path);
	}
	return 0;
}

static void scan_spans(void *context, unsigned, size_t job)
{
	struct scan *scan = context;
	const struct spans *spans = &scan->binary->symtab.spans;
	struct calls calls = {};

	for (size_t i = job * SPANS_PER_JOB; i < MIN((job + 1) * SPANS_PER_JOB, spans->list.n);
	     i++) {
		calls.calls_hook = false;
		calls_find(scan->binary, scan->got, spans->list.v[i], &calls);
		scan->calls_hook[i] = calls.calls_hook;
	}
	scan->found[job] = calls;
}

/* Name an import as its PLT stub is named, so that calls through the GOT add to the same row. */
static struct str import_name(struct scan *scan, const char *raw)
{
	uint32_t id = strings_add(&scan->imports, str_of(raw));

	if (id == scan->import_names.n) {
		struct str stub =
			arena_printf(&scan->arena, "%s%s", raw, scan->got->imports ? "" : "@plt");

		vec_add(&scan->import_names, symtab_demangle(&scan->binary->symtab, stub));
	}
	return stream_name(&scan->names, scan->import_names.v[id]);
}

static struct frame function_frame(struct scan *scan, struct symbol *function, uint64_t address)
{
	struct frame frame = frame_at(scan->module, address, 1);

	frame.function = stream_name(&scan->names, symtab_name(&scan->binary->symtab, function));
	if (function)
		scan->in_arc[function->function] = true;
	return frame;
}

static struct frame callee_frame(struct scan *scan, const struct call *call)
{
	if (call->kind == CALLEE_FUNCTION)
		return function_frame(scan, call->function, call->function->address);
	if (call->kind == CALLEE_UNNAMED)
		return function_frame(scan, nullptr, call->address);
	return (struct frame){ .module = scan->module,
			       .function = call->kind == CALLEE_IMPORT
						   ? import_name(scan, call->import)
						   : INDIRECT_FUNCTION };
}

static int emit(struct scan *scan, const struct record *rec, struct error *err)
{
	if (stream_names_send(&scan->names, scan->sink, err) < 0)
		return -1;
	return sink_record(scan->sink, rec, err);
}

static int emit_call(struct scan *scan, const struct call *call, struct error *err)
{
	struct symbol *caller = symtab_function_at(&scan->binary->symtab, call->end - 1);
	/* What follows a jump may be another function, so the jump's last byte stands for it. */
	struct frame frames[] = { callee_frame(scan, call),
				  function_frame(scan, caller, call->end - call->tail) };

	return emit(
		scan,
		&(struct record){
			.unit = UNIT("calls"), .kind = RECORD_ARC, .frames = frames, .depth = 2 },
		err);
}

static int emit_calls(struct scan *scan, struct error *err)
{
	for (size_t job = 0; job < scan->jobs; job++) {
		vec_each(call, &scan->found[job].list) {
			if (call->kind != CALLEE_COMPUTED && emit_call(scan, call, err) < 0)
				return -1;
		}
	}
	return 0;
}

/* Set @inlined, by symbol, for each function that DWARF says was inlined somewhere. */
static void find_inlined(struct binary *binary, bool *inlined)
{
	struct lines *lines = lines_open(binary, true);
	struct strings names = {};

	if (lines)
		lines_inlined_functions(lines, &names);
	vec_each(symbol, &binary->symtab.symbols) {
		struct str suffix = str_of(symbol->raw), stem = str_cut(&suffix, '.');

		if (symbol->function != NO_ID && strings_find(&names, stem) != NO_ID)
			inlined[symbol->function] = true;
	}
	strings_free(&names);
	lines_close(lines);
}

static int emit_functions(struct scan *scan, enum listed_functions listed, struct error *err)
{
	const struct symtab *tab = &scan->binary->symtab;
	bool *inlined = mem_zero(tab->symbols.n, sizeof(*inlined));
	bool is_instrumented = listed == LIST_UNCALLED && tab->spans.list.n &&
			       memchr(scan->calls_hook, true, tab->spans.list.n);
	int rc = 0;

	find_inlined(scan->binary, inlined);
	for (size_t i = 0; !rc && i < tab->spans.list.n; i++) {
		struct span span = tab->spans.list.v[i];
		struct symbol *function = symtab_function(tab, span.id);
		uint32_t id = function->function;
		bool uncounted = inlined[id] || (is_instrumented && !scan->calls_hook[i]);

		if (span.start != function->address || function->flags & SYMBOL_PLT ||
		    (listed == LIST_UNCALLED && scan->in_arc[id] != uncounted))
			continue;

		struct frame frames[] = { function_frame(scan, function, function->address),
					  frame_tag(inlined[id] ? STR("inlined") : STR("uncounted"),
						    STR("yes")) };

		rc = emit(scan,
			  &(struct record){ .unit = UNIT("runs"),
					    .kind = RECORD_BLOCK,
					    .frames = frames,
					    .depth = 1U + uncounted },
			  err);
	}
	free(inlined);
	return rc;
}

static bool has_functions(const struct symtab *tab)
{
	vec_each(span, &tab->spans.list) {
		if (!(tab->symbols.v[span->id].flags & SYMBOL_PLT))
			return true;
	}
	return false;
}

int static_calls_emit(struct binary *binary, enum listed_functions listed, struct sink *sink,
		      struct error *err)
{
	bool has_code = binary->file.path;

	if (has_code && check_decodable(binary, err) < 0)
		return -1;
	if (binary->debug_problem)
		error_warn(err, "%s: some debug information is missing: %s", binary->path,
			   binary->debug_problem);
	else if (!has_functions(&binary->symtab))
		error_warn(err, "%s has no symbols, so no calls can be found", binary->path);

	struct scan scan = { .binary = binary,
			     .jobs = has_code ? binary->symtab.spans.list.n / SPANS_PER_JOB + 1 : 0,
			     .sink = sink,
			     .in_arc = mem_zero(binary->symtab.symbols.n, sizeof(bool)) };
	struct module_facts facts = { .build_id = binary->build_id };

	/* As in prof-symbolize, a list of symbols leaves the main program without a name. */
	if (has_code)
		facts.path = scan.module =
			escape(&scan.arena, str_without_dot(str_of(binary->path)));
	scan.calls_hook = mem_zero(binary->symtab.spans.list.n, sizeof(bool));
	scan.found = mem_zero(scan.jobs, sizeof(*scan.found));
	scan.got = binary_got(binary);
	parallel_for(scan.jobs, parallel_processors(), scan_spans, &scan);

	int rc = facts.build_id.len ? sink_module(sink, &facts, err) : 0;

	if (!rc)
		rc = emit_calls(&scan, err);
	if (!rc && listed)
		rc = emit_functions(&scan, listed, err);
	for (size_t job = 0; job < scan.jobs; job++)
		vec_free(&scan.found[job].list);
	free(scan.found);
	free(scan.in_arc);
	free(scan.calls_hook);
	stream_names_free(&scan.names);
	strings_free(&scan.imports);
	vec_free(&scan.import_names);
	arena_free(&scan.arena);
	return rc < 0 ? -1 : binary_check_unchanged(binary, err);
}
