#include "report/flame/svg.h"

#include <math.h>

#include "base/clip.h"
#include "name/module.h"
#include "name/shorten.h"
#include "report/figures.h"
#include "report/flame/assets.h"
#include "report/flame/data.h"
#include "report/markup.h"

/* In pixels. The script stretches the width to the window's. */
enum {
	WIDTH = 1200,
	MARGIN = 10,
	HEADER = 92,
	ROW = 18,
	BASELINE = 13,
	PADDING = 3,
};

/* In characters. */
enum {
	LONGEST_TEXT = 200, /* of a unit or a path, which many frames repeat */
	SHORTEST_LABEL = 3,
};

/* The advance of the 12-pixel monospaced font. */
#define CHARACTER 7.23
#define ELLIPSIS STR("\xe2\x80\xa6")
#define DOT " \xc2\xb7 "
#define GAP "\xe2\x80\x83" /* a wide space */

struct painter {
	const struct flame_tree *tree;
	const struct flame_options *options;
	struct output *out;
	struct flame_layout layout;
	struct display displays[SIDES];
	double weight[SIDES]; /* turns an amount into what is compared: a time, or a share */
	struct output scratch[2];
};

/* A frame's name picks its colour from the range of its kind. */
static const uint32_t palette[FLAME_KINDS][2] = {
	[FLAME_CODE] = { 0xf2805a, 0xfbd35f },
	[FLAME_INLINED] = { 0x9ccf8b, 0xcbe59a },
	[FLAME_KERNEL] = { 0x7fb4e0, 0xaedbe8 },
	[FLAME_OTHER] = { 0xcfcbc4, 0xdedbd5 },
};

enum {
	UNCHANGED = 0xe9e7e4,
	GREW = 0xf4604f,
	SHRANK = 0x5a9bea,
};

static uint32_t blend(uint32_t from, uint32_t to, double part)
{
	uint32_t color = 0;

	for (unsigned shift = 0; shift < 24; shift += 8)
		color |= (uint32_t)lround((from >> shift & 0xff) * (1 - part) +
					  (to >> shift & 0xff) * part)
			 << shift;
	return color;
}

/* @amount as it is compared: a time, or with --shares a share of its profile. */
static double weighed(const struct painter *painter, amount_t amount, enum side side)
{
	return to_double(amount) * painter->weight[side];
}

/* The colour for a change from @old to @new, which is deepest when it is as great as @measure. */
static uint32_t color_of_change(double old, double new, double measure)
{
	/* The power makes a change of a tenth plain to see, and leaves one of a hundredth pale. */
	return blend(UNCHANGED, new > old ? GREW : SHRANK,
		     measure > 0 ? pow(fabs(new - old) / measure, 0.7) : 0);
}

static void print_fill(const struct painter *painter, const struct flame_path *path)
{
	if (!painter->tree->compared) {
		struct str name = painter->tree->names.keys.v[path->name];

		output_printf(painter->out, "fill=\"#%06x\"",
			      blend(palette[path->kind][0], palette[path->kind][1],
				    (double)(hash_bytes(name.p, name.len, 0) & 0xff) / 0xff));
		return;
	}

	double old_self = weighed(painter, path->cost[OLD].self, OLD);
	double new_self = weighed(painter, path->cost[NEW].self, NEW);
	double old = weighed(painter, path->cost[OLD].total, OLD);
	double new = weighed(painter, path->cost[NEW].total, NEW);
	/*
	 * Measured against the self time alone, a wide frame would be bright for going from one
	 * sample to two. Measured against the total, a real doubling could be too pale to see.
	 */
	double measure = sqrt(MAX(old_self, new_self) * MAX(old, new));

	output_printf(painter->out, "fill=\"#%06x\" style=\"--total:#%06x\"",
		      color_of_change(old_self, new_self, measure),
		      color_of_change(old, new, MAX(old, new)));
}

/* With as many decimals as give three or four digits. */
static void print_value(struct output *out, double value)
{
	unsigned decimals = value >= 1000 ? 0 : value >= 1 ? 2 : value >= 0.001 ? 4 : 6;

	column_number(out, value, 0, value == floor(value) ? 0 : decimals);
}

static void print_amount(const struct painter *painter, amount_t amount, enum side side)
{
	const struct display *display = &painter->displays[side];

	if (display->scale) {
		column_amount(painter->out, display, amount, 0);
		return;
	}
	print_value(painter->out, displayed(display, amount));
	output_char(painter->out, ' ');
	markup_text(painter->out, text_head(display->name, LONGEST_TEXT));
}

static void print_share(const struct painter *painter, amount_t amount, enum side side,
			unsigned decimals)
{
	column_number(painter->out, percent_of(amount, painter->tree->paths.v->cost[side].total), 0,
		      decimals);
	output_char(painter->out, '%');
}

