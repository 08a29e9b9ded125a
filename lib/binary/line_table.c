/* Section 6.2 of the DWARF 5 standard defines the header and the state machine. */
#include "binary/line_table.h"

#include <dwarf.h>

#include "base/cursor.h"

struct line_header {
	const struct dwarf_file *dwarf;
	unsigned version, offset_size;
	unsigned instruction_size, line_range, opcode_base;
	int line_base;
	const uint8_t *operand_counts; /* of the standard opcodes, from number 1 on */
	VEC(struct str) directories;
};

static inline uint8_t take_byte(struct cursor *cur)
{
	return (uint8_t)cursor_uint(cur, 1);
}

static inline uint64_t take_leb128(struct cursor *cur, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		byte = take_byte(cur);
		value |= shift < 64 ? (uint64_t)(byte & 0x7f) << shift : 0;
		shift += shift < 64 ? 7 : 0;
	} while (byte & 0x80);
	return is_signed && shift < 64 ? (uint64_t)sign_extend(value, shift) : value;
}

static struct str string_at(struct str section, uint64_t offset)
{
	if (offset >= section.len)
		return STR("");
	return (struct str){ section.p + offset,
			     strnlen(section.p + offset, section.len - offset) };
}

/* Read one field of a directory or a file, into *@text or *@number as its @form has it. */
static void take_field(struct cursor *cur, const struct line_header *header, uint64_t form,
		       struct str *text, uint64_t *number)
{
	switch (form) {
	case DW_FORM_string:
		*text = cursor_string(cur);
		break;
	case DW_FORM_line_strp:
	case DW_FORM_strp:
		*text = string_at(form == DW_FORM_strp ? header->dwarf->str
						       : header->dwarf->line_str,
				  cursor_uint(cur, header->offset_size));
		break;
	case DW_FORM_udata:
		*number = take_leb128(cur, false);
		break;
	case DW_FORM_data1:
	case DW_FORM_data2:
		*number = cursor_uint(cur, form == DW_FORM_data1 ? 1 : 2);
		break;
	case DW_FORM_data4:
	case DW_FORM_data8:
	case DW_FORM_data16:
		cursor_take(cur, form == DW_FORM_data4 ? 4 : form == DW_FORM_data8 ? 8 : 16);
		break;
	case DW_FORM_block:
		cursor_take(cur, take_leb128(cur, false));
		break;
	default:
		cur->overrun = true;
	}
}

static void add_file(struct line_table *table, const struct line_header *header, struct str name,
		     uint64_t directory)
{
	struct source_file file = { .name = name };

	if (directory < header->directories.n && !str_is_absolute(name))
		file.directory = header->directories.v[directory];
	vec_add(&table->files, file);
}

/* Version 5 describes the fields of an entry before the entries. @table is null for directories. */
static void read_described_entries(struct cursor *cur, struct line_header *header,
				   struct line_table *table)
{
	unsigned n_fields = take_byte(cur);
	const struct cursor description = *cur;

	for (unsigned i = 0; i < 2 * n_fields; i++)
		take_leb128(cur, false);
	for (uint64_t left = take_leb128(cur, false); left && n_fields && !cur->overrun; left--) {
		struct cursor fields = description;
		struct str name = {}, other_text;
		uint64_t directory = 0, other_number;

		for (unsigned i = 0; i < n_fields; i++) {
			uint64_t content = take_leb128(&fields, false);

			take_field(cur, header, take_leb128(&fields, false),
				   content == DW_LNCT_path ? &name : &other_text,
				   content == DW_LNCT_directory_index ? &directory : &other_number);
		}
		if (table)
			add_file(table, header, name, directory);
		else
			vec_add(&header->directories, name);
	}
}

/* Before version 5, both lists are numbered from 1, and end with an empty name. */
static void read_old_entries(struct cursor *cur, struct line_header *header,
			     struct line_table *table)
{
	vec_add(&header->directories, STR(""));
	add_file(table, header, STR(""), 0);
	for (struct str name; (name = cursor_string(cur)).len;)
		vec_add(&header->directories, name);
	for (struct str name; (name = cursor_string(cur)).len;) {
		add_file(table, header, name, take_leb128(cur, false));
		take_leb128(cur, false); /* its time */
		take_leb128(cur, false); /* its size */
	}
}

/* Leave @cur over the table's program. */
static bool read_header(struct cursor *cur, struct line_header *header, struct line_table *table)
{
	uint64_t length = cursor_u32(cur);

	header->offset_size = length == UINT32_MAX ? 8 : 4;
	*cur = cursor_part(cur, length == UINT32_MAX ? cursor_u64(cur) : length);
	header->version = (unsigned)cursor_uint(cur, 2);
	cursor_take(cur, header->version >= 5 ? 2 : 0); /* the sizes of an address and a segment */

	struct cursor fields = cursor_part(cur, cursor_uint(cur, header->offset_size));

	header->instruction_size = take_byte(&fields);
	cursor_take(&fields, header->version >= 4 ? 2 : 1); /* operations per word, and is_stmt */
	header->line_base = (int)sign_extend(take_byte(&fields), 8);
	header->line_range = take_byte(&fields);
	header->opcode_base = take_byte(&fields);
	header->operand_counts = cursor_take(&fields, header->opcode_base - 1);
	if (header->version >= 5) {
		read_described_entries(&fields, header, nullptr);
		read_described_entries(&fields, header, table);
	} else {
		read_old_entries(&fields, header, table);
	}
	return !fields.overrun && header->version >= 2 && header->version <= 5 &&
	       header->line_range;
}

