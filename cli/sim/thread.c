// SPDX-License-Identifier: GPL-2.0-or-later
#include "thread.h"

#define PAGE_BYTES 4096
/* How often a thread looks whether another has freed the active zone that it needs. */
#define ZONE_POLL_NS (20 * NS_PER_US)

static const struct reaping drain = { .depth = 0, .least = 1, .most = UINT64_MAX };

static void append(struct request_list *list, struct request *request)
{
	if (!list->count++)
		list->tail = &list->first;
	*list->tail = request;
	list->tail = &request->next;
}

static struct request *take_first(struct request_list *list)
{
	struct request *request = list->first;

	list->first = request->next;
	list->count--;
	return request;
}

static void forget_ramp(struct thread *thread)
{
	for (int op = 0; thread->in_ramp && op < SSD_OP_COUNT; op++)
		free_op_result(&thread->in_ramp[op]);
	g_clear_pointer(&thread->in_ramp, g_free);
}

static __attribute__((noinline)) void end_ramp(struct thread *thread)
{
	thread->ramping = false;
	restart_rates(&thread->pace, thread->measured_from_ns);
	restart_count(&thread->agenda, thread->depth);
	forget_ramp(thread);
}

/* Only a batched job, or one with logs, needs more than measure() records. */
static __attribute__((noinline)) void measure_parts(struct thread *thread,
						    const struct request *request)
{
	struct result *result = thread->result;
	uint64_t now_ns = thread->host->now_ns;
	struct log_sample sample = {
		.op = request->op,
		.offset_bytes = request->range.offset_bytes,
		.bytes = request->asked_bytes,
		.slat_ns = request->issued_ns - request->started_ns,
		.clat_ns = now_ns - request->issued_ns,
		.elapsed_ns = now_ns - thread->measured_from_ns,
	};

	if (result->batched) {
		record_request(&result->submissions[sample.op], sample.bytes, sample.slat_ns);
		record_request(&result->totals[sample.op], sample.bytes,
			       sample.slat_ns + sample.clat_ns);
	}
	if (thread->logs)
		log_request(thread->logs, &sample);
}

static void measure(struct thread *thread, const struct request *request)
{
	struct result *result = thread->result;
	uint64_t now_ns = thread->host->now_ns;

	if (now_ns > result->sample_end_ns)
		sample_speeds(result, now_ns);
	record_request(&result->ops[request->op], request->asked_bytes,
		       now_ns - request->issued_ns);
	if ((result->batched || thread->logs) && request->op != SSD_OP_FLUSH)
		measure_parts(thread, request);
}

static void reap(struct thread *thread, struct request *request)
{
	struct host *host = thread->host;

	if (thread->ramping && host->now_ns >= thread->measured_from_ns)
		end_ramp(thread);
	if (!thread->ramping)
		measure(thread, request);
	else if (thread->in_ramp)
		record_request(&thread->in_ramp[request->op], request->asked_bytes,
			       host->now_ns - request->issued_ns);
	thread->agenda.just_synced = request->op == SSD_OP_FLUSH;
	thread->pace.reaped += request->op != SSD_OP_FLUSH;
	thread->last_reaped_ns = host->now_ns;
	thread->depth--;
	host_reap(host, request);
}

static void submit_batch(struct thread *thread)
{
	while (thread->batch.count)
		host_submit(thread->host, take_first(&thread->batch));
}

/* Returns false if the thread must wait for more completions. */
static inline bool reap_enough(struct thread *thread)
{
	const struct reaping *reaping = &thread->reaping;

	submit_batch(thread);
	while (thread->depth > reaping->depth) {
		if (thread->completed.count < MIN(reaping->least, thread->depth))
			return false;
		for (uint64_t count = MIN(thread->completed.count, reaping->most); count; count--)
			reap(thread, take_first(&thread->completed));
	}
	return true;
}

static void set_timer(struct thread *thread, enum activity activity, uint64_t wake_ns)
{
	thread->activity = activity;
	thread->wake_ns = wake_ns;
	heap_push(thread->timers, wake_ns, thread);
}

/* A thread with nothing to submit sees each completion at once. */
static void become_idle(struct thread *thread)
{
	submit_batch(thread);
	while (thread->completed.count)
		reap(thread, take_first(&thread->completed));
}

