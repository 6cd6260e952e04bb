// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Takes commands from the host, runs them on the cores, and completes them.
 *
 * Commands are taken in order. So when writes have filled the drive's slots or
 * buffers, a read that comes after them waits too.
 */
#include "drive.h"

void ssd_controller_init(struct ssd_drive *drive, struct arena *arena)
{
	struct controller *controller = &drive->controller;

	heap_init(&controller->completions, arena, drive->settings->queue_depth);
	controller->held_limit_bytes[SSD_OP_READ] = drive->settings->read_buffer_bytes;
	controller->held_limit_bytes[SSD_OP_WRITE] = drive->settings->write_queue_bytes;
}

/* A command counts for at most half of the limit: it is streamed, so the next can begin too. */
static uint64_t bytes_held_by(const struct controller *controller,
			      const struct ssd_command *command)
{
	return min_u64(command->range.length_bytes, controller->held_limit_bytes[command->op] / 2);
}

/* SATA queues only reads and writes; anything else needs the drive to itself. */
static bool is_unqueued(const struct ssd_drive *drive, const struct ssd_command *command)
{
	return command->op > SSD_OP_WRITE && is_sata(drive->settings);
}

static bool has_room_for(const struct ssd_drive *drive, const struct ssd_command *command)
{
	const struct controller *controller = &drive->controller;

	if (controller->exclusive || controller->in_flight >= drive->settings->queue_depth)
		return false;
	if (command->op <= SSD_OP_WRITE)
		return controller->held_bytes[command->op] <
		       controller->held_limit_bytes[command->op];
	return !controller->in_flight || !is_unqueued(drive, command);
}

static inline void schedule_fetch(struct ssd_drive *drive)
{
	const struct controller *controller = &drive->controller;
	const struct ssd_command *first = controller->arrivals.head;

	if (!first || !has_room_for(drive, first))
		drive->event_ns[EVENT_FETCH] = SSD_NEVER;
	else
		drive->event_ns[EVENT_FETCH] =
			max_u64(max_u64(progress_of(first)->stage_ns, drive->now_ns),
				controller->paused_until_ns);
}

void ssd_controller_arrive(struct ssd_drive *drive, struct ssd_command *command)
{
	fifo_push(&drive->controller.arrivals, command);
	if (drive->controller.arrivals.head == command)
		schedule_fetch(drive);
}

static bool is_asleep(const struct ssd_drive *drive)
{
	const struct controller *controller = &drive->controller;

	if (controller->in_flight || drive->flash.busy.count)
		return false;
	return controller->told_to_sleep ||
	       (drive->settings->sleep_after_ns &&
		drive->now_ns >= controller->idle_since_ns + drive->settings->sleep_after_ns);
}

void ssd_sleep(struct ssd_drive *drive)
{
	drive->controller.told_to_sleep = true;
}

/* Returns whether the controller must first sit out a stall, or wake up. */
static bool pause_fetching(struct ssd_drive *drive, uint64_t until_ns, enum ssd_wait cause)
{
	struct controller *controller = &drive->controller;
	bool asleep = is_asleep(drive);

	controller->told_to_sleep = false;
	if (!until_ns && !asleep)
		return false;
	controller->pause_cause = until_ns ? cause : SSD_WAIT_WAKE;
	controller->paused_until_ns = until_ns ?: drive->now_ns + drive->settings->wake_ns;
	controller->idle_since_ns = controller->paused_until_ns;
	return true;
}

static void run_on_core(struct ssd_drive *drive, struct ssd_command *command)
{
	struct controller *controller = &drive->controller;
	const struct ssd_settings *settings = drive->settings;
	uint64_t cost_ns = command->op == SSD_OP_READ ? settings->read_command_ns :
							settings->write_command_ns;
	uint64_t throttled_ns = throttle_ns(&drive->thermal, cost_ns);
	uint64_t address = command->op > SSD_OP_WRITE ? 0 : command->range.offset_bytes;
	uint64_t *free_ns =
		&controller->core_free_ns[scale_below(hash32(address), settings->cores)];
	uint64_t paused_ns = sub_or_zero(controller->paused_until_ns,
					 progress_of(command)->stage_ns);

	command->wait_ns[drive->now_ns < controller->trimming_until_ns ? SSD_WAIT_TRIM :
									 SSD_WAIT_CONTROLLER] =
		max_u64(*free_ns, drive->now_ns) - progress_of(command)->stage_ns - paused_ns;
	command->wait_ns[controller->pause_cause] += paused_ns;
	command->wait_ns[SSD_WAIT_THROTTLE] = throttled_ns;
	progress_of(command)->ready_ns = reserve(free_ns, drive->now_ns, cost_ns + throttled_ns);
	progress_of(command)->stage_ns = drive->now_ns;
}

/* Gives the firmware's own work a turn on a core, and returns when that turn begins. */
uint64_t ssd_controller_borrow_core(struct ssd_drive *drive, uint64_t core, uint64_t duration_ns,
				    enum ssd_wait cause)
{
	struct controller *controller = &drive->controller;
	uint64_t end_ns = reserve(&controller->core_free_ns[core], drive->now_ns, duration_ns);

	if (cause == SSD_WAIT_TRIM)
		controller->trimming_until_ns = max_u64(controller->trimming_until_ns, end_ns);
	return end_ns - duration_ns;
}

/* The same for a turn on all cores at once, which begins when the last of them is free. */
uint64_t ssd_controller_borrow_all_cores(struct ssd_drive *drive, uint64_t duration_ns,
					 enum ssd_wait cause)
{
	uint64_t *free_ns = drive->controller.core_free_ns, start_ns = drive->now_ns;