/* Add @row to the rows from position @first on. Of several at one address, the last counts. */
static inline void add_row(struct line_table *table, size_t first, struct line_row row)
{
	if (table->rows.n > first && vec_last(&table->rows)->address > row.address)
		row.address = vec_last(&table->rows)->address;
	if (table->rows.n > first && vec_last(&table->rows)->address == row.address) {
		if (table->keeps_codeless)
			vec_add(&table->codeless, *vec_last(&table->rows));
		table->rows.n--;
	}
	if (table->rows.n == first || vec_last(&table->rows)->line != row.line ||
	    vec_last(&table->rows)->file != row.file)
		vec_add(&table->rows, row);
}

/* Run an extended opcode. True if it ends the sequence. */
static bool run_extended(struct cursor *cur, struct line_row *row)
{
	struct cursor operands = cursor_part(cur, take_leb128(cur, false));
	uint8_t opcode = take_byte(&operands);
	size_t size = cursor_left(&operands);

	if (opcode == DW_LNE_set_address && (size == 2 || size == 4 || size == 8))
		row->address = cursor_uint(&operands, size);
	return opcode == DW_LNE_end_sequence;
}

/* Append the rows of the next sequence. False if the program stops before that ends. */
static bool run_sequence(struct cursor *cur, const struct line_header *header,
			 struct line_table *table)
{
	struct line_row row = { .line = 1, .file = 1 };
	size_t first = table->rows.n;
	uint64_t step = header->instruction_size;

	while (cursor_left(cur) && !cur->overrun) {
		unsigned opcode = take_byte(cur), special = opcode - header->opcode_base;

		if (opcode >= header->opcode_base) {
			row.address += step * (special / header->line_range);
			row.line += (uint32_t)header->line_base + special % header->line_range;
			add_row(table, first, row);
			continue;
		}
		switch (opcode) {
		case 0:
			if (!run_extended(cur, &row))
				break;
			add_row(table, first, (struct line_row){ row.address, 0, NO_ID });
			return true;
		case DW_LNS_copy:
			add_row(table, first, row);
			break;
		case DW_LNS_advance_pc:
			row.address += step * take_leb128(cur, false);
			break;
		case DW_LNS_advance_line:
			row.line += (uint32_t)take_leb128(cur, true);
			break;
		case DW_LNS_set_file:
			row.file = (uint32_t)take_leb128(cur, false);
			break;
		case DW_LNS_const_add_pc:
			row.address += step * ((255 - header->opcode_base) / header->line_range);
			break;
		case DW_LNS_fixed_advance_pc:
			row.address += cursor_uint(cur, 2);
			break;
		default:
			for (unsigned i = 0; i < header->operand_counts[opcode - 1]; i++)
				take_leb128(cur, false);
		}
	}
	table->rows.n = first;
	return false;
}

/* Put the @n sequences in order of address. Each one's item is the position of its first row. */
static void sort_sequences(struct line_table *table, struct keyed *sequences, size_t n)
{
	struct line_table sorted = {};

	sort_keyed(sequences, n);
	vec_reserve(&sorted.rows, table->rows.n);
	for (size_t i = 0; i < n; i++) {
		const struct line_row *row = &table->rows.v[sequences[i].item];

		/* Identical functions may have been folded into one. The first keeps the code. */
		if (sorted.rows.n && row->address < vec_last(&sorted.rows)->address)
			continue;
		do
			add_row(&sorted, 0, *row);
		while (row++->file != NO_ID);
	}
	vec_free(&table->rows);
	table->rows = sorted.rows;
}

static int by_address(const void *left, const void *right)
{
	const struct line_row *a = left, *b = right;

	return a->address != b->address ? COMPARE(a->address, b->address)
					: COMPARE(a->line, b->line);
}

bool line_table_read(struct line_table *table, const struct dwarf_file *dwarf, uint64_t offset,
		     const struct binary *binary)
{
	struct cursor cur = cursor_over(dwarf->path, dwarf->line, binary->big_endian);
	struct line_header header = { .dwarf = dwarf };
	VEC(struct keyed) sequences = {};

	cursor_take(&cur, offset);

	bool valid = read_header(&cur, &header, table);

	for (size_t first = 0, codeless = 0; valid && run_sequence(&cur, &header, table);
	     first = table->rows.n, codeless = table->codeless.n) {
		uint64_t start = table->rows.v[first].address;

		if (is_linked_code(binary, start, vec_last(&table->rows)->address)) {
			vec_add(&sequences, (struct keyed){ start, first });
		} else {
			table->rows.n = first;
			table->codeless.n = codeless;
		}
	}
	if (sequences.n > 1)
		sort_sequences(table, sequences.v, sequences.n);
	vec_sort(&table->codeless, by_address);
	vec_trim(&table->rows);
	vec_free(&sequences);
	vec_free(&header.directories);
	return valid && !cur.overrun;
}

void line_table_free(struct line_table *table)
{
	vec_free(&table->rows);
	vec_free(&table->files);
	vec_free(&table->codeless);
}

bool is_linked_code(const struct binary *binary, uint64_t start, uint64_t end)
{
	const struct spans *functions = &binary->symtab.spans;

	/*
	 * Linkers move dropped code to address 0, or far away. Firmware can have real code at 0,
	 * but then a function starts there, and one ends where the range does.
	 */
	if (start)
		return binary_has_code_at(binary, start);

	struct span last = spans_find(functions, end - 1);

	return spans_find(functions, 0).id != NO_ID && last.id != NO_ID && last.end == end;
}
