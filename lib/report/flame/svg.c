#include "report/flame/svg.h"

#include <math.h>

#include "report/clip.h"
#include "report/figures.h"
#include "report/flame/assets.h"
#include "report/flame/layout.h"
#include "report/markup.h"
#include "report/shorten.h"

/* In pixels. The script stretches the width to the window's. */
enum {
	WIDTH = 1200,
	MARGIN = 10,
	HEADER = 72,
	ROW = 18,
	BASELINE = 13,
	PADDING = 3,
	SEARCH_WIDTH = 240,
};

/* In characters. */
enum {
	LONGEST_NAME = 500,
	SHORTEST_LABEL = 3,
};

/* The advance of the 12-pixel monospaced font. */
#define CHARACTER 7.23
#define ELLIPSIS STR("\xe2\x80\xa6")
#define DOT " \xc2\xb7 "

struct painter {
	const struct flame_tree *tree;
	const struct flame_options *options;
	struct output *out;
	struct flame_layout layout;
	struct display display;
	/* What an amount is as displayed, and what it counts for in a comparison. */
	double scale[SIDES], weight[SIDES];
	struct output scratch;
};

/* Each kind's colours lie between two. */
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

static double weighed(const struct painter *painter, amount_t amount, enum side side)
{
	return to_double(amount) * painter->weight[side];
}

static uint32_t color_of(const struct painter *painter, const struct flame_path *path)
{
	struct str name = painter->tree->names.keys.v[path->name];
	double old = weighed(painter, path->cost[OLD].total, OLD);
	double new = weighed(painter, path->cost[NEW].total, NEW);

	if (!painter->tree->compared)
		return blend(palette[path->kind][0], palette[path->kind][1],
			     (double)(hash_bytes(name.p, name.len, 0) & 0xff) / 0xff);
	/* The power makes a change of a tenth plain to see, and leaves one of a hundredth pale. */
	return blend(UNCHANGED, new > old ? GREW : SHRANK,
		     new > 0 ? pow(fabs(new - old) / MAX(new, old), 0.7) : 0);
}

/* With as many decimals as give three or four digits. */
static void print_value(struct output *out, double value)
{
	unsigned decimals = value >= 1000 ? 0 : value >= 1 ? 2 : value >= 0.001 ? 4 : 6;

	column_number(out, value, 0, value == floor(value) ? 0 : decimals);
}

static void print_amount(const struct painter *painter, amount_t amount, enum side side)
{
	print_value(painter->out, to_double(amount) * painter->scale[side]);
	output_char(painter->out, ' ');
	markup_text(painter->out, text_head(painter->display.name, LONGEST_NAME));
}

static void print_share(const struct painter *painter, amount_t amount, enum side side,
			unsigned decimals)
{
	column_number(painter->out, percent_of(amount, painter->tree->paths.v->cost[side].total), 0,
		      decimals);
	output_char(painter->out, '%');
}

static void print_change(const struct painter *painter, const struct flame_path *path)
{
	amount_t before = path->cost[OLD].total;
	double old = weighed(painter, before, OLD);
	double new = weighed(painter, path->cost[NEW].total, NEW);

	if (!before) {
		output_str(painter->out, STR(DOT "new"));
		return;
	}
	output_printf(painter->out, DOT "%+.1f%% from ", 100 * (new - old) / old);
	if (painter->options->shares)
		print_share(painter, before, OLD, 2);
	else
		print_amount(painter, before, OLD);
}

static void print_figures(const struct painter *painter, const struct flame_path *path)
{
	struct output *out = painter->out;

	print_amount(painter, path->cost[NEW].total, NEW);
	if (painter->tree->samples_known && !str_eq(painter->display.name, STR("samples"))) {
		output_str(out, STR(DOT));
		print_value(out, count_value(path->samples));
		output_str(out, path->samples == COUNT_ONE ? STR(" sample") : STR(" samples"));
	}
	if (painter->tree->compared)
		print_change(painter, path);
}

/* In at most @room characters, without as many qualifiers as it takes. The script does the same. */
static void print_label(struct output *out, struct str label, size_t room)
{
	if (room < SHORTEST_LABEL)
		return;
	label = name_unqualified(label, room);

	bool cut = text_head(label, room).len < label.len;

	markup_text(out, text_head(label, room - cut));
	output_str(out, cut ? ELLIPSIS : STR(""));
}