	for (uint64_t core = 0; core < drive->settings->cores; core++)
		start_ns = max_u64(start_ns, free_ns[core]);
	for (uint64_t core = 0; core < drive->settings->cores; core++) {
		free_ns[core] = start_ns;
		ssd_controller_borrow_core(drive, core, duration_ns, cause);
	}
	return start_ns;
}

/* Takes the next command, unless the drive is asleep or @stalled_until_ns is not 0. */
struct ssd_command *ssd_controller_fetch(struct ssd_drive *drive, uint64_t stalled_until_ns,
					 enum ssd_wait stall_cause)
{
	struct controller *controller = &drive->controller;
	struct ssd_command *command;

	drive->event_ns[EVENT_IDLE] = SSD_NEVER;
	if (pause_fetching(drive, stalled_until_ns, stall_cause)) {
		schedule_fetch(drive);
		return NULL;
	}
	command = fifo_pop(&controller->arrivals);
	controller->in_flight++;
	controller->held_bytes[command->op] += bytes_held_by(controller, command);
	controller->exclusive = is_unqueued(drive, command);
	schedule_fetch(drive);
	follow_heat(drive);
	run_on_core(drive, command);
	drive->counters.commands[command->op]++;
	return command;
}

/* The command's work ends at @at_ns; only its fixed overhead is left. */
void ssd_controller_finish(struct ssd_drive *drive, struct ssd_command *command, uint64_t at_ns)
{
	struct heap *completions = &drive->controller.completions;

	at_ns += command->op == SSD_OP_READ ? drive->settings->read_overhead_ns :
					      drive->settings->write_overhead_ns;
	heap_push(completions, at_ns, command);
	drive->event_ns[EVENT_COMPLETE] = heap_first_ns(completions);
}

static inline void queues_changed(struct ssd_drive *drive)
{
	struct controller *controller = &drive->controller;

	drive->event_ns[EVENT_COMPLETE] = heap_first_ns(&controller->completions);
	if (!controller->in_flight) {
		controller->exclusive = false;
		controller->idle_since_ns = drive->now_ns;
		schedule_rare(drive, EVENT_IDLE, drive->now_ns + drive->settings->idle_delay_ns);
	}
	schedule_fetch(drive);
}

static void free_slot(struct controller *controller, const struct ssd_command *command)
{
	controller->in_flight--;
	controller->held_bytes[command->op] -= bytes_held_by(controller, command);
}

void ssd_controller_complete(struct ssd_drive *drive)
{
	struct controller *controller = &drive->controller;
	struct ssd_command *command = heap_take(&controller->completions, 0);

	progress_of(command)->stage_ns = drive->now_ns;
	fifo_push(&controller->done, command);
	free_slot(controller, command);
	queues_changed(drive);
}

/* @was_running says that another mechanism held the command, and has let go of it. */
void ssd_controller_cancel(struct ssd_drive *drive, struct ssd_command *command, bool was_running)
{
	struct controller *controller = &drive->controller;
	struct fifo *queue = progress_of(command)->queue;

	if (queue)
		fifo_remove(queue, command);
	else if (was_running || heap_remove(&controller->completions, command))
		free_slot(controller, command);
	queues_changed(drive);
}

/* For a command that never reaches the drive, or that the drive forgets. */
void ssd_controller_refuse(struct ssd_drive *drive, struct ssd_command *command)
{
	if (command->result == SSD_HUNG) {
		fifo_push(&drive->controller.hung, command);
	} else {
		fifo_push(&drive->controller.done, command);
		drive->behind = true;
	}
}

static void fail_now(struct ssd_drive *drive, struct ssd_command *command, enum ssd_result result)
{
	command->result = result;
	progress_of(command)->stage_ns = drive->now_ns;
	fifo_push(&drive->controller.done, command);
}

static void fail_queue(struct ssd_drive *drive, struct fifo *queue, enum ssd_result result)
{
	while (queue->head)
		fail_now(drive, fifo_pop(queue), result);
}

void ssd_controller_fail_all(struct ssd_drive *drive, enum ssd_result result)
{
	struct controller *controller = &drive->controller;
	struct fifo *fifos[] = { &controller->hung, &drive->buffer.waiting, &drive->trimmer.waiting,
				 &drive->flusher.waiting };
	struct heap *heaps[] = { &controller->completions, &drive->reader.ready };

	for (size_t i = 0; i < COUNT_OF(fifos); i++)
		fail_queue(drive, fifos[i], result);
	for (uint32_t set = 0; set < drive->zone_work.set_count; set++)
		for (int chore = 0; chore < CHORES; chore++)
			fail_queue(drive, &drive->zone_work.sets[set].chores[chore].waiting,
				   result);
	drive->zone_work.waiting = 0;
	for (size_t i = 0; i < COUNT_OF(heaps); i++)
		while (heaps[i]->count)
			fail_now(drive, heaps[i]->items[--heaps[i]->count], result);
	while (controller->arrivals.head &&
	       progress_of(controller->arrivals.head)->stage_ns <= drive->now_ns)
		fail_now(drive, fifo_pop(&controller->arrivals), result);
	drive->event_ns[EVENT_READ_READY] = SSD_NEVER;
	drive->event_ns[EVENT_TRIM_STEP] = SSD_NEVER;
	controller->in_flight = 0;
	controller->held_bytes[SSD_OP_READ] = 0;
	controller->held_bytes[SSD_OP_WRITE] = 0;
	queues_changed(drive);
}

/* Makes the controller check at @time_ns whether an injected freeze still holds. */
void ssd_controller_thaw(struct ssd_drive *drive, uint64_t time_ns)
{
	struct controller *controller = &drive->controller;

	if (controller->pause_cause == SSD_WAIT_FAULT) {
		controller->paused_until_ns = min_u64(controller->paused_until_ns, time_ns);
		schedule_fetch(drive);
	}
}
