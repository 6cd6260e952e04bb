// SPDX-License-Identifier: GPL-2.0-or-later
/* The trials as a table: the drive, the parameters that vary, and the figures. */
#include <math.h>
#include <string.h>

#include "lab.h"

static bool varies(json_object *trials, const char *name, const char *value)
{
	json_object *trial;

	for_each_item(trial, trials)
		if (strcmp(text_of(member(trial, "parameters"), name), value) != 0)
			return true;
	return false;
}

static void add_parameter_titles(struct words *titles, json_object *trials)
{
	json_object *parameters = member(json_object_array_get_idx(trials, 0), "parameters");

	json_object_object_foreach(parameters, name, value)
		if (varies(trials, name, json_object_get_string(value)))
			add_words(titles, name);
}

static void add_figure_titles(struct words *titles, json_object *trials)
{
	json_object *seen = json_object_new_object(), *trial;

	for_each_item(trial, trials) {
		json_object_object_foreach(member(trial, "figures"), name, value) {
			if (value && !member(seen, name))
				add_words(titles, name);
			put_bool(seen, name, true);
		}
	}
	json_object_put(seen);
}

static void add_figure(struct words *cells, json_object *figure)
{
	double value = json_object_get_double(figure), size = fabs(value);
	int decimals = value == round(value) || size >= 100 ? 0 :
		       size >= 10			    ? 1 :
		       size >= 1			    ? 2 :
							      3;

	if (figure)
		add_word(cells, "%.*f", decimals, value);
	else
		add_words(cells, "-");
}

static void add_row(struct table *table, json_object *trial)
{
	add_words(&table->cells, text_of(trial, "drive"));
	for (size_t i = 1; i < table->column_count; i++) {
		const char *title = table->cells.items[i];

		if (i < table->label_count)
			add_words(&table->cells, text_of(member(trial, "parameters"), title));
		else
			add_figure(&table->cells, member(member(trial, "figures"), title));
	}
}

struct table tabulate(json_object *results)
{
	json_object *trials = member(results, "trials"), *trial;
	struct table table = {};

	add_words(&table.cells, "drive");
	add_parameter_titles(&table.cells, trials);
	table.label_count = table.cells.count;
	add_figure_titles(&table.cells, trials);
	table.column_count = table.cells.count;
	for_each_item(trial, trials)
		add_row(&table, trial);
	return table;
}

char *trial_label(json_object *trials, json_object *trial, const char *start)
{
	char *label = format_text("%s", start);

	json_object_object_foreach(member(trial, "parameters"), name, value) {
		char *before = label;

		if (!varies(trials, name, json_object_get_string(value)))
			continue;
		label = format_text("%s, %s %s", before, name, json_object_get_string(value));
		free(before);
	}
	return label;
}

void print_lab_table(json_object *results)
{
	struct table table = tabulate(results);
	int *widths = allocate(table.column_count, sizeof(*widths));

	for (size_t i = 0; i < table.cells.count; i++)
		widths[i % table.column_count] = MAX(widths[i % table.column_count],
						     (int)strlen(table.cells.items[i]));
	for (size_t i = 0; i < table.cells.count; i++) {
		size_t column = i % table.column_count;
		char *cell = printable_text(table.cells.items[i]);

		printf("%*s%s", column < table.label_count ? -widths[column] : widths[column], cell,
		       column + 1 < table.column_count ? "  " : "\n");
		free(cell);
	}
	free(widths);
	free_words(&table.cells);
}

struct words list_failures(json_object *results)
{
	json_object *trials = member(results, "trials"), *trial, *failure;
	struct words failures = {};

	for_each_item(trial, trials) {
		char *label = trial_label(trials, trial, text_of(trial, "drive"));

		for_each_item(failure, member(trial, "failures"))
			add_word(&failures, "%s: %s", label, json_object_get_string(failure));
		free(label);
	}
	return failures;
}
