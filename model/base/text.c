// SPDX-License-Identifier: GPL-2.0-or-later
#include "text.h"

/* Longer words are compared by their beginnings. */
#define COMPARED_MAX 64

size_t ssd_text_length(const char *text)
{
	size_t length = 0;

	while (text[length])
		length++;
	return length;
}

char *ssd_text_find(char *text, char wanted)
{
	for (; *text; text++)
		if (*text == wanted)
			return text;
	return NULL;
}

const char *ssd_text_after(const char *text, const char *prefix)
{
	for (; *prefix; text++, prefix++)
		if (to_lower(*text) != to_lower(*prefix))
			return NULL;
	return text;
}

bool ssd_text_equal(const char *a, const char *b)
{
	const char *rest = ssd_text_after(a, b);

	return rest && !*rest;
}

char *ssd_strip(char *text)
{
	size_t length;

	while (is_blank(*text))
		text++;
	length = ssd_text_length(text);
	while (length && is_blank(text[length - 1]))
		length--;
	text[length] = '\0';
	return text;
}

/* Messages quote users' text, which must not steer a terminal or a log. */
static void append_char(char *buffer, size_t size, size_t *length, char c)
{
	if ((unsigned char)c < ' ' || c == 0x7f)
		c = '?';
	if (*length + 1 < size)
		buffer[(*length)++] = c;
}

static void append_number(char *buffer, size_t size, size_t *length, uint64_t number)
{
	uint64_t place = 1;

	while (number / place >= 10)
		place *= 10;
	for (; place; place /= 10)
		append_char(buffer, size, length, (char)('0' + number / place % 10));
}

static void append_list(char *buffer, size_t size, const char *format, __builtin_va_list args)
{
	size_t length = ssd_text_length(buffer);

	for (; *format; format++) {
		if (*format != '%' || *++format == '%') {
			append_char(buffer, size, &length, *format);
		} else if (*format == 's') {
			for (const char *c = __builtin_va_arg(args, const char *); *c; c++)
				append_char(buffer, size, &length, *c);
		} else if (*format == 'u') {
			append_number(buffer, size, &length, __builtin_va_arg(args, unsigned int));
		} else {
			append_number(buffer, size, &length,
				      __builtin_va_arg(args, unsigned long long));
			format += 2;
		}
	}
	buffer[length] = '\0';
}

void ssd_text_append(char *buffer, size_t size, const char *format, ...)
{
	__builtin_va_list args;

	__builtin_va_start(args, format);
	append_list(buffer, size, format, args);
	__builtin_va_end(args);
}

void ssd_text_copy(char *buffer, size_t size, const char *text)
{
	buffer[0] = '\0';
	ssd_text_append(buffer, size, "%s", text);
}

bool ssd_error_with(struct ssd_error *error, const char *format, ...)
{
	__builtin_va_list args;

	error->text[0] = '\0';
	__builtin_va_start(args, format);
	append_list(error->text, sizeof(error->text), format, args);
	__builtin_va_end(args);
	return false;
}

/* Puts a place in front of the cause that @error already holds. */
bool ssd_error_within(struct ssd_error *error, const char *format, ...)
{
	struct ssd_error whole = { "" };
	__builtin_va_list args;

	__builtin_va_start(args, format);
	append_list(whole.text, sizeof(whole.text), format, args);
	__builtin_va_end(args);
	ssd_text_append(whole.text, sizeof(whole.text), ": %s", error->text);
	*error = whole;
	return false;
}

/*
 * The cost of editing @word into @name. A letter that the word leaves out is
 * cheaper than one that it gets wrong, so that "960evo" finds the full name.
 */
static unsigned int edit_cost(const char *word, const char *name)
{
	enum { OMITTED = 1, WRONG = 4 };
	size_t length = min_u64(ssd_text_length(name), COMPARED_MAX);
	uint16_t row[COMPARED_MAX + 1];

	for (size_t j = 0; j <= COMPARED_MAX; j++)
		row[j] = j * OMITTED;
	for (size_t i = 0; i < COMPARED_MAX && word[i]; i++) {
		unsigned int diagonal = row[0];

		row[0] += WRONG;
		for (size_t j = 1; j <= length; j++) {
			bool same = to_lower(word[i]) == to_lower(name[j - 1]);
			unsigned int replaced = diagonal + (same ? 0 : WRONG);

			diagonal = row[j];
			row[j] = min_u64(replaced, min_u64(row[j] + WRONG, row[j - 1] + OMITTED));
		}
	}
	return row[length];
}

const char *ssd_nearest(const char *word, const char *(*name_at)(size_t index))
{
	const char *nearest = NULL;
	uint64_t least = SSD_NEVER;

	for (size_t i = 0; name_at(i); i++) {
		/* A difference in length counts for half, or short names would always win. */
		uint64_t cost = 2ULL * edit_cost(word, name_at(i)) -
				sub_or_zero(min_u64(ssd_text_length(name_at(i)), COMPARED_MAX),
					    ssd_text_length(word));

		if (cost < least) {
			least = cost;
			nearest = name_at(i);
		}
	}
	return nearest;
}