/* " · self +20.0% from 5 seconds" */
static void print_change(const struct painter *painter, const char *what, amount_t before,
			 amount_t after)
{
	double old = weighed(painter, before, OLD), new = weighed(painter, after, NEW);

	if (!before) {
		if (after)
			output_printf(painter->out, DOT "%s is new", what);
		return;
	}
	output_printf(painter->out, DOT "%s %+.1f%% from ", what, 100 * (new - old) / old);
	if (painter->options->shares)
		print_share(painter, before, OLD, 2);
	else
		print_amount(painter, before, OLD);
}

static void print_figures(const struct painter *painter, const struct flame_path *path)
{
	struct output *out = painter->out;

	print_amount(painter, path->cost[NEW].total, NEW);
	if (painter->tree->samples_known && !str_eq(painter->displays[NEW].name, STR("samples"))) {
		output_str(out, STR(DOT));
		print_value(out, count_value(path->samples));
		output_str(out, path->samples == COUNT_ONE ? STR(" sample") : STR(" samples"));
	}
	if (painter->tree->compared) {
		print_change(painter, "self", path->cost[OLD].self, path->cost[NEW].self);
		print_change(painter, "total", path->cost[OLD].total, path->cost[NEW].total);
	}
}

/* A label loses its scope first, and then its end. The script's fit() does the same. */
static void print_label(struct painter *painter, uint32_t name, size_t room)
{
	if (room < SHORTEST_LABEL)
		return;

	struct flame_label label = flame_label_of(painter->tree, name, &painter->scratch[0]);
	bool cut = text_width(label.own) > room;

	markup_text(painter->out, cut ? text_head(label.own, room - 1)
				      : name_fit(label.text, room, &painter->scratch[1]));
	output_str(painter->out, cut ? ELLIPSIS : STR(""));
}

/* The name, and on a second line the figures. */
static void print_tooltip(const struct painter *painter, const struct flame_path *path)
{
	const struct flame_tree *tree = painter->tree;
	struct output *out = painter->out;

	output_str(out, STR("<title>"));
	markup_text(out, painter->options->full_names ? flame_whole_name(tree, path->name)
						      : tree->names.keys.v[path->name]);
	output_char(out, '\n');
	print_share(painter, path->cost[NEW].total, NEW, 2);
	output_str(out, STR(DOT "self "));
	print_share(painter, path->cost[NEW].self, NEW, 2);
	output_str(out, STR(DOT));
	print_figures(painter, path);
	output_str(out, path->kind == FLAME_INLINED ? STR(DOT "inlined") : STR(""));
	output_str(out, path->origin ? STR(DOT) : STR(""));
	markup_text(out, text_head(tree->origins.keys.v[path->origin], LONGEST_TEXT));
	output_str(out, STR("</title>"));
}

static void print_box(struct painter *painter, const struct flame_box *box)
{
	const struct flame_path *path = box->path;
	amount_t all = painter->tree->paths.v->cost[NEW].total;
	double x = percent_of(box->start, all);
	double width = box->depth ? percent_of(path->cost[NEW].total, all) : 100;
	double room = (width / 100 * (WIDTH - 2 * MARGIN) - 2 * PADDING) / CHARACTER;
	unsigned y = ROW * (painter->options->icicle ? box->depth
						     : painter->layout.rows - 1 - box->depth);
	struct output *out = painter->out;

	output_printf(out, "<g data-depth=\"%u\" data-path=\"%u\">", box->depth, box->step);
	print_tooltip(painter, path);
	output_printf(out, "<rect x=\"%.8g%%\" y=\"%u\" width=\"%.8g%%\" height=\"%d\" rx=\"2\" ",
		      x, y, width, ROW);
	print_fill(painter, path);
	output_printf(out, "/><text x=\"%.4g%%\" dx=\"%d\" y=\"%u\">", x, PADDING, y + BASELINE);
	print_label(painter, path->name, room > 0 ? (size_t)room : 0);
	output_str(out, STR("</text></g>\n"));
}

/* How much of the old profile is in paths that the new one lacks, and so is not drawn. */
static amount_t vanished(const struct flame_tree *tree)
{
	amount_t sum = 0;

	vec_each(path, &tree->paths)
		sum += path->cost[NEW].total ? 0 : path->cost[OLD].self;
	return sum;
}

static void print_key(struct output *out, uint32_t color, const char *meaning)
{
	output_printf(out, "<tspan fill=\"#%06x\">\xe2\x96\xa0</tspan> %s" GAP, color, meaning);
}

static void print_legend(const struct painter *painter)
{
	bool drawn[FLAME_KINDS] = {};

	if (painter->tree->compared) {
		print_key(painter->out, GREW, "more");
		print_key(painter->out, SHRANK, "less <tspan id=\"colored\">self</tspan> time");
		return;
	}
	vec_each(box, &painter->layout.boxes)
		drawn[box->path->kind] = true;
	if (drawn[FLAME_INLINED])
		print_key(painter->out, palette[FLAME_INLINED][0], "inlined");
	if (drawn[FLAME_KERNEL])
		print_key(painter->out, palette[FLAME_KERNEL][0], "kernel");
}

