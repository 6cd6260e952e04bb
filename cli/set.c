// SPDX-License-Identifier: GPL-2.0-or-later
#include <argp.h>
#include <string.h>

#include "command.h"
#include "device/device.h"

static const struct argp argp = {
	.args_doc = "DEVICE KEY=VALUE...",
	.doc = "Change a running drive, by any key that 'ssdemu show --keys' marks as live. A block device "
	       "needs root.\v" DEVICE_HELP
	       "\n\nExample:\n  ssdemu set /dev/ssdemu0 ambient=45 cooling=fan",
};

static int command_set(int argc, char **argv)
{
	int first, status = EXIT_SUCCESS;
	struct device device;

	argp_parse(&argp, argc, argv, 0, &first, NULL);
	if (argc - first < 2)
		refuse("set takes a DEVICE and KEY=VALUE; see 'ssdemu set --help'");
	for (int i = first + 1; i < argc; i++)
		if (!strchr(argv[i], '='))
			refuse("expected KEY=VALUE, not '%s'", argv[i]);
	device = open_device(argv[first]);
	for (int i = first + 1; i < argc && !status; i++)
		status = set_on_device(&device, argv[i]);
	close_device(&device);
	return status;
}

DEFINE_COMMAND("set", command_set, "change a drive while it runs")
