// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "command.h"
#include "common/drives.h"
#include "guest/guest.h"

#define DEFAULT_TIMEOUT_S 3600
#define DEFAULT_MEMORY_BYTES (UINT64_C(4) << 30)

enum {
	OPTION_VIA = 0x100,
	OPTION_CLOCK,
	OPTION_KERNEL,
	OPTION_MEMORY,
	OPTION_CPUS,
	OPTION_TIMEOUT
};

struct arguments {
	struct drive_arguments drive;
	struct guest guest;
};

static const struct argp_option options[] = {
	{ "via", OPTION_VIA, "module|nvme", 0, "The front end (default: module)", 0 },
	{ "clock", OPTION_CLOCK, "exact|real", 0,
	  "Virtual time, the same on every machine (the default), or the host's time", 0 },
	{ "kernel", OPTION_KERNEL, "VERSION", 0, "The guest's kernel, such as 6.12", 0 },
	{ "memory", OPTION_MEMORY, "SIZE", 0,
	  "The guest's memory (default: 4G); the module keeps data in up to half of it", 0 },
	{ "cpus", OPTION_CPUS, "NUMBER", 0, "The guest's CPUs (default: 1); more need --clock real",
	  0 },
	{ "timeout", OPTION_TIMEOUT, "SECONDS", 0,
	  "End the guest after this much of the host's time (default: 3600)", 0 },
	{}
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct guest *guest = &arguments->guest;

	switch (key) {
	case ARGP_KEY_INIT:
		state->child_inputs[0] = &arguments->drive;
		return 0;
	case OPTION_VIA:
		guest->via_nvme = is_second_of("--via", text, "module", "nvme");
		return 0;
	case OPTION_CLOCK:
		guest->real_clock = is_second_of("--clock", text, "exact", "real");
		return 0;
	case OPTION_KERNEL:
		guest->kernel = text;
		return 0;
	case OPTION_MEMORY:
		guest->memory_bytes = parse_option_quantity("--memory", SSD_UNIT_BYTES, text);
		if (guest->memory_bytes < 256 << 20)
			refuse("--memory: a guest needs at least 256M, not %s", text);
		return 0;
	case OPTION_CPUS:
		guest->cpus = parse_option_count("--cpus", text, 64);
		return 0;
	case OPTION_TIMEOUT:
		guest->timeout_s = parse_option_count("--timeout", text, UINT32_MAX);
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "DRIVE... -- COMMAND...",
	.doc = "Run a command as root in a throwaway guest that has the drives.\v"
	       "The guest sees this machine's files, but only its changes to the current folder "
	       "last. The first drive is $SSDEMU_DEV, and all are in $SSDEMU_DEVS. The output and "
	       "the exit status are the command's.\n\n"
	       "Example:\n"
	       "  ssdemu run samsung-983-zet-480gb -- fio examples/latency.fio",
	.children = drive_argp_children,
};

static int command_run(int argc, char **argv)
{
	static struct arguments arguments = {
		.guest = { .kernel = "default",
			   .memory_bytes = DEFAULT_MEMORY_BYTES,
			   .cpus = 1,
			   .timeout_s = DEFAULT_TIMEOUT_S },
	};
	struct guest *guest = &arguments.guest;
	int own_count = 1;

	while (own_count < argc && strcmp(argv[own_count], "--") != 0)
		own_count++;
	argp_parse(&argp, own_count, argv, 0, NULL, &arguments);
	if (!arguments.drive.operand_count || own_count + 1 >= argc)
		refuse("run takes DRIVE... -- COMMAND...; see 'ssdemu run --help'");
	if (arguments.drive.operand_count > GUEST_DRIVES_MAX)
		refuse("a guest takes at most %d drives", GUEST_DRIVES_MAX);
	if (guest->cpus > 1 && !guest->real_clock)
		refuse("virtual time has one CPU; --cpus needs --clock real");

	guest->command = argv + own_count + 1;
	for (; guest->drive_count < arguments.drive.operand_count; guest->drive_count++)
		guest->profiles[guest->drive_count] = load_profile(
			arguments.drive.operands[guest->drive_count], &arguments.drive);
	return run_guest(guest);
}

DEFINE_COMMAND("run", command_run, "run a command in a throwaway guest that has the drive")
