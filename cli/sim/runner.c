// SPDX-License-Identifier: GPL-2.0-or-later
#include "runner.h"

#include "steady_state.h"
#include "thread.h"

/* The random maps of the threads that run together take at most 512 MiB. */
#define MAP_BITS_MAX (UINT64_C(1) << 32)

/* A job and its copies. */
struct team {
	const struct job *job;
	struct thread *threads;
	uint64_t unfinished;
	/* The jobs that have this one in their wait_for. */
	struct team *first_waiter, *next_waiter;
	bool waits;
};

/* Watches one result for a steady state, on behalf of the threads that add to it. */
struct lookout {
	struct steady_watch watch;
	struct thread *first;
};

struct runner {
	struct host *host;
	const struct workload *workload;
	struct results results;
	uint64_t begin_ns;
	struct layout layout;
	struct zbd *zbd;
	struct team *teams;
	struct thread *threads;
	size_t thread_count;

	/* A stage is the jobs from one stonewall to the next. */
	struct team *stage_first, *stage_end;
	size_t unfinished;
	uint64_t map_bits; /* for each thread */
	GHashTable *by_name; /* the last team of each name */
	bool exitall, cancelled;
	bool *group_stopped;

	struct heap timers; /* of threads */
	struct heap looks; /* of lookouts */
	struct lookout *lookouts; /* one for each result */
	struct flow *flows;
	size_t flow_count;
};

static struct result *result_for(struct results *results, const struct job *job, unsigned int group)
{
	struct result *result = &results->items[results->count];

	if (job->group_reporting && results->count && result[-1].group == group)
		return result - 1;
	results->count++;
	result->name = g_strdup(job->name);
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

static struct flow *flow_for(struct runner *runner, const struct job *job)
{
	struct flow *flow = runner->flows;

