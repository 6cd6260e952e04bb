// SPDX-License-Identifier: GPL-2.0-or-later
#include "crash/crash.h"

#include <errno.h>
#include <string.h>

#include "command.h"
#include "common/files.h"

#define DEFAULT_STATES 1000
#define DEFAULT_CHECK_TIMEOUT_NS (60 * NS_PER_S)
/* XFS needs 300 MB, and a checker's time grows with the size. */
#define DEFAULT_DRIVE_BYTES (UINT64_C(512) << 20)

enum {
	OPTION_FS = 0x100,
	OPTION_CHECK,
	OPTION_PREPARE,
	OPTION_STATES,
	OPTION_TIME,
	OPTION_EACH_LINE,
	OPTION_CHECK_TIMEOUT,
	OPTION_KEEP,
	OPTION_RECHECK,
	OPTION_LOG_WRITES,
};

struct arguments {
	struct drive_arguments drive;
	struct crash crash;
	const char *keep_path, *recheck_path, *log_writes_path;
	bool json;
	/* The words before "--", where they stood and what they were: argp changes both. */
	char **places;
	GStrv words;
	GHashTable *search_only; /* the indexes of those that a recheck has no use for */
};

static const struct argp_option options[] = {
	{ "check", OPTION_CHECK, "SHELL-TEXT", 0,
	  "Run this on each disk, with the lines that COMMAND had printed as its input", 0 },
	{ "fs", OPTION_FS, "ext4|xfs|btrfs|f2fs|none", 0,
	  "The file system at $SSDEMU_MNT (default: ext4); with none, use $SSDEMU_DEV", 0 },
	{ "prepare", OPTION_PREPARE, "SHELL-TEXT", 0,
	  "Run this before COMMAND; no cut loses what it writes", 0 },
	{ "states", OPTION_STATES, "NUMBER", 0,
	  "Check at most this many disks (default: 1000, unless there is --time)", 0 },
	{ "time", OPTION_TIME, "TIME", 0, "Search for at most this long, such as 5min", 0 },
	{ "each-line", OPTION_EACH_LINE, NULL, 0,
	  "Check each disk again for every earlier line at which a cut could have left it", 0 },
	{ "check-timeout", OPTION_CHECK_TIMEOUT, "TIME", 0,
	  "Treat a check as hung after this long (default: 60s)", 0 },
	{ "keep", OPTION_KEEP, "FOLDER", 0, "Save the failing disk there, as an image", 0 },
	{ "recheck", OPTION_RECHECK, "FOLDER", 0,
	  "Check the disk that --keep has saved, in place of a COMMAND", 0 },
	{ "log-writes", OPTION_LOG_WRITES, "FILE", 0,
	  "Write the recording in the format of dm-log-writes", 0 },
	{ "json", 'j', NULL, 0, "Print JSON", 0 },
	{}
};

static const char *parse_file_system(const char *text)
{
	if (!g_strv_contains((const char *[]){ "ext4", "xfs", "btrfs", "f2fs", "none", NULL },
			     text))
		refuse("--fs takes ext4, xfs, btrfs, f2fs or none, not '%s'", text);
	return strcmp(text, "none") ? text : NULL;
}

static uint64_t parse_duration(const char *option, const char *text)
{
	uint64_t time_ns = parse_option_quantity(option, SSD_UNIT_NS, text);

	if (time_ns < NS_PER_S)
		refuse("%s takes 1s or more, with its unit, not '%s'", option, text);
	return time_ns;
}

/* @value is either a word of its own, after its option, or the end of the option's. */
static void leave_out_of_recheck(struct arguments *arguments, const char *value)
{
	for (int i = 1; arguments->words[i]; i++) {
		if ((uintptr_t)value - (uintptr_t)arguments->places[i] >
		    strlen(arguments->words[i]))
			continue;
		g_hash_table_add(arguments->search_only, GINT_TO_POINTER(i));
		if (value == arguments->places[i])
			g_hash_table_add(arguments->search_only, GINT_TO_POINTER(i - 1));
	}
}

