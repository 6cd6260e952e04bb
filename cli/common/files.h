/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reading and writing the user's files, with errors that name them. */
#ifndef CLI_COMMON_FILES_H
#define CLI_COMMON_FILES_H

#include "cli.h"

/* With links followed, and to be freed. The file need not exist, but its folder must. */
char *absolute_path(const char *path);

/* "-" is standard input. */
FILE *open_input(const char *path);
/* The whole file, with a NUL after it. @what names its kind if it is too large. */
char *read_file(const char *path, size_t limit_bytes, const char *what, size_t *size);

/* The path, to be freed, of what the file @path calls @name. */
char *path_beside(const char *path, const char *name);

/* Refuses a file that this process has already opened, so that none is lost. */
void refuse_if_opened(const char *path);
/* Does that first. */
FILE *open_output(const char *path);
/* Likewise, but the file keeps what it holds until empty_output(). */
FILE *reserve_output(const char *path);
void empty_output(FILE *stream, const char *path);
void close_output(FILE *stream, const char *path);

/* Refuses at once a @path that replace_file() would fail on after long work. */
void check_replaceable(const char *path);
/* Afterwards @path holds either all of @data or what it held before. */
void replace_file(const char *path, const void *data, size_t size);

#endif
