// SPDX-License-Identifier: GPL-2.0-or-later
#include "arithmetic.h"

#include <string.h>

struct sum {
	const char *at;
	number_reader *read_number;
	const void *context;
};

/* The operators, from those that bind least. */
static const char *const levels[] = { "+-", "*/%", "^" };

static bool raise_to(int64_t *number, int64_t exponent)
{
	int64_t base = *number;

	if (exponent < 0 || exponent > 63)
		return false;
	for (*number = 1; exponent--;)
		if (__builtin_mul_overflow(*number, base, number))
			return false;
	return true;
}

static bool apply(char sign, int64_t *left, int64_t right)
{
	switch (sign) {
	case '+':
		return !__builtin_add_overflow(*left, right, left);
	case '-':
		return !__builtin_sub_overflow(*left, right, left);
	case '*':
		return !__builtin_mul_overflow(*left, right, left);
	case '^':
		return raise_to(left, right);
	default:
		if (right <= 0)
			return false;
		*left = sign == '/' ? *left / right : *left % right;
		return true;
	}
}

/* Returns the next character, and moves past it, if it is one of @wanted. */
static char take(struct sum *sum, const char *wanted)
{
	sum->at += strspn(sum->at, " \t");
	return (char)(*sum->at && strchr(wanted, *sum->at) ? *sum->at++ : 0);
}

static bool read_level(struct sum *sum, size_t level, int64_t *result)
{
	int64_t right;

	if (level == ARRAY_SIZE(levels))
		return take(sum, "(") ? read_level(sum, 0, result) && take(sum, ")") :
					sum->read_number(&sum->at, result, sum->context);
	if (!read_level(sum, level + 1, result))
		return false;
	for (char sign; (sign = take(sum, levels[level]));)
		if (!read_level(sum, level + 1, &right) || !apply(sign, result, right))
			return false;
	return true;
}

bool evaluate(const char *text, number_reader *read_number, const void *context, int64_t *result)
{
	struct sum sum = { text, read_number, context };

	return read_level(&sum, 0, result) && !*sum.at;
}
