/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The sums that fio allows in place of a number, such as (4k*3). */
#ifndef CLI_SIM_ARITHMETIC_H
#define CLI_SIM_ARITHMETIC_H

#include "common/cli.h"

/* Reads the number at *@text, with its unit, and moves *@text past it. */
typedef bool number_reader(const char **text, int64_t *number, const void *context);

/* Whole numbers with + - * / % ^ and brackets. Fails on bad syntax and on overflow. */
bool evaluate(const char *text, number_reader *read_number, const void *context, int64_t *result);

#endif
