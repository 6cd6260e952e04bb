// SPDX-License-Identifier: GPL-2.0-or-later
#include <string.h>

#include "command.h"
#include "common/files.h"
#include "common/gnuplot.h"
#include "lab/lab.h"

enum { OPTION_LIST = 0x100, OPTION_WITH, OPTION_FS, OPTION_CHECK, OPTION_HTML };

struct arguments {
	struct drive_arguments drive;
	struct lab lab;
	struct words choices;
	const char *check, *html_path;
	bool list, json;
};

static const struct argp_option options[] = {
	{ "list", OPTION_LIST, NULL, 0, "List the scenarios and their parameters", 0 },
	{ "with", OPTION_WITH, "NAME=VALUE,...", 0,
	  "Try these values of a parameter; may be repeated", 0 },
	{ "fs", OPTION_FS, "TYPE,...", 0, "Short for --with fs=TYPE,...", 0 },
	{ "check", OPTION_CHECK, "SHELL-TEXT", 0,
	  "For power-cut: run this after each cut, with COMMAND's output as its input", 0 },
	{ "json", 'j', NULL, 0, "Print every figure and curve as JSON", 0 },
	{ "html", OPTION_HTML, "FILE", 0, "Write a page of charts; this needs gnuplot", 0 },
	{}
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_INIT) {
		state->child_inputs[0] = &arguments->lab.guest;
		state->child_inputs[1] = &arguments->drive;
	} else if (key == OPTION_LIST) {
		arguments->list = true;
	} else if (key == OPTION_WITH || key == OPTION_FS) {
		add_word(&arguments->choices, "%s%s", key == OPTION_FS ? "fs=" : "", text);
	} else if (key == OPTION_CHECK) {
		arguments->check = text;
	} else if (key == 'j') {
		arguments->json = true;
	} else if (key == OPTION_HTML) {
		arguments->html_path = text;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "SCENARIO DRIVE... [-- COMMAND...]\n--list",
	.doc = "Put real file systems through a scenario on each drive, in a throwaway guest.\v"
	       "SCENARIO is trim-stall, power-cut, cache-cliff, throttle, fsync, files, or the "
	       "path of a script like theirs.\n\n"
	       "Examples:\n"
	       "  ssdemu lab trim-stall smartbuy-puls-512gb --fs ext4 --html stall.html\n"
	       "  ssdemu lab power-cut samsung-960-evo-500gb --check ./verify -- ./work",
	.children = guest_argp_children,
};

/* The user's overrides come after the scenario's, and so win. */
static void load_drives(struct lab *lab, const struct drive_arguments *arguments)
{
	struct drive_arguments *overrides = &lab->scenario->drive;

	for (size_t i = 0; i < arguments->override_count; i++)
		add_override(overrides, arguments->overrides[i].key, arguments->overrides[i].value);
	lab->drive_count = arguments->operand_count - 1;
	lab->profiles = allocate(lab->drive_count, sizeof(struct ssd_profile *));
	for (size_t i = 0; i < lab->drive_count; i++)
		lab->profiles[i] = load_guest_profile(&lab->guest, arguments->operands[i + 1],
						      overrides);
}

static void set_command(struct lab *lab, char **command, const char *check)
{
	struct guest *guest = &lab->guest;
	struct words words = {};

	if ((command || check) && !lab->scenario->takes_command)
		refuse("%s takes neither a COMMAND nor --check", lab->scenario->name);
	if (command && !*command)
		refuse("no COMMAND follows --");
	add_words(&words, "bash", "/run/ssdemu/trials.sh");
	if (command)
		add_word_list(&words, (const char *const *)command);
	guest->command = words.items;
	add_word(&guest->environment, "SSDEMU_CHECK=%s", check ?: "");
	add_word(&guest->environment, "SSDEMU_MOUNT_OPTIONS=%s", guest->mount_options ?: "");
}

/* Returns the exit status. */
static int report(json_object *results, bool json)
{
	struct words failures = list_failures(results);
	int status = failures.count ? EXIT_FAILURE : EXIT_SUCCESS;

	if (json)
		print_json(stdout, json_object_get(results));
	else
		print_lab_table(results);
	fflush(stdout);
	for (size_t i = 0; i < failures.count; i++)
		note("%s", failures.items[i]);
	free_words(&failures);
	return status;
}

static int command_lab(int argc, char **argv)
{
	static struct arguments arguments;
	char **command = parse_up_to_command(&argp, argc, argv, &arguments);
	struct lab *lab = &arguments.lab;
	json_object *results;
	FILE *page = NULL;
	int status;

	if (arguments.list) {
		list_scenarios();
		return EXIT_SUCCESS;
	}
	if (arguments.drive.operand_count < 2)
		refuse("lab takes SCENARIO DRIVE...; 'ssdemu lab --list' names the scenarios");
	lab->scenario = load_scenario(arguments.drive.operands[0]);
	for (size_t i = 0; i < arguments.choices.count; i++)
		choose_values(lab->scenario, arguments.choices.items[i]);
	lab->guest.no_store = lab->scenario->no_store;
	set_command(lab, command, arguments.check);
	load_drives(lab, &arguments.drive);
	prepare_guest(&lab->guest);
	if (arguments.html_path) {
		check_gnuplot();
		page = reserve_output(arguments.html_path);
	}

	results = run_trials(lab);
	if (!json_object_array_length(member(results, "trials")))
		refuse("no trial of %s applies with these parameters", lab->scenario->name);
	status = report(results, arguments.json);
	if (page) {
		empty_output(page, arguments.html_path);
		write_lab_page(page, results);
		close_output(page, arguments.html_path);
	}
	json_object_put(results);
	return status;
}

DEFINE_COMMAND("lab", command_lab, "try file systems against TRIM stalls, power cuts and more")
