/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The JSON in a tool's output, whatever stands around it. */
#ifndef CLI_FIT_DOCUMENTS_H
#define CLI_FIT_DOCUMENTS_H

#include "common/json.h"

#define DOCUMENTS_MAX_BYTES (64 << 20)

/* An array of the objects that begin at the start of a line; NULL if there is none or one is bad. */
json_object *parse_documents(const char *path, const char *text, size_t size,
			     struct ssd_error *error);

/* These take NULL for @parent. A missing member, or one of another type, is NULL, "" or 0. */
json_object *child_of(json_object *parent, const char *name, enum json_type type);
const char *text_of(json_object *parent, const char *name);
/* So is a number that is negative or beyond reason. */
double number_of(json_object *parent, const char *name);

#endif
