// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides what an idle die does next: erase, collect garbage, fold, or write for the host. */
#include "drive.h"

#define SAVED_TURNS 4
/* However hard the host reads, writes keep one part in this many of the data path. */
#define WRITE_SHARE_PARTS 5
/* Beside a light load, background work takes one die in this many. */
#define BACKGROUND_DIE_PARTS 4
/* A scheduler can put a die's erases off until it has programmed this many blocks. */
#define UNERASED_BLOCKS_MAX 4
/* A reset takes a die in slices, which grow shorter towards its end so that all dies end together. */
#define RESET_SLICE_MIN_NS (50 * US)
#define RESET_SLICE_MAX_NS MS

void ssd_dispatch_init(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	struct dispatcher *dispatcher = &drive->dispatcher;

	dispatcher->move_pace = pace_of(settings->collect_bytes_per_s);
	dispatcher->yield_max_ns = WRITE_SHARE_PARTS * settings->dies *
				   pace_ns(drive->link.write_pace, program_bytes(settings));
	dispatcher->policy = ssd_policy_for_dies(settings->die_scheduler);
	dispatcher->is_plain = !ssd_is_zoned(settings) && !dispatcher->policy->choose &&
			       !dispatcher->policy->suspend_limit;
}

/* Reads and writes share the controller's data path, and reads go first. */
void ssd_dispatch_yield_to_read(struct ssd_drive *drive, uint64_t bytes)
{
	struct dispatcher *dispatcher = &drive->dispatcher;

	if (drive->buffer.used_bytes &&
	    dispatcher->write_free_ns < drive->now_ns + dispatcher->yield_max_ns)
		reserve(&dispatcher->write_free_ns, drive->now_ns,
			pace_ns(drive->link.read_pace, bytes));
}

/* Returns when the controller gets round to one more page at this pace. */
static uint64_t next_turn_ns(struct ssd_drive *drive, uint64_t *free_ns, struct pace pace)
{
	uint64_t page_ns = pace_ns(pace, program_bytes(drive->settings));

	page_ns += throttle_ns(&drive->thermal, page_ns);
	/* Several dies often finish together, so a few unused turns are saved up for them. */
	return reserve(free_ns, sub_or_zero(drive->now_ns, SAVED_TURNS * page_ns), page_ns) -
	       page_ns;
}

static void start_job(struct ssd_drive *drive, enum die_job job, uint64_t start_ns,
		      uint64_t duration_ns, uint64_t transfer_bytes)
{
	ssd_flash_start_job(&drive->flash, &drive->thermal, drive->now_ns, job, start_ns,
			    duration_ns, transfer_bytes);
	drive->event_ns[EVENT_DIE_DONE] = heap_first_ns(&drive->flash.busy);
	follow_heat(drive);
	ssd_housekeep(drive, transfer_bytes);
}

static bool erase_is_due(const struct ssd_settings *settings, const struct die *die)
{
	return die->unerased_bytes >= settings->block_bytes && !writes_in_place(settings);
}

static bool erase_if_due(struct ssd_drive *drive, struct die *die)
{
	const struct ssd_settings *settings = drive->settings;

	if (!erase_is_due(settings, die))
		return false;
	die->unerased_bytes -= settings->block_bytes;
	drive->counters.erases++;
	start_job(drive, JOB_ERASE, drive->now_ns, settings->erase_ns, 0);
	return true;
}

/* Folding the SLC cache and garbage collection are the same work for a die. */
static void start_move(struct ssd_drive *drive, struct die *die, uint64_t start_ns)
{
	const struct ssd_settings *settings = drive->settings;

	die->unerased_bytes += program_bytes(settings);
	start_job(drive, JOB_MOVE, start_ns, move_ns(settings), program_bytes(settings));
}

static void start_collecting(struct ssd_drive *drive, struct die *die)
{
	struct dispatcher *dispatcher = &drive->dispatcher;

	start_move(drive, die,
		   next_turn_ns(drive, &dispatcher->move_free_ns, dispatcher->move_pace));
}

static void start_fold(struct ssd_drive *drive, struct die *die)
{
	drive->counters.folded_bytes += ssd_slc_fold_page(&drive->slc);
	start_move(drive, die, drive->now_ns);
}

