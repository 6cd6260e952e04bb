// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "command.h"
#include "common/drives.h"
#include "compare/compare.h"
#include "report/summary.h"

enum { OPTION_REPEAT = 0x100, OPTION_PASSED_ON = 0x200, FOR_JOBS = 0x10, FOR_TRACES = 0x20 };

struct arguments {
	struct drive_arguments drive;
	struct report_options report;
	struct compared_load load;
	struct compared_drive *drives;
	const char *job_option, *trace_option; /* one that was given and suits only that kind */
	uint64_t repeat;
	bool json;
};

static const struct argp_option options[] = {
	{ "json", 'j', NULL, 0, "Print every figure and curve as JSON", 0 },
	{ "repeat", OPTION_REPEAT, "N", 0, REPEAT_HELP, 0 },
	{ "host-time", OPTION_PASSED_ON, "TIME", 0, HOST_TIME_HELP, 0 },
	{ NULL, 0, NULL, 0, "For a job file, as for sim:", 1 },
	{ "section", OPTION_PASSED_ON + FOR_JOBS, "NAME", 0, "Run only this job; may be repeated",
	  0 },
	{ "own-files", OPTION_PASSED_ON + FOR_JOBS + 1, NULL, 0,
	  "Give each job that names no file one of its own, as fio does", 0 },
	{ NULL, 0, NULL, 0, "For a trace, as for replay:", 2 },
	{ "fast", OPTION_PASSED_ON + FOR_TRACES, NULL, 0,
	  "Go as fast as each drive can, not at the recorded times", 0 },
	{ "depth", OPTION_PASSED_ON + FOR_TRACES + 1, "N", 0, "Requests in flight at most", 0 },
	{ "only", OPTION_PASSED_ON + FOR_TRACES + 2, "DEVICE", 0,
	  "Play only this device or file of the trace", 0 },
	{ "format", OPTION_PASSED_ON + FOR_TRACES + 3, "NAME", 0,
	  "The trace's format, if its content fits several", 0 },
	{ "columns", OPTION_PASSED_ON + FOR_TRACES + 4, "LIST", 0,
	  "Read any table, with these columns and units", 0 },
	{ "time-unit", OPTION_PASSED_ON + FOR_TRACES + 5, "UNIT", 0,
	  "The unit of the trace's times", 0 },
	{}
};

/* The command that is given the option judges its value. */
static error_t pass_on(struct arguments *arguments, int key, const char *text)
{
	for (size_t i = 0; i < G_N_ELEMENTS(options); i++) {
		if (options[i].key != key || !options[i].name)
			continue;
		g_ptr_array_add(arguments->load.options,
				g_strconcat("--", options[i].name, text ? "=" : "", text, NULL));
		if (key & FOR_JOBS)
			arguments->job_option = options[i].name;
		if (key & FOR_TRACES)
			arguments->trace_option = options[i].name;
		return 0;
	}
	return ARGP_ERR_UNKNOWN;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &arguments->drive;
		state->child_inputs[1] = &arguments->report;
	} else if (key == 'j') {
		arguments->json = true;
	} else if (key == OPTION_REPEAT) {
		arguments->repeat = parse_option_count("--repeat", text, REPEAT_MAX);
	} else {
		return pass_on(arguments, key, text);
	}
	return 0;
}

static const struct argp_child children[] = { DRIVE_ARGP_CHILD,
					      { &report_argp, 0, REPORT_HELP, 3 },
					      {} };

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "JOB.fio DRIVE...\nTRACE DRIVE...",
	.doc = "Simulate one load on several drives, and say which serves it best.\v"
	       "Example:\n"
	       "  ssdemu compare examples/fsync.fio samsung-960-evo-500gb samsung-983-zet-480gb --html page.html",
	.children = children,
};

static void parse_arguments(struct arguments *arguments, int argc, char **argv)
{
	argp_parse(&argp, argc, argv, 0, NULL, arguments);
	if (arguments->drive.operand_count < 2)
		refuse("compare takes a JOB.fio or a TRACE, and then DRIVE...; see 'ssdemu compare --help'");
	check_simulation_gate(&arguments->report.gate);
}

