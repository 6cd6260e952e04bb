// SPDX-License-Identifier: GPL-2.0-or-later
/* Traces with a row for each request: our own, and those of MSR Cambridge. */
#include <ctype.h>
#include <string.h>

#include "common/fields.h"
#include "trace.h"

#define NO_COLUMN SIZE_MAX

static const struct table_kind {
	const char *name;
	uint64_t tick_ns;
	const char *headings[COLUMNS];
	size_t usual_columns[COLUMNS]; /* in a file that has no header */
} kinds[] = {
	{ "ssdemu",
	  1,
	  { "submitted_ns", "op", "offset_bytes", "length_bytes", "fua" },
	  { 0, 2, 3, 4, 5, NO_COLUMN } },
	{ "msr",
	  100,
	  { "Timestamp", "Type", "Offset", "Size", NULL, "DiskNumber" },
	  { 0, 3, 4, 5, NO_COLUMN, 2 } },
};

static int find_op(const char *name)
{
	for (int op = 0; op < SSD_OP_COUNT; op++)
		if (!strcasecmp(name, ssd_op_names[op]))
			return op;
	return -1;
}

/* Only letters and digits count, in either case: "Disk Number" is "DiskNumber". */
static bool is_heading(const char *text, const char *heading)
{
	for (;; text++, heading++) {
		while (*text && !isalnum((unsigned char)*text))
			text++;
		heading += *heading == '_';
		if (tolower((unsigned char)*text) != tolower(*heading))
			return false;
		if (!*text)
			return true;
	}
}

static size_t find_column(const struct fields *fields, const char *heading)
{
	for (size_t i = 0; heading && i < fields->count; i++)
		if (is_heading(fields->items[i], heading))
			return i;
	return NO_COLUMN;
}

/* Two known headings make a header, which must then have all that a request needs. */
static bool take_header(struct trace *trace, const struct fields *fields,
			const struct table_kind *kind)
{
	size_t *columns = trace->table.columns, found = 0;

	for (int i = 0; i < COLUMNS; i++) {
		columns[i] = find_column(fields, kind->headings[i]);
		found += columns[i] != NO_COLUMN;
	}
	for (int i = 0; found >= 2 && i <= COLUMN_LENGTH; i++)
		if (columns[i] == NO_COLUMN)
			return set_error(&trace->error, "the header has no column %s",
					 kind->headings[i]);
	return found >= 2;
}

static bool take_first_row(struct trace *trace, const struct fields *fields,
			   const struct table_kind *kind)
{
	const size_t *usual = kind->usual_columns;

	if (*trace->error.text || fields->count < 6 || find_op(fields->items[usual[COLUMN_OP]]) < 0)
		return false;
	memcpy(trace->table.columns, usual, sizeof(trace->table.columns));
	return true;
}

static bool begins_with_separator(struct trace *trace, const char *line, char separator)
{
	char copy[SSD_LINE_MAX];
	struct fields fields;

	memcpy(copy, line, strlen(line) + 1);
	split_fields(&fields, copy, separator);
	for (const struct table_kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++) {
		if (!take_header(trace, &fields, kind) && !take_first_row(trace, &fields, kind))
			continue;
		trace->table.separator = separator;
		trace->table.kind = kind;
		trace->table.least_count = 0;
		for (int i = 0; i < COLUMNS; i++)
			if (trace->table.columns[i] != NO_COLUMN)
				trace->table.least_count = MAX(trace->table.least_count,
							       trace->table.columns[i] + 1);
		trace->format_name = kind->name;
		trace->timed = true;
		return true;
	}
	return false;
}

static bool begins(struct trace *trace, char *line)
{
	for (const char *separator = FIELD_SEPARATORS; *separator; separator++)
		if (begins_with_separator(trace, line, *separator))
			return true;
	return false;
}

static bool read_number(struct trace *trace, const struct fields *fields, enum column column,
			uint64_t factor, uint64_t *number)
{
	size_t index = trace->table.columns[column];

	return index == NO_COLUMN || scale_number(trace, trace->table.kind->headings[column],
						  fields->items[index], factor, number);
}

static bool read_line(struct trace *trace, char *line)
{
	const struct table_kind *kind = trace->table.kind;
	const size_t *columns = trace->table.columns;
	struct event event = {};
	struct fields fields;
	const char *name;
	uint64_t fua = 0;
	int op;

	split_fields(&fields, line, trace->table.separator);
	if (fields.count < trace->table.least_count)
		return set_error(&trace->error, "expected %zu fields or more, not %zu",
				 trace->table.least_count, fields.count);
	name = fields.items[columns[COLUMN_OP]];
	op = find_op(name);
	if (op < 0)
		return is_heading(name, kind->headings[COLUMN_OP]) ||
		       set_error(&trace->error, "%s: expected read, write, trim or flush, not '%s'",
				 kind->headings[COLUMN_OP], name);
	if (!read_number(trace, &fields, COLUMN_TIME, kind->tick_ns, &event.time_ns) ||
	    !read_number(trace, &fields, COLUMN_OFFSET, 1, &event.range.offset_bytes) ||
	    !read_number(trace, &fields, COLUMN_LENGTH, 1, &event.range.length_bytes) ||
	    !read_number(trace, &fields, COLUMN_FUA, 1, &fua))
		return false;
	event.op = op;
	event.fua = fua;
	add_event(trace,
		  columns[COLUMN_DEVICE] == NO_COLUMN ? "" : fields.items[columns[COLUMN_DEVICE]],
		  event);
	return true;
}

const struct trace_format table_format = { begins, read_line };
