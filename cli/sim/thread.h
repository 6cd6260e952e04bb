/* SPDX-License-Identifier: GPL-2.0-or-later */
/* One copy of a job: it decides what to ask for next, and when. */
#ifndef CLI_SIM_THREAD_H
#define CLI_SIM_THREAD_H

#include "bw_log.h"
#include "host.h"
#include "pattern.h"
#include "results.h"

enum phase { PHASE_WAITING, PHASE_WORKING, PHASE_VERIFYING, PHASE_ENDING, PHASE_DONE };

/* The running threads that share a flow_id, and so the requests, by weight. */
struct flow {
	uint64_t weight, requests;
};

struct thread {
	const struct job *job;
	struct host *host;
	struct result *result;
	enum phase phase;

	/* The request that it is spending host time on, and when that is issued. */
	struct request *next_request;
	uint64_t issue_ns;
	uint64_t in_flight;
	bool flushing;
	bool draining; /* down to iodepth_low */
	struct flow *flow;
	bool held; /* ahead of its share of the flow */

	struct pattern pattern, pattern_at_pass_start;
	uint64_t pass_bytes, pass_done_bytes, pass_requests, passes;
	uint64_t verify_left;
	uint64_t requests, unflushed_writes;

	uint64_t measured_from_ns, stop_ns, last_completion_ns;
	uint64_t rate_due_ns[DIRECTIONS];
	uint64_t think_due_ns;
	uint64_t random;
	struct bw_log bw_log;
};

void thread_init(struct thread *thread, struct host *host, const struct job *job, uint64_t copy,
		 uint64_t seed);
void thread_start(struct thread *thread, uint64_t at_ns);
/* Call when the host's clock has reached @thread->issue_ns. */
void thread_issue(struct thread *thread);
void thread_complete(struct thread *thread, struct request *request);
/* Lets a held thread go on if the others have caught up, and returns whether it did. */
bool thread_release(struct thread *thread);
/* Makes the thread ask for nothing more. */
void thread_stop(struct thread *thread);

#endif
