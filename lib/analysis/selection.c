#include "analysis/selection.h"

/* The bits of an answer. */
enum {
	INCLUDED = 1,
	EXCLUDED = 2,
};

void selection_add(struct selection *selection, const char *pattern, bool exclude)
{
	if (pattern_parse(pattern).kind == PATTERN_LABEL)
		patterns_add(exclude ? &selection->exclude_labels : &selection->only_labels,
			     pattern);
	else
		patterns_add(exclude ? &selection->exclude : &selection->only, pattern);
}

struct pattern_target frame_target(const struct frame *frame, struct whole_names *whole_names)
{
	return (struct pattern_target){ .function = whole_names_find(whole_names, frame->function),
					.module = frame->module,
					.file = frame->file };
}

void frame_put_names(const struct frame *frame, struct output *key)
{
	struct str names[] = { frame->module, frame->function, frame->file };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		output_str(key, names[i]);
		output_char(key, '\t');
	}
}

bool patterns_match_row(struct patterns *patterns, const struct pattern_target *target,
			struct str row)
{
	bool any = patterns_match(patterns, target);

	vec_each(pattern, &patterns->list) {
		struct pattern as_path = { .glob = pattern->glob, .kind = PATTERN_FILE };

		if (row.len && pattern->kind == PATTERN_FUNCTION &&
		    pattern_matches(&as_path, &(struct pattern_target){ .file = row }))
			any = pattern->matched = true;
	}
	return any;
}

static uint8_t match_label(struct selection *selection, const struct frame *label)
{
	struct pattern_target target = { .label_key = label->module,
					 .label_value = label->function };

	return (uint8_t)(patterns_match(&selection->only_labels, &target) * INCLUDED |
			 patterns_match(&selection->exclude_labels, &target) * EXCLUDED);
}

static uint8_t match_frame(struct selection *selection, const struct frame *frame, struct str row,
			   struct whole_names *whole_names)
{
	struct pattern_target target = frame_target(frame, whole_names);

	if (str_eq(row, frame->function))
		row.len = 0;
	return (uint8_t)(patterns_match_row(&selection->only, &target, row) * INCLUDED |
			 patterns_match_row(&selection->exclude, &target, row) * EXCLUDED);
}

/* @row is empty for a label, and only for a label. */
static uint8_t answer(struct selection *selection, const struct frame *frame, struct str row,
		      struct whole_names *whole_names)
{
	selection->question.buffer.n = 0;
	frame_put_names(frame, &selection->question);
	output_str(&selection->question, row);

	uint32_t id = strings_add(&selection->questions, output_bytes(&selection->question));

	if (id == selection->answers.n)
		vec_add(&selection->answers,
			row.len ? match_frame(selection, frame, row, whole_names)
				: match_label(selection, frame));
	return selection->answers.v[id];
}

static bool admits(unsigned answer, const struct patterns *only)
{
	return !(answer & EXCLUDED) && (answer & INCLUDED || !only->list.n);
}

bool selection_admits_frame(struct selection *selection, const struct frame *frame, struct str row,
			    struct whole_names *whole_names)
{
	return admits(answer(selection, frame, row, whole_names), &selection->only);
}

bool selection_admits_labels(struct selection *selection, const struct record *rec)
{
	unsigned answers = 0;

	for (size_t i = record_code_depth(rec); i < rec->depth; i++)
		answers |= answer(selection, &rec->frames[i], STR(""), NULL);
	return admits(answers, &selection->only_labels);
}

void selection_warn_unmatched(const struct selection *selection, const struct error *err)
{
	patterns_warn_unmatched(&selection->only, "--only", err);
	patterns_warn_unmatched(&selection->only_labels, "--only", err);
	patterns_warn_unmatched(&selection->exclude, "--exclude", err);
	patterns_warn_unmatched(&selection->exclude_labels, "--exclude", err);
}

void selection_free(struct selection *selection)
{
	patterns_free(&selection->only);
	patterns_free(&selection->exclude);
	patterns_free(&selection->only_labels);
	patterns_free(&selection->exclude_labels);
	strings_free(&selection->questions);
	vec_free(&selection->answers);
	output_free(&selection->question);
}
