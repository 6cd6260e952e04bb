// SPDX-License-Identifier: GPL-2.0-or-later
/* The rules are those of do_io() and keep_running() in fio's backend.c. */
#include "agenda.h"

#define UNLIMITED UINT64_MAX

static uint64_t times(uint64_t a, uint64_t b)
{
	return __builtin_mul_overflow(a, b, &a) ? UNLIMITED : a;
}

static uint64_t wanted_bytes(const struct agenda *agenda)
{
	return extent_bytes(agenda->job->io_size, agenda->size_bytes) ?: agenda->size_bytes;
}

static void set_limits(struct agenda *agenda)
{
	const struct job *job = agenda->job;
	uint64_t halves = job->mix == MIX_TRIM_WRITE ? 2 : 1;
	uint64_t pass_bytes = job->io_size.percent > 0 ? wanted_bytes(agenda) : agenda->size_bytes;
	uint64_t all_bytes = times(wanted_bytes(agenda), job->loops);

	agenda->requests_limit = times(job->number_ios * halves, job->loops) ?: UNLIMITED;
	agenda->work_limit_bytes = job->time_based ? UNLIMITED : all_bytes;
	if (job->random && job_does(job, SSD_OP_WRITE) && agenda->pattern.coverage == COVERAGE_NONE)
		pass_bytes = MAX(pass_bytes, wanted_bytes(agenda));
	if (job->mix == MIX_TRIM_WRITE)
		pass_bytes += MIN(all_bytes, UNLIMITED - pass_bytes);
	agenda->queued_limit_bytes = job->time_based && !job->verify ? UNLIMITED : pass_bytes;
}

void agenda_init(struct agenda *agenda, const struct job *job, const struct thread_files *files,
		 uint64_t map_bits, uint64_t seed)
{
	*agenda = (struct agenda){ .job = job };
	pattern_init(&agenda->pattern, job, files, map_bits, seed);
	for (size_t i = 0; i < files->count; i++)
		agenda->size_bytes += MIN(files->views[i].part.length_bytes,
					  UNLIMITED - agenda->size_bytes);
	agenda->size_bytes = MIN(agenda->size_bytes, job->size.bytes ?: UNLIMITED);
	set_limits(agenda);
}

void agenda_free(struct agenda *agenda)
{
	pattern_free(&agenda->pattern);
	g_clear_pointer(&agenda->intact, g_tree_unref);
}

/* In a mix, fio 3.33 syncs after each read too for as long as the count of writes says so. */
static bool sync_is_due(const struct agenda *agenda)
{
	const struct job *job = agenda->job;

	return agenda->writes && !agenda->just_synced &&
	       ((job->fsync && agenda->writes % job->fsync == 0) ||
		(job->fdatasync && agenda->writes % job->fdatasync == 0));
}

static bool pass_is_over(const struct agenda *agenda)
{
	return agenda->requests >= agenda->requests_limit ||
	       agenda->work_bytes >= agenda->work_limit_bytes ||
	       agenda->queued_bytes >= agenda->queued_limit_bytes;
}

/* After its loops, a job goes on only for as long as it has not moved its io_size once. */
static bool wants_another_pass(const struct agenda *agenda)
{
	const struct job *job = agenda->job;
	uint64_t largest_bytes = 0;

	if (agenda->stopped || !agenda->pass_requests)
		return false;
	if (job->time_based || agenda->passes < job->loops)
		return true;
	for (int op = 0; op < DIRECTIONS; op++)
		largest_bytes = MAX(largest_bytes, job->bs[op].max_bytes);
	return agenda->moved_bytes + largest_bytes <= wanted_bytes(agenda) &&
	       (job->io_size.bytes || job->io_size.percent > 100 ||
		agenda->phase == PHASE_VERIFIED ||
		agenda->pattern.files_done < agenda->pattern.file_count);
}

/* Returns false once the pass has no more. */
static bool repeat_write(struct agenda *agenda, struct access *access)
{
	while (agenda->pass_writes) {
		access->op = pick_op(&agenda->pattern);
		if (!place_op(&agenda->pattern, access))
			break;
		if (access->op == SSD_OP_WRITE)
			return agenda->pass_writes--;
	}
	return false;
}

static bool may_overwrite(const struct agenda *agenda)
{
	const struct job *job = agenda->job;

	if (job->time_based || job->skip_bytes || job_is_strided(job))
		return true;
	return job->random && (agenda->pattern.coverage == COVERAGE_NONE || job->run_length > 1 ||
			       job->percentage_random[SSD_OP_WRITE] < 100);
}

/* Ranges that overlap count as equal. */
static int by_place(const void *first, const void *second, void *unused)
{
	const struct ssd_range *a = first, *b = second;

	return (a->offset_bytes >= b->offset_bytes + b->length_bytes) -
	       (b->offset_bytes >= a->offset_bytes + a->length_bytes);
}

