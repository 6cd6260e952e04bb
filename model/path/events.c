// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The event loop, which hands each command and each event to its mechanism.
 *
 * Events run strictly in the order of their times, however late the call that
 * runs them. A command is fetched after every other event of the same instant,
 * so it does not matter whether the caller advanced before submitting it.
 */
#include "drive.h"

/* How long work that no command waits for is left to pile up. */
#define BACKGROUND_LAG_NS MS
#define FTL_STEPS_PER_EVENT 2

static OUT_OF_LINE void fetch_command(struct ssd_drive *drive)
{
	uint64_t frozen_until_ns = drive->faults.count ? ssd_fault_freeze_end_ns(drive) : 0;
	struct ssd_command *command =
		ssd_controller_fetch(drive, frozen_until_ns ?: ssd_cleanup_stall_end_ns(drive),
				     frozen_until_ns ? SSD_WAIT_FAULT : SSD_WAIT_TRIM);

	if (drive->load.idle) {
		ssd_update_ageing(drive);
		ssd_load_resume(drive);
	}
	if (!command)
		return;
	if (command->op == SSD_OP_READ) {
		ssd_read_start(drive, command);
	} else if (command->result != SSD_OK) {
		ssd_controller_finish(drive, command, progress_of(command)->ready_ns);
	} else if (command->op == SSD_OP_WRITE) {
		ssd_write_start(drive, command);
	} else if (command->op == SSD_OP_TRIM && drive->zones.count) {
		ssd_zone_work_start(drive, command);
		ssd_dispatch_jobs(drive);
	} else if (command->op == SSD_OP_TRIM) {
		ssd_trim_start(drive, command);
	} else {
		ssd_flush_wait(drive, command);
		ssd_dispatch_jobs(drive);
	}
}

static OUT_OF_LINE void finish_die_job(struct ssd_drive *drive)
{
	struct die *die = ssd_flash_finish_job(&drive->flash, drive->now_ns);

	if (die && die->buffer_bytes) {
		ssd_buffer_release_page(drive, die);
		ssd_write_accept_waiting(drive);
		ssd_flush_try_commit(drive);
	}
	if (die)
		ssd_dispatch_jobs(drive);
	drive->event_ns[EVENT_DIE_DONE] = heap_first_ns(&drive->flash.busy);
}

static void tick_heat(struct ssd_drive *drive)
{
	ssd_update_ageing(drive);
	drive->event_ns[EVENT_HEAT] = SSD_NEVER;
	if (ssd_thermal_tick(&drive->thermal, &drive->counters))
		follow_heat(drive);
}

static void (*const handlers[EVENT_COUNT])(struct ssd_drive *drive) = {
	[EVENT_MAP_STEP] = ssd_write_map_step,	 [EVENT_COMPLETE] = ssd_controller_complete,
	[EVENT_READ_READY] = ssd_read_ready,	 [EVENT_DIE_DONE] = finish_die_job,
	[EVENT_COMMITTED] = ssd_flush_committed, [EVENT_TRIM_STEP] = ssd_trim_step,
	[EVENT_TRIM_CLEANUP] = ssd_cleanup_step, [EVENT_IDLE] = ssd_load_idle,
	[EVENT_LOAD] = ssd_load_measure,	 [EVENT_HEAT] = tick_heat,
	[EVENT_FAULT] = ssd_fault_strike,	 [EVENT_FETCH] = fetch_command,
};

static bool within_drive(const struct ssd_drive *drive, const struct ssd_range *range)
{
	uint64_t size_bytes = drive->settings->size_bytes;

	return range->offset_bytes <= size_bytes &&
	       range->length_bytes <= size_bytes - range->offset_bytes;
}

