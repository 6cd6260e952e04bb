// SPDX-License-Identifier: GPL-2.0-or-later
#include "command.h"
#include "common/drives.h"
#include "common/json.h"

struct arguments {
	struct drive_arguments drive;
	bool json;
};

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_INIT)
		state->child_inputs[0] = &arguments->drive;
	else if (key == 'j')
		arguments->json = true;
	else
		return ARGP_ERR_UNKNOWN;
	return 0;
}

static const struct argp argp = {
	.options = json_options,
	.parser = parse_option,
	.args_doc = "FILE...",
	.doc = "Check profiles. A bad one is named with its line and the cause, and the exit "
	       "status is 2.\vExample:\n  ssdemu check mine.drive",
	.children = drive_argp_children,
};

static int command_check(int argc, char **argv)
{
	static struct arguments arguments;
	json_object *json;

	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	if (!arguments.drive.operand_count)
		refuse("check needs a profile's FILE");
	json = arguments.json ? json_object_new_array() : NULL;
	for (size_t i = 0; i < arguments.drive.operand_count; i++) {
		struct ssd_profile *profile = load_profile(arguments.drive.operands[i],
							   &arguments.drive);

		if (json) {
			json_object *entry = put_object(json, NULL);

			put_text(entry, "name", profile->name);
			put_count(entry, "size_bytes", profile->settings.size_bytes);
			put_count(entry, "model_memory_bytes", ssd_drive_size(profile));
		} else {
			printf("%s: ok\n", profile->name);
		}
		free(profile);
	}
	if (json)
		print_json(stdout, json);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("check", command_check, "check a profile")
