#include "report/flame/data.h"

#include "name/parts.h"
#include "name/shorten.h"
#include "report/figures.h"
#include "report/markup.h"

struct flame_label flame_label_of(const struct flame_tree *tree, uint32_t id,
				  struct output *scratch)
{
	struct str name = tree->names.keys.v[id];
	struct str bare = tree->functions.v[id].len ? name_bare(name, scratch) : STR("");

	if (!bare.len)
		return (struct flame_label){ name, name };
	return (struct flame_label){ bare, str_between(name_parse(bare).own.p, bare.p + bare.len) };
}

void flame_print_names(const struct flame_tree *tree, const struct flame_layout *layout,
		       struct output *out)
{
	struct output scratch = {};

	output_str(out, STR("<metadata id=\"names\">"));
	vec_each(id, &layout->names.ids) {
		struct flame_label label = flame_label_of(tree, *id, &scratch);
		struct str name = tree->names.keys.v[*id], whole = flame_whole_name(tree, *id);

		markup_text(out, label.text);
		output_char(out, '\t');
		markup_text(out, label.own);
		output_char(out, '\t');
		markup_text(out, name);
		if (!str_eq(whole, name)) {
			output_char(out, '\t');
			markup_text(out, whole);
		}
		output_char(out, '\n');
	}
	output_str(out, STR("</metadata>\n<metadata id=\"origins\">"));
	vec_each(id, &layout->origins.ids) {
		markup_text(out, str_basename(tree->origins.keys.v[*id]));
		output_char(out, '\n');
	}
	output_str(out, STR("</metadata>\n"));
	output_free(&scratch);
}

/* The greatest common divisor of the self times, which is usually what one sample is worth. */
static amount_t common_divisor(const struct flame_tree *tree, enum side side)
{
	amount_t divisor = 0;

	vec_each(path, &tree->paths) {
		for (amount_t other = path->cost[side].self; other;) {
			amount_t rest = divisor % other;

			divisor = other;
			other = rest;
		}
	}
	return MAX(divisor, 1);
}

static void print_multiple(struct output *out, amount_t amount, amount_t divisor)
{
	output_char(out, ':');
	output_commit(out, put_fixed(output_reserve(out, NUMBER_MAX), amount / divisor, 0));
}

void flame_print_tree(const struct flame_tree *tree, const struct flame_layout *layout,
		      struct output *out)
{
	amount_t divisors[SIDES] = { common_divisor(tree, OLD), common_divisor(tree, NEW) };
	struct display old = display_of(tree->units[OLD]), new = display_of(tree->units[NEW]);
	uint32_t open = 0;

	output_printf(out,
		      "<metadata id=\"tree\" data-old=\"%.17g\" data-new=\"%.17g\" data-unit=\"",
		      displayed(&old, divisors[OLD]), displayed(&new, divisors[NEW]));
	markup_text(out, new.name);
	output_str(out, STR("\">"));
	vec_each(step, &layout->steps) {
		const struct flame_path *path = &tree->paths.v[step->path];
		const struct flame_cost *cost = path->cost;

		output_repeat(out, ')', open - step->depth);
		if (open == step->depth)
			output_char(out, ' ');
		open = step->depth + 1;
		output_decimal(out, layout->names.ranks.v[path->name]);
		if (step->depth && path->origin != tree->paths.v[path->parent].origin) {
			output_char(out, '@');
			output_decimal(out, layout->origins.ranks.v[path->origin]);
		}
		if (cost[NEW].self || cost[OLD].self)
			print_multiple(out, cost[NEW].self, divisors[NEW]);
		if (cost[OLD].self)
			print_multiple(out, cost[OLD].self, divisors[OLD]);
	}
	output_repeat(out, ')', open);
	output_str(out, STR("</metadata>\n"));
}
