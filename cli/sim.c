// SPDX-License-Identifier: GPL-2.0-or-later
#include "command.h"
#include "common/files.h"
#include "sim/job_file.h"
#include "sim/runner.h"
#include "sim/simulation.h"

static const struct argp argp = {
	.options = simulation_options,
	.parser = parse_simulation_option,
	.args_doc = "DRIVE JOB.fio",
	.doc = "Simulate a fio job file on a drive, in virtual time.\v"
	       "Example:\n"
	       "  ssdemu sim samsung-960-evo-500gb examples/cache-cliff.fio --log cliff.csv",
	.children = drive_argp_children,
};

static int command_sim(int argc, char **argv)
{
	static struct simulation simulation;
	const struct drive_arguments *drive = &simulation.drive_arguments;
	struct workload workload;
	struct ssd_error error;
	size_t size;
	char *text;

	argp_parse(&argp, argc, argv, 0, NULL, &simulation);
	if (drive->operand_count != 2)
		refuse("sim takes a DRIVE and a JOB.fio; see 'ssdemu sim --help'");
	simulation.profile = load_profile(drive->operands[0], drive);
	text = read_file(drive->operands[1], JOB_FILE_MAX_BYTES, "a job file", &size);
	if (!parse_job_file(&workload, drive->operands[1], text, size,
			    &simulation.profile->settings, &error))
		refuse("%s", error.text);
	free(text);
	for (size_t i = 0; i < workload.warning_count; i++)
		note("warning: %s", workload.warnings[i]);

	begin_simulation(&simulation);
	simulation.results = run_workload(&simulation.host, &workload);
	end_simulation(&simulation);
	free_workload(&workload);
	return EXIT_SUCCESS;
}

DEFINE_COMMAND("sim", command_sim, "simulate a fio job file on a drive")
