// SPDX-License-Identifier: GPL-2.0-or-later
#include "trace.h"

#include <string.h>

#include "common/fields.h"

#define TITLE_LINES_MAX 300

static const struct trace_format *const formats[] = { &iolog_format, &blkparse_format,
						      &table_format };

void add_event(struct trace *trace, const char *device, struct event event)
{
	if (trace->only_device && strcmp(device, trace->only_device) != 0)
		return;
	if (event.op == SSD_OP_FLUSH)
		event.range = (struct ssd_range){};
	else if (!event.range.length_bytes)
		return;
	if (!*trace->first_device)
		memcpy(trace->first_device, device, strlen(device) + 1);
	trace->several_devices |= strcmp(device, trace->first_device) != 0;
	event.fua &= event.op == SSD_OP_WRITE;
	event.line = trace->stream.lines.number;
	trace->events[trace->event_count++] = event;
}

bool scale_number(struct trace *trace, const char *name, const char *text, uint64_t factor,
		  uint64_t *number)
{
	return parse_whole_field(name, text, number, &trace->error) &&
	       (!__builtin_mul_overflow(*number, factor, number) ||
		set_error(&trace->error, "%s: %s is too large", name, text));
}

/* Puts the place in front of the cause. */
static bool fail_at_line(struct trace *trace)
{
	const struct ssd_lines *lines = &trace->stream.lines;
	struct ssd_error cause = trace->error;

	return set_error(&trace->error, "%s:%u: %s", trace->path, MAX(lines->number, 1),
			 lines->problem ?: cause.text);
}

static bool find_format(struct trace *trace, const char *line)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats) && !*trace->error.text; i++) {
		char copy[SSD_LINE_MAX];

		memcpy(copy, line, strlen(line) + 1);
		trace->format = formats[i];
		if (trace->format->begins(trace, copy))
			return true;
	}
	return false;
}

bool open_trace(struct trace *trace, FILE *file)
{
	char *line;

	line_stream_init(&trace->stream, file);
	while ((line = next_line(&trace->stream)) && trace->title_lines < TITLE_LINES_MAX) {
		if (find_format(trace, line))
			return trace->format->read_line(trace, line) || fail_at_line(trace);
		if (*trace->error.text)
			return fail_at_line(trace);
		trace->title_lines += !is_empty_row(line);
	}
	if (trace->stream.lines.problem)
		return fail_at_line(trace);
	return set_error(
		&trace->error,
		"%s: not a trace from ssdemu, blkparse's text, a fio iolog of version 2 or 3, or an MSR Cambridge CSV",
		trace->path);
}

bool next_event(struct trace *trace, struct event *event)
{
	while (trace->taken_count == trace->event_count) {
		char *line = next_line(&trace->stream);

		trace->taken_count = trace->event_count = 0;
		if (!line)
			return trace->stream.lines.problem && fail_at_line(trace);
		if (!is_empty_row(line) && !trace->format->read_line(trace, line))
			return fail_at_line(trace);
	}
	*event = trace->events[trace->taken_count++];
	return true;
}
