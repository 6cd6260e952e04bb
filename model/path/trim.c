// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The TRIM command scans the mapping of its ranges on the cores, whether they hold data
 * or not. The clean-up after it grows with the data and the ranges that were dropped.
 */
#include "drive.h"

/* Bounds the work of one step. */
#define STEP_RUNS 256

static const struct ssd_range *current_range(const struct trimmer *trimmer)
{
	const struct ssd_command *command = trimmer->waiting.head;

	return command->range_count ? &command->ranges[trimmer->range_index] : &command->range;
}

/* Steps are aligned, so that none ends within a page or crosses into the next scan slice. */
static uint64_t step_bytes(const struct ssd_drive *drive)
{
	const struct ssd_range *range = current_range(&drive->trimmer);
	uint64_t done_bytes = drive->trimmer.range_done_bytes;
	uint64_t most_bytes = min_u64(ftl_bytes(&drive->ftl, STEP_RUNS),
				      drive->settings->trim_scan_slice_bytes);

	return min_u64(range->length_bytes - done_bytes,
		       most_bytes - (range->offset_bytes + done_bytes) % most_bytes);
}

/* Reserves the cores if the next step begins a slice, and returns when all of them are ready. */
static uint64_t take_cores(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	const struct ssd_range *range = current_range(&drive->trimmer);
	uint64_t done_bytes = drive->trimmer.range_done_bytes;
	uint64_t into_slice_bytes = (range->offset_bytes + done_bytes) %
				    settings->trim_scan_slice_bytes;
	uint64_t bytes = min_u64(range->length_bytes - done_bytes,
				 settings->trim_scan_slice_bytes - into_slice_bytes);
	uint64_t busy_ns = share_of(time_at_rate_ns(bytes, settings->trim_scan_bytes_per_s),
				    settings->trim_scan_share);

	if (!busy_ns || (done_bytes && into_slice_bytes))
		return 0;
	return ssd_controller_borrow_all_cores(drive, busy_ns, SSD_WAIT_TRIM);
}

static void schedule_step(struct ssd_drive *drive)
{
	struct ssd_command *command = drive->trimmer.waiting.head;
	uint64_t ready_ns, start_ns;

	drive->event_ns[EVENT_TRIM_STEP] = SSD_NEVER;
	if (!command)
		return;
	ready_ns = max_u64(drive->now_ns, progress_of(command)->ready_ns);
	start_ns = max_u64(ready_ns, max_u64(take_cores(drive), ssd_cleanup_has_room_ns(drive)));
	command->wait_ns[SSD_WAIT_TRIM] += start_ns - ready_ns;
	schedule_rare(drive, EVENT_TRIM_STEP,
		      start_ns + time_at_rate_ns(step_bytes(drive),
						 drive->settings->trim_scan_bytes_per_s));
}

static void begin_range(struct trimmer *trimmer, uint32_t index)
{
	trimmer->range_index = index;
	trimmer->range_done_bytes = 0;
	trimmer->range_held_data = false;
}

static void begin_command(struct ssd_drive *drive)
{
	struct ssd_command *command = drive->trimmer.waiting.head;

	begin_range(&drive->trimmer, 0);
	schedule_step(drive);
	if (command)
		command->wait_ns[SSD_WAIT_TRIM] += sub_or_zero(drive->now_ns,
							       progress_of(command)->ready_ns);
}

void ssd_trim_start(struct ssd_drive *drive, struct ssd_command *command)
{
	fifo_push(&drive->trimmer.waiting, command);
	if (drive->trimmer.waiting.head == command)
		begin_command(drive);
}

/* Only whole indirection units are dropped. */
static void unmap_bytes(struct ssd_drive *drive, uint64_t offset_bytes, uint64_t length_bytes)
{
	uint64_t mask = drive->buffer.unit_mask;
	uint64_t first_page = ((offset_bytes + mask) & ~mask) / MAP_PAGE_BYTES;
	uint64_t pages = sub_or_zero(((offset_bytes + length_bytes) & ~mask) / MAP_PAGE_BYTES,
				     first_page);
	uint64_t mapped_bytes = ssd_ftl_trim(&drive->ftl, first_page, pages) * MAP_PAGE_BYTES;
	const struct ssd_settings *settings = drive->settings;

	drive->counters.bytes[SSD_OP_TRIM] += length_bytes;
	if (!mapped_bytes)
		return;
	ssd_cleanup_add(drive,
			time_at_rate_ns(mapped_bytes, settings->trim_bytes_per_s) +
				(drive->trimmer.range_held_data ? 0 : settings->trim_range_ns));
	drive->trimmer.range_held_data = true;
	ssd_placement_trim(&drive->placement, first_page, pages);
	ssd_slc_resize(&drive->slc, &drive->ftl);
	ssd_collect_forget_trimmed(&drive->collector);
}

void ssd_trim_step(struct ssd_drive *drive)
{
	struct trimmer *trimmer = &drive->trimmer;
	struct ssd_command *command = trimmer->waiting.head;
	const struct ssd_range *range = current_range(trimmer);
	uint64_t bytes = step_bytes(drive);

	unmap_bytes(drive, range->offset_bytes + trimmer->range_done_bytes, bytes);
	trimmer->range_done_bytes += bytes;
	if (trimmer->range_done_bytes < range->length_bytes) {
		schedule_step(drive);
	} else if (trimmer->range_index + 1 < command->range_count) {
		begin_range(trimmer, trimmer->range_index + 1);
		schedule_step(drive);
	} else {
		fifo_pop(&trimmer->waiting);
		ssd_buffer_log_record(drive);
		progress_of(command)->ready_ns = drive->now_ns;
		if (needs_commit(drive, command))
			ssd_flush_wait(drive, command);
		else
			ssd_controller_finish(drive, command, drive->now_ns);
		begin_command(drive);
		ssd_dispatch_jobs(drive);
	}
}

bool ssd_trim_cancel(struct ssd_drive *drive, struct ssd_command *command)
{
	bool was_running = drive->trimmer.waiting.head == command;

	if (!fifo_remove(&drive->trimmer.waiting, command))
		return false;
	if (was_running)
		begin_command(drive);
	return true;
}