static inline bool is_valid(const struct ssd_drive *drive, const struct ssd_command *command)
{
	if (command->op == SSD_OP_READ || command->op == SSD_OP_WRITE)
		return command->range.length_bytes - 1 < drive->settings->max_transfer_bytes &&
		       within_drive(drive, &command->range);
	if (command->op != SSD_OP_TRIM)
		return command->op == SSD_OP_FLUSH;
	for (uint32_t i = 0; i < command->range_count; i++)
		if (!within_drive(drive, &command->ranges[i]))
			return false;
	return command->range_count || within_drive(drive, &command->range);
}

static inline void begin_progress(struct ssd_drive *drive, struct ssd_command *command,
				  uint64_t now_ns)
{
	command->submitted_ns = now_ns;
	progress_of(command)->stage_ns = ssd_drive_time_ns(drive, now_ns);
	progress_of(command)->power_cycle = drive->counters.power_cycles;
#pragma GCC unroll 16
	for (int cause = 0; cause < SSD_WAIT_COUNT; cause++)
		command->wait_ns[cause] = 0;
}

/* For a drive whose faults or zones may fail the command. */
static OUT_OF_LINE bool judge_and_submit(struct ssd_drive *drive, struct ssd_command *command,
					 uint64_t claimed_bytes, uint64_t now_ns)
{
	if ((drive->zones.count && !ssd_zone_set_range(drive, command)) ||
	    !is_valid(drive, command))
		return false;
	begin_progress(drive, command, now_ns);
	command->result = drive->zones.count ? ssd_zone_judge(drive, command, claimed_bytes) :
					       ssd_fault_judge(drive, command);
	if (command->result < SSD_HUNG)
		ssd_controller_arrive(drive, command);
	else
		ssd_controller_refuse(drive, command);
	return true;
}

bool ssd_submit(struct ssd_drive *drive, struct ssd_command *command, uint64_t now_ns)
{
	if (drive->may_refuse)
		return judge_and_submit(drive, command, command->range.length_bytes, now_ns);
	if (!is_valid(drive, command))
		return false;
	begin_progress(drive, command, now_ns);
	command->result = SSD_OK;
	ssd_controller_arrive(drive, command);
	return true;
}

bool ssd_submit_piece(struct ssd_drive *drive, struct ssd_command *command, struct ssd_range whole,
		      uint64_t now_ns)
{
	bool is_first = command->range.offset_bytes == whole.offset_bytes;

	return judge_and_submit(drive, command, is_first ? whole.length_bytes : 0, now_ns);
}

void ssd_cancel(struct ssd_drive *drive, struct ssd_command *command)
{
	/*
	 * The next write needs no waking: writes wait only while dies are busy, and each die
	 * that finishes looks at the queue again.
	 */
	bool was_running = fifo_remove(&drive->buffer.waiting, command) ||
			   fifo_remove(&drive->flusher.waiting, command) ||
			   ssd_trim_cancel(drive, command) ||
			   ssd_zone_work_cancel(drive, command) ||
			   (!progress_of(command)->queue && ssd_read_cancel(drive, command));

	ssd_controller_cancel(drive, command, was_running);
}

bool ssd_change(struct ssd_drive *drive, const struct ssd_key *key, const char *value,
		struct ssd_error *error)
{
	uint64_t caller_now_ns = ssd_caller_time_ns(drive, drive->now_ns);

	if (!(key->flags & SSD_KEY_LIVE))
		return ssd_error_with(error, "%s cannot change while the drive is running",
				      key->name);
	if (!ssd_value_parse(drive->settings, key, value, error))
		return ssd_error_within(error, "%s", key->name);
	/* A new time_scale applies from here on, and a new ambient needs ticks to be felt. */
	drive->caller_epoch_ns = caller_now_ns;
	drive->epoch_ns = drive->now_ns;
	follow_heat(drive);
	return true;
}

/* The least time from the fetching of a command to a completion that this could cause. */
static uint64_t fetch_lookahead_ns(const struct ssd_drive *drive)
{
	return min_u64(drive->settings->read_overhead_ns, drive->settings->write_overhead_ns);
}

