/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a recording of requests, in any of the formats that docs/replay.md lists. */
#ifndef CLI_REPLAY_TRACE_H
#define CLI_REPLAY_TRACE_H

#include "common/line_stream.h"

struct event {
	uint64_t time_ns;
	struct ssd_range range;
	enum ssd_op op;
	bool fua;
	unsigned int line;
};

enum column {
	COLUMN_TIME,
	COLUMN_OP,
	COLUMN_OFFSET,
	COLUMN_LENGTH,
	COLUMN_FUA,
	COLUMN_DEVICE,
	COLUMNS
};

struct trace {
	const char *path;
	const char *only_device; /* if not NULL, other devices' requests are left out */

	const struct trace_format *format;
	const char *format_name;
	bool timed; /* whether each request has a time of its own */
	unsigned int title_lines;
	char first_device[SSD_LINE_MAX];
	bool several_devices;
	struct ssd_error error; /* empty unless reading has failed */

	/* What the last line held: a write may come with a flush before it. */
	struct event events[2];
	size_t event_count, taken_count;

	union {
		struct {
			char separator;
			size_t columns[COLUMNS], least_count;
			const struct table_kind *kind;
		} table;
		struct {
			uint64_t base_ns, latest_ns;
		} iolog;
		char blkparse_action;
	};
	struct line_stream stream;
};

struct trace_format {
	/* Whether @line, which it may overwrite, is the first of this format. */
	bool (*begins)(struct trace *trace, char *line);
	/* Takes each line from the first on. Adds its requests, or sets the error. */
	bool (*read_line)(struct trace *trace, char *line);
};

extern const struct trace_format table_format, blkparse_format, iolog_format;

/* @trace is zeroed but for its first two fields. Finds the format, or sets the error. */
bool open_trace(struct trace *trace, FILE *file);
/* In the file's order. Returns false at the end, and on an error. */
bool next_event(struct trace *trace, struct event *event);

/* For the formats. */
void add_event(struct trace *trace, const char *device, struct event event);
bool scale_number(struct trace *trace, const char *name, const char *text, uint64_t factor,
		  uint64_t *number);

#endif
