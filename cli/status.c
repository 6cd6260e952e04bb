// SPDX-License-Identifier: GPL-2.0-or-later
#include <argp.h>
#include <glob.h>
#include <string.h>

#include "command.h"
#include "common/json.h"
#include "common/options.h"
#include "device/device.h"

static const struct argp argp = {
	.options = json_options,
	.parser = parse_json_option,
	.args_doc = "[DEVICE]",
	.doc = "Print the status of a drive of the kernel module, or of all.\v"
	       "Example:\n  ssdemu status /dev/ssdemu0 --json",
};

static char *read_status(const char *disk, const char *name)
{
	char *folder = format_text("/sys/block/%s/ssdemu", disk),
	     *text = read_attribute(folder, name);

	if (!text)
		fail("cannot read %s/%s", folder, name);
	free(folder);
	return text;
}

static void put_figure(json_object *drive, const char *disk, const char *name, bool fractional)
{
	char *text = read_status(disk, name);

	if (fractional)
		put_number(drive, name, strtod(text, NULL));
	else
		put_count(drive, name, strtoull(text, NULL, 10));
	free(text);
}

static json_object *describe(const char *disk)
{
	json_object *drive = json_object_new_object();
	char *path = format_text("/dev/%s", disk), *model = read_status(disk, "model");
	struct ssd_status names_only = {};
	struct ssd_figure figure;

	put_text(drive, "device", path);
	put_text(drive, "name", model);
	for (size_t i = 0; ssd_status_figure(&names_only, i, &figure); i++)
		put_figure(drive, disk, figure.name, figure.thousandths);
	put_figure(drive, disk, "late_completions", false);
	free(model);
	free(path);
	return drive;
}

static void print_drive(json_object *drive)
{
	json_object_object_foreach(drive, name, value) {
		if (json_object_is_type(value, json_type_double))
			printf("%-20s %.3f\n", name, json_object_get_double(value));
		else
			printf("%-20s %s\n", name, json_object_get_string(value));
	}
}

static json_object *describe_all(void)
{
	json_object *drives = json_object_new_array();
	glob_t disks = {};

	glob("/sys/block/ssdemu*", 0, NULL, &disks);
	for (size_t i = 0; i < disks.gl_pathc; i++)
		json_object_array_add(drives, describe(basename(disks.gl_pathv[i])));
	globfree(&disks);
	return drives;
}

static int command_status(int argc, char **argv)
{
	json_object *result;
	bool json = false;
	char *disk;
	int first;

	argp_parse(&argp, argc, argv, 0, &first, &json);
	if (argc - first > 1)
		refuse("status takes at most one DEVICE");
	disk = first < argc ? find_disk(argv[first]) : NULL;
	result = disk ? describe(disk) : describe_all();
	if (json) {
		print_json(stdout, json_object_get(result));
	} else if (disk) {
		print_drive(result);
	} else if (!json_object_array_length(result)) {
		note("there is no drive; 'ssdemu create' makes one");
	} else {
		for (size_t i = 0; i < json_object_array_length(result); i++) {
			fputs(i ? "\n" : "", stdout);
			print_drive(json_object_array_get_idx(result, i));
		}
	}
	json_object_put(result);
	free(disk);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("status", command_status,
	       "print a running drive's cache, collection, TRIM backlog and heat")
