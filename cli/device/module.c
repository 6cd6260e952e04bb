// SPDX-License-Identifier: GPL-2.0-or-later
/* A drive of the kernel module. */
#include "device.h"
#include "module_files.h"

static bool module_open(struct device *device, const char *name)
{
	char *disk = disk_name(name);

	if (!is_module_disk(disk)) {
		free(disk);
		return false;
	}
	device->path = format_text("/dev/%s", disk);
	device->handle = disk;
	return true;
}

static char *module_report(const struct device *device)
{
	char *folder = format_text("/sys/block/%s/ssdemu", device->handle);
	char *text = read_attribute(folder, "report");

	if (!text)
		fail("cannot read %s/report", folder);
	free(folder);
	return text;
}

static int write_to_folder(const struct device *device, const char *name, const char *text)
{
	char *folder = find_folder(device->handle);
	int error = write_attribute(folder, name, text);

	free(folder);
	return error;
}

static int module_set(const struct device *device, const char *key, const char *value)
{
	char *assignment = format_text("%s=%s", key, value);
	int error = write_to_folder(device, "set", assignment);

	free(assignment);
	return error;
}

static int module_inject(const struct device *device, const char *fault)
{
	return write_to_folder(device, "fault", fault);
}

const struct transport module_transport = { module_open, module_report, module_set, module_inject };
