// SPDX-License-Identifier: GPL-2.0-or-later
#include "module_files.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/mount.h>
#include <unistd.h>

#include "common/child.h"

#define ATTRIBUTE_MAX_BYTES 4096

void reach_configfs(void)
{
	char *const modprobe[] = { (char[]){ "modprobe" }, (char[]){ "ssdemu" }, NULL };

	if (!access(CONFIGFS_FOLDER, F_OK))
		return;
	if (geteuid())
		fail("this needs root");
	if (access("/sys/module/ssdemu", F_OK) && !run_child(modprobe))
		fail("cannot load the module; 'make module install-module' builds and installs it");
	if (access(CONFIGFS_FOLDER, F_OK) &&
	    mount("configfs", "/sys/kernel/config", "configfs", 0, NULL))
		fail("cannot mount configfs: %s", strerror(errno));
}

char *disk_name(const char *device)
{
	char *path = strchr(device, '/') ? realpath(device, NULL) : format_text("/dev/%s", device);
	char *disk = format_text("%s", path ? basename(path) : "");

	free(path);
	return disk;
}

bool is_module_disk(const char *disk)
{
	char *status = format_text("/sys/block/%s/ssdemu", disk);
	bool found = *disk && !access(status, F_OK);

	free(status);
	return found;
}

char *find_disk(const char *device)
{
	char *disk = disk_name(device);

	if (!is_module_disk(disk))
		refuse("%s is not a drive of ssdemu; 'ssdemu status' lists them", device);
	return disk;
}

char *find_folder(const char *disk)
{
	char *found = NULL;
	glob_t folders = {};

	reach_configfs();
	glob(CONFIGFS_FOLDER "/*", GLOB_PERIOD, NULL, &folders);
	for (size_t i = 0; i < folders.gl_pathc && !found; i++) {
		char *its_disk = read_attribute(folders.gl_pathv[i], "disk");

		if (its_disk && !strcmp(its_disk, disk))
			found = format_text("%s", folders.gl_pathv[i]);
		free(its_disk);
	}
	globfree(&folders);
	if (!found)
		fail("%s has no folder in " CONFIGFS_FOLDER, disk);
	return found;
}

static int open_attribute(const char *folder, const char *name, int mode)
{
	char *path = format_text("%s/%s", folder, name);
	int file = open(path, mode | O_CLOEXEC);

	free(path);
	return file;
}

char *read_attribute(const char *folder, const char *name)
{
	int file = open_attribute(folder, name, O_RDONLY);
	char text[ATTRIBUTE_MAX_BYTES];
	ssize_t length = file < 0 ? -1 : read(file, text, sizeof(text));

	if (file >= 0)
		close(file);
	if (length < 0)
		return NULL;
	return format_text("%.*s", (int)(length - (length && text[length - 1] == '\n')), text);
}

int write_attribute(const char *folder, const char *name, const char *text)
{
	int file = open_attribute(folder, name, O_WRONLY), error = 0;
	char *cause;

	if (file < 0 || write(file, text, strlen(text)) < 0)
		error = errno;
	if (file >= 0)
		close(file);
	if (!error)
		return 0;
	cause = file < 0 ? NULL : read_attribute(folder, "error");
	if (cause && *cause)
		note("%s", cause);
	else
		note("%s/%s: %s%s", folder, name, strerror(error),
		     error == EACCES ? "; this needs root" : "");
	free(cause);
	return error;
}

int status_for_errno(int error)
{
	return !error ? EXIT_SUCCESS : error == EINVAL ? EXIT_USAGE : EXIT_FAILURE;
}
