/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The fields of a row of text, as programs and spreadsheets write them. */
#ifndef CLI_COMMON_FIELDS_H
#define CLI_COMMON_FIELDS_H

#include "cli.h"

#define FIELDS_MAX 64

struct fields {
	size_t count;
	char *items[FIELDS_MAX];
};

/* What may stand between the fields of a table. */
#define FIELD_SEPARATORS ",;\t|"

/* Both cut @line up in place, and leave out the fields past FIELDS_MAX. */
void split_fields(struct fields *fields, char *line, char separator);
void split_words(struct fields *fields, char *line);

/* Whether @line is a comment, or holds nothing but separators. */
bool is_empty_row(const char *line);
/* A whole number; @name is for the message. */
bool parse_whole_field(const char *name, const char *text, uint64_t *number,
		       struct ssd_error *error);

#endif
