// SPDX-License-Identifier: GPL-2.0-or-later
#include <fnmatch.h>
#include <string.h>

#include "command.h"
#include "common/drives.h"
#include "common/files.h"
#include "fit/fit.h"

enum { OPTION_SET = 0x100, OPTION_HOST_TIME };

struct arguments {
	struct fit fit;
	const char *output;
	bool json;
	char **paths;
	size_t path_count;
};

static const struct argp_option options[] = {
	{ "output", 'o', "FILE.drive", 0, "Where to write the profile", 0 },
	{ "set", OPTION_SET, "KEY=VALUE", 0, "Fix a key that you know; may be repeated", 0 },
	{ "host-time", OPTION_HOST_TIME, "TIME", 0, HOST_TIME_HELP, 0 },
	{ "json", 'j', NULL, 0, "Print the report as JSON", 0 },
	{}
};

static void fix_key(struct fit *fit, char *assignment)
{
	struct override override = split_assignment(assignment);
	const struct ssd_key *key = ssd_find_key(override.key);
	struct ssd_error error;

	if (key && !strcmp(key->section, "setup"))
		refuse("--set: %s is of a run, not of a drive; give it to the command that uses the profile",
		       key->name);
	if (!ssd_profile_set(&fit->profile, override.key, override.value, &error))
		refuse("%s", error.text);
	fit->fixed[key - ssd_keys] = true;
}

static error_t parse_option(int key, char *text, struct argp_state *state)
{
	struct arguments *arguments = state->input;

	if (key == ARGP_KEY_ARGS) {
		arguments->paths = state->argv + state->next;
		arguments->path_count = state->argc - state->next;
	} else if (key == 'o') {
		arguments->output = text;
	} else if (key == OPTION_SET) {
		fix_key(&arguments->fit, text);
	} else if (key == OPTION_HOST_TIME) {
		arguments->fit.host_time_ns = parse_host_time(text);
	} else if (key == 'j') {
		arguments->json = true;
	} else {
		return ARGP_ERR_UNKNOWN;
	}
	return 0;
}

static const struct argp argp = {
	.options = options,
	.parser = parse_option,
	.args_doc = "FILE... -o FILE.drive",
	.doc = "Make a profile from measurements of a drive: fio's JSON results, its bandwidth logs "
	       "(NAME_bw.N.log), and the output of smartctl -j.\v"
	       "Example:\n"
	       "  examples/fit/measure.sh /mnt/ssd results\n"
	       "  ssdemu fit results/* -o mine.drive",
};

static bool is_log(const char *path)
{
	return !fnmatch("*.log", path, FNM_CASEFOLD) &&
	       (strcasestr(path, "_bw.") || strcasestr(path, "lat.") || strcasestr(path, "_iops."));
}

static void read_json(struct fit *fit, const char *path, json_object *files)
{
	struct ssd_error error;
	size_t size;
	char *text = read_file(path, DOCUMENTS_MAX_BYTES, "a file of results", &size);
	json_object *file = parse_documents(path, text, size, &error);

	if (!file)
		refuse("%s", error.text);
	json_object_array_add(files, file);
	if (!read_documents(fit, file, &error))
		refuse("%s: %s", path, error.text);
	free(text);
}

static void read_log(struct fit *fit, const char *path)
{
	struct load *load = owner_of_log(fit, path);
	FILE *file = open_input(path);
	struct ssd_error error;

	if (!load)
		add_word(&fit->left_out,
			 "%s: it is not the bandwidth log of exactly one job that is used", path);
	else if (!add_log(load, path, file, &error))
		refuse("%s", error.text);
	else if (!load->curve->end_s)
		add_word(&fit->left_out, "%s: it holds no writes", path);
	fclose(file);
}

static void read_inputs(struct fit *fit, char **paths, size_t count)
{
	json_object *files = json_object_new_array();

	for (size_t i = 0; i < count; i++)
		if (!is_log(paths[i]))
			read_json(fit, paths[i], files);
	settle_loads(fit);
	json_object_put(files);
	for (size_t i = 0; !fit->load_count && i < fit->left_out.count; i++)
		note("left out: %s", fit->left_out.items[i]);
	if (!fit->load_count)
		refuse("the files hold no job of fio's that a profile can be fitted to");
	for (size_t i = 0; i < count; i++)
		if (is_log(paths[i]))
			read_log(fit, paths[i]);
}

static void write_profile(const struct fit *fit, const char *path)
{
	size_t size;
	char *text;
	FILE *stream = open_text_stream(&text, &size);

	print_profile(stream, finished(&fit->profile));
	fclose(stream);
	replace_file(path, text, size);
	free(text);
}

static int command_fit(int argc, char **argv)
{
	static struct arguments arguments;
	struct fit *fit = &arguments.fit;
	struct ssd_error error;

	begin_fit(fit, "--set");
	argp_parse(&argp, argc, argv, 0, NULL, &arguments);
	if (!arguments.path_count || !arguments.output)
		refuse("fit takes fio's results and -o FILE.drive; see 'ssdemu fit --help'");
	read_inputs(fit, arguments.paths, arguments.path_count);
	check_replaceable(arguments.output);
	if (!start_profile(fit, &error))
		refuse("%s", error.text);
	search_profile(fit);
	write_profile(fit, arguments.output);
	report_fit(fit, arguments.json);
	free_fit(fit);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("fit", command_fit, "make a profile from fio's measurements of a drive")