/* The least time from a die's finishing to a completion that this could cause. */
static uint64_t die_lookahead_ns(const struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;

	if (drive->buffer.waiting.head || drive->zone_work.waiting)
		return settings->write_overhead_ns;
	if (drive->flusher.waiting.head)
		return min_u64(settings->flush_ns, BACKGROUND_LAG_NS);
	return BACKGROUND_LAG_NS;
}

static uint64_t look_past_rare_events(const struct ssd_drive *drive, uint64_t next_ns)
{
	const uint64_t *event_ns = drive->event_ns;
	uint64_t stage_end_ns = min_u64(event_ns[EVENT_COMMITTED], event_ns[EVENT_TRIM_STEP]);
	/* Until the load can count as light, measuring it starts nothing and needs no timer. */
	uint64_t load_ns = max_u64(event_ns[EVENT_LOAD], drive->load.light_from_ns);
	uint64_t background_ns =
		min_u64(min_u64(event_ns[EVENT_IDLE], load_ns),
			min_u64(event_ns[EVENT_TRIM_CLEANUP], event_ns[EVENT_HEAT]));

	/* The next thermal tick may end the throttling, so a read may complete sooner. */
	if (drive->reader.ready.count && drive->thermal.stage)
		next_ns = min_u64(next_ns, event_ns[EVENT_HEAT]);
	if (stage_end_ns < next_ns)
		next_ns = min_u64(next_ns, stage_end_ns + drive->settings->write_overhead_ns);
	if (background_ns < next_ns)
		next_ns = min_u64(next_ns, background_ns + BACKGROUND_LAG_NS);
	return min_u64(next_ns, event_ns[EVENT_FAULT]);
}

/*
 * Most events complete nothing at once, and a timer for each would cost a front
 * end more than the model does. So look past each to the first completion that
 * it could cause.
 */
uint64_t ssd_next_event(const struct ssd_drive *drive)
{
	const uint64_t *event_ns = drive->event_ns;
	uint64_t next_ns = event_ns[EVENT_COMPLETE];

	if (drive->behind)
		return ssd_caller_time_ns(drive, drive->now_ns);
	if (event_ns[EVENT_FETCH] < next_ns)
		next_ns = min_u64(next_ns, event_ns[EVENT_FETCH] + fetch_lookahead_ns(drive));
	if (event_ns[EVENT_READ_READY] < next_ns) {
		const struct ssd_command *read = drive->reader.ready.items[0];
		uint64_t sent_ns = ssd_link_send_end_ns(drive, event_ns[EVENT_READ_READY],
							read->range.length_bytes);

		next_ns = min_u64(next_ns, sent_ns + drive->settings->read_overhead_ns);
	}
	if (event_ns[EVENT_DIE_DONE] < next_ns)
		next_ns = min_u64(next_ns, event_ns[EVENT_DIE_DONE] + die_lookahead_ns(drive));
	if (drive->rare_ns < next_ns)
		next_ns = look_past_rare_events(drive, next_ns);
	return next_ns == SSD_NEVER ? SSD_NEVER : ssd_caller_time_ns(drive, next_ns);
}

static bool is_rare(enum event event)
{
	return event == EVENT_MAP_STEP || (event > EVENT_DIE_DONE && event < EVENT_FETCH);
}

/* Brings rare_ns up to date, as an event may have been postponed or cancelled since it was set. */
static OUT_OF_LINE uint64_t first_rare_ns(struct ssd_drive *drive)
{
	drive->rare_ns = SSD_NEVER;
#pragma GCC unroll 16
	for (enum event event = 0; event < EVENT_COUNT; event++)
		if (is_rare(event))
			drive->rare_ns = min_u64(drive->rare_ns, drive->event_ns[event]);
	return drive->rare_ns;
}

