/*
 * Lists of sampled addresses, as debuggers and SWO tools give them: one on a line, the output of
 * `uniq -c`, or a table with a column of counts.
 */
#include "base/table.h"
#include "format/addresses/layout.h"
#include "format/format.h"

/* What ARM's sample register, PCSR, reads as while the core sleeps or is halted. */
#define PC_ASLEEP 0xffffffff
/* From here up lie the values that an ARM exception returns through. */
#define PC_FIRST_EXCEPTION 0xffffff00
#define PC_LOCKUP 0xeffffffe

struct list_reader {
	struct list_layout layout;
	struct strings titles; /* title lines, which recur in files joined by cat */
	struct pairs addresses;
	VEC(count_t) counts; /* by address */
};

/* The lines of @head that are known to be whole. */
static struct str whole_lines(struct str head)
{
	const char *newline = head.len >= PROBE_SIZE ? memrchr(head.p, '\n', PROBE_SIZE) : nullptr;

	return newline ? str_between(head.p, newline) : head;
}

static bool probe_addresses(struct str head)
{
	return layout_probe(whole_lines(head));
}

static int add_samples(struct list_reader *reader, uint64_t address, uint64_t count,
		       struct error *err)
{
	size_t id = pairs_add(&reader->addresses, address == UINT64_MAX ? PC_ASLEEP : address, 0);

	vec_extend(&reader->counts, id + 1);
	return count_add(&reader->counts.v[id], count_of(count), err);
}

static int read_row(struct list_reader *reader, const struct list_row *row, struct error *err)
{
	const struct list_layout *layout = &reader->layout;
	struct str cell = row->cells[layout->address];
	uint64_t address, count = 1;

	if (!cell_address(cell, &address)) {
		if (cell_kind(cell) != CELL_SLEEP)
			return error_set(err, "'%.*s' is not a hexadecimal address",
					 STR_BRIEF(cell));
		address = PC_ASLEEP;
	}
	if (layout->count != NO_COLUMN && !cell_count(row->cells[layout->count], &count))
		return error_set(
			err,
			"'%.*s' is not a count of samples; counts are whole numbers, with no separator of thousands",
			STR_BRIEF(row->cells[layout->count]));
	if (row->n > layout->columns && cell_kind(row->cells[layout->columns]) != CELL_TEXT)
		return error_set(err, "the line has more columns than the first ones");

	return add_samples(reader, address, count, err);
}

static int read_line(struct list_reader *reader, struct str line, struct error *err)
{
	uint64_t address;

	/* The longest lists have one column, and need no splitting. */
	if (reader->layout.columns == 1 && parse_hex(line, &address))
		return add_samples(reader, address, 1, err);

	struct list_row row = row_split(line);

	if (row_is_ignored(&row) || strings_find(&reader->titles, line) != NO_ID)
		return 0;
	return read_row(reader, &row, err);
}

static int read_lines(struct list_reader *reader, struct input *in, struct error *err)
{
	struct str line;
	int rc;

	while ((rc = input_line(in, &line, err)) > 0) {
		input_watch_for_cut(in, line, err);
		if (in->line <= reader->layout.title_lines)
			strings_add(&reader->titles, line);
		else if (read_line(reader, line, err) < 0)
			return error_line(err, in->path, in->line, "%s", err->text);
	}
	return rc;
}

/* Values that are no address of code get a row of their own in every report. */
static struct frame frame_of(uint64_t address)
{
	if (address == PC_ASLEEP)
		return (struct frame){ .module = STR("[idle]"), .function = STR("[sleep]") };
	if (address == PC_LOCKUP || (address >= PC_FIRST_EXCEPTION && address < PC_ASLEEP))
		return (struct frame){ .module = STR("[exception]"),
				       .function = STR("[exception]") };
	return frame_at(STR(""), address, 1);
}

static int emit(const struct list_reader *reader, uint64_t rate, struct sink *sink,
		struct error *err)
{
	struct unit unit = rate ? (struct unit){ .name = STR("seconds"), .mul = 1, .div = rate }
				: UNIT("samples");

	for (size_t i = 0; i < reader->counts.n; i++) {
		struct frame frame = frame_of(reader->addresses.keys.v[i].a);
		struct record rec = {
			.count = reader->counts.v[i], .unit = unit, .frames = &frame, .depth = 1
		};

		if (rec.count && sink_record(sink, &rec, err) < 0)
			return -1;
	}
	return 0;
}

static int read_addresses(struct input *in, const struct decode_options *options, struct sink *sink,
			  struct error *err)
{
	struct list_reader reader = {};
	struct str head;

	if (input_peek(in, PROBE_SIZE, &head, err) < 0)
		return -1;
	if (layout_find(whole_lines(head), options->format, &reader.layout, err) < 0)
		return error_prefix(err, "%s", in->path);
	if (reader.layout.is_lone_id && options->one_of_many && !options->format)
		return error_set(err,
				 "%s: not a sample file: it holds one hexadecimal number; "
				 "if that is a sampled address, use prof-decode --format=addresses",
				 in->path);

	int rc = read_lines(&reader, in, err);

	if (rc && reader.counts.n)
		rc = format_salvage(options, err);
	if (!rc)
		rc = emit(&reader, options->rate, sink, err);
	strings_free(&reader.titles);
	pairs_free(&reader.addresses);
	vec_free(&reader.counts);
	return rc;
}

const struct format format_addresses = {
	.name = "addresses",
	.probe = probe_addresses,
	.read = read_addresses,
};
