// SPDX-License-Identifier: GPL-2.0-or-later
/* A scenario's script, and what the comments at its head declare. */
#include <dirent.h>
#include <fnmatch.h>
#include <string.h>
#include <unistd.h>

#include "common/assets.h"
#include "common/files.h"
#include "lab.h"

#define SCENARIO_FOLDER "examples/lab"
#define SCRIPT_MAX_BYTES 65536

static struct parameter *find_parameter(struct scenario *scenario, const char *assignment)
{
	size_t length = variable_name_length(assignment);

	for (size_t i = 0; i < scenario->parameter_count; i++)
		if (strlen(scenario->parameters[i].name) == length &&
		    !strncmp(scenario->parameters[i].name, assignment, length))
			return &scenario->parameters[i];
	return NULL;
}

/* Returns false unless @assignment is NAME=VALUE,... */
static bool split_values(const char *assignment, struct words *values)
{
	const char *at = assignment + variable_name_length(assignment);

	if (at == assignment || *at != '=')
		return false;
	while (*at++) {
		size_t length = strcspn(at, ",");

		if (!length)
			return false;
		add_word(values, "%.*s", (int)length, at);
		at += length;
	}
	return true;
}

void choose_values(struct scenario *scenario, const char *assignment)
{
	struct parameter *parameter = find_parameter(scenario, assignment);
	struct words values = {};

	if (!split_values(assignment, &values))
		refuse("--with takes NAME=VALUE,..., not '%s'", assignment);
	if (!parameter)
		refuse("%s has no parameter '%.*s'; 'ssdemu lab --list' names them", scenario->name,
		       (int)variable_name_length(assignment), assignment);
	free_words(&parameter->values);
	parameter->values = values;
}

static bool declare_parameter(struct scenario *scenario, const char *assignment)
{
	struct parameter parameter = {};

	if (find_parameter(scenario, assignment) || !split_values(assignment, &parameter.values))
		return false;
	parameter.name = format_text("%.*s", (int)variable_name_length(assignment), assignment);
	scenario->parameters = grow(scenario->parameters, scenario->parameter_count,
				    sizeof(parameter));
	scenario->parameters[scenario->parameter_count++] = parameter;
	return true;
}

static bool declare_override(struct scenario *scenario, char *assignment)
{
	char *equals = strchr(assignment, '=');

	if (!equals)
		return false;
	*equals = '\0';
	add_override(&scenario->drive, format_text("%s", ssd_strip(assignment)),
		     format_text("%s", ssd_strip(equals + 1)));
	return true;
}

/* Returns what was expected, if the declaration is bad. Any other comment is just that. */
static const char *declare(struct scenario *scenario, const char *key, char *value)
{
	if (!strcmp(key, "about")) {
		scenario->about = printable_text(value);
	} else if (!strcmp(key, "with")) {
		return declare_parameter(scenario, value) ? NULL : "a new NAME=VALUE,...";
	} else if (!strcmp(key, "set")) {
		return declare_override(scenario, value) ? NULL : "KEY=VALUE";
	} else if (!strcmp(key, "store")) {
		scenario->no_store = true;
		return strcmp(value, "none") ? "none" : NULL;
	} else if (!strcmp(key, "command")) {
		scenario->takes_command = true;
	}
	return NULL;
}

static void read_head(struct scenario *scenario, const char *path, size_t size)
{
	struct ssd_lines lines;
	char *line;

	ssd_lines_init(&lines, scenario->script, size);
	while ((line = ssd_lines_next(&lines)) && *line == '#') {
		char *colon = strchr(line, ':');
		const char *expected;

		if (!colon)
			continue;
		*colon = '\0';
		expected = declare(scenario, ssd_strip(line + 1), ssd_strip(colon + 1));
		if (expected)
			refuse("%s:%u: expected %s", path, lines.number, expected);
	}
	if (!scenario->about)
		refuse("%s: a scenario starts with comments, one of them '# about: TEXT'", path);
}

static struct scenario *read_scenario(const char *path)
{
	struct scenario *scenario = allocate(1, sizeof(*scenario));
	const char *name = basename(path);
	size_t size;

	scenario->name = format_text("%.*s", (int)strcspn(name, "."), name);
	scenario->script = read_file(path, SCRIPT_MAX_BYTES, "a scenario", &size);
	if (strlen(scenario->script) != size || strstr(scenario->script, "\r\n"))
		refuse("%s: a shell needs plain text whose lines end in a line feed alone", path);
	read_head(scenario, path, size);
	return scenario;
}

/* NULL past the last. */
static const char *shipped_name_at(size_t index)
{
	static struct words names;

	if (!names.count) {
		char *folder = find_source(SCENARIO_FOLDER);
		struct dirent **entries;
		int count = scandir(folder, &entries, NULL, alphasort);

		for (int i = 0; i < count; i++)
			if (!fnmatch("*.sh", entries[i]->d_name, FNM_PERIOD))
				add_word(&names, "%.*s", (int)strlen(entries[i]->d_name) - 3,
					 entries[i]->d_name);
		if (!names.count)
			fail("there is no scenario in %s", folder);
		free(folder);
	}
	return index < names.count ? names.items[index] : NULL;
}

struct scenario *load_scenario(const char *name)
{
	struct scenario *scenario;
	char *folder, *path;

	if (strpbrk(name, "/."))
		return read_scenario(name);
	folder = find_source(SCENARIO_FOLDER);
	path = format_text("%s/%s.sh", folder, name);
	if (access(path, F_OK))
		refuse("unknown scenario '%s'; did you mean %s?", name,
		       ssd_nearest(name, shipped_name_at));
	scenario = read_scenario(path);
	free(path);
	free(folder);
	return scenario;
}

static void print_parameter(const struct parameter *parameter)
{
	printf("%-14s--with %s", "", parameter->name);
	for (size_t i = 0; i < parameter->values.count; i++)
		printf("%c%s", i ? ',' : '=', parameter->values.items[i]);
	putchar('\n');
}

void list_scenarios(void)
{
	char *folder = find_source(SCENARIO_FOLDER);

	for (size_t i = 0; shipped_name_at(i); i++) {
		const struct scenario *scenario = load_scenario(shipped_name_at(i));

		printf("%-13s %s\n", scenario->name, scenario->about);
		for (size_t j = 0; j < scenario->parameter_count; j++)
			print_parameter(&scenario->parameters[j]);
	}
	printf("\nThe scripts are in %s\n", folder);
	free(folder);
}
