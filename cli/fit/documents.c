// SPDX-License-Identifier: GPL-2.0-or-later
#include "documents.h"

#include <iconv.h>
#include <string.h>

#define NUMBER_MAX 1e18

/* A copy in UTF-8. It ends early at what is not a character, which the JSON's parser then reports. */
static char *to_utf8(const char *text, size_t size)
{
	struct ssd_lines lines;
	size_t room_bytes = 2 * size;
	char *copy = allocate(room_bytes + 1, 1), *out = copy, *in;
	iconv_t converter;

	ssd_lines_init(&lines, text, size);
	in = (char *)lines.next;
	size = lines.end - lines.next;
	if (lines.encoding == SSD_UTF8)
		return memcpy(copy, in, size);
	converter = iconv_open("UTF-8", lines.encoding == SSD_UTF16_LE ? "UTF-16LE" : "UTF-16BE");
	if ((intptr_t)converter == -1)
		fail("the C library cannot convert UTF-16");
	iconv(converter, &in, &size, &out, &room_bytes);
	iconv_close(converter);
	return copy;
}

static unsigned int line_of(const char *text, const char *place)
{
	unsigned int line = 1;

	for (; text < place; text++)
		line += *text == '\n';
	return line;
}

/* Returns where it stopped: at the text's end, or at an error, which @tokener then holds. */
static const char *take_documents(json_object *documents, json_tokener *tokener, const char *at)
{
	const char *end = at + strlen(at);

	while (*(at += strspn(at, " \t\r\n"))) {
		json_object *document;

		if (*at != '{') {
			at += strcspn(at, "\r\n");
			continue;
		}
		json_tokener_reset(tokener);
		document = json_tokener_parse_ex(tokener, at, (int)(end - at));
		at += json_tokener_get_parse_end(tokener);
		if (!document)
			break;
		json_object_array_add(documents, document);
	}
	return at;
}

json_object *parse_documents(const char *path, const char *text, size_t size,
			     struct ssd_error *error)
{
	json_object *documents = json_object_new_array();
	json_tokener *tokener = json_tokener_new();
	char *utf8 = to_utf8(text, size);
	const char *stop = take_documents(documents, tokener, utf8);
	enum json_tokener_error problem = json_tokener_get_error(tokener);

	if (problem)
		set_error(error, "%s:%u: %s", path, line_of(utf8, stop),
			  problem == json_tokener_continue ? "the JSON is cut short" :
							     json_tokener_error_desc(problem));
	else if (!json_object_array_length(documents))
		set_error(
			error,
			"%s: holds no JSON; run fio with --output-format=json, and smartctl with -j",
			path);
	if (problem || !json_object_array_length(documents)) {
		json_object_put(documents);
		documents = NULL;
	}
	json_tokener_free(tokener);
	free(utf8);
	return documents;
}

json_object *child_of(json_object *parent, const char *name, enum json_type type)
{
	json_object *child = json_object_object_get(parent, name);

	return json_object_is_type(child, type) ? child : NULL;
}

const char *text_of(json_object *parent, const char *name)
{
	return json_object_get_string(child_of(parent, name, json_type_string)) ?: "";
}

double number_of(json_object *parent, const char *name)
{
	double number = json_object_get_double(json_object_object_get(parent, name));

	return number > 0 && number <= NUMBER_MAX ? number : 0;
}
