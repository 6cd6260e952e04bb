// SPDX-License-Identifier: GPL-2.0-or-later
/* Runs a scenario's trials, as many to a guest as it takes drives. */
#include <string.h>

#include "common/files.h"
#include "lab.h"

#define TRIALS_MAX 4096

static size_t count_trials(const struct lab *lab)
{
	size_t count = lab->drive_count;

	for (size_t i = 0; i < lab->scenario->parameter_count; i++) {
		count *= lab->scenario->parameters[i].values.count;
		if (count > TRIALS_MAX)
			refuse("that would be over %d trials", TRIALS_MAX);
	}
	return count;
}

/* Trials are numbered like digits: the drive, then the parameters in their order. */
static const char *value_in(const struct scenario *scenario, size_t parameter, size_t number)
{
	const struct words *values = &scenario->parameters[parameter].values;

	for (size_t i = parameter + 1; i < scenario->parameter_count; i++)
		number /= scenario->parameters[i].values.count;
	return values->items[number % values->count];
}

static struct ssd_profile *profile_in(const struct lab *lab, size_t number)
{
	return lab->profiles[number / (count_trials(lab) / lab->drive_count)];
}

static json_object *describe_trial(const struct lab *lab, size_t number)
{
	const struct scenario *scenario = lab->scenario;
	json_object *trial = json_object_new_object(), *parameters;

	put_text(trial, "drive", profile_in(lab, number)->name);
	put_count(trial, "seed", profile_in(lab, number)->settings.seed);
	parameters = put_object(trial, "parameters");
	for (size_t i = 0; i < scenario->parameter_count; i++)
		put_text(parameters, scenario->parameters[i].name, value_in(scenario, i, number));
	return trial;
}

/* A call of the function in scripts/guest/trials.sh. */
static void print_trial(FILE *stream, const struct lab *lab, size_t number)
{
	const struct scenario *scenario = lab->scenario;
	const struct ssd_profile *profile = profile_in(lab, number);

	fprintf(stream, "trial %zu/%zu ", number + 1, count_trials(lab));
	print_shell_word(stream, profile->name);
	fprintf(stream, " %" PRIu64, profile->settings.seed);
	for (size_t i = 0; i < scenario->parameter_count; i++) {
		fprintf(stream, " %s=", scenario->parameters[i].name);
		print_shell_word(stream, value_in(scenario, i, number));
	}
	fputc('\n', stream);
}

static void write_plan(const struct lab *lab, size_t first)
{
	const char *path = shared_path(&lab->guest, "exchange/plan");
	FILE *stream = create_shared(path);

	for (size_t i = 0; i < lab->guest.drive_count; i++)
		print_trial(stream, lab, first + i);
	close_output(stream, path);
	path = shared_path(&lab->guest, "exchange/scenario");
	stream = create_shared(path);
	fputs(lab->scenario->script, stream);
	close_output(stream, path);
}

static void collect_trial(const struct lab *lab, size_t first, size_t index, json_object *trials)
{
	FILE *lines = open_shared(shared_path(&lab->guest, "exchange/%zu.results", index));
	json_object *trial = describe_trial(lab, first + index);

	if (read_trial_results(lines, trial))
		json_object_array_add(trials, trial);
	else
		json_object_put(trial);
	if (lines)
		fclose(lines);
}

json_object *run_trials(struct lab *lab)
{
	json_object *results = json_object_new_object(), *trials = json_object_new_array();
	size_t count = count_trials(lab);
	struct guest *guest = &lab->guest;

	put_text(results, "scenario", lab->scenario->name);
	put_text(results, "about", lab->scenario->about);
	for (size_t first = 0; first < count; first += guest->drive_count) {
		guest->drive_count = MIN(count - first, GUEST_DRIVES_MAX);
		for (size_t i = 0; i < guest->drive_count; i++)
			guest->drives[i].profile = profile_in(lab, first + i);
		create_shared_folder(guest);
		write_plan(lab, first);
		run_guest(guest);
		put_guest(results, guest);
		for (size_t i = 0; i < guest->drive_count; i++)
			collect_trial(lab, first, i, trials);
		remove_shared_folder();
	}
	json_object_object_add(results, "trials", trials);
	return results;
}
