#include "report/columns.h"

#include "base/clip.h"
#include "name/shorten.h"

#define ELLIPSIS STR("...")

enum {
	NARROWEST_NAME = 8,
};

size_t columns_left(size_t columns, size_t used)
{
	return !columns ? SIZE_MAX : MAX(columns, used + NARROWEST_NAME) - used;
}

void print_function_name(struct output *out, struct str name, size_t width)
{
	if (name.len <= width) {
		output_str(out, name);
		return;
	}

	struct output scratch = {};

	output_str(out, name_fit(name, width, &scratch));
	output_free(&scratch);
}

/* At most @width columns of a path, a label or other text. It loses its start. */
static void print_text_end(struct output *out, struct str text, size_t width)
{
	struct str mark = STR("");

	if (text.len > width && text_width(text) > width) {
		mark = width > ELLIPSIS.len ? ELLIPSIS : STR("");
		text = text_tail(text, width - mark.len);
	}
	output_str(out, mark);
	output_str(out, text);
}

/* "PLACE (FUNCTION)". The place loses its directories before the function loses anything. */
static void print_place(struct output *out, struct str name, struct node_place place, size_t width)
{
	struct str end = place.several_functions ? STR(", ...)") : STR(")");
	size_t marks = strlen(" (") + end.len;
	size_t used = name.len + marks;

	if (used + place.function.len > width) {
		name = str_basename(name);
		used = text_width(name) + marks;
	}
	print_text_end(out, name, width);
	if (used + MIN(place.function.len, NARROWEST_NAME) > width)
		return;
	output_str(out, STR(" ("));
	print_function_name(out, place.function, width - used);
	output_str(out, end);
}

void print_node_name(struct output *out, const struct profile *profile, const struct node *node,
		     size_t width)
{
	struct node_place place = node_place(profile, node);

	if (profile->options.by == BY_FUNCTION || str_eq(place.function, node->name))
		print_function_name(out, node->name, width);
	else if (place.function.len)
		print_place(out, node->name, place, width);
	else
		print_text_end(out, node->name, width);
}

void column_left(struct output *out, struct str text, size_t width)
{
	size_t used = text_width(text), mark = width > ELLIPSIS.len ? ELLIPSIS.len : 0;

	output_str(out, STR("  "));
	print_text_end(out, text, width);
	if (used > width)
		used = mark + text_width(text_tail(text, width - mark));
	output_repeat(out, ' ', width - used);
}

void column_module(struct output *out, struct str name, size_t width)
{
	bool is_cut = text_width(name) > width && width > ELLIPSIS.len;

	width -= is_cut ? ELLIPSIS.len : 0;
	column_left(out, text_head(name, width), width);
	output_str(out, is_cut ? ELLIPSIS : STR(""));
}

struct str node_module_name(const struct profile *profile, const struct node *node)
{
	struct str module = node_module(profile, node);

	return module.len ? str_basename(module) : STR("-");
}

bool needs_module_column(const struct profile *profile)
{
	uint32_t module = NO_ID;

	if (profile->options.by == BY_MODULE || profile->modules.keys.n < 2)
		return false;
	vec_each(node, &profile->nodes) {
		if (str_eq(node->name, TRUNCATED_FUNCTION))
			continue;
		if (module != NO_ID && node->module != module)
			return true;
		module = node->module;
	}
	return false;
}
