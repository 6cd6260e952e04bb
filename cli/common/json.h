/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Shorthand for building JSON with json-c. */
#ifndef CLI_COMMON_JSON_H
#define CLI_COMMON_JSON_H

#include <json-c/json.h>

#include "cli.h"

/* With a NULL @name these append to an array. Those that return, return what they added. */
json_object *put_object(json_object *parent, const char *name);
json_object *put_array(json_object *parent, const char *name);
void put_text(json_object *parent, const char *name, const char *text);
void put_count(json_object *parent, const char *name, uint64_t count);
void put_number(json_object *parent, const char *name, double number);
void put_bool(json_object *parent, const char *name, bool value);

/* A number in bytes, ns and other base units, or else text. */
void put_key_value(json_object *parent, const char *name, const struct ssd_settings *settings,
		   const struct ssd_key *key);
void put_status(json_object *parent, const struct ssd_status *status);

static inline json_object *member(json_object *parent, const char *name)
{
	return json_object_object_get(parent, name);
}

/* Prints and frees @root. */
void print_json(FILE *stream, json_object *root);

#endif
