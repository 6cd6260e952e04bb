/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the fuzz targets share. */
#ifndef TESTS_FUZZ_FUZZ_H
#define TESTS_FUZZ_FUZZ_H

#include <assert.h>
#include <string.h>

#include "common/cli.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
const char *intern_without_leak(const char *text);

/* A drive with every mechanism, small enough to make for each input. */
const struct ssd_profile *tiny_profile(void);
/* The same with zones, or with handles and a large indirection unit. */
enum tiny_kind { TINY_PLAIN, TINY_ZONED, TINY_PLACED, TINY_KINDS };
const struct ssd_profile *tiny_profile_of(enum tiny_kind kind);
/* Sends commands of each kind, and runs the drive for a bounded number of steps. */
void exercise(struct ssd_drive *drive);
/* A refusal must say something. */
void check_message(const struct ssd_error *error);
/* Reads @size bytes, which may be none, from a copy of its own. */
FILE *open_bytes(const uint8_t *data, size_t size);

#endif
