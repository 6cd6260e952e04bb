/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The lab. A scenario is a script; a trial is one run of it in a guest, on a new
 * drive and with one value for each parameter. docs/lab.md describes the results.
 */
#ifndef CLI_LAB_LAB_H
#define CLI_LAB_LAB_H

#include "guest/guest.h"

struct parameter {
	char *name;
	struct words values;
};

struct scenario {
	char *name, *about, *script;
	struct drive_arguments drive; /* only overrides */
	struct parameter *parameters;
	size_t parameter_count;
	bool no_store, takes_command;
};

struct lab {
	struct scenario *scenario;
	struct ssd_profile **profiles;
	size_t drive_count;
	struct guest guest;
};

/* scenario.c */
/* A shipped scenario's name, or a script's path. */
struct scenario *load_scenario(const char *name);
/* Takes NAME=VALUE,... */
void choose_values(struct scenario *scenario, const char *assignment);
void list_scenarios(void);

/* trials.c */
json_object *run_trials(struct lab *lab);

/* results.c: returns false if the trial does not apply. @lines may be NULL. */
bool read_trial_results(FILE *lines, json_object *trial);

/* table.c */
struct table {
	struct words cells; /* row by row, the titles first */
	size_t column_count, label_count; /* labels come before figures */
};

struct table tabulate(json_object *results);
void print_lab_table(json_object *results);
/* @start, and then the parameters in which @trial differs from others; to be freed. */
char *trial_label(json_object *trials, json_object *trial, const char *start);
struct words list_failures(json_object *results);

/* page.c */
void write_lab_page(FILE *page, json_object *results);

#define for_each_item(item, array)    \
	for (size_t item##_index = 0; \
	     (array) && ((item) = json_object_array_get_idx(array, item##_index)); item##_index++)

static inline const char *text_of(json_object *parent, const char *name)
{
	return json_object_get_string(member(parent, name));
}

#endif
