// SPDX-License-Identifier: GPL-2.0-or-later
#include <argp.h>
#include <string.h>

#include "command.h"
#include "device/device.h"

static const struct argp argp = {
	.args_doc = "DEVICE KEY=VALUE...",
	.doc = "Change a running drive: its ambient, cooling, time_scale, or keys that begin with "
	       "trim_. This needs root.\vExample:\n  ssdemu set /dev/ssdemu0 ambient=45 cooling=fan",
};

static int command_set(int argc, char **argv)
{
	int first, error = 0;
	char *disk, *folder;

	argp_parse(&argp, argc, argv, 0, &first, NULL);
	if (argc - first < 2)
		refuse("set takes a DEVICE and KEY=VALUE; see 'ssdemu set --help'");
	for (int i = first + 1; i < argc; i++)
		if (!strchr(argv[i], '='))
			refuse("expected KEY=VALUE, not '%s'", argv[i]);
	disk = find_disk(argv[first]);
	folder = find_folder(disk);
	for (int i = first + 1; i < argc && !error; i++)
		error = write_attribute(folder, "set", argv[i]);
	free(folder);
	free(disk);
	return status_for_errno(error);
}

DEFINE_COMMAND("set", command_set, "change a drive while it runs")
