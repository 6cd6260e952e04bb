// SPDX-License-Identifier: GPL-2.0-or-later
#include "thread.h"

#include <math.h>

void thread_init(struct thread *thread, struct host *host, const struct job *job, uint64_t copy,
		 uint64_t seed)
{
	*thread =
		(struct thread){ .job = job, .host = host, .issue_ns = SSD_NEVER, .random = seed };
	if (job->engine == ENGINE_NO_DRIVE)
		return;
	pattern_init(&thread->pattern, job, job_region(job, copy, host->settings->size_bytes),
		     random_bits(&thread->random));
	thread->pattern_at_pass_start = thread->pattern;
	thread->pass_bytes = pattern_pass_bytes(&thread->pattern);
}

static bool flush_is_due(const struct thread *thread)
{
	const struct job *job = thread->job;
	uint64_t writes = thread->unflushed_writes;

	if (thread->phase == PHASE_ENDING)
		return writes && job->end_fsync && !thread->in_flight;
	return (job->fsync && writes >= job->fsync) || (job->fdatasync && writes >= job->fdatasync);
}

static void begin_pass(struct thread *thread)
{
	const struct job *job = thread->job;

	thread->phase = ++thread->passes < job->loops ? PHASE_WORKING : PHASE_ENDING;
	thread->pass_done_bytes = 0;
	thread->pass_requests = 0;
	thread->pattern_at_pass_start = thread->pattern;
}

/* Verification reads back what the pass wrote, by running its pattern again. */
static void end_pass(struct thread *thread)
{
	const struct job *job = thread->job;

	if (!job->verify || !job->do_verify || !job_does(job, SSD_OP_WRITE)) {
		begin_pass(thread);
		return;
	}
	thread->phase = PHASE_VERIFYING;
	thread->verify_left = thread->pass_requests;
	thread->pattern = thread->pattern_at_pass_start;
}

static bool next_verifying_read(struct thread *thread, struct access *access)
{
	while (thread->verify_left) {
		thread->verify_left--;
		*access = pattern_next(&thread->pattern);
		if (access->op == SSD_OP_WRITE) {
			access->op = SSD_OP_READ;
			return true;
		}
	}
	begin_pass(thread);
	return false;
}

static bool next_work(struct thread *thread, struct access *access)
{
	const struct job *job = thread->job;
	bool counted_out = job->number_ios && thread->pass_requests >= job->number_ios;

	if (counted_out ||
	    (!job->time_based && thread->pass_requests &&
	     thread->pass_done_bytes + job_smallest_block_bytes(job) > thread->pass_bytes)) {
		end_pass(thread);
		return false;
	}
	*access = pattern_next(&thread->pattern);
	thread->pass_done_bytes += access->range.length_bytes;
	thread->pass_requests++;
	return true;
}

static bool next_access(struct thread *thread, struct access *access)
{
	for (;;) {
		if (flush_is_due(thread)) {
			*access = (struct access){ .op = SSD_OP_FLUSH };
			return true;
		}
		if (thread->phase == PHASE_ENDING)
			return false;
		if (thread->phase == PHASE_WORKING ? next_work(thread, access) :
						     next_verifying_read(thread, access))
			return true;
	}
}

/* A thread that has fallen behind its rate catches up, as in fio. */
static uint64_t rate_limited_ns(struct thread *thread, const struct access *access)
{
	const struct job *job = thread->job;
	uint64_t due_ns = thread->rate_due_ns[access->op];
	double gap_s = 0;

	if (!job->rate[access->op] && !job->rate_iops[access->op])
		return 0;
	if (job->rate[access->op])
		gap_s = (double)access->range.length_bytes / (double)job->rate[access->op];
	if (job->rate_iops[access->op])
		gap_s = fmax(gap_s, 1 / (double)job->rate_iops[access->op]);
	if (job->poisson)
		gap_s *= -log(random_fraction(&thread->random));
	thread->rate_due_ns[access->op] += llround(fmin(gap_s, 1e8) * NS_PER_S);
	return due_ns;
}

/* fio thinks only once its queue has drained. */
static bool must_think(const struct thread *thread)
{
	const struct job *job = thread->job;

	return job->thinktime_ns && thread->requests &&
	       (thread->host->now_ns >= thread->think_due_ns ||
		(job->thinktime_blocks && thread->requests % job->thinktime_blocks == 0));
}

/* Returns when the thread is done thinking. */
static uint64_t think(struct thread *thread, uint64_t from_ns)
{
	const struct job *job = thread->job;

	if (!must_think(thread))
		return from_ns;
	if (job->thinktime_iotime_ns)
		thread->think_due_ns = from_ns + job->thinktime_ns + job->thinktime_iotime_ns;
	for (int op = 0; job->rate_ignore_thinktime && op < DIRECTIONS; op++)
		thread->rate_due_ns[op] += job->thinktime_ns;
	return from_ns + job->thinktime_ns;
}

static bool is_ahead_of_flow(const struct thread *thread)
{
	const struct flow *flow = thread->flow;

	return flow && thread->phase != PHASE_ENDING && thread->host->now_ns < thread->stop_ns &&
	       thread->requests * flow->weight > thread->job->flow * flow->requests;
}