static void print_box(struct painter *painter, const struct flame_box *box)
{
	const struct flame_path *path = box->path;
	struct str whole = painter->tree->names.keys.v[path->name];
	struct str name = text_head(whole, LONGEST_NAME);
	struct str label = text_head(name_abridged(whole, &painter->scratch), LONGEST_NAME);
	amount_t all = painter->tree->paths.v->cost[NEW].total;
	double x = percent_of(box->start, all);
	double width = box->depth ? percent_of(path->cost[NEW].total, all) : 100;
	double room = (width / 100 * (WIDTH - 2 * MARGIN) - 2 * PADDING) / CHARACTER;
	unsigned y = ROW * (painter->options->icicle ? box->depth
						     : painter->layout.rows - 1 - box->depth);
	struct output *out = painter->out;

	output_printf(out, "<g data-depth=\"%u\"", box->depth);
	if (!str_eq(label, name)) {
		output_str(out, STR(" data-label=\""));
		markup_text(out, label);
		output_char(out, '"');
	}
	output_str(out, STR("><title>"));
	markup_text(out, name);
	output_str(out, name.len < whole.len ? ELLIPSIS : STR(""));
	output_char(out, '\n');
	print_share(painter, path->cost[NEW].total, NEW, 2);
	output_str(out, STR(DOT "self "));
	print_share(painter, path->cost[NEW].self, NEW, 2);
	output_str(out, STR(DOT));
	print_figures(painter, path);
	output_printf(
		out,
		"%s</title><rect x=\"%.8g%%\" y=\"%u\" width=\"%.8g%%\" height=\"%d\" rx=\"2\" "
		"fill=\"#%06x\"/><text x=\"%.4g%%\" dx=\"%d\" y=\"%u\">",
		path->kind == FLAME_INLINED ? DOT "inlined" : "", x, y, width, ROW,
		color_of(painter, path), x, PADDING, y + BASELINE);
	print_label(out, label, room > 0 ? (size_t)room : 0);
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
	output_printf(out, "<tspan dx=\"12\" fill=\"#%06x\">\xe2\x96\xa0</tspan> %s", color,
		      meaning);
}

static void print_legend(const struct painter *painter)
{
	bool drawn[FLAME_KINDS] = { 0 };

	if (painter->tree->compared) {
		print_key(painter->out, GREW, "more");
		print_key(painter->out, SHRANK, "less");
		return;
	}
	vec_each(box, &painter->layout.boxes)
		drawn[box->path->kind] = true;
	if (drawn[FLAME_INLINED])
		print_key(painter->out, palette[FLAME_INLINED][0], "inlined");
	if (drawn[FLAME_KERNEL])
		print_key(painter->out, palette[FLAME_KERNEL][0], "kernel");
}

static void print_header(const struct painter *painter)
{
	const struct flame_tree *tree = painter->tree;
	struct output *out = painter->out;
	amount_t gone = vanished(tree);

	output_printf(out,
		      "<g id=\"header\"><rect width=\"100%%\" height=\"%d\" fill=\"#fff\"/>\n"
		      "<text id=\"title\" x=\"%d\" y=\"24\">",
		      HEADER - 2, MARGIN);
	markup_text(out, painter->options->title);
	output_printf(out, "</text>\n<text id=\"summary\" x=\"%d\" y=\"44\">", MARGIN);
	print_figures(painter, tree->paths.v);
	if (gone) {
		output_str(out, STR(DOT));
		print_share(painter, gone, OLD, 1);
		output_str(out, STR(" of the old profile is in stacks that are gone"));
	}
	if (tree->estimated)
		output_str(out,
			   STR(DOT "<tspan id=\"estimated\">stacks estimated from call counts, "
				   "not measured</tspan>"));
	print_legend(painter);
	output_printf(out,
		      "</text>\n<text id=\"details\" x=\"%d\" y=\"63\"/>\n"
		      "<svg id=\"controls\" x=\"100%%\">\n"
		      "<text id=\"reset\" x=\"%d\" y=\"24\">Reset zoom</text>\n"
		      "<text id=\"matched\" x=\"%d\" y=\"46\"/>\n"
		      "<foreignObject x=\"%d\" y=\"7\" width=\"%d\" height=\"26\">"
		      "<input xmlns=\"http://www.w3.org/1999/xhtml\" id=\"search\" type=\"search\" "
		      "placeholder=\"Search ( / )\" aria-label=\"Search\"/></foreignObject>\n"
		      "</svg></g>\n",
		      MARGIN, -SEARCH_WIDTH - 2 * MARGIN, -MARGIN, -SEARCH_WIDTH - MARGIN,
		      SEARCH_WIDTH);
}

void flame_svg(const struct flame_tree *tree, const struct flame_options *options,
	       struct output *out)
{
	struct str unit = tree->units[NEW].len ? tree->units[NEW] : tree->units[OLD];
	struct painter painter = { tree, options, out, flame_lay_out(tree, options->min_percent),
				   .display = display_of(unit.len ? unit : STR("samples")) };
	unsigned height = HEADER + painter.layout.rows * ROW + MARGIN;

	for (enum side side = OLD; side < SIDES; side++) {
		amount_t all = tree->paths.v->cost[side].total;

		painter.scale[side] = display_of(tree->units[side]).per_amount;
		painter.weight[side] =
			options->shares && all ? 1 / to_double(all) : painter.scale[side];
	}
	output_printf(out,
		      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
		      "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%u\" "
		      "viewBox=\"0 0 %d %u\">\n<style>\n%s</style>\n"
		      "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n"
		      "<svg id=\"frames\" x=\"%d\" y=\"%d\" width=\"%d\" data-character=\"%g\">\n",
		      WIDTH, height, WIDTH, height, flame_style, MARGIN, HEADER, WIDTH - 2 * MARGIN,
		      CHARACTER);
	vec_each(box, &painter.layout.boxes)
		print_box(&painter, box);
	output_str(out, STR("</svg>\n"));
	print_header(&painter);
	output_printf(out, "<script><![CDATA[\n%s]]></script>\n</svg>\n", flame_script);
	vec_free(&painter.layout.boxes);
	output_free(&painter.scratch);
}
