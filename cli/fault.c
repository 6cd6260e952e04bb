// SPDX-License-Identifier: GPL-2.0-or-later
#include "command.h"
#include "device/device.h"
#include "device/fault_options.h"

static const struct argp_option options[] = {
	{ "after", FAULT_OPTION + 1, "TIME", 0, "Begin this long from now" },
	{ "for", FAULT_OPTION + 2, "TIME", 0, "End after this long (default: when cleared)" },
	{ "offset", FAULT_OPTION + 3, "BYTES", 0, "The start of the affected range (default: 0)" },
	{ "length", FAULT_OPTION + 4, "BYTES", 0,
	  "The length of that range (default: to the end)" },
	{ "rate", FAULT_OPTION + 5, "PERCENT", 0,
	  "Affect this share of the commands (default: all)" },
	{ "count", FAULT_OPTION + 6, "N", 0, "End after this many (default: 1 for hang)" },
	{ "seed", FAULT_OPTION + 7, "N", 0, "The seed that decides which commands --rate affects" },
	{},
};

static const struct argp argp = {
	.options = options,
	.parser = parse_fault_option,
	.args_doc = "DEVICE KIND\nDEVICE clear [KIND]",
	.doc = "Make a running drive misbehave. A block device needs root.\v"
	       "Kinds:\n"
	       "  read-error, write-error  commands fail with a media error\n"
	       "  freeze                   the drive takes no command; needs --for\n"
	       "  hang                     a command never completes\n"
	       "  read-only                the drive is worn out, and refuses writes\n"
	       "  drop-off                 the drive is gone\n\n" DEVICE_HELP "\n\nExamples:\n"
	       "  ssdemu fault /dev/ssdemu0 read-error --offset 1G --length 4K\n"
	       "  ssdemu fault /dev/ssdemu0 freeze --after 10s --for 45s\n"
	       "  ssdemu fault /dev/ssdemu0 clear",
};

static int command_fault(int argc, char **argv)
{
	g_autoptr(GString) words = g_string_new("");
	g_autofree char *text = NULL;
	int first;

	argp_parse(&argp, argc, argv, 0, &first, &(struct fault_options){ options, words });
	if (argc - first < 2 || argc - first > 3)
		refuse("fault takes a DEVICE and a KIND; see 'ssdemu fault --help'");
	text = g_strconcat(argv[first + 1], " ", argv[first + 2] ?: "", words->str, NULL);
	return inject_into_device(argv[first], text);
}

DEFINE_COMMAND("fault", command_fault, "make a running drive fail, freeze or drop off")