	while (flow < runner->flows + runner->flow_count && flow->id != job->flow_id)
		flow++;
	runner->flow_count += !flow->threads;
	flow->id = job->flow_id;
	flow->threads += job->numjobs;
	return flow;
}

static void create_threads(struct runner *runner)
{
	const struct workload *workload = runner->workload;
	uint64_t seeds = workload_seed(runner->host);
	struct thread *thread = runner->threads;
	g_autoptr(GHashTable)
		log_streams = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
	unsigned int group = 0;

	for (size_t i = 0; i < workload->job_count; i++) {
		const struct job *job = &workload->jobs[i];
		struct flow *flow = job->flow ? flow_for(runner, job) : NULL;

		runner->teams[i] = (struct team){ job, thread, job->numjobs };
		runner->exitall |= job->exitall;
		group += i && (job->stonewall || job->new_group);
		for (uint64_t copy = 0; copy < job->numjobs; copy++, thread++) {
			*thread = (struct thread){
				.job = job,
				.host = runner->host,
				.timers = &runner->timers,
				.result = result_for(&runner->results, job, group),
				.flow = flow,
				.files = &runner->layout.threads[thread - runner->threads],
				.random = random_bits(&seeds) + scramble(job->randseed),
			};
			thread->result->batched |= job->iodepth > 1 && job->iodepth_batch != 1;
			thread->result->threads++;
			if (job->zonemode == ZONES_ZBD)
				thread->zbd = zbd_join(runner->zbd, job, thread->files);
			if (workload->log_folder)
				thread->logs = open_fio_logs(job, thread - runner->threads + 1,
							     workload->log_folder, log_streams);
		}
	}
}

static void watch_result(struct runner *runner, struct thread *thread)
{
	struct lookout *lookout = &runner->lookouts[thread->result - runner->results.items];

	if (lookout->watch.criterion)
		return;
	lookout->first = thread;
	start_watch(&lookout->watch, thread->job, thread->result, thread->measured_from_ns);
	if (lookout->watch.criterion)
		heap_push(&runner->looks, lookout->watch.due_ns, lookout);
}

static void start_team(struct runner *runner, struct team *team);

static void count_finished(struct runner *runner, struct team *team)
{
	runner->unfinished--;
	if (--team->unfinished)
		return;
	for (struct team *waiter = team->first_waiter; waiter; waiter = waiter->next_waiter)
		start_team(runner, waiter);
}

/* fio counts startdelay from its own start, not from a stonewall. */
static void start_team(struct runner *runner, struct team *team)
{
	const struct job *job = team->job;

	for (uint64_t copy = 0; copy < job->numjobs; copy++) {
		struct thread *thread = &team->threads[copy];
		uint64_t at_ns = runner->begin_ns + job->startdelay_ns[0];

		if (job->engine == ENGINE_NO_DRIVE || runner->cancelled ||
		    runner->group_stopped[thread->result->group]) {
			thread->activity = THREAD_DONE;
			count_finished(runner, team);
			continue;
		}
		if (job->startdelay_ns[1] > job->startdelay_ns[0])
			at_ns += random_below(&thread->random,
					      job->startdelay_ns[1] - job->startdelay_ns[0]);
		thread_start(thread, MAX(runner->host->now_ns, at_ns), runner->map_bits);
		watch_result(runner, thread);
	}
}

static void oust(struct thread *thread)
{
	thread->ousted = true;
	thread_stop(thread);
}

/* Wherever exitall stands, it holds for every job of the file. */
static void exit_others(struct runner *runner, struct thread *ended)
{
	const struct thread *first = runner->stage_first->threads;
	const struct thread *end = runner->stage_end[-1].threads +
				   runner->stage_end[-1].job->numjobs;
	enum exit_what what = ended->job->exit_what;
	unsigned int group = ended->result->group;

	runner->cancelled |= what == EXIT_ALL;
	runner->group_stopped[group] |= what == EXIT_GROUP;
	for (struct thread *thread = ended;
	     thread > first && (what != EXIT_GROUP || thread[-1].result->group == group); thread--)
		oust(thread - 1);
	for (struct thread *thread = ended;
	     thread < end && (what != EXIT_GROUP || thread->result->group == group); thread++)
		oust(thread);
}

static void see_if_ended(struct runner *runner, struct thread *thread)
{
	if (thread->activity != THREAD_DONE)
		return;
	if (runner->exitall && !thread->ousted)
		exit_others(runner, thread);
	count_finished(runner, &runner->teams[thread->job - runner->workload->jobs]);
}

/* A thread that has run may have ended, or have let others of its flow go on. */
static inline void after_running(struct runner *runner, struct thread *thread)
{
	do
		see_if_ended(runner, thread);
	while (thread->flow && (thread = release_from_flow(thread->flow)));
}

static void look_at_steady_state(struct runner *runner)
{
	struct lookout *lookout = heap_pop(&runner->looks);
	const struct thread *end = runner->threads + runner->thread_count;

	if (!has_settled(&lookout->watch)) {
		heap_push(&runner->looks, lookout->watch.due_ns, lookout);
		return;
	}
	for (struct thread *thread = lookout->first;
	     thread < end && thread->result == lookout->watch.result; thread++)
		thread_stop(thread);
}

static void link_waiter(struct runner *runner, struct team *team)
{
	const struct job *job = team->job;
	struct team *other = *job->wait_for ? g_hash_table_lookup(runner->by_name, job->wait_for) :
					      NULL;

	g_hash_table_insert(runner->by_name, (char *)job->name, team);
	if (!other || !other->unfinished)
		return;
	team->waits = true;
	team->next_waiter = other->first_waiter;
	other->first_waiter = team;
}

static void begin_stage(struct runner *runner)
{
	const struct team *end = runner->teams + runner->workload->job_count;

	runner->stage_first = runner->stage_end;
	heap_clear(&runner->looks);
	do {
		runner->unfinished += runner->stage_end->job->numjobs;
		link_waiter(runner, runner->stage_end++);
	} while (runner->stage_end < end && !runner->stage_end->job->stonewall);
	runner->map_bits = MAP_BITS_MAX / runner->unfinished;
	for (struct team *team = runner->stage_first; team < runner->stage_end; team++)
		if (!team->waits)
			start_team(runner, team);
}

static __attribute__((noinline)) void run_stage(struct runner *runner)
{
	struct host *host = runner->host;

	while (runner->unfinished) {
		uint64_t wake_ns = heap_least(&runner->timers),
			 look_ns = heap_least(&runner->looks);
		struct request *request = host_run(host, MIN(wake_ns, look_ns));
		struct thread *thread;

		for (struct request *next; request; request = next) {
			next = request->next;
			thread = request->owner;
			thread_complete(thread, request);
			after_running(runner, thread);
		}
		if (host->now_ns >= look_ns)
			look_at_steady_state(runner);
		while (heap_least(&runner->timers) <= host->now_ns) {
			thread = heap_pop(&runner->timers);
			/* A thread that was stopped in its sleep has left a timer behind. */
			if (thread->wake_ns > host->now_ns)
				continue;
			thread_wake(thread);
			after_running(runner, thread);
		}
	}
}

static void free_runner(struct runner *runner)
{
	for (size_t i = 0; i < runner->thread_count; i++) {
		g_free(runner->threads[i].logs);
		end_watch(&runner->lookouts[i].watch);
	}
	for (size_t i = 0; i < runner->flow_count; i++)
		heap_free(&runner->flows[i].held);
	heap_free(&runner->timers);
	heap_free(&runner->looks);
	g_hash_table_unref(runner->by_name);
	free(runner->group_stopped);
	free(runner->lookouts);
	free(runner->flows);
	free(runner->threads);
	free(runner->teams);
	zbd_free(runner->zbd);
	free_layout(&runner->layout);
}

struct results run_workload(struct host *host, const struct workload *workload)
{
	struct runner runner = { host, workload, { .workload = workload }, host->now_ns };

	for (size_t i = 0; i < workload->job_count; i++)
		runner.thread_count += workload->jobs[i].numjobs;
	runner.teams = allocate(workload->job_count, sizeof(struct team));
	runner.flows = allocate(workload->job_count, sizeof(struct flow));
	runner.group_stopped = allocate(workload->job_count, sizeof(bool));
	runner.threads = allocate(runner.thread_count, sizeof(struct thread));
	runner.results.items = allocate(runner.thread_count, sizeof(struct result));
	runner.lookouts = allocate(runner.thread_count, sizeof(struct lookout));
	runner.by_name = g_hash_table_new(g_str_hash, g_str_equal);
	heap_init(&runner.timers, 2 * runner.thread_count);
	heap_init(&runner.looks, runner.thread_count);
	lay_out(&runner.layout, workload, host->settings->size_bytes);
	runner.zbd = zbd_new(host, workload);
	create_threads(&runner);
	for (size_t i = 0; i < runner.flow_count; i++)
		heap_init(&runner.flows[i].held, runner.flows[i].threads);

	for (runner.stage_end = runner.teams;
	     runner.stage_end < runner.teams + workload->job_count;) {
		begin_stage(&runner);
		run_stage(&runner);
	}
	free_runner(&runner);
	return runner.results;
}
