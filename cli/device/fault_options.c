// SPDX-License-Identifier: GPL-2.0-or-later
#include "fault_options.h"

#include <ctype.h>

static void add_option(struct fault_options *options, const char *name, const char *value)
{
	char *words = options->words;
	size_t size;
	FILE *stream = open_text_stream(&options->words, &size);

	fprintf(stream, "%s %s%s", words ?: "", name, value ? "=" : "");
	/* "5 ms" is one word too. */
	for (; value && *value; value++)
		if (!isspace((unsigned char)*value))
			fputc(*value, stream);
	fclose(stream);
	free(words);
}

error_t parse_fault_option(int key, char *text, struct argp_state *state)
{
	struct fault_options *options = state->input;

	for (const struct argp_option *option = options->table; option->name; option++) {
		if (option->key == key) {
			add_option(options, option->name, text);
			return 0;
		}
	}
	return ARGP_ERR_UNKNOWN;
}
