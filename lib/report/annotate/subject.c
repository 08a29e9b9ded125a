#include "report/annotate/subject.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/parallel.h"
#include "report/annotate/visible.h"

static int take_symbolized(struct sink *sink, const struct record *rec, struct error *err)
{
	return sink_record(&container_of(sink, struct subject, symbolized)->tally.sink, rec, err);
}

static int take_symbolized_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct subject *subject = container_of(sink, struct subject, symbolized);

	return fact->kind == FACT_MODULE ? modules_take_fact(&subject->modules, fact, err) : 0;
}

static bool needs_symbolizing(const struct frame *frame)
{
	return frame->address_kind == ADDRESS_OFFSET ||
	       (frame->address_kind == ADDRESS_LINKED &&
		(!frame->function.len || str_eq(frame->function, UNKNOWN_FUNCTION)));
}

static int take_record(struct sink *sink, const struct record *rec, struct error *err)
{
	struct subject *subject = container_of(sink, struct subject, sink);
	const struct frame *real = record_real_frame(rec, 0);
	const struct frame *last = rec->kind == RECORD_ARC ? record_real_frame(rec, 1) : real;
	struct record cut = *rec;

	if (last)
		cut.depth = (size_t)(last - rec->frames) + 1;
	if (!real || !needs_symbolizing(real))
		return sink_record(&subject->tally.sink, &cut, err);
	if (real->module.len || !subject->no_main_program)
		return sink_record(symbolizer_sink(subject->symbolizer), &cut, err);
	if (!real->function.len)
		return error_set(err, "the records have no functions, and there is no a.out; "
				      "name the profiled program with -b");
	return sink_record(&subject->tally.sink, &cut, err);
}

static int take_fact(struct sink *sink, const struct fact *fact, struct error *err)
{
	struct subject *subject = container_of(sink, struct subject, sink);

	if (fact->kind == FACT_MODULE && fact->module.source.len &&
	    names_add(&subject->rooted, fact->module.path) == subject->roots.n)
		vec_add(&subject->roots, arena_copy(&subject->arena, fact->module.source));
	if (subject->no_main_program && fact->kind == FACT_HISTOGRAM && !fact->histogram.module.len)
		return 0;
	return sink_fact(symbolizer_sink(subject->symbolizer), fact, err);
}

void subject_init(struct subject *subject, struct search *search, bool force,
		  const struct source_paths *paths, const char *unit)
{
	*subject = (struct subject){
		.sink = { .record = take_record, .fact = take_fact },
		.symbolized = { .record = take_symbolized, .fact = take_symbolized_fact },
		.options.force = force,
		.no_main_program = !search->binaries.n && !file_is_regular("a.out"),
		.sources.paths = paths,
	};
	profile_init(&subject->profile, &(struct profile_options){ .unit = unit });
	tally_init(&subject->tally);
	subject->symbolizer = symbolizer_create(search, &subject->options, &subject->symbolized);
	/* The profile takes no notes, so it swallows those that the modules pass on. */
	subject->modules = (struct modules){ .search = search,
					     .options = &subject->options,
					     .next = &subject->profile.sink };
}

size_t entry_real_index(const struct subject *subject, const struct tally_entry *entry)
{
	size_t index = 0;

	while (index + 1 < entry->depth && entry_frame(subject, entry, index)->role == FRAME_INLINE)
		index++;
	return index;
}

int subject_finish(struct subject *subject, struct error *err)
{
	struct profile *profile = &subject->profile;

	if (symbolizer_finish(subject->symbolizer, err) < 0)
		return -1;
	tally_sort(&subject->tally);
	for (size_t i = 0; i < subject->tally.entries.n; i++) {
		struct record rec = tally_record(&subject->tally, i);

		if (rec.kind != RECORD_ARC) {
			rec.frames += entry_real_index(subject, &subject->tally.entries.v[i]);
			rec.depth = 1;
		}
		if (sink_record(&profile->sink, &rec, err) < 0)
			return -1;
		vec_add(&subject->entries, (struct keyed){ profile_node(profile, rec.frames), i });
	}
	sort_keyed(subject->entries.v, subject->entries.n);
	vec_extend(&subject->images, profile->modules.keys.n);
	return profile_finish(profile, err);
}

const struct keyed *subject_entries(const struct subject *subject, size_t node, size_t *n)
{
	size_t first = node ? vec_count_up_to(&subject->entries, node - 1) : 0;

	*n = vec_count_up_to(&subject->entries, node) - first;
	return subject->entries.v + first;
}

struct image *subject_image(struct subject *subject, uint32_t number, struct error *err)
{
	struct image *image = &subject->images.v[number];
	struct str name = subject->profile.modules.keys.v[number];

