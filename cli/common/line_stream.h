/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The lines of a file of any length, in constant memory. */
#ifndef CLI_COMMON_LINE_STREAM_H
#define CLI_COMMON_LINE_STREAM_H

#include "cli.h"

#define LINE_STREAM_BYTES (256 << 10)

struct line_stream {
	FILE *file;
	/* A copy of this reads ahead, through what is in the buffer. */
	struct ssd_lines lines;
	unsigned char buffer[LINE_STREAM_BYTES];
};

void line_stream_init(struct line_stream *stream, FILE *file);
/* NULL at the end, or if @stream->lines.problem is set. */
char *next_line(struct line_stream *stream);

#endif