static void sleep_until(struct thread *thread, uint64_t wake_ns)
{
	become_idle(thread);
	set_timer(thread, THREAD_SLEEPING, MIN(wake_ns, thread->stop_ns));
}

static void widen(const struct thread *thread, struct ssd_range *range)
{
	uint64_t end_bytes = (range->offset_bytes + range->length_bytes + thread->unit_mask) &
			     ~thread->unit_mask;

	range->offset_bytes &= ~thread->unit_mask;
	range->length_bytes = MIN(end_bytes, thread->host->settings->size_bytes) -
			      range->offset_bytes;
}

/* Requests are used again, so this clears what a job does not set. */
static void mark_request(struct thread *thread, struct request *request)
{
	const struct job *job = thread->job;
	uint64_t turn;

	request->action = SSD_NO_ACTION;
	request->ticket = 0;
	request->handle = 0;
	if (request->op != SSD_OP_WRITE || !job->plids.count)
		return;
	turn = job->plids_at_random ? random_bits(&thread->random) : thread->placed_writes++;
	request->handle = job->plids.ids[turn % job->plids.count];
}

static inline __attribute__((always_inline)) void begin_request(struct thread *thread,
								const struct access *access)
{
	struct host *host = thread->host;
	struct request *request = host_new_request(host);

	request->op = access->op;
	request->range = access->range;
	request->asked_bytes = access->range.length_bytes;
	if ((access->range.offset_bytes | access->range.length_bytes) & thread->unit_mask)
		widen(thread, &request->range);
	request->fua = access->op == SSD_OP_WRITE && thread->job->sync;
	request->started_ns = host->now_ns;
	request->owner = thread;
	request->cpu = thread->cpu;
	if (thread->marks_requests)
		mark_request(thread, request);
	thread->current = request;
	thread->depth++;
	set_timer(thread, THREAD_SUBMITTING, host->now_ns + host_time_for(host, access->op));
	if (access->op == SSD_OP_FLUSH)
		return;
	thread->pace.issued++;
	if (thread->flow)
		thread->flow->requests++;
	if (thread->agenda.phase != PHASE_WORKING)
		return;
	thread->may_think = thread->job->thinktime_ns;
	if (thread->pace.has_rate)
		charge_rate(&thread->pace, access->op, access->range.length_bytes);
}

/* fio clears its figures when the ramp ends, so it reports all of a job that ends sooner. */
static void report_ramp(struct thread *thread)
{
	thread->result->ended_in_ramp = true;
	thread->measured_from_ns -= thread->job->ramp_time_ns;
	for (int op = 0; thread->in_ramp && op < SSD_OP_COUNT; op++)
		add_op_result(&thread->result->ops[op], &thread->in_ramp[op]);
	forget_ramp(thread);
}

static __attribute__((noinline)) void finish(struct thread *thread)
{
	uint64_t end_ns = MAX(thread->last_reaped_ns, MIN(thread->host->now_ns, thread->stop_ns));
	uint64_t runtime_ns;

	if (thread->flow) {
		thread->flow->weight -= thread->job->flow;
		thread->flow->requests -= thread->pace.issued;
	}
	if (thread->ramping && end_ns < thread->measured_from_ns)
		report_ramp(thread);
	runtime_ns = end_ns - MIN(end_ns, thread->measured_from_ns);
	thread->result->runtime_ns = MAX(thread->result->runtime_ns, runtime_ns);
	if (end_ns >= thread->result->sample_end_ns)
		sample_speeds(thread->result, end_ns + 1);
	if (thread->logs)
		end_fio_logs(g_steal_pointer(&thread->logs), runtime_ns);
	forget_ramp(thread);
	agenda_free(&thread->agenda);
	thread->activity = THREAD_DONE;
}

static bool yields_to_flow(struct thread *thread)
{
	struct flow *flow = thread->flow;
	uint64_t progress = flow_progress(thread->pace.issued, thread->job->flow);

	if (thread->agenda.stopped || progress <= flow_progress(flow->requests, flow->weight))
		return false;
	become_idle(thread);
	thread->activity = THREAD_HELD;
	heap_push(&flow->held, progress, thread);
	return true;
}