static bool parse_search_option(int key, const char *text, struct arguments *arguments)
{
	struct job *job = &arguments->crash.job;

	if (key == OPTION_PREPARE)
		job->prepare = text;
	else if (key == OPTION_STATES)
		job->most_states = parse_option_count("--states", text, UINT32_MAX);
	else if (key == OPTION_TIME)
		job->most_ns = parse_duration("--time", text);
	else if (key == OPTION_KEEP)
		arguments->keep_path = text;
	else if (key == OPTION_LOG_WRITES)
		arguments->log_writes_path = text;
	else
		return false;
	leave_out_of_recheck(arguments, text);
	return true;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;
	struct job *job = &arguments->crash.job;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &arguments->crash.guest;
		state->child_inputs[1] = &arguments->drive;
	} else if (key == OPTION_FS) {
		job->file_system = parse_file_system(text);
	} else if (key == OPTION_CHECK) {
		job->check = text;
	} else if (key == OPTION_EACH_LINE) {
		job->each_line = true;
	} else if (key == OPTION_CHECK_TIMEOUT) {
		job->check_timeout_ns = parse_duration("--check-timeout", text);
	} else if (key == OPTION_RECHECK) {
		arguments->recheck_path = text;
	} else if (key == 'j') {
		arguments->json = true;
	} else if (!parse_search_option(key, text, arguments)) {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc =
		"DRIVE --check SHELL-TEXT -- COMMAND...\nDRIVE --check SHELL-TEXT --recheck FOLDER",
	.doc = "Run COMMAND once, then check the disks that a power cut could have left.\v"
	       "COMMAND runs once in a throwaway guest, and should print a line for each thing that "
	       "it believes to be durable. Each disk is then mounted, given to --check, and given to the "
	       "file system's checker. The first that fails is shrunk to the fewest lost writes. The "
	       "drive is shrunk to 512M unless it is given a size.\n\n"
	       "Examples:\n"
	       "  ssdemu crash samsung-960-evo-500gb --check './app verify' --keep bad -- ./app work\n"
	       "  ssdemu crash samsung-980-pro-1tb --fs none --time 5min --check ./recover -- ./log",
	.children = guest_argp_children,
};

static char **parse_arguments(int argc, char **argv, struct arguments *arguments)
{
	int count = count_own_arguments(argc, argv);

	arguments->places = g_memdup2(argv, count * sizeof(*argv));
	arguments->words = g_new0(char *, count + 1);
	for (int i = 0; i < count; i++)
		arguments->words[i] = g_strdup(argv[i]);
	arguments->search_only = g_hash_table_new(NULL, NULL);
	return parse_up_to_command(&argp, argc, argv, arguments);
}

static void check_arguments(const struct arguments *arguments, char **command)
{
	const struct crash *crash = &arguments->crash;

	if (arguments->recheck_path && (command || g_hash_table_size(arguments->search_only)))
		refuse("--recheck takes no COMMAND, --prepare, --states, --time, --keep or "
		       "--log-writes");
	if (arguments->drive.operand_count != 1 ||
	    (!arguments->recheck_path && !(command && *command)))
		refuse("crash takes DRIVE --check SHELL-TEXT -- COMMAND...; see 'ssdemu crash --help'");
	if (!crash->job.file_system && !crash->job.check)
		refuse("--fs none needs --check, as nothing else could fail");
	if (!crash->job.file_system && crash->guest.mount_options)
		refuse("--mount-options needs a file system, not --fs none");
	if (crash->guest.via != VIA_MODULE)
		refuse("crash records through the module, so it takes no other --via");
}

static struct ssd_profile *load_drive(const struct drive_arguments *arguments)
{
	struct ssd_profile *profile = load_profile(arguments->operands[0], arguments);
	const struct ssd_origin *size = &profile->origins[ssd_find_key("size") - ssd_keys];
	struct ssd_error error;

	if (ssd_is_zoned(&profile->settings))
		refuse("%s is zoned, and crash knows no zones; 'ssdemu lab power-cut' does",
		       profile->name);
	/* A saved state has its size, and a bad one is better refused here than in the guest. */
	if (*profile->settings.state_file)
		free(create_drive(profile));
	else if (size->evidence < SSD_GIVEN && profile->settings.size_bytes > DEFAULT_DRIVE_BYTES &&
		 !(ssd_profile_set(profile, "size", "512M", &error) &&
		   ssd_profile_finish(profile, &error)))
		refuse("%s; give --size", error.text);
	return profile;
}