static void print_summary(const struct painter *painter)
{
	const struct flame_tree *tree = painter->tree;
	struct output *out = painter->out;
	amount_t gone = vanished(tree);

	print_figures(painter, tree->paths.v);
	if (tree->left_out)
		output_printf(out, DOT "%.1f%% of the profile is left out",
			      percent_of(tree->left_out,
					 tree->left_out + tree->paths.v->cost[NEW].total));
	if (gone) {
		output_str(out, STR(DOT));
		print_share(painter, gone, OLD, 1);
		output_str(out, STR(" of the old profile is in stacks that are gone"));
	}
	if (tree->estimated)
		output_str(out,
			   STR(DOT "<tspan id=\"estimated\">stacks estimated from call counts, "
				   "not measured</tspan>"));
}

/* The module of the widest frame that is in no library; empty if that is not known. */
static struct str program_of(const struct painter *painter)
{
	const struct flame_tree *tree = painter->tree;
	struct str program = STR("");
	amount_t widest = 0;

	if (tree->compared)
		return tree->has_several_programs ? program : str_basename(tree->program);
	if (tree->options.by == BY_FILE || tree->options.by == BY_LINE)
		return program;
	vec_each(box, &painter->layout.boxes) {
		struct str module = tree->origins.keys.v[box->path->origin];

		if (box->path->cost[NEW].total > widest && module_is_program(module)) {
			program = str_basename(module);
			widest = box->path->cost[NEW].total;
		}
	}
	return program;
}

static void print_title(const struct painter *painter)
{
	const char *title = painter->options->title;
	struct str program = title ? STR("") : program_of(painter);

	markup_text(painter->out, title ? str_of(title) : STR("Flame graph"));
	output_str(painter->out, program.len ? STR(" of ") : STR(""));
	markup_text(painter->out, program);
}

/* Four lines: the title and the controls, the summary, the legend and the match, and a frame. */
static void print_header(const struct painter *painter)
{
	struct output *out = painter->out;

	output_printf(out,
		      "<g id=\"header\"><rect class=\"paper\" width=\"100%%\" height=\"%d\"/>\n"
		      "<text id=\"title\" x=\"%d\" y=\"24\">",
		      HEADER - 2, MARGIN);
	print_title(painter);
	output_printf(out, "</text>\n<text id=\"summary\" x=\"%d\" y=\"46\">", MARGIN);
	print_summary(painter);
	output_printf(out, "</text>\n<text x=\"%d\" y=\"64\"><tspan id=\"legend\">", MARGIN);
	print_legend(painter);
	output_printf(out,
		      "</tspan><tspan id=\"matched\"/></text>\n"
		      "<text id=\"details\" x=\"%d\" y=\"83\"/>\n%s</g>\n",
		      MARGIN, flame_controls);
}

void flame_svg(const struct flame_tree *tree, const struct flame_options *options,
	       struct output *out)
{
	struct painter painter = { tree, options, out,
				   .layout = flame_lay_out(tree, &options->layout) };
	unsigned height = HEADER + painter.layout.rows * ROW + MARGIN;

	for (enum side side = OLD; side < SIDES; side++) {
		amount_t all = tree->paths.v->cost[side].total;
		struct str unit = tree->units[side].len ? tree->units[side] : STR("samples");
		struct display display = display_of_measure(
			&(struct measure){ .unit.name = unit, .sum = all }, true);

		painter.displays[side] = display;
		painter.weight[side] =
			options->shares && all ? 1 / to_double(all) : display.per_amount;
	}
	output_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		      "viewBox=\"0 0 %d %u\" class=\"%s%s\">\n<title>",
		      WIDTH, height, WIDTH, height, tree->compared ? "compared" : "",
		      options->shares ? " shares" : "");
	print_title(&painter);
	output_printf(out,
		      "</title>\n<style>\n%s</style>\n"
		      "<rect class=\"paper\" width=\"100%%\" height=\"100%%\"/>\n"
		      "<svg id=\"frames\" x=\"%d\" y=\"%d\" width=\"%d\" data-character=\"%g\">\n",
		      flame_style, MARGIN, HEADER, WIDTH - 2 * MARGIN, CHARACTER);
	vec_each(box, &painter.layout.boxes)
		print_box(&painter, box);
	output_str(out, STR("</svg>\n"));
	print_header(&painter);
	flame_print_names(tree, &painter.layout, out);
	flame_print_tree(tree, &painter.layout, out);
	output_str(out, STR("<script><![CDATA[\n"));
	output_str(out, str_of(flame_script));
	output_str(out, STR("]]></script>\n</svg>\n"));
	flame_layout_free(&painter.layout);
	output_free(&painter.scratch[0]);
	output_free(&painter.scratch[1]);
}
