// SPDX-License-Identifier: GPL-2.0-or-later
#include "job_variables.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

/* Returns what follows the keyword at @text, or NULL if there is none. */
static const char *print_keyword(FILE *stream, const char *text)
{
	const struct {
		const char *word;
		long value;
	} keywords[] = {
		{ "$pagesize", sysconf(_SC_PAGESIZE) },
		{ "$ncpus", sysconf(_SC_NPROCESSORS_CONF) },
		{ "$mb_memory", sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE) >> 20 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(keywords); i++) {
		size_t length = strlen(keywords[i].word);

		if (!strncmp(text, keywords[i].word, length)) {
			fprintf(stream, "%ld", keywords[i].value);
			return text + length;
		}
	}
	return NULL;
}

/* Returns what follows the variable at @text, or NULL if it is not closed. */
static const char *print_variable(FILE *stream, const char *text, struct expansion *expansion)
{
	const char *close = strchr(text, '}'), *value;
	char name[SSD_LINE_MAX];

	if (!close)
		return NULL;
	snprintf(name, sizeof(name), "%.*s", (int)(close - text - 2), text + 2);
	value = getenv(name);
	if (value)
		fputs(value, stream);
	else
		memcpy(expansion->missing, name, sizeof(name));
	return close + 1;
}

bool expand_variables(struct expansion *expansion, const char *line, struct ssd_error *error)
{
	size_t size;
	char *text;
	FILE *stream = open_text_stream(&text, &size);

	*expansion = (struct expansion){};
	while (line && *line) {
		const char *rest;

		if (!strncmp(line, "${", 2)) {
			line = print_variable(stream, line, expansion);
		} else if (*line == '$' && islower((unsigned char)line[1]) &&
			   (rest = print_keyword(stream, line))) {
			expansion->has_keyword = true;
			line = rest;
		} else {
			fputc(*line++, stream);
		}
	}
	fclose(stream);
	snprintf(expansion->line, sizeof(expansion->line), "%s", text);
	free(text);
	if (!line)
		return set_error(error, "'${' is not closed");
	/* Room is left for brackets round a sum. */
	return size + 2 < sizeof(expansion->line) ||
	       set_error(error, "the line is too long once its variables are filled in");
}
