// SPDX-License-Identifier: GPL-2.0-or-later
/* The write path: a write waits for room in the buffer, and completes once its data is there. */
#include "drive.h"

/* A write is mapped piece by piece, until the FTL has taken this many steps. */
#define MAP_PIECE_RUNS 8ULL
#define MAP_STEP_WORK 256

/* Whether this offset is inside an indirection unit. */
static bool is_partial(const struct write_buffer *buffer, uint64_t offset_bytes)
{
	return offset_bytes & buffer->unit_mask;
}

/* The first 4 KiB page after the indirection unit that the byte before @end_bytes is in. */
static uint64_t unit_end_page(const struct write_buffer *buffer, uint64_t end_bytes)
{
	return (((end_bytes - 1) | buffer->unit_mask) + 1) / MAP_PAGE_BYTES;
}

/*
 * Whether the write continues the latest one, and that is still being gathered. A large unit is
 * counted as soon as it is begun, but the drive holds it back for its rest until a flush.
 */
static bool continues_last(const struct ssd_drive *drive, const struct ssd_range *range)
{
	const struct write_buffer *buffer = &drive->buffer;
	uint64_t gone_position = has_large_units(drive->settings) ? drive->flusher.wanted_position :
								    buffer->dispatched_position;

	return range->offset_bytes == buffer->last_end_bytes &&
	       gone_position < buffer->accepted_position;
}

/* Returns the 4 KiB pages that the write takes in the buffer, which make whole units. */
static uint64_t pages_taken(const struct ssd_drive *drive, const struct ssd_range *range)
{
	const struct write_buffer *buffer = &drive->buffer;
	uint64_t first_page = range->offset_bytes / MAP_PAGE_BYTES;

	if (is_partial(buffer, range->offset_bytes))
		first_page = continues_last(drive, range) ?
				     unit_end_page(buffer, range->offset_bytes) :
				     (range->offset_bytes & ~buffer->unit_mask) / MAP_PAGE_BYTES;
	return unit_end_page(buffer, range->offset_bytes + range->length_bytes) - first_page;
}

/* Reads the unit around @edge_bytes, if a write begins or ends inside it and it holds data. */
static OUT_OF_LINE uint64_t old_data_delay_ns(struct ssd_drive *drive, uint64_t edge_bytes)
{
	const struct ssd_settings *settings = drive->settings;
	uint64_t step_bytes = min_u64(settings->indirection_bytes, settings->page_bytes);
	uint64_t unit_bytes = edge_bytes & ~drive->buffer.unit_mask, ready_ns = drive->now_ns;

	if (unit_bytes == edge_bytes || !ftl_is_mapped(&drive->ftl, edge_bytes))
		return 0;
	for (uint64_t done = 0; done < settings->indirection_bytes; done += step_bytes)
		ready_ns = max_u64(ready_ns,
				   ssd_read_page(drive, unit_bytes + done, step_bytes).ready_ns);
	return ready_ns - drive->now_ns;
}

/* A write that covers part of a unit must read the rest, unless that is about to follow. */
static uint64_t merge_delay_ns(struct ssd_drive *drive, const struct ssd_range *range)
{
	uint64_t end_bytes = range->offset_bytes + range->length_bytes;
	uint64_t head_ns;

	if (!is_partial(&drive->buffer, range->offset_bytes | end_bytes) ||
	    range->offset_bytes == drive->buffer.last_end_bytes)
		return 0;
	head_ns = old_data_delay_ns(drive, range->offset_bytes);
	if (head_ns && (range->offset_bytes ^ end_bytes) <= drive->buffer.unit_mask)
		return head_ns;
	return max_u64(head_ns, old_data_delay_ns(drive, end_bytes));
}

/*
 * Old data that fills up a unit counts as moved. What follows the write's end is counted with
 * the next write, which may replace it.
 */
static void count_merged_pages(struct ssd_drive *drive, const struct ssd_range *range,
			       uint64_t pages)
{
	struct write_buffer *buffer = &drive->buffer;
	uint64_t end_bytes = range->offset_bytes + range->length_bytes;
	uint64_t end_page = unit_end_page(buffer, end_bytes);
	uint64_t tail_pages = end_page - div_up(end_bytes, MAP_PAGE_BYTES);
	uint64_t first_page = range->offset_bytes / MAP_PAGE_BYTES, merged_pages = 0;

	if (end_page - pages <= first_page)
		merged_pages = buffer->unmerged_pages + first_page - (end_page - pages);
	drive->counters.moved_pages += merged_pages;
	drive->counters.written_pages += buffer->unmerged_pages - merged_pages - tail_pages;
	buffer->unmerged_pages = tail_pages;
}

/* Why the buffer drains no faster than it does. */
static enum ssd_wait backlog_cause(const struct ssd_drive *drive)
{
	if (drive->thermal.stage)
		return SSD_WAIT_THROTTLE;
	if (drive->quirks.burst.active ||
	    (drive->collector.smooth && drive->collector.backlog_bytes))
		return SSD_WAIT_COLLECTION;
	return drive->slc.exhausted && has_slc_cache(drive->settings) ? SSD_WAIT_CACHE_FULL :
									SSD_WAIT_BUFFER;
}

