// SPDX-License-Identifier: GPL-2.0-or-later
#include "files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static _Thread_local struct stat *opened;
static _Thread_local size_t opened_count;

static void remember(FILE *stream)
{
	opened = grow(opened, opened_count, sizeof(*opened));
	if (!fstat(fileno(stream), &opened[opened_count]) && S_ISREG(opened[opened_count].st_mode))
		opened_count++;
}

void refuse_if_opened(const char *path)
{
	struct stat file;

	if (stat(path, &file))
		return;
	for (size_t i = 0; i < opened_count; i++)
		if (opened[i].st_dev == file.st_dev && opened[i].st_ino == file.st_ino)
			refuse("%s: will not overwrite a file that this command also uses", path);
}

char *absolute_path(const char *path)
{
	const char *name = basename(path);
	char *absolute = realpath(path, NULL), *given_folder, *folder;

	if (absolute)
		return absolute;
	if (errno != ENOENT || !*name)
		refuse("'%s': %s", path, strerror(errno));
	given_folder = format_text("%.*s.", (int)(name - path), path);
	folder = realpath(given_folder, NULL);
	if (!folder)
		refuse("%s: %s", path, strerror(errno));
	absolute = format_text("%s/%s", folder[1] ? folder : "", name);
	free(folder);
	free(given_folder);
	return absolute;
}

FILE *open_input(const char *path)
{
	FILE *stream = strcmp(path, "-") ? fopen(path, "rbe") : stdin;

	if (!stream)
		refuse("%s: %s", path, strerror(errno));
	remember(stream);
	return stream;
}

char *read_file(const char *path, size_t limit_bytes, const char *what, size_t *size)
{
	FILE *stream = open_input(path);
	char *text = allocate(limit_bytes + 1, 1);

	*size = fread(text, 1, limit_bytes + 1, stream);
	if (ferror(stream))
		refuse("%s: %s", path, strerror(errno));
	if (*size > limit_bytes)
		refuse("%s: %s is at most %zu bytes", path, what, limit_bytes);
	fclose(stream);
	return text;
}

char *path_beside(const char *path, const char *name)
{
	int folder_length = *name == '/' ? 0 : (int)(basename(path) - path);

	return format_text("%.*s%s", folder_length, path, name);
}

static FILE *open_unused(const char *path, const char *mode)
{
	FILE *stream;

	refuse_if_opened(path);
	stream = fopen(path, mode);
	if (!stream)
		refuse("%s: %s", path, strerror(errno));
	remember(stream);
	return stream;
}

FILE *open_output(const char *path)
{
	return open_unused(path, "we");
}

FILE *reserve_output(const char *path)
{
	return open_unused(path, "ae");
}

void empty_output(FILE *stream, const char *path)
{
	/* EINVAL is a pipe's or a terminal's answer. */
	if (ftruncate(fileno(stream), 0) && errno != EINVAL)
		fail("cannot write %s: %s", path, strerror(errno));
}

void close_output(FILE *stream, const char *path)
{
	bool failed = ferror(stream);

	if (fclose(stream) || failed)
		fail("cannot write %s: %s", path, strerror(errno ?: EIO));
}

/* A new file beside @path, or beside what that is a link to. */
static FILE *open_replacement(const char *path, char **target, char **temporary)
{
	struct stat old;
	bool exists = !stat(path, &old);
	FILE *stream;

	if (exists && !S_ISREG(old.st_mode))
		refuse("%s: not a plain file", path);
	*target = realpath(path, NULL) ?: format_text("%s", path);
	*temporary = format_text("%s.%d.tmp", *target, getpid());
	stream = fopen(*temporary, "wxe");
	if (!stream)
		refuse("%s: %s", path, strerror(errno));
	if (exists)
		fchmod(fileno(stream), old.st_mode & ACCESSPERMS);
	return stream;
}

void check_replaceable(const char *path)
{
	char *target, *temporary;

	refuse_if_opened(path);
	fclose(open_replacement(path, &target, &temporary));
	unlink(temporary);
	free(temporary);
	free(target);
}

void replace_file(const char *path, const void *data, size_t size)
{
	char *target, *temporary;
	FILE *stream = open_replacement(path, &target, &temporary);

	if (fwrite(data, 1, size, stream) != size || fflush(stream) || fsync(fileno(stream)) ||
	    rename(temporary, target)) {
		int cause = errno;

		unlink(temporary);
		fail("cannot write %s: %s", path, strerror(cause));
	}
	fclose(stream);
	free(temporary);
	free(target);
}
