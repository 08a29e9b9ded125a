/* The layout for a browser: one page that needs no script and no other file. */
#include "name/parts.h"
#include "name/shorten.h"
#include "report/annotate/layout.h"
#include "report/clashes.h"
#include "report/markup.h"

#define PUT(out, literal) output_str(out, STR(literal))

enum {
	/* In characters. The index wraps them onto about two lines. */
	INDEX_NAME_WIDTH = 60,
};

static const char page_style[] = {
#embed "page.css" suffix(, 0)
};

/* Write what @text holds as markup, and free it. */
static void put_collected(struct output *out, struct output *text)
{
	markup_text(out, output_bytes(text));
	output_free(text);
}

/* Let the browser break @text after each "::", "<" and "(", or it would break inside a word. */
static void put_breakable(struct output *out, struct str text)
{
	for (size_t n = 1; n <= text.len; n++) {
		struct str head = { text.p, n };

		if (str_ends(head, STR("::")) || strchr("<(", text.p[n - 1])) {
			markup_text(out, head);
			PUT(out, "<wbr>");
			text = str_from(text, n);
			n = 0;
		}
	}
	markup_text(out, text);
}

/* C++ names often start alike, so the function's own name stands out. */
static void put_index_name(struct output *out, struct str name)
{
	struct str own = name_parse(name).own;

	put_breakable(out, str_between(name.p, own.p));
	PUT(out, "<wbr><strong>");
	markup_text(out, own);
	PUT(out, "</strong><wbr>");
	put_breakable(out, str_between(own.p + own.len, name.p + name.len));
}

static void put_tooltip(const struct document *doc, const struct shown_function *function)
{
	PUT(doc->out, " title=\"");
	markup_text(doc->out, whole_names_find(&doc->profile->whole_names, function->node->name));
	PUT(doc->out, "\"");
}

static void put_index(const struct document *doc, const struct ranking *ranking)
{
	struct output *out = doc->out, text = {}, scratch = {};
	struct clashes clashes = {};
	u128 heaviest = 0;

	vec_each(function, &ranking->functions) {
		heaviest = MAX(heaviest, function->weight);
		clashes_add(&clashes, name_fit(function->node->name, INDEX_NAME_WIDTH, &scratch));
	}
	PUT(out, "<p>");
	print_summary(&text, doc, ranking);
	put_collected(out, &text);
	PUT(out, "</p>\n");
	vec_each(function, &ranking->functions) {
		struct str name = name_fit(function->node->name, INDEX_NAME_WIDTH, &scratch);

		output_printf(out, "<a href=\"#f%zu\" style=\"--w:", function->number);
		print_percent(out, function->weight, heaviest, 0);
		PUT(out, "\"");
		put_tooltip(doc, function);
		PUT(out, "><b>");
		print_percent(out, function->weight, ranking->weight, 0);
		PUT(out, "</b><span>");
		put_index_name(out, name);
		output_str(out, clashes_mark(&clashes, name));
		PUT(out, "</span></a>\n");
	}
	clashes_free(&clashes);
	output_free(&scratch);
}

static void put_title(const struct document *doc)
{
	output_str(doc->out, doc->program.len ? STR("Profile of ") : STR("Profile"));
	markup_text(doc->out, doc->program);
}

static void html_begin(const struct document *doc)
{
	struct output *out = doc->out;

	PUT(out, "<!DOCTYPE html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">\n"
		 "<meta name=\"viewport\" content=\"width=device-width\">\n<title>");
	put_title(doc);
	output_printf(out, "</title>\n<style>\n%s</style>\n<nav>\n<h1>", page_style);
	put_title(doc);
	PUT(out, "</h1>\n");
	vec_each(ranking, &doc->rankings)
		put_index(doc, ranking);
	PUT(out, "</nav>\n<main>\n");
}

static void html_ranking(const struct document *doc, const struct ranking *ranking)
{
	if (doc->rankings.n == 1)
		return;
	PUT(doc->out, "<p>");
	markup_text(doc->out, ranking->measure->unit.name);
	PUT(doc->out, "</p>\n");
}

static void put_anchor(struct output *out, const struct shown_function *function, uint64_t address)
{
	output_char(out, 'f');
	output_decimal(out, function->number);
	output_char(out, '-');
	output_hex(out, address);
}

/* @shown holds the addresses that have a row. A jump to any other is no link. */
static void put_instruction(struct output *out, const struct shown_function *function,
			    const struct pairs *shown, const struct row *row)
{
	const struct body_range *range = row->range;
	bool is_link = range->jumps && pairs_find(shown, range->target, 0) != NO_ID;

	if (is_link) {
		PUT(out, "<a href=\"#");
		put_anchor(out, function, range->target);
		PUT(out, "\">");
	}
	PUT(out, "<u>");
	if (range->jumps)
		output_str(out, range->target > range->address ? STR("&darr;") : STR("&uarr;"));
	PUT(out, "</u>");
	markup_text(out, row->text);
	output_str(out, is_link ? STR("</a>") : STR(""));
}

