// SPDX-License-Identifier: GPL-2.0-or-later
#include "line_stream.h"

#include <errno.h>
#include <string.h>

/* More than the longest line takes in any encoding. */
#define RESERVE_BYTES (8 * SSD_LINE_MAX)

static size_t fill(struct line_stream *stream, size_t kept_bytes)
{
	return kept_bytes +
	       fread(stream->buffer + kept_bytes, 1, LINE_STREAM_BYTES - kept_bytes, stream->file);
}

void line_stream_init(struct line_stream *stream, FILE *file)
{
	stream->file = file;
	ssd_lines_init(&stream->lines, stream->buffer, fill(stream, 0));
}

char *next_line(struct line_stream *stream)
{
	struct ssd_lines *lines = &stream->lines;
	size_t left_bytes = lines->end - lines->next;

	if (left_bytes < RESERVE_BYTES && !feof(stream->file)) {
		memmove(stream->buffer, lines->next, left_bytes);
		lines->next = stream->buffer;
		lines->end = stream->buffer + fill(stream, left_bytes);
		if (ferror(stream->file))
			lines->problem = strerror(errno);
	}
	return ssd_lines_next(lines);
}
