// SPDX-License-Identifier: GPL-2.0-or-later
/* The options of every command that boots a throwaway guest. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "guest.h"

#define DEFAULT_MEMORY_BYTES (UINT64_C(4) << 30)
/* With the drives, they must fit on one PCI bus. */
#define SHARES_MAX 8

enum {
	OPTION_VIA = 0x200,
	OPTION_CLOCK,
	OPTION_KERNEL,
	OPTION_APPEND,
	OPTION_COLD_BOOT,
	OPTION_MEMORY,
	OPTION_CPUS,
	OPTION_TIMEOUT,
	OPTION_ENV,
	OPTION_SHARE,
	OPTION_MOUNT_OPTIONS,
};

static const struct argp_option options[] = {
	{ "via", OPTION_VIA, "module|ublk|nvme|sata|virtio", 0,
	  "The front end (default: module, the only one that crash takes)", 0 },
	{ "clock", OPTION_CLOCK, "exact|real", 0,
	  "Virtual time, the same on every machine (the default), or the host's time", 0 },
	{ "kernel", OPTION_KERNEL, "SERIES|TREE", 0,
	  "The guest's kernel: a series such as 6.12, or the path of a built tree", 0 },
	{ "append", OPTION_APPEND, "TEXT", 0, "Add to the kernel's command line; may be repeated",
	  0 },
	{ "cold-boot", OPTION_COLD_BOOT, NULL, 0,
	  "Boot the kernel, instead of resuming a snapshot of its boot", 0 },
	{ "memory", OPTION_MEMORY, "SIZE", 0,
	  "The guest's memory (default: 4G); the module or ublk keeps data in up to half of it",
	  0 },
	{ "cpus", OPTION_CPUS, "NUMBER", 0,
	  "The guest's CPUs (default: 1); in virtual time they share the speed of one", 0 },
	{ "timeout", OPTION_TIMEOUT, "SECONDS", 0,
	  "End a guest after this much of the host's time (default: 3600; none for a shell)", 0 },
	{ "env", OPTION_ENV, "NAME[=VALUE]", 0,
	  "Set a variable, or pass on this machine's; may be repeated", 0 },
	{ "share", OPTION_SHARE, "FOLDER", 0,
	  "Also keep the guest's changes to this folder; may be repeated", 0 },
	{ "mount-options", OPTION_MOUNT_OPTIONS, "OPTION,...", 0,
	  "Mount the drive's file system with these", 0 },
	{}
};

void set_guest_variable(struct guest *guest, const char *name, const char *value)
{
	g_ptr_array_add(guest->environment, g_strconcat(name, "=", value, NULL));
}

static void add_variable(struct guest *guest, const char *text)
{
	size_t name_length = variable_name_length(text);

	if (!name_length || (text[name_length] && text[name_length] != '='))
		refuse("--env takes NAME or NAME=VALUE, not '%s'", text);
	if (text[name_length])
		g_ptr_array_add(guest->environment, g_strdup(text));
	else if (getenv(text))
		set_guest_variable(guest, text, getenv(text));
	else
		refuse("--env: %s is not set here", text);
}

static void add_share(struct guest *guest, const char *path)
{
	char *folder = realpath(path, NULL);
	struct stat status;

	if (!folder || stat(folder, &status))
		refuse("--share: %s: %s", path, strerror(errno));
	if (!S_ISDIR(status.st_mode))
		refuse("--share: %s is not a folder", path);
	if (!strcmp(folder, "/"))
		refuse("--share: the guest may write to the folder, so that cannot be /");
	if (guest->shares->len == SHARES_MAX)
		refuse("a guest takes at most %d of --share", SHARES_MAX);
	g_ptr_array_add(guest->shares, folder);
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct guest *guest = state->input;

	switch (key) {
	case ARGP_KEY_INIT:
		guest->kernel = "default";
		guest->memory_bytes = DEFAULT_MEMORY_BYTES;
		guest->cpus = 1;
		guest->environment = g_ptr_array_new();
		guest->shares = g_ptr_array_new();
		guest->kernel_arguments = g_string_new("");
		return 0;
	case OPTION_VIA:
		guest->via = parse_front_end(text, VIA_MODULE);
		return 0;
	case OPTION_CLOCK:
		guest->real_clock = is_second_of("--clock", text, "exact", "real");
		return 0;
	case OPTION_KERNEL:
		guest->kernel = text;
		return 0;
	case OPTION_APPEND:
		g_string_append_printf(guest->kernel_arguments, " %s", text);
		return 0;
	case OPTION_COLD_BOOT:
		guest->cold_boot = true;
		return 0;
	case OPTION_MEMORY:
		guest->memory_bytes = parse_guest_memory(text);
		return 0;
	case OPTION_CPUS:
		guest->cpus = parse_option_count("--cpus", text, 64);
		return 0;
	case OPTION_TIMEOUT:
		guest->timeout_s = parse_option_count("--timeout", text, UINT32_MAX);
		return 0;
	case OPTION_ENV:
		add_variable(guest, text);
		return 0;
	case OPTION_SHARE:
		add_share(guest, text);
		return 0;
	case OPTION_MOUNT_OPTIONS:
		guest->mount_options = text;
		return 0;
	default:
		return ARGP_ERR_UNKNOWN;
	}
}

static const struct argp guest_argp = { .options = options, .parser = parse_option };

/* Without a parser of its own, an argp would not hand its input down. */
static error_t pass_input_on(int key, char *text, struct argp_state *state)
{
	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = state->input;
	return ARGP_ERR_UNKNOWN;
}

static const struct argp drives_argp = { .parser = pass_input_on, .children = drive_argp_children };

const struct argp_child guest_argp_children[] = { { &guest_argp, 0, "The guest:", 1 },
						  { &drives_argp, 0, "", 2 },
						  {} };

char **parse_up_to_command(const struct argp *argp, int argc, char **argv, void *input)
{
	int own_count = count_own_arguments(argc, argv);

	argp_parse(argp, own_count, argv, 0, NULL, input);
	return own_count < argc ? argv + own_count + 1 : NULL;
}