static void put_content(struct output *out, const struct shown_function *function,
			const struct pairs *shown, const struct row *row)
{
	switch (row->kind) {
	case ROW_INSTRUCTION:
		put_instruction(out, function, shown, row);
		break;
	case ROW_LINE_HEADING:
		markup_text(out, row->text);
		output_str(out, row->text.len ? STR("  <small>") : STR("<small>"));
		markup_text(out, str_basename(row->file));
		output_char(out, ':');
		output_decimal(out, row->line);
		output_str(out, row->inlined.len ? STR(" in ") : STR(""));
		markup_text(out, row->inlined);
		PUT(out, "</small>");
		break;
	case ROW_INLINED:
		PUT(out, "<b>");
		markup_text(out, row->inlined);
		PUT(out, "</b> ");
		if (row->subtotal)
			print_percent(out, row->subtotal, function->cost.self, 0);
		output_str(out,
			   row->file.len ? STR(" <small>inlined from ") : STR(" <small>inlined"));
		markup_text(out, row->file);
		PUT(out, "</small>");
		break;
	case ROW_FILE:
		markup_text(out, row->file);
		break;
	case ROW_GAP:
		PUT(out, "<small>&middot;&middot;&middot;</small>");
		break;
	default:
		markup_text(out, row->text);
	}
}

static void put_metrics(struct output *out, const struct columns *columns,
			const struct shown_function *function, const struct row *row)
{
	const struct metrics *metrics = &row->metrics;

	if (row->kind == ROW_LINE_HEADING && row->subtotal) {
		PUT(out, "<td class=total title=\"All the instructions of this line\">(");
		print_percent(out, row->subtotal, function->cost.self, 0);
		PUT(out, ")<td>");
	} else if (metrics->samples) {
		PUT(out, "<td>");
		print_percent(out, metrics->amount, function->cost.self, 0);
		PUT(out, "<td>");
		column_number(out, count_value(metrics->samples), 0, columns->decimals);
	} else if (columns->samples) {
		PUT(out, "<td><td>");
	}
	if (columns->runs)
		PUT(out, "<td>");
	if (metrics->run_kind)
		column_count(out, metrics->runs, 0);
}

static void put_row(struct output *out, const struct ranking *ranking,
		    const struct columns *columns, const struct shown_function *function,
		    const struct pairs *shown, const struct row *row)
{
	unsigned heat = row_heat(ranking, columns, row);
	char text[NUMBER_MAX];

	PUT(out, "<tr");
	if (heat) {
		PUT(out, " class=h");
		output_decimal(out, heat);
	} else if (row->no_code || (row->metrics.run_kind && !row->metrics.runs)) {
		PUT(out, " class=idle");
	} else if (row->kind != ROW_LINE && row->kind != ROW_INSTRUCTION) {
		PUT(out, " class=aside");
	}
	if (row->kind == ROW_INSTRUCTION) {
		PUT(out, " id=");
		put_anchor(out, function, row->range->address);
	}
	output_char(out, '>');
	put_metrics(out, columns, function, row);
	if (row == columns->hottest)
		output_printf(out, "<td id=hot%zu>", function->number);
	else
		PUT(out, "<td>");
	output_str(out, row_place(row, text));
	PUT(out, "<td>");
	output_repeat(out, ' ', row->indent);
	for (uint32_t i = 0; i < row_guides(row); i++)
		PUT(out, "<i></i>");
	put_content(out, function, shown, row);
	PUT(out, "</tr>\n");
}

static void put_header(const struct document *doc, const struct ranking *ranking,
		       const struct shown_function *function, const struct annotation *annotation,
		       bool has_hottest)
{
	struct output *out = doc->out, text = {};

	PUT(out, "<header><h2");
	put_tooltip(doc, function);
	PUT(out, "><b>");
	print_percent(out, function->weight, ranking->weight, 0);
	PUT(out, "</b>");
	markup_text(out, function->node->name);
	PUT(out, "</h2><p>");
	print_totals(&text, ranking, function);
	if (annotation->line)
		output_printf(&text, " \xc2\xb7 %.*s:%u", STR_FMT(annotation->file),
			      annotation->line);
	if (function->module.len)
		output_printf(&text, " \xc2\xb7 %.*s", STR_FMT(function->module));
	put_collected(out, &text);
	if (has_hottest)
		output_printf(out, " &middot; <a href=\"#hot%zu\">hottest row</a>",
			      function->number);
	vec_each(row, &annotation->rows) {
		if (row->kind == ROW_NOTE) {
			PUT(out, "</p><p>");
			markup_text(out, row->text);
		}
	}
	PUT(out, "</p></header>\n");
}

static void html_function(const struct document *doc, const struct ranking *ranking,
			  const struct shown_function *function,
			  const struct annotation *annotation)
{
	struct columns columns = columns_of(ranking, annotation);
	struct output *out = doc->out;
	struct pairs shown = {};

	vec_each(row, &annotation->rows) {
		if (row->kind == ROW_INSTRUCTION)
			pairs_add(&shown, row->range->address, 0);
	}
	output_printf(out, "<section id=f%zu>\n", function->number);
	put_header(doc, ranking, function, annotation, columns.hottest);
	PUT(out, "<div><table>\n<tr>");
	if (columns.samples)
		output_printf(out, "<th>share<th>%s", count_title(ranking));
	output_printf(out, "%s<th><th></tr>\n", columns.runs ? "<th>runs" : "");
	vec_each(row, &annotation->rows) {
		if (row->kind != ROW_NOTE)
			put_row(out, ranking, &columns, function, &shown, row);
	}
	pairs_free(&shown);
	PUT(out, "</table></div>\n</section>\n");
}

static void html_end(const struct document *doc)
{
	PUT(doc->out, "</main>\n</html>\n");
}

const struct layout_ops layout_html = {
	.begin = html_begin,
	.ranking = html_ranking,
	.function = html_function,
	.end = html_end,
};