static void note_intact(struct agenda *agenda, const struct ssd_range *range)
{
	agenda->intact = agenda->intact ?: g_tree_new_full(by_place, NULL, g_free, NULL);
	while (g_tree_remove(agenda->intact, range))
		;
	g_tree_insert(agenda->intact, g_memdup2(range, sizeof(*range)), NULL);
}

/*
 * Verification reads back what the pass wrote, which running its pattern again tells. If writes
 * may overlap, fio reads only those that no later one has touched, in the order of their offsets.
 */
static void begin_verifying(struct agenda *agenda)
{
	struct access access;

	agenda->phase = PHASE_VERIFYING;
	repeat_pass(&agenda->pattern);
	/* A pass over zones cannot be run again, so its writes were noted as they were made. */
	if (agenda->pattern.zbd)
		agenda->pass_writes = 0;
	if (!may_overwrite(agenda))
		return;
	while (repeat_write(agenda, &access))
		note_intact(agenda, &access.range);
}

static void begin_pass(struct agenda *agenda)
{
	agenda->phase = PHASE_WORKING;
	agenda->just_synced = false;
	agenda->queued_bytes = agenda->pass_requests = agenda->pass_writes = 0;
	begin_next_pass(&agenda->pattern);
	if (agenda->pattern.zbd)
		zbd_begin_pass(agenda->pattern.zbd);
}

/* Moves on from a phase that has ended, with an empty queue. */
static __attribute__((noinline)) enum step step_between_phases(struct agenda *agenda,
							       enum ssd_op *op)
{
	const struct job *job = agenda->job;

	if (agenda->phase <= PHASE_WORKED) {
		agenda->phase = PHASE_SYNCED;
		agenda->passes++;
		*op = SSD_OP_FLUSH;
		if (job->end_fsync && agenda->pass_writes && !agenda->just_synced)
			return STEP_REQUEST;
	}
	if (agenda->phase == PHASE_SYNCED && !agenda->stopped && job->verify && job->do_verify)
		begin_verifying(agenda);
	else if (wants_another_pass(agenda))
		begin_pass(agenda);
	else
		return STEP_END;
	return STEP_DRAIN;
}

enum step next_step(struct agenda *agenda, bool drained, enum ssd_op *op)
{
	if (agenda->phase == PHASE_WORKING && !pass_is_over(agenda)) {
		*op = sync_is_due(agenda) ? SSD_OP_FLUSH : pick_op(&agenda->pattern);
		return STEP_REQUEST;
	}
	if (agenda->phase == PHASE_VERIFYING) {
		*op = SSD_OP_READ;
		return STEP_REQUEST;
	}
	return drained ? step_between_phases(agenda, op) : STEP_DRAIN;
}

static bool place_verifying_read(struct agenda *agenda, struct access *access)
{
	GTreeNode *first = agenda->intact ? g_tree_node_first(agenda->intact) : NULL;

	if (first) {
		access->range = *(struct ssd_range *)g_tree_node_key(first);
		g_tree_remove(agenda->intact, &access->range);
	} else if (!repeat_write(agenda, access)) {
		agenda->phase = PHASE_VERIFIED;
		return false;
	}
	access->op = SSD_OP_READ;
	return true;
}

static bool place_work(struct agenda *agenda, struct access *access)
{
	const struct job *job = agenda->job;

	if (!place_op(&agenda->pattern, access)) {
		agenda->phase = PHASE_WORKED;
		return false;
	}
	agenda->pass_requests++;
	if (access->op == SSD_OP_WRITE) {
		agenda->pass_writes++;
		agenda->writes++;
		if (agenda->pattern.zbd && job->verify && job->do_verify)
			note_intact(agenda, &access->range);
	}
	if (access->op != SSD_OP_TRIM || job->mix == MIX_TRIM)
		agenda->work_bytes += access->range.length_bytes;
	/* fio forgets to count here the requests that complete in the call that makes them. */
	if (job_queues(job, access->op))
		agenda->queued_bytes += access->range.length_bytes;
	return true;
}

bool place_access(struct agenda *agenda, struct access *access)
{
	if (access->op == SSD_OP_FLUSH) {
		access->range = (struct ssd_range){};
		return true;
	}
	if (agenda->phase == PHASE_VERIFYING ? !place_verifying_read(agenda, access) :
					       !place_work(agenda, access))
		return false;
	agenda->requests++;
	agenda->moved_bytes += access->range.length_bytes;
	return true;
}

void restart_count(struct agenda *agenda, uint64_t in_flight)
{
	if (!agenda->job->time_based)
		agenda->requests = in_flight;
}

void stop_agenda(struct agenda *agenda)
{
	agenda->stopped = true;
	if (agenda->phase == PHASE_WORKING)
		agenda->phase = PHASE_WORKED;
	else if (agenda->phase == PHASE_VERIFYING)
		agenda->phase = PHASE_VERIFIED;
}