static void check_load(struct arguments *arguments)
{
	struct compared_load *load = &arguments->load;
	g_autofree char *first_cpu = NULL;
	const char *misfit;

	load->path = arguments->drive.operands[0];
	if (!g_file_test(load->path, G_FILE_TEST_EXISTS))
		for (size_t i = 0; ssd_catalogue_name(i); i++)
			if (!strcmp(load->path, ssd_catalogue_name(i)))
				refuse("compare takes the job file or trace first, and then the drives");
	first_cpu = g_strconcat(load->path, ".blktrace.0", NULL);
	/* Such a name stands for a recording's files, which replay finds. */
	if (g_file_test(load->path, G_FILE_TEST_EXISTS) ||
	    !g_file_test(first_cpu, G_FILE_TEST_EXISTS))
		open_load(load);
	misfit = load->is_job ? arguments->trace_option : arguments->job_option;
	if (misfit)
		refuse("--%s does not apply, as %s is a %s", misfit, load->path,
		       load->is_job ? "job file" : "trace");
}

/* Loading the profile here refuses a bad one before any trial has taken time. */
static struct compared_drive take_drive(const struct drive_arguments *arguments, size_t index)
{
	size_t count = arguments->operand_count - 1;
	struct compared_drive drive = { arguments->operands[index + 1],
					overrides_for(arguments, index, count) };
	g_autofree struct ssd_profile *profile = load_profile(drive.operand, &drive.own);

	if (!profile->from_catalogue && !g_file_test(drive.operand, G_FILE_TEST_IS_REGULAR))
		refuse("%s: each trial reads the profile, so it must be a plain file",
		       drive.operand);
	name_after_overrides(profile, arguments, index, count);
	drive.name = g_strdup(profile->name);
	drive.first_seed = profile->settings.seed;
	return drive;
}

static void take_drives(struct arguments *arguments)
{
	size_t count = arguments->drive.operand_count - 1;
	struct compared_drive *drives = arguments->drives = allocate(count, sizeof(*drives));

	for (size_t i = 0; i < count; i++) {
		drives[i] = take_drive(&arguments->drive, i);
		for (size_t earlier = 0; earlier < i; earlier++)
			if (!strcmp(drives[i].name, drives[earlier].name))
				refuse("%s is named twice; --repeat runs a drive several times",
				       drives[i].name);
	}
}

/* The drives' options follow the load's. */
static GPtrArray *list_options(const struct arguments *arguments)
{
	GPtrArray *list = new_texts();
	const char *option;

	for_each_pointer(option, arguments->load.options)
		g_ptr_array_add(list, g_strdup(option));
	for (size_t i = 0; i < arguments->drive.override_count; i++)
		g_ptr_array_add(list, option_for(&arguments->drive.overrides[i]));
	return list;
}

static int report_on(json_object *trials, const struct arguments *arguments)
{
	const struct compared_load *load = &arguments->load;
	g_autofree char *title = g_strconcat("ssdemu compare ", load->path, NULL);
	g_autoptr(GPtrArray) given_options = list_options(arguments);
	g_autoptr(GString) method = g_string_new("Simulated by ssdemu " SSDEMU_VERSION);
	struct report report = { title, .ranked_by = simulation_ranked_by, .sideways = true };
	json_object *results = json_object_new_object(), *given;
	const char *option;
	int status;

	put_text(results, "version", SSDEMU_VERSION);
	put_text(results, load->is_job ? "job" : "trace", load->path);
	given = put_array(results, "options");
	for_each_pointer(option, given_options) {
		put_text(given, NULL, option);
		g_string_append_printf(method, "%s %s", option_index ? "" : ", with", option);
	}
	report.method =
		g_string_append(method,
				". Latencies include the host's time. A MB is a million bytes.")
			->str;
	json_object_object_add(results, "trials", trials);

	begin_report(&report, results, trials, &arguments->report);
	if (arguments->json)
		print_json(stdout, json_object_get(results));
	else
		print_report(&report);
	status = end_report(&report, &arguments->report);
	json_object_put(results);
	return status;
}

static int command_compare(int argc, char **argv)
{
	static struct arguments arguments = { .repeat = 1 };

	arguments.load.options = new_texts();
	parse_arguments(&arguments, argc, argv);
	check_load(&arguments);
	take_drives(&arguments);
	reserve_report_files(&arguments.report);
	return report_on(run_load_on(&arguments.load, arguments.drives,
				     arguments.drive.operand_count - 1, arguments.repeat),
			 &arguments);
}

DEFINE_COMMAND("compare", command_compare, "simulate one load on several drives, and rank them")