static void start_write(struct ssd_drive *drive, struct die *die, uint64_t bytes, bool cached)
{
	const struct ssd_settings *settings = drive->settings;
	struct dispatcher *dispatcher = &drive->dispatcher;
	struct pace pace = drive->link.write_pace;

	if (settings->slc_dip_ns &&
	    ssd_dip_slows_write(&drive->quirks.dip, &drive->slc, drive->now_ns))
		pace = pace_of(settings->slc_dip_bytes_per_s);
	ssd_buffer_take_page(drive, die, bytes);
	ssd_collect_page_written(&drive->collector);
	die->unerased_bytes += program_bytes(settings) * (cached ? bits_per_cell(settings) : 1);
	start_job(drive, JOB_WRITE, next_turn_ns(drive, &dispatcher->write_free_ns, pace),
		  cached ? settings->slc_program_ns : settings->program_ns,
		  program_bytes(settings));
}

static void start_host_page(struct ssd_drive *drive, struct die *die, uint64_t bytes)
{
	enum destination destination = ssd_slc_place_page(&drive->slc);

	if (destination == FOLD_FIRST)
		start_fold(drive, die);
	else
		start_write(drive, die, bytes, destination == TO_CACHE);
}

static bool may_work_in_background(const struct ssd_drive *drive)
{
	const struct host_load *load = &drive->load;

	return load->idle ||
	       (load->light && (load->paused || drive->flash.busy.count * BACKGROUND_DIE_PARTS <
							drive->settings->dies));
}

/* The cache is emptied first, as that is what the next writes need most. */
static bool start_background_job(struct ssd_drive *drive, struct die *die)
{
	if (drive->slc.used_bytes) {
		start_fold(drive, die);
		ssd_slc_resize(&drive->slc, &drive->ftl);
	} else if (ssd_collect_take_backlog(&drive->collector) ||
		   ssd_collect_take_deferred(&drive->collector)) {
		start_collecting(drive, die);
	} else {
		return false;
	}
	return true;
}

/* @host_bytes is the most that the die may take from the write buffer, or 0 if none is ready. */
static inline bool start_next_job(struct ssd_drive *drive, struct die *die, uint64_t host_bytes)
{
	struct collector *collector = &drive->collector;
	bool host_waiting = host_bytes;

	if (erase_if_due(drive, die))
		return true;
	if (ssd_collect_take_due(collector) ||
	    (!collector->smooth &&
	     ssd_burst_take_move(&drive->quirks.burst, collector, drive->now_ns, host_waiting)))
		start_collecting(drive, die);
	else if (host_waiting)
		start_host_page(drive, die, host_bytes);
	else
		return may_work_in_background(drive) && start_background_job(drive, die);
	return true;
}

static uint64_t ready_host_bytes(const struct ssd_drive *drive)
{
	return ssd_buffer_has_page(drive) ? program_bytes(drive->settings) : 0;
}

/* Returns TASK_ERASE, with which the usual order begins, if the policy has no say. */
static enum die_task ask_scheduler(const struct ssd_drive *drive, const struct die *die,
				   uint64_t host_bytes)
{
	const struct ssd_settings *settings = drive->settings;
	const struct collector *collector = &drive->collector;
	struct die_choice choice = {
		.ready = { [TASK_ERASE] = erase_is_due(settings, die),
			   [TASK_MOVE] = collector->due_bytes >= program_bytes(settings),
			   [TASK_HOST_WRITE] = host_bytes },
		.buffered_bytes = drive->buffer.used_bytes,
		.buffer_bytes = settings->write_buffer_bytes,
		.due_bytes = collector->due_bytes,
	};
	enum die_task task;

	if (!drive->dispatcher.policy->choose ||
	    choice.ready[TASK_ERASE] + choice.ready[TASK_MOVE] + choice.ready[TASK_HOST_WRITE] <
		    2 ||
	    die->unerased_bytes >= UNERASED_BLOCKS_MAX * settings->block_bytes ||
	    collector->due_bytes > collector->debt_limit_bytes)
		return TASK_ERASE;
	task = drive->dispatcher.policy->choose(&choice);
	return task < TASK_COUNT && choice.ready[task] ? task : TASK_ERASE;
}

