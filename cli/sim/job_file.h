/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Reads a fio job file. */
#ifndef CLI_SIM_JOB_FILE_H
#define CLI_SIM_JOB_FILE_H

#include "job.h"

#define JOB_FILE_MAX_BYTES (1 << 20)

struct job_file {
	const char *path;
	const void *text;
	size_t size;
	bool may_include; /* other files, from beside @path */
	char *const *sections; /* if there are any, other jobs are left out */
	size_t section_count;
};

/* Also checks that the jobs fit the drive. On failure there is nothing to free. */
bool read_job_file(struct workload *workload, const struct job_file *file,
		   const struct ssd_settings *drive, struct ssd_error *error);
/* The same, for all the jobs of a text that includes no other. */
bool parse_job_file(struct workload *workload, const char *path, const void *text, size_t size,
		    const struct ssd_settings *drive, struct ssd_error *error);

#endif
