/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What the simulator does with each of fio's options. */
#ifndef CLI_SIM_JOB_OPTIONS_H
#define CLI_SIM_JOB_OPTIONS_H

#include "job.h"

enum option_outcome {
	OPTION_IRRELEVANT, /* of no concern to a drive */
	OPTION_TAKEN,
	OPTION_LEFT_OUT, /* the job runs, but not quite as under fio */
	OPTION_REFUSED,
};

bool is_irrelevant_option(const char *name);
void set_job_defaults(struct job *job);
/* If the option is left out or refused, @error says why. */
enum option_outcome apply_job_option(struct job *job, const char *name, char *text,
				     struct ssd_error *error);

#endif