/* Gives the FTL part of the latest write. Further events of the same instant do the rest. */
static void map_step(struct ssd_drive *drive)
{
	struct write_buffer *buffer = &drive->buffer;
	uint64_t end_page = unit_end_page(buffer, buffer->last_end_bytes);
	uint64_t last_step = drive->ftl.steps + MAP_STEP_WORK;

	do {
		uint64_t pages = min_u64(buffer->pages_to_map,
					 MAP_PIECE_RUNS << drive->ftl.run_shift);

		if (drive->ftl.padding_slots) {
			ssd_ftl_pad(&drive->ftl, MAP_PIECE_RUNS);
			continue;
		}
		ssd_ftl_write(&drive->ftl, end_page - buffer->pages_to_map, pages);
		buffer->pages_to_map -= pages;
	} while (buffer->pages_to_map && drive->ftl.steps < last_step);
	schedule_rare(drive, EVENT_MAP_STEP, buffer->pages_to_map ? drive->now_ns : SSD_NEVER);
	if (!buffer->pages_to_map)
		ssd_collect_book_moves(&drive->collector);
}

/* A small write that does not follow the last shares its flash page with unrelated data. */
static void place_pages(struct ssd_drive *drive, const struct ssd_range *range, uint64_t pages)
{
	uint64_t first_page =
		unit_end_page(&drive->buffer, range->offset_bytes + range->length_bytes) - pages;
	bool in_order = range->offset_bytes == drive->buffer.last_end_bytes ||
			pages * MAP_PAGE_BYTES >= drive->settings->page_bytes;

	ssd_buffer_add_pages(drive, first_page, pages);
	ssd_placement_write(&drive->placement, first_page, pages,
			    in_order || writes_in_place(drive->settings),
			    drive->buffer.accepted_position - drive->buffer.dispatched_position);
}

static OUT_OF_LINE void steer_write(struct ssd_drive *drive, struct ssd_command *command,
				    uint64_t pages)
{
	if (drive->zones.count) {
		ssd_zone_work_add_write(drive, command);
		drive->buffer.pages_to_map = 0;
	}
	if (drive->ftl.handles)
		ssd_fdp_add_write(drive, command, pages);
	if (has_large_units(drive->settings))
		count_merged_pages(drive, &command->range, pages);
}

static void accept_write(struct ssd_drive *drive, struct ssd_command *command, uint64_t pages)
{
	const struct ssd_range *range = &command->range;
	struct progress *progress = progress_of(command);
	uint64_t mapping_ns = ssd_map_cache_delay_ns(&drive->map_cache, &drive->flash,
						     drive->now_ns, range->offset_bytes) +
			      merge_delay_ns(drive, range);
	uint64_t taken_ns = max_u64(progress->stage_ns, progress->ready_ns);

	if (drive->now_ns > taken_ns)
		command->wait_ns[backlog_cause(drive)] += drive->now_ns - taken_ns;
	progress->ready_ns = ssd_link_receive(drive, command);
	mapping_ns += sub_or_zero(drive->housekeeper.map_saved_ns, progress->ready_ns);
	command->wait_ns[SSD_WAIT_MAPPING] = mapping_ns;
	progress->ready_ns += mapping_ns;
	if (completes_on_media(drive->settings))
		progress->ready_ns = ssd_write_in_place(drive, command);
	else
		place_pages(drive, range, pages);
	progress->ready_ns += exponential(next_random(&drive->random),
					  drive->settings->write_jitter_ns);

	drive->buffer.last_end_bytes = range->offset_bytes + range->length_bytes;
	drive->counters.bytes[SSD_OP_WRITE] += range->length_bytes;
	drive->counters.written_pages += pages;
	drive->buffer.pages_to_map = pages;
	if (!drive->buffer.is_plain)
		steer_write(drive, command, pages);
	if (drive->buffer.pages_to_map)
		map_step(drive);
	if (needs_commit(drive, command))
		ssd_flush_wait(drive, command);
	else
		ssd_controller_finish(drive, command, progress->ready_ns);
}

FLATTENED void ssd_write_accept_waiting(struct ssd_drive *drive)
{
	struct write_buffer *buffer = &drive->buffer;

	while (buffer->waiting.head && !buffer->pages_to_map) {
		uint64_t pages = pages_taken(drive, &buffer->waiting.head->range);

		if (buffer->used_bytes + pages * MAP_PAGE_BYTES >
		    drive->settings->write_buffer_bytes)
			break;
		accept_write(drive, fifo_pop(&buffer->waiting), pages);
	}
}

void ssd_write_start(struct ssd_drive *drive, struct ssd_command *command)
{
	prefetch_extent(&drive->placement, command->range.offset_bytes / MAP_PAGE_BYTES);
	fifo_push(&drive->buffer.waiting, command);
	if (drive->buffer.waiting.head == command) {
		ssd_write_accept_waiting(drive);
		ssd_dispatch_jobs(drive);
	}
}

void ssd_write_map_step(struct ssd_drive *drive)
{
	map_step(drive);
	ssd_write_accept_waiting(drive);
	ssd_dispatch_jobs(drive);
}
