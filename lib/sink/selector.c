#include "sink/selector.h"

#include "name/shorten.h"

enum answer {
	ANSWER_UNKNOWN,
	ANSWER_NO,
	ANSWER_YES,
};

void selector_add(struct selector *selector, const char *pattern)
{
	patterns_add(&selector->parts[pattern_parse(pattern).kind].patterns, pattern);
}

void selector_take_fact(struct selector *selector, const struct fact *fact)
{
	if (selector->parts[PATTERN_FUNCTION].patterns.list.n)
		whole_names_add(&selector->whole_names, fact);
}

static bool lacks_whole_name(const struct selector *selector, struct str name)
{
	struct str marks, hash = bounded_name_hash(name, &marks);

	return hash.len && strings_find(&selector->whole_names.hashes, hash) == NO_ID;
}

/* What the patterns of @kind say to @frame, which has not been asked before. */
static enum answer find_answer(struct selector *selector, enum pattern_kind kind,
			       const struct frame *frame)
{
	struct pattern_target target = { .module = frame->module, .file = frame->file };

	if (kind == PATTERN_FUNCTION) {
		if (selector->is_waiting && lacks_whole_name(selector, frame->function))
			return ANSWER_UNKNOWN;
		target.function = whole_names_find(&selector->whole_names, frame->function);
	} else if (kind == PATTERN_LABEL) {
		target.label_key = frame->module;
		target.label_value = frame->function;
	}
	return patterns_match(&selector->parts[kind].patterns, &target) ? ANSWER_YES : ANSWER_NO;
}

/* The same, where @text is all that such patterns see of @frame. */
static inline enum answer answer_of(struct selector *selector, enum pattern_kind kind,
				    struct str text, const struct frame *frame)
{
	struct selector_part *part = &selector->parts[kind];

	if (!part->patterns.list.n || !text.len)
		return ANSWER_NO;

	uint32_t id = strings_add(&part->texts, text);

	vec_extend(&part->answers, (size_t)id + 1);
	if (part->answers.v[id] == ANSWER_UNKNOWN)
		part->answers.v[id] = (uint8_t)find_answer(selector, kind, frame);
	return part->answers.v[id];
}

static enum answer answer_of_label(struct selector *selector, const struct frame *label)
{
	size_t len = label->module.len + 1 + label->function.len;

	vec_reserve(&selector->scratch, len);
	put_str(put_str(put_str(selector->scratch.v, label->module), STR("\t")), label->function);
	return answer_of(selector, PATTERN_LABEL, (struct str){ selector->scratch.v, len }, label);
}

static inline enum answer answer_of_frame(struct selector *selector, const struct frame *frame)
{
	if (frame->role == FRAME_LABEL)
		return answer_of_label(selector, frame);

	/* All three are asked, so that each pattern learns whether it matches anything. */
	enum answer function = answer_of(selector, PATTERN_FUNCTION, frame->function, frame);
	enum answer module = answer_of(selector, PATTERN_MODULE, frame->module, frame);
	enum answer file = answer_of(selector, PATTERN_FILE, frame->file, frame);

	return module == ANSWER_YES || file == ANSWER_YES ? ANSWER_YES : function;
}

bool selector_matches(struct selector *selector, const struct frame *frame)
{
	return answer_of_frame(selector, frame) == ANSWER_YES;
}

const bool *selector_match_record(struct selector *selector, const struct record *rec,
				  const struct record *before)
{
	size_t shared = record_shared_frames(rec, before);

	vec_reserve(&selector->matches, rec->depth);
	if (shared)
		memmove(selector->matches.v + rec->depth - shared,
			selector->matches.v + before->depth - shared, shared);
	for (size_t i = 0; i < rec->depth - shared; i++) {
		enum answer answer = answer_of_frame(selector, &rec->frames[i]);

		if (answer == ANSWER_UNKNOWN)
			return NULL;
		selector->matches.v[i] = answer == ANSWER_YES;
	}
	return selector->matches.v;
}

void selector_warn(const struct selector *selector, const char *option, const struct error *err)
{
	whole_names_warn_missing(&selector->whole_names, err);
	for (size_t i = 0; i < ARRAY_SIZE(selector->parts); i++)
		patterns_warn_unmatched(&selector->parts[i].patterns, option, err);
}

void selector_free(struct selector *selector)
{
	for (size_t i = 0; i < ARRAY_SIZE(selector->parts); i++) {
		patterns_free(&selector->parts[i].patterns);
		strings_free(&selector->parts[i].texts);
		vec_free(&selector->parts[i].answers);
	}
	whole_names_free(&selector->whole_names);
	vec_free(&selector->matches);
	vec_free(&selector->scratch);
}