static void prepare_request(struct thread *thread, const struct access *access, uint64_t start_ns)
{
	struct request *request = host_new_request(thread->host);

	request->op = access->op;
	request->range = access->range;
	request->fua = access->op == SSD_OP_WRITE && thread->job->sync;
	request->started_ns = start_ns;
	request->owner = thread;
	thread->next_request = request;
	thread->issue_ns = start_ns + host_time_for(thread->host, access->op);
	thread->flushing = access->op == SSD_OP_FLUSH;
	thread->requests += !thread->flushing;
	if (thread->flow)
		thread->flow->requests += !thread->flushing;
	if (thread->flushing)
		thread->unflushed_writes = 0;
	else
		thread->unflushed_writes += access->op == SSD_OP_WRITE;
}

static void finish(struct thread *thread)
{
	uint64_t end_ns = MAX(thread->last_completion_ns, thread->measured_from_ns);

	if (thread->job->time_based && !thread->job->number_ios)
		end_ns = MAX(end_ns, thread->stop_ns);
	if (thread->flow) {
		thread->flow->weight -= thread->job->flow;
		thread->flow->requests -= thread->requests;
	}
	thread->phase = PHASE_DONE;
	thread->result->runtime_ns = MAX(thread->result->runtime_ns,
					 end_ns - thread->measured_from_ns);
}

/* Begins the next request, no sooner than @start_ns, if the thread is free to. */
static void plan(struct thread *thread, uint64_t start_ns)
{
	struct access access;

	if (thread->next_request || thread->flushing || thread->draining ||
	    (thread->in_flight && must_think(thread)))
		return;
	thread->held = is_ahead_of_flow(thread);
	if (thread->held)
		return;
	while (next_access(thread, &access)) {
		uint64_t at_ns = start_ns;

		if (access.op != SSD_OP_FLUSH) {
			uint64_t thought_ns = think(thread, at_ns);
			uint64_t due_ns = rate_limited_ns(thread, &access);

			at_ns = MAX(thought_ns, due_ns);
		}
		if (at_ns < thread->stop_ns || thread->phase == PHASE_ENDING) {
			prepare_request(thread, &access, at_ns);
			return;
		}
		thread->phase = PHASE_ENDING;
	}
	if (!thread->in_flight)
		finish(thread);
}

void thread_start(struct thread *thread, uint64_t at_ns)
{
	const struct job *job = thread->job;

	thread->phase = job->engine == ENGINE_NO_DRIVE ? PHASE_DONE : PHASE_WORKING;
	if (thread->phase == PHASE_DONE)
		return;
	if (thread->flow)
		thread->flow->weight += job->flow;
	thread->think_due_ns = job->thinktime_iotime_ns ? at_ns + job->thinktime_iotime_ns :
							  SSD_NEVER;
	thread->measured_from_ns = at_ns + job->ramp_time_ns;
	thread->stop_ns = job->runtime_ns ? thread->measured_from_ns + job->runtime_ns : SSD_NEVER;
	for (int op = 0; op < DIRECTIONS; op++)
		thread->rate_due_ns[op] = at_ns;
	plan(thread, at_ns);
}

void thread_issue(struct thread *thread)
{
	host_submit(thread->host, thread->next_request);
	thread->next_request = NULL;
	thread->issue_ns = SSD_NEVER;
	thread->draining = ++thread->in_flight >= thread->job->iodepth;
	plan(thread, thread->host->now_ns);
}

void thread_complete(struct thread *thread, struct request *request)
{
	uint64_t now_ns = thread->host->now_ns;

	if (now_ns >= thread->measured_from_ns)
		record_request(&thread->result->ops[request->op], request->range.length_bytes,
			       now_ns - request->issued_ns);
	if (request->op == SSD_OP_FLUSH)
		thread->flushing = false;
	else if (thread->bw_log.stream && now_ns >= thread->measured_from_ns)
		log_request(&thread->bw_log, request->op, request->range.length_bytes,
			    now_ns - thread->measured_from_ns);
	host_free_request(thread->host, request);
	if (--thread->in_flight <= thread->job->iodepth_low)
		thread->draining = false;
	thread->last_completion_ns = now_ns;
	plan(thread, now_ns);
}

bool thread_release(struct thread *thread)
{
	if (!thread->held || is_ahead_of_flow(thread))
		return false;
	thread->held = false;
	plan(thread, thread->host->now_ns);
	return true;
}

void thread_stop(struct thread *thread)
{
	if (thread->phase == PHASE_WAITING || thread->phase == PHASE_DONE)
		return;
	if (thread->next_request) {
		thread->flushing &= thread->next_request->op != SSD_OP_FLUSH;
		host_free_request(thread->host, thread->next_request);
	}
	thread->next_request = NULL;
	thread->issue_ns = SSD_NEVER;
	thread->stop_ns = MIN(thread->stop_ns, thread->host->now_ns);
	thread->phase = PHASE_ENDING;
	plan(thread, thread->host->now_ns);
}
