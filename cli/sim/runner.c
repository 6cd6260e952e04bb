// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner.h"

#include <string.h>

#include "steady_state.h"
#include "thread.h"

struct runner {
	struct host *host;
	struct thread *threads;
	size_t thread_count;
	/* Those before the first are done; those from the end on are behind a stonewall. */
	struct thread *stage_first, *stage_end;
	uint64_t begin_ns;
	size_t running;
	bool cancelled;
	struct results results;
	struct flow *flows; /* room for one a thread */
	bool any_flow;
	struct steady_watch *watches; /* one for each result */
	uint64_t next_look_ns;
};

static struct result *result_for(struct results *results, const struct job *job, unsigned int group)
{
	struct result *result = &results->items[results->count];

	if (job->group_reporting && results->count && result[-1].group == group)
		return result - 1;
	results->count++;
	result->name = format_text("%s", job->name);
	result->job = job;
	result->group = group;
	return result;
}

/* With the drive's age in it, a second workload on the same drive does not repeat the first. */
static uint64_t workload_seed(const struct host *host)
{
	struct ssd_status status;

	ssd_get_status(host->drive, &status);
	return scramble(host->settings->seed) + scramble(status.counters.written_pages + 1);
}

static void join_flow(struct runner *runner, struct thread *thread)
{
	const struct thread *first = runner->threads;

	while (!first->job->flow || first->job->flow_id != thread->job->flow_id)
		first++;
	thread->flow = &runner->flows[first - runner->threads];
	runner->any_flow = true;
}

static void create_threads(struct runner *runner, const struct workload *workload)
{
	struct host *host = runner->host;
	uint64_t seeds = workload_seed(host);
	unsigned int group = 0;
	struct thread *thread;

	for (size_t i = 0; i < workload->job_count; i++)
		runner->thread_count += workload->jobs[i].numjobs;
	thread = runner->threads = allocate(runner->thread_count, sizeof(*thread));
	runner->results.items = allocate(runner->thread_count, sizeof(struct result));
	runner->flows = allocate(runner->thread_count, sizeof(struct flow));
	runner->watches = allocate(runner->thread_count, sizeof(struct steady_watch));
	for (size_t i = 0; i < workload->job_count; i++) {
		const struct job *job = &workload->jobs[i];

		group += i && (job->stonewall || job->new_group);
		for (uint64_t copy = 0; copy < job->numjobs; copy++, thread++) {
			thread_init(thread, host, job, copy,
				    random_bits(&seeds) + scramble(job->randseed));
			thread->result = result_for(&runner->results, job, group);
			if (job->flow)
				join_flow(runner, thread);
			if (job->write_bw_log && workload->bw_log_folder)
				open_bw_log(&thread->bw_log, workload->bw_log_folder, job,
					    thread - runner->threads + 1);
		}
	}
}

static bool waits_for_another(const struct runner *runner, const struct thread *thread)
{
	for (const struct thread *other = runner->stage_first; other < thread; other++)
		if (other->phase != PHASE_DONE && other->job != thread->job &&
		    !strcmp(other->job->name, thread->job->wait_for))
			return true;
	return false;
}

static struct steady_watch *watch_of(const struct runner *runner, const struct thread *thread)
{
	return &runner->watches[thread->result - runner->results.items];
}

/* fio counts startdelay from its own start, not from a stonewall. */
static void start_thread(struct runner *runner, struct thread *thread)
{
	const uint64_t *delays_ns = thread->job->startdelay_ns;
	struct steady_watch *watch = watch_of(runner, thread);
	uint64_t at_ns = runner->begin_ns + delays_ns[0];

	if (delays_ns[1] > delays_ns[0])
		at_ns += random_below(&thread->random, delays_ns[1] - delays_ns[0]);
	thread_start(thread, MAX(runner->host->now_ns, at_ns));
	if (!watch->criterion && thread->phase != PHASE_DONE)
		start_watch(watch, thread->job, thread->result, thread->measured_from_ns);
	if (watch->criterion)
		runner->next_look_ns = MIN(runner->next_look_ns, watch->due_ns);
}