static ALWAYS_INLINE uint64_t first_event_ns(struct ssd_drive *drive)
{
	const uint64_t *event_ns = drive->event_ns;
	uint64_t first_ns = min_u64(min_u64(event_ns[EVENT_COMPLETE], event_ns[EVENT_READ_READY]),
				    min_u64(event_ns[EVENT_DIE_DONE], event_ns[EVENT_FETCH]));

	return first_ns < drive->rare_ns ? first_ns : min_u64(first_ns, first_rare_ns(drive));
}

static OUT_OF_LINE void run_any_event(struct ssd_drive *drive)
{
	enum event event = 0;

	while (drive->event_ns[event] != drive->now_ns)
		event++;
	handlers[event](drive);
}

/*
 * Runs one event at @time_ns, which first_event_ns() has just given. The frequent events are
 * called by name, because an indirect call is slow in the kernel.
 */
static ALWAYS_INLINE void run_event(struct ssd_drive *drive, uint64_t time_ns)
{
	drive->now_ns = time_ns;
	if (time_ns == drive->rare_ns)
		run_any_event(drive);
	else if (time_ns == drive->event_ns[EVENT_COMPLETE])
		ssd_controller_complete(drive);
	else if (time_ns == drive->event_ns[EVENT_READ_READY])
		ssd_read_ready(drive);
	else if (time_ns == drive->event_ns[EVENT_DIE_DONE])
		finish_die_job(drive);
	else
		fetch_command(drive);
}

static ALWAYS_INLINE struct ssd_command *hand_back(struct ssd_drive *drive)
{
	struct ssd_command *done = drive->controller.done.head;

	drive->controller.done.head = NULL;
	for (struct ssd_command *command = done; command; command = command->next) {
		progress_of(command)->queue = NULL;
		command->completed_ns =
			max_u64(ssd_caller_time_ns(drive, progress_of(command)->stage_ns),
				command->submitted_ns);
		for (int cause = 0; is_stretched(drive) && cause < SSD_WAIT_COUNT; cause++)
			command->wait_ns[cause] = ssd_caller_duration_ns(drive,
									 command->wait_ns[cause]);
	}
	return done;
}

struct ssd_command *ssd_advance(struct ssd_drive *drive, uint64_t now_ns, unsigned int budget)
{
	uint64_t from_ns = drive->now_ns, until_ns = ssd_drive_time_ns(drive, now_ns);
	uint64_t spent = 0, time_ns;

	while ((time_ns = first_event_ns(drive)) <= until_ns && spent < budget) {
		run_event(drive, time_ns);
		spent += 1 + drive->ftl.steps / FTL_STEPS_PER_EVENT;
		drive->ftl.steps = 0;
	}
	drive->behind = time_ns <= until_ns;
	if (!drive->behind)
		drive->now_ns = max_u64(drive->now_ns, until_ns);
	drive->counters.powered_ns += drive->now_ns - from_ns;
	return hand_back(drive);
}

struct ssd_command *ssd_advance_to_completion(struct ssd_drive *drive, uint64_t *now_ns,
					      uint64_t limit_ns)
{
	uint64_t from_ns = drive->now_ns, until_ns = ssd_drive_time_ns(drive, limit_ns), time_ns;

	for (;;) {
		/* The other events of that instant still run, as they would in ssd_advance(). */
		if (drive->controller.done.head) {
			limit_ns =
				min_u64(limit_ns,
					max_u64(*now_ns, ssd_caller_time_ns(drive, drive->now_ns)));
			until_ns = ssd_drive_time_ns(drive, limit_ns);
		}
		time_ns = first_event_ns(drive);
		if (time_ns > until_ns)
			break;
		run_event(drive, time_ns);
		drive->ftl.steps = 0;
	}
	drive->behind = false;
	drive->now_ns = max_u64(drive->now_ns, until_ns);
	drive->counters.powered_ns += drive->now_ns - from_ns;
	*now_ns = limit_ns;
	return hand_back(drive);
}
