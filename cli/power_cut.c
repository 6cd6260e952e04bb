// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "command.h"
#include "device/device.h"
#include "device/fault_options.h"

static const struct argp_option options[] = {
	{ "seed", FAULT_OPTION + 1, "N", 0,
	  "Choose what is lost (default: from the drive's seed)" },
	{ "after", FAULT_OPTION + 2, "TIME", 0, "Cut the power this long from now" },
	{ "for", FAULT_OPTION + 3, "TIME", 0, "Restore it after this long" },
	{ "restore", FAULT_OPTION + 4, NULL, 0, "Restore it now" },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse_fault_option,
	.args_doc = "DEVICE",
	.doc = "Cut a running drive's power. It loses some of the writes and trims that were not "
	       "flushed, and all I/O fails until the power is restored. A drive without "
	       "power-loss protection must have been made with the key undo_log, as 'ssdemu run' "
	       "does. A block device needs root.\v" DEVICE_HELP "\n\nExample:\n"
	       "  ssdemu power-cut /dev/ssdemu0 --seed 7\n"
	       "  ssdemu power-cut /dev/ssdemu0 --restore",
};

static int command_power_cut(int argc, char **argv)
{
	struct fault_options given = { options };
	int first, status;
	const char *words;
	bool restores;
	char *text;

	argp_parse(&argp, argc, argv, 0, &first, &given);
	words = given.words ?: "";
	restores = !strcmp(words, " restore");
	if (argc - first != 1)
		refuse("power-cut takes one DEVICE; see 'ssdemu power-cut --help'");
	if (!restores && strstr(words, " restore"))
		refuse("--restore goes with no other option");
	text = format_text("%spower-cut%s", restores ? "clear " : "", restores ? "" : words);
	status = inject_into_device(argv[first], text);
	free(text);
	free(given.words);
	return status;
}

DEFINE_COMMAND("power-cut", command_power_cut, "cut a running drive's power, or restore it")