	if (image->opened)
		return image;

	struct module *module = image->module = modules_get(&subject->modules, name);
	uint32_t root = names_find(&subject->rooted, name);

	if (!name.len && subject->no_main_program)
		module->missing = "name the profiled program with -b";
	else if (module_open(&subject->modules, module, err) < 0)
		return NULL;
	if (root != NO_ID)
		image->root = subject->roots.v[root];
	if (module->binary && subject->profile.has_blocks)
		image->block_hook =
			symtab_find(&module->binary->symtab, STR("__sanitizer_cov_trace_pc"));
	image->opened = true;
	return image;
}

struct lines *image_lines(struct image *image)
{
	struct module *module = image->module;

	if (!image->lines_opened && module->binary)
		module->lines = lines_open(module->binary, true);
	image->lines_opened = true;
	if (module->lines)
		image->root = lines_root(module->lines);
	return module->lines;
}

static void load_lines(void *context, unsigned worker, size_t index)
{
	struct image *image = ((struct image **)context)[index];
	struct lines *lines = image_lines(image);

	(void)worker;
	if (!lines)
		return;
	vec_each(address, &image->wanted)
		lines_want(lines, *address);
	lines_load_wanted(lines);
}

/* Inflating a library's debug file takes as long as reading a program's lines: do both at once. */
void subject_load_lines(struct subject *subject)
{
	VEC(struct image *) images = { 0 };
	struct pairs binaries = { 0 };

	/* Two modules may have one binary, which serves one thread at a time. */
	vec_each(image, &subject->images) {
		if (image->wanted.n &&
		    pairs_add(&binaries, (uintptr_t)image->module->binary, 0) == images.n)
			vec_add(&images, image);
	}
	parallel_for(images.n, parallel_processors(), load_lines, images.v);
	pairs_free(&binaries);
	vec_free(&images);
}

struct disassembly *image_disassembly(struct subject *subject, struct image *image)
{
	struct error err = { 0 };

	if (image->disassembly || image->no_instructions)
		return image->disassembly;
	if (image->module->binary)
		image->disassembly = disassembly_open(image->module->binary, &err);
	else
		error_set(&err, "no binary: %s", image->module->missing);
	if (!image->disassembly)
		image->no_instructions = visible_text(&subject->arena, str_of(err.text)).p;
	return image->disassembly;
}

struct source *image_source(struct subject *subject, const struct image *image, struct str file)
{
	const struct binary *binary = image->module->binary;
	struct source *source =
		sources_get(&subject->sources, image->root, file, binary ? binary->path : NULL);

	source->stale |=
		binary && !source->missing && source->modified > binary->file.opened.st_mtime;
	return source;
}

void subject_explain(const struct subject *subject, const struct error *err)
{
	const struct source *missing = NULL, *stale = NULL, *cut = NULL;
	size_t n_missing = 0, n_stale = 0, n_cut = 0;

	vec_each(source, &subject->sources.list) {
		if ((*source)->missing && !n_missing++)
			missing = *source;
		if ((*source)->stale && !n_stale++)
			stale = *source;
		if (!(*source)->missing && (*source)->expected > (*source)->lines.n && !n_cut++)
			cut = *source;
	}
	if (missing)
		error_warn(err,
			   "no source for %zu file%s: %s%s; -I and --substitute say where to look",
			   n_missing, n_missing == 1 ? "" : "s", missing->missing,
			   n_missing == 1 ? "" : ", for one");
	if (stale)
		error_warn(err, "%s%s changed after the program was built, so lines may have moved",
			   stale->name.p, n_stale == 1 ? "" : " and other files");
	if (cut)
		error_warn(err,
			   "%s ends at line %zu but has code at line %" PRIu64
			   ", so it is not the file that was compiled%s",
			   cut->name.p, cut->lines.n, cut->expected,
			   n_cut == 1 ? "" : "; others are too short as well");
	vec_each(image, &subject->images) {
		const struct module *module = image->module;

		if (module && module->lines && lines_damage(module->lines))
			error_warn(err, "%s: some debug information is missing: %s",
				   module->binary->path, lines_damage(module->lines));
	}
}

void subject_free(struct subject *subject)
{
	vec_each(image, &subject->images) {
		disassembly_close(image->disassembly);
		vec_free(&image->wanted);
	}
	vec_free(&subject->images);
	vec_free(&subject->entries);
	vec_free(&subject->roots);
	names_free(&subject->rooted);
	sources_free(&subject->sources);
	modules_free(&subject->modules);
	symbolizer_destroy(subject->symbolizer);
	tally_free(&subject->tally);
	profile_free(&subject->profile);
	arena_free(&subject->arena);
}