/* fio thinks only once its queue has drained. */
static bool pauses_to_think(struct thread *thread)
{
	uint64_t now_ns = thread->host->now_ns;

	if (thread->may_think)
		thread->must_think = is_time_to_think(&thread->pace, now_ns);
	thread->may_think = false;
	if (!thread->must_think)
		return false;
	thread->reaping = drain;
	if (!reap_enough(thread)) {
		thread->activity = THREAD_REAPING;
		return true;
	}
	thread->must_think = false;
	thread->reaping.depth = UINT64_MAX;
	sleep_until(thread, think(&thread->pace, now_ns));
	return true;
}

/* May change *@op to the other direction of a mix. */
static bool waits_for_rate(struct thread *thread, enum ssd_op *op)
{
	uint64_t now_ns = thread->host->now_ns;

	if (*op == SSD_OP_FLUSH || thread->agenda.phase != PHASE_WORKING)
		return false;
	*op = soonest_direction(&thread->pace, thread->has_due_op ? thread->due_op : *op, now_ns);
	thread->due_op = *op;
	thread->has_due_op = thread->pace.due_ns[*op] > now_ns;
	if (thread->has_due_op)
		sleep_until(thread, thread->pace.due_ns[*op]);
	return thread->has_due_op;
}

/* Returns whether the thread now needs time to pass. */
static __attribute__((noinline)) bool take_zone_step(struct thread *thread,
						     const struct zbd_step *step)
{
	struct host *host = thread->host;
	struct request *request;

	if (step->kind != ZBD_REQUEST && thread->depth) {
		thread->reaping = drain;
		return false;
	}
	if (step->kind == ZBD_AWAIT && !zbd_wait_is_over(thread->zbd, step)) {
		set_timer(thread, THREAD_SLEEPING, host->now_ns + ZONE_POLL_NS);
		return true;
	}
	zbd_end_step(thread->zbd);
	if (step->kind == ZBD_AWAIT)
		return false;
	if (step->kind == ZBD_REQUEST) {
		begin_request(thread, &(struct access){ step->op, step->range });
		thread->current->action = step->action;
		thread->current->ticket = step->ticket;
		return true;
	}
	request = host_new_request(host);
	*request = (struct request){ .op = step->op,
				     .range = step->range,
				     .started_ns = host->now_ns,
				     .owner = thread,
				     .action = step->action,
				     .ticket = step->ticket };
	thread->activity = THREAD_MANAGING;
	host_submit(host, request);
	return true;
}

/* Goes on until the thread needs time to pass, or has finished. */
static void run(struct thread *thread)
{
	struct agenda *agenda = &thread->agenda;
	struct access access;

	for (;;) {
		if (thread->depth > thread->reaping.depth && !reap_enough(thread)) {
			thread->activity = THREAD_REAPING;
			return;
		}
		thread->reaping.depth = UINT64_MAX;
		/* These have their tickets, and other threads may wait for them, so none is dropped. */
		if (thread->zbd && zbd_next_step(thread->zbd)) {
			if (take_zone_step(thread, zbd_next_step(thread->zbd)))
				return;
			continue;
		}
		if (thread->host->now_ns >= thread->stop_ns)
			stop_agenda(agenda);
		else if ((thread->may_think || thread->must_think) && pauses_to_think(thread))
			return;
		if (thread->flow && yields_to_flow(thread))
			return;

		switch (next_step(agenda, !thread->depth, &access.op)) {
		case STEP_REQUEST:
			if (thread->pace.has_rate && waits_for_rate(thread, &access.op))
				return;
			if (!place_access(agenda, &access) ||
			    (thread->zbd && zbd_next_step(thread->zbd)))
				break;
			begin_request(thread, &access);
			return;
		case STEP_DRAIN:
			thread->reaping = drain;
			break;
		case STEP_END:
			finish(thread);
			return;
		}
	}
}

/* Whether the engine does this kind of request in a plain system call, and not in its queue. */
static bool blocks_on(const struct thread *thread, enum ssd_op op)
{
	if (op == SSD_OP_FLUSH)
		return !thread->job->queues_syncs;
	return op == SSD_OP_TRIM && thread->job->blocks_on_trims;
}

