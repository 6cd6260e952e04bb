// SPDX-License-Identifier: GPL-2.0-or-later
#include <argp.h>

#include "command.h"
#include "common/drives.h"
#include "common/evidence.h"
#include "common/json.h"

static const struct argp argp = {
	.options = json_options,
	.parser = parse_json_option,
	.doc = "List the drives of the catalogue.\v"
	       "The last columns count a drive's figures: taken from a source, fitted so that a "
	       "source's result comes out, or estimated.\n\n"
	       "Example:\n  ssdemu list --json",
};

/* Prints a row of the table, or adds to @json if there is one. */
static void list_drive(const char *name, json_object *json)
{
	struct ssd_profile *profile = load_profile(name, NULL);
	const struct ssd_settings *settings = &profile->settings;
	struct evidence_count count = count_evidence(profile);
	char interface[SSD_VALUE_MAX], cell[SSD_VALUE_MAX];

	ssd_format_value(settings, ssd_find_key("interface"), interface);
	ssd_format_value(settings, ssd_find_key("cell"), cell);
	if (json) {
		json_object *drive = put_object(json, NULL);

		put_text(drive, "name", name);
		put_text(drive, "description", settings->description);
		put_count(drive, "capacity_bytes", settings->capacity_bytes);
		put_text(drive, "interface", interface);
		put_text(drive, "cell", cell);
		put_count(drive, "sourced", count.sourced);
		put_count(drive, "fitted", count.fitted);
		put_count(drive, "estimated", count.estimated);
		put_behaviour_evidence(drive, profile);
	} else {
		printf("%-31s %5.0f GB  %-12s %-6s %7u %6u %9u\n", name,
		       (double)settings->capacity_bytes / 1e9, interface, cell, count.sourced,
		       count.fitted, count.estimated);
	}
	free(profile);
}

static int command_list(int argc, char **argv)
{
	json_object *json = NULL;
	bool wants_json = false;

	argp_parse(&argp, argc, argv, 0, NULL, &wants_json);
	if (wants_json)
		json = json_object_new_array();
	else
		printf("%-31s %8s  %-12s %-6s %7s %6s %9s\n", "NAME", "CAPACITY", "INTERFACE",
		       "CELL", "SOURCED", "FITTED", "ESTIMATED");
	for (size_t i = 0; ssd_catalogue_name(i); i++)
		list_drive(ssd_catalogue_name(i), json);
	if (json)
		print_json(stdout, json);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("list", command_list, "list the drives of the catalogue")
