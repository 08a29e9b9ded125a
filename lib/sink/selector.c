#include "sink/selector.h"

#include "name/shorten.h"

enum answer {
	ANSWER_UNKNOWN,
	ANSWER_NO,
	ANSWER_YES,
};

void selector_add(struct selector *selector, const char *pattern)
{
	patterns_add(&selector->patterns, pattern);
	selector->has[vec_last(&selector->patterns.list)->kind] = true;
}

static uint8_t *answer_for(struct selector_answers *answers, struct str text)
{
	uint32_t id = strings_add(&answers->texts, text);

	vec_extend(&answers->list, (size_t)id + 1);
	return &answers->list.v[id];
}

static bool lacks_whole_name(const struct whole_names *names, struct str name)
{
	struct str marks, hash = bounded_name_hash(name, &marks);

	return hash.len && strings_find(&names->hashes, hash) == NO_ID;
}

/* What the patterns of @kind say to @frame, which has not been asked before. */
static enum answer find_answer(struct selector *selector, enum pattern_kind kind,
			       const struct frame *frame, struct whole_names *names)
{
	struct pattern_target target = {};

	if (kind == PATTERN_FUNCTION && selector->is_waiting &&
	    lacks_whole_name(names, frame->function))
		return ANSWER_UNKNOWN;
	if (kind == PATTERN_FUNCTION)
		target.function = whole_names_find(names, frame->function);
	else if (kind == PATTERN_MODULE)
		target.module = frame->module;
	else if (kind == PATTERN_FILE)
		target.file = frame->file;
	else
		target = (struct pattern_target){ .label_key = frame->module,
						  .label_value = frame->function };
	return patterns_match(&selector->patterns, &target) ? ANSWER_YES : ANSWER_NO;
}

/* The same for any frame. @text is all that such patterns see of it. */
static inline enum answer answer_of(struct selector *selector, enum pattern_kind kind,
				    struct str text, const struct frame *frame,
				    struct whole_names *names)
{
	if (!selector->has[kind] || !text.len)
		return ANSWER_NO;

	uint8_t *answer = answer_for(&selector->answers[kind], text);

	if (*answer == ANSWER_UNKNOWN)
		*answer = (uint8_t)find_answer(selector, kind, frame, names);
	return *answer;
}

static enum answer answer_of_label(struct selector *selector, const struct frame *label)
{
	size_t len = label->module.len + 1 + label->function.len;

	vec_reserve(&selector->scratch, len);
	put_str(put_str(put_str(selector->scratch.v, label->module), STR("\t")), label->function);
	return answer_of(selector, PATTERN_LABEL, (struct str){ selector->scratch.v, len }, label,
			 nullptr);
}

static inline enum answer answer_of_frame(struct selector *selector, const struct frame *frame,
					  struct whole_names *names)
{
	if (frame->role == FRAME_LABEL)
		return answer_of_label(selector, frame);

	/* All three are asked, so that each pattern learns whether it matches anything. */
	enum answer function = answer_of(selector, PATTERN_FUNCTION, frame->function, frame, names);
	enum answer module = answer_of(selector, PATTERN_MODULE, frame->module, frame, names);
	enum answer file = answer_of(selector, PATTERN_FILE, frame->file, frame, names);

	return module == ANSWER_YES || file == ANSWER_YES ? ANSWER_YES : function;
}

bool selector_matches(struct selector *selector, const struct frame *frame,
		      struct whole_names *names)
{
	return answer_of_frame(selector, frame, names) == ANSWER_YES;
}

const bool *selector_match_record(struct selector *selector, const struct record *rec,
				  const struct record *before, struct whole_names *names)
{
	size_t shared = record_shared_frames(rec, before);

	vec_reserve(&selector->matches, rec->depth);
	if (shared)
		memmove(selector->matches.v + rec->depth - shared,
			selector->matches.v + before->depth - shared, shared);
	for (size_t i = 0; i < rec->depth - shared; i++) {
		enum answer answer = answer_of_frame(selector, &rec->frames[i], names);

		if (answer == ANSWER_UNKNOWN)
			return nullptr;
		selector->matches.v[i] = answer == ANSWER_YES;
	}
	return selector->matches.v;
}

bool selector_matches_row(struct selector *selector, struct str row)
{
	if (!selector->has[PATTERN_FUNCTION])
		return false;

	uint8_t *answer = answer_for(&selector->rows, row);

	if (*answer == ANSWER_UNKNOWN)
		*answer = patterns_match_row(&selector->patterns, row) ? ANSWER_YES : ANSWER_NO;
	return *answer == ANSWER_YES;
}

static void answers_free(struct selector_answers *answers)
{
	strings_free(&answers->texts);
	vec_free(&answers->list);
}

void selector_free(struct selector *selector)
{
	for (size_t i = 0; i < ARRAY_SIZE(selector->answers); i++)
		answers_free(&selector->answers[i]);
	answers_free(&selector->rows);
	patterns_free(&selector->patterns);
	vec_free(&selector->matches);
	vec_free(&selector->scratch);
}