static void end_submission(struct thread *thread)
{
	const struct job *job = thread->job;
	struct request *request = thread->current;

	if (blocks_on(thread, request->op)) {
		submit_batch(thread);
		host_submit(thread->host, request);
		thread->activity = THREAD_BLOCKED;
		return;
	}
	if (thread->batch_size == 1)
		host_submit(thread->host, request);
	else
		append(&thread->batch, request);
	if (thread->batch.count == thread->batch_size)
		submit_batch(thread);
	thread->reaping = thread->when_full;
	if (thread->depth < job->iodepth)
		thread->reaping.depth = job_reaps_each(job) ? thread->depth - 1 : UINT64_MAX;
	if (thread->depth > thread->reaping.depth && !thread->completed.count &&
	    !thread->batch.count)
		thread->activity = THREAD_REAPING;
	else
		run(thread);
}

void thread_start(struct thread *thread, uint64_t at_ns, uint64_t map_bits)
{
	const struct job *job = thread->job;
	uint64_t least = MAX(job->iodepth_batch_complete, 1);

	agenda_init(&thread->agenda, job, thread->files, map_bits, random_bits(&thread->random));
	thread->agenda.pattern.zbd = thread->zbd;
	if (thread->zbd)
		zbd_begin_pass(thread->zbd);
	thread->marks_requests = thread->host->plugs || thread->host->settings->fdp_handles;
	pace_init(&thread->pace, job, at_ns, random_bits(&thread->random));
	if (thread->flow)
		thread->flow->weight += job->flow;
	thread->cpu = thread->host->threads++;
	thread->batch_size = MIN(job->iodepth_batch ?: job->iodepth, job->iodepth);
	thread->unit_mask =
		MAX(job->whole_pages ? PAGE_BYTES : 0, thread->host->settings->sector_bytes) - 1;
	thread->when_full =
		(struct reaping){ MIN(job->iodepth_low ?: job->iodepth, job->iodepth - 1), least,
				  MAX(job->iodepth_batch_complete_max, least) };
	thread->reaping.depth = UINT64_MAX;
	thread->ramping = job->ramp_time_ns;
	if (thread->ramping && !job->time_based)
		thread->in_ramp = g_new0(struct op_result, SSD_OP_COUNT);
	thread->measured_from_ns = at_ns + job->ramp_time_ns;
	if (!thread->result->sample_end_ns)
		thread->result->sample_end_ns = thread->measured_from_ns + SAMPLE_NS;
	thread->stop_ns = job->runtime_ns ? thread->measured_from_ns + job->runtime_ns : SSD_NEVER;
	sleep_until(thread, at_ns);
}

void thread_wake(struct thread *thread)
{
	thread->wake_ns = SSD_NEVER;
	if (thread->activity == THREAD_SUBMITTING)
		end_submission(thread);
	else
		run(thread);
}

void thread_complete(struct thread *thread, struct request *request)
{
	if (thread->activity == THREAD_SLEEPING || thread->activity == THREAD_HELD) {
		reap(thread, request);
	} else if (thread->activity == THREAD_REAPING ?
			   thread->reaping.least == 1 :
			   thread->activity == THREAD_BLOCKED && request == thread->current) {
		reap(thread, request);
		run(thread);
	} else if (thread->activity == THREAD_MANAGING) {
		host_free_request(thread->host, request);
		run(thread);
	} else {
		append(&thread->completed, request);
		if (thread->activity == THREAD_REAPING)
			run(thread);
	}
}

struct thread *release_from_flow(struct flow *flow)
{
	while (flow->weight &&
	       heap_least(&flow->held) <= flow_progress(flow->requests, flow->weight)) {
		struct thread *thread = heap_pop(&flow->held);

		/* It may have been stopped meanwhile. */
		if (thread->activity == THREAD_HELD) {
			run(thread);
			return thread;
		}
	}
	return NULL;
}

void thread_stop(struct thread *thread)
{
	uint64_t now_ns = thread->host->now_ns;

	thread->stop_ns = MIN(thread->stop_ns, now_ns);
	if (thread->activity == THREAD_HELD ||
	    (thread->activity == THREAD_SLEEPING && thread->wake_ns > now_ns))
		set_timer(thread, THREAD_SLEEPING, now_ns);
}