static void start_threads(struct runner *runner)
{
	runner->running = 0;
	for (struct thread *thread = runner->stage_first; thread < runner->stage_end; thread++) {
		if (thread->phase == PHASE_WAITING && runner->cancelled)
			thread->phase = PHASE_DONE;
		else if (thread->phase == PHASE_WAITING && !waits_for_another(runner, thread))
			start_thread(runner, thread);
		runner->running += thread->phase != PHASE_DONE;
	}
}

static void thread_ended(struct runner *runner, const struct thread *ended)
{
	const struct job *job = ended->job;

	for (struct thread *thread = runner->stage_first; thread < runner->stage_end; thread++)
		if (job->exitall &&
		    (job->exit_what != EXIT_GROUP || thread->result->group == ended->result->group))
			thread_stop(thread);
	runner->cancelled |= job->exitall && job->exit_what == EXIT_ALL;
	start_threads(runner);
}

/* Returns whether any thread that its flow held back has gone on. */
static bool release_threads(struct runner *runner)
{
	bool any = false;

	for (struct thread *thread = runner->stage_first; thread < runner->stage_end; thread++) {
		if (!thread_release(thread))
			continue;
		any = true;
		if (thread->phase == PHASE_DONE)
			thread_ended(runner, thread);
	}
	return any;
}

static void stop_settled_threads(struct runner *runner)
{
	runner->next_look_ns = SSD_NEVER;
	for (struct thread *thread = runner->stage_first; thread < runner->stage_end; thread++) {
		struct steady_watch *watch = watch_of(runner, thread);

		if (!watch->criterion || thread->phase == PHASE_DONE)
			continue;
		if (watch->due_ns > runner->host->now_ns || !has_settled(watch)) {
			runner->next_look_ns = MIN(runner->next_look_ns, watch->due_ns);
			continue;
		}
		for (struct thread *other = thread;
		     other < runner->stage_end && other->result == thread->result; other++)
			thread_stop(other);
		end_watch(watch);
	}
	start_threads(runner);
}

/* Issues what is due, and returns when the next issue is. */
static uint64_t issue_requests(struct runner *runner)
{
	uint64_t next_ns = SSD_NEVER;

	for (struct thread *thread = runner->stage_first; thread < runner->stage_end; thread++) {
		while (thread->issue_ns <= runner->host->now_ns)
			thread_issue(thread);
		next_ns = MIN(next_ns, thread->issue_ns);
	}
	return next_ns;
}

static void run_stage(struct runner *runner)
{
	start_threads(runner);
	while (runner->running) {
		uint64_t issue_ns = issue_requests(runner);
		struct request *request;

		if (runner->any_flow && release_threads(runner))
			continue;
		request = host_run(runner->host, MIN(issue_ns, runner->next_look_ns));
		for (struct request *next; request; request = next) {
			struct thread *thread = request->owner;

			next = request->next;
			thread_complete(thread, request);
			if (thread->phase == PHASE_DONE)
				thread_ended(runner, thread);
		}
		if (runner->host->now_ns >= runner->next_look_ns)
			stop_settled_threads(runner);
	}
}

struct results run_workload(struct host *host, const struct workload *workload)
{
	struct runner runner = { .host = host,
				 .begin_ns = host->now_ns,
				 .next_look_ns = SSD_NEVER };
	const struct thread *end;

	runner.results.workload = workload;
	create_threads(&runner, workload);
	end = runner.threads + runner.thread_count;
	for (runner.stage_end = runner.threads; runner.stage_end < end;) {
		struct thread *thread = runner.stage_first = runner.stage_end;

		while (++thread < end && !(thread->job->stonewall && thread->job != thread[-1].job))
			;
		runner.stage_end = thread;
		run_stage(&runner);
	}
	for (size_t i = 0; i < runner.thread_count; i++) {
		close_bw_log(&runner.threads[i].bw_log);
		end_watch(&runner.watches[i]);
	}
	free(runner.watches);
	free(runner.flows);
	free(runner.threads);
	return runner.results;
}