static bool start_scheduled_job(struct ssd_drive *drive, struct die *die, uint64_t host_bytes)
{
	static const enum die_task tasks[] = {
		[JOB_WRITE] = TASK_HOST_WRITE, [JOB_MOVE] = TASK_MOVE, [JOB_ERASE] = TASK_ERASE
	};
	const struct scheduler_policy *policy = drive->dispatcher.policy;
	enum die_task task = ask_scheduler(drive, die, host_bytes);

	if (task == TASK_HOST_WRITE)
		start_host_page(drive, die, host_bytes);
	else if (task == TASK_MOVE && ssd_collect_take_due(&drive->collector))
		start_collecting(drive, die);
	else if (!start_next_job(drive, die, host_bytes))
		return false;
	if (policy->suspend_limit)
		die->suspends_left = policy->suspend_limit(tasks[die->job], die->suspends_left);
	return true;
}

static void start_reset_slice(struct ssd_drive *drive, struct die *die, struct zone_chore *chore)
{
	uint64_t left_ns = chore->booked - chore->started;
	uint64_t slice_ns = min_u64(left_ns, clamp_u64(left_ns / drive->zone_work.set_dies / 4,
						       RESET_SLICE_MIN_NS, RESET_SLICE_MAX_NS));

	start_job(drive, JOB_ERASE, drive->now_ns, slice_ns, 0);
	ssd_zone_work_begun(drive, chore, slice_ns, die->job_end_ns);
}

/* Padding takes the same way as the host's data, and so shares seq_write with it. */
static void start_padding(struct ssd_drive *drive, struct die *die, struct zone_chore *chore)
{
	uint64_t bytes = program_bytes(drive->settings);

	die->unerased_bytes += bytes;
	start_job(drive, JOB_MOVE,
		  next_turn_ns(drive, &drive->dispatcher.write_free_ns, drive->link.write_pace),
		  drive->settings->program_ns, bytes);
	ssd_zone_work_begun(drive, chore, min_u64(bytes, chore->booked - chore->started),
			    die->job_end_ns);
}

/* Resets go first. Padding takes turns with the host's writes. */
static bool start_zoned_job(struct ssd_drive *drive, struct die *die)
{
	struct die_set *set = &drive->zone_work.sets[die->zone_set];
	struct zone_chore *reset = &set->chores[CHORE_RESET], *finish = &set->chores[CHORE_FINISH];
	uint64_t host_bytes = ssd_zone_work_host_bytes(drive, set);

	if (reset->started < reset->booked) {
		start_reset_slice(drive, die, reset);
	} else if (finish->started < finish->booked && (set->pads_next || !host_bytes) &&
		   !erase_is_due(drive->settings, die)) {
		set->pads_next = false;
		start_padding(drive, die, finish);
	} else if (start_scheduled_job(drive, die, host_bytes)) {
		set->pads_next |= die->job == JOB_WRITE;
		set->buffered_bytes -= die->buffer_bytes;
	} else {
		return false;
	}
	return true;
}

/* A die may have nothing to do while one of another set has. */
static void dispatch_zoned_jobs(struct ssd_drive *drive)
{
	struct die *die, *first_passed = NULL;

	while ((die = drive->flash.first_idle) && die != first_passed) {
		if (start_zoned_job(drive, die))
			continue;
		if (drive->zone_work.set_count == 1)
			break;
		first_passed = first_passed ?: die;
		ssd_flash_pass_over(&drive->flash);
	}
}

static OUT_OF_LINE void dispatch_by_policy(struct ssd_drive *drive)
{
	if (drive->zones.count)
		dispatch_zoned_jobs(drive);
	else
		while (drive->flash.first_idle &&
		       start_scheduled_job(drive, drive->flash.first_idle, ready_host_bytes(drive)))
			;
}

FLATTENED void ssd_dispatch_jobs(struct ssd_drive *drive)
{
	if (!drive->dispatcher.is_plain) {
		dispatch_by_policy(drive);
		return;
	}
	while (drive->flash.first_idle &&
	       start_next_job(drive, drive->flash.first_idle, ready_host_bytes(drive)))
		;
}
