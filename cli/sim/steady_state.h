/* SPDX-License-Identifier: GPL-2.0-or-later */
/* fio's steadystate: a job ends once its speed, taken each second, has settled. */
#ifndef CLI_SIM_STEADY_STATE_H
#define CLI_SIM_STEADY_STATE_H

#include "job.h"
#include "results.h"

struct steady_watch {
	const struct steadystate *criterion;
	const struct result *result;
	uint64_t due_ns; /* of the next look */
	uint64_t looks, total;
	double *amounts; /* a ring of the last seconds' requests or bytes */
};

/* Does nothing for a job that has no criterion. */
void start_watch(struct steady_watch *watch, const struct job *job, const struct result *result,
		 uint64_t from_ns);
/* Call at @watch->due_ns. */
bool has_settled(struct steady_watch *watch);
void end_watch(struct steady_watch *watch);

#endif