static void complete_job(struct job *job, const struct guest *guest)
{
	const struct ssd_settings *settings = &guest->drives[0].profile->settings;

	job->mount_options = guest->mount_options;
	job->memory_bytes = guest->memory_bytes;
	job->drive_bytes = settings->size_bytes;
	job->sector_bytes = settings->sector_bytes;
	job->unit_bytes = MAX(settings->atomic_write_bytes, settings->sector_bytes);
	job->seed = settings->seed;
	job->most_states = job->most_states ?: job->most_ns ? UINT64_MAX : DEFAULT_STATES;
	job->most_ns = job->most_ns ?: UINT64_MAX;
}

static void take_in_recording(struct crash *crash)
{
	const struct recording *recording = &crash->recording;
	struct ssd_error error;

	if (!parse_recording(&crash->recording, crash->log, crash->log_bytes,
			     crash->job.drive_bytes, &error))
		fail("%s", error.text);
	build_history(&crash->history, recording, crash->job.unit_bytes);
	if (crash->is_recheck)
		return;
	if (crash->history.piece_count == crash->history.prepared_count)
		note("warning: the command wrote nothing to the drive, which is at %s",
		     crash->job.file_system ? "$SSDEMU_MNT" : "$SSDEMU_DEV");
	if (recording->line_count > 1 &&
	    recording->lines[0].printed == recording->lines[recording->line_count - 1].printed)
		note("warning: all lines were printed at once; if the command buffers its output, "
		     "the check cannot know what was promised when");
}

static char *recheck_command(const struct arguments *arguments)
{
	char *text;
	size_t size;
	FILE *stream = open_text_stream(&text, &size);

	print_shell_word(stream, program_invocation_name);
	fputs(" crash", stream);
	for (int i = 1; arguments->words[i]; i++) {
		if (g_hash_table_contains(arguments->search_only, GINT_TO_POINTER(i)))
			continue;
		fputc(' ', stream);
		print_shell_word(stream, arguments->words[i]);
	}
	fputs(" --recheck ", stream);
	print_shell_word(stream, arguments->keep_path);
	fclose(stream);
	return text;
}

static void report(const struct arguments *arguments)
{
	json_object *root = describe_crash(&arguments->crash);

	if (arguments->json) {
		print_json(stdout, root);
	} else {
		print_crash_report(root);
		json_object_put(root);
	}
}

static int command_crash(int argc, char **argv)
{
	static struct arguments arguments = {
		.crash.job = { .file_system = "ext4",
			       .check_timeout_ns = DEFAULT_CHECK_TIMEOUT_NS },
	};
	char **command = parse_arguments(argc, argv, &arguments);
	struct crash *crash = &arguments.crash;
	struct guest *guest = &crash->guest;
	FILE *log_writes;
	int keep_folder;

	check_arguments(&arguments, command);
	guest->drive_count = 1;
	guest->drives[0].profile = load_drive(&arguments.drive);
	complete_job(&crash->job, guest);
	crash->is_recheck = arguments.recheck_path;
	if (crash->is_recheck)
		load_kept(crash, arguments.recheck_path);
	keep_folder = arguments.keep_path ? open_keep_folder(arguments.keep_path) : -1;
	log_writes = arguments.log_writes_path ? reserve_output(arguments.log_writes_path) : NULL;
	/* The kernel must have the file system, but making it is part of the recording. */
	guest->file_system = crash->job.file_system;
	prepare_guest(guest);
	guest->file_system = NULL;

	if (!crash->is_recheck)
		record_in_guest(crash, command);
	take_in_recording(crash);
	if (log_writes) {
		empty_output(log_writes, arguments.log_writes_path);
		write_dm_log(log_writes, &crash->history, crash->job.sector_bytes);
		close_output(log_writes, arguments.log_writes_path);
	}
	search_in_guest(crash);
	if (crash->findings.verdict && keep_folder >= 0 &&
	    keep_failure(crash, keep_folder, arguments.keep_path)) {
		crash->image_path = g_build_filename(arguments.keep_path, KEPT_IMAGE, NULL);
		crash->recheck_command = recheck_command(&arguments);
	}
	report(&arguments);
	return has_passed(crash) ? EXIT_SUCCESS : EXIT_FAILURE;
}

DEFINE_COMMAND("crash", command_crash, "search a command's crash states for one that breaks it")
