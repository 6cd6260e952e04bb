// SPDX-License-Identifier: GPL-2.0-or-later
#include "job.h"

uint64_t extent_bytes(struct extent extent, uint64_t whole_bytes)
{
	return extent.bytes + (uint64_t)((double)whole_bytes * extent.percent / 100);
}

uint64_t job_smallest_block_bytes(const struct job *job)
{
	uint64_t bytes = UINT64_MAX;

	for (int op = 0; op < DIRECTIONS; op++)
		if (job_does(job, op))
			bytes = MIN(bytes, job->bs[op].min_bytes);
	return bytes;
}

struct ssd_range job_region(const struct job *job, uint64_t copy, uint64_t drive_bytes)
{
	uint64_t increment_bytes = MIN(extent_bytes(job->offset_increment, drive_bytes),
				       drive_bytes);
	uint64_t offset_bytes = extent_bytes(job->offset, drive_bytes) + copy * increment_bytes;
	uint64_t size_bytes = extent_bytes(job->size, drive_bytes);
	uint64_t files_bytes = MIN(extent_bytes(job->filesize, drive_bytes), drive_bytes) *
			       job->nrfiles;

	if (job->offset.percent > 0 || job->offset_increment.percent > 0)
		offset_bytes = roundup(offset_bytes,
				       job->offset_align ?: job_smallest_block_bytes(job));
	offset_bytes = MIN(offset_bytes, drive_bytes);
	size_bytes = size_bytes ?: files_bytes ?: drive_bytes;
	return (struct ssd_range){ offset_bytes, MIN(size_bytes, drive_bytes - offset_bytes) };
}

void free_workload(struct workload *workload)
{
	for (size_t i = 0; i < workload->warning_count; i++)
		free(workload->warnings[i]);
	free(workload->warnings);
	for (size_t i = 0; i < workload->setting_count; i++) {
		free(workload->settings[i].name);
		free(workload->settings[i].value);
	}
	free(workload->settings);
	free(workload->jobs);
}
