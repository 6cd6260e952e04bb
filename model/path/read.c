// SPDX-License-Identifier: GPL-2.0-or-later
/* The read path: from the dies, or from what was read ahead, to the link. */
#include "drive.h"

void ssd_read_init(struct ssd_drive *drive, struct arena *arena)
{
	struct reader *reader = &drive->reader;

	heap_init(&reader->ready, arena, drive->settings->queue_depth);
	reader->streams = arena_take(arena, STREAMS, sizeof(*reader->streams));
	reader->ahead_pages = min_u64(drive->settings->read_ahead_bytes >> drive->flash.page_shift,
				      READ_AHEAD_PAGES_MAX);
	for (int i = 0; i < STREAMS; i++)
		reader->stream_offsets[i] = SSD_NEVER;
}

/* Returns the stream that @range continues. Any other read may be the start of one. */
static struct stream *follow_stream(struct reader *reader, const struct ssd_range *range)
{
	uint64_t end_bytes = range->offset_bytes + range->length_bytes;
	struct stream *stream;

#pragma GCC unroll 8
	for (int i = 0; i < STREAMS; i++) {
		if (reader->stream_offsets[i] == range->offset_bytes) {
			reader->stream_offsets[i] = end_bytes;
			reader->streams[i].active = true;
			return &reader->streams[i];
		}
	}
	/* An active stream gets a second chance, or random reads would soon evict it. */
	for (;; stream->active = false) {
		reader->next_stream = (reader->next_stream + 1) % STREAMS;
		stream = &reader->streams[reader->next_stream];
		if (!stream->active)
			break;
	}
	reader->stream_offsets[reader->next_stream] = end_bytes;
	stream->end_page = 0;
	return NULL;
}

/* Starts reading those of the stream's pages before @end_page that are not yet read. */
static void read_ahead(struct ssd_drive *drive, struct stream *stream, uint64_t first_page,
		       uint64_t end_page)
{
	uint64_t page_bytes = drive->settings->page_bytes, page;

	for (page = max_u64(first_page, stream->end_page);
	     page < end_page && page * page_bytes < drive->settings->size_bytes; page++)
		stream->ready_ns[page % READ_AHEAD_PAGES_MAX] =
			ssd_read_page(drive, page * page_bytes,
				      min_u64(page_bytes,
					      drive->settings->size_bytes - page * page_bytes))
				.ready_ns;
	stream->end_page = page;
}

/* A drive that is being written to has no memory or die to spare for reading ahead. */
static bool was_interrupted(const struct ssd_drive *drive, struct stream *stream)
{
	uint64_t position = stream->position;

	stream->position = drive->buffer.accepted_position;
	return position != stream->position ||
	       drive->buffer.used_bytes >= program_bytes(drive->settings);
}

/* The other reads in flight take their part of the memory for reading ahead. */
static uint64_t spare_ahead_pages(const struct ssd_drive *drive, const struct ssd_range *range)
{
	uint64_t other_bytes = sub_or_zero(drive->controller.held_bytes[SSD_OP_READ],
					   range->length_bytes);

	return sub_or_zero(drive->reader.ahead_pages, other_bytes >> drive->flash.page_shift);
}

/*
 * Returns the earliest time at which the transfer to the host can start and never have to
 * wait for a page. The waits are those of the page that decides this time.
 */
static FLATTENED struct flash_access read_pages(struct ssd_drive *drive,
						const struct ssd_range *range,
						struct stream *stream)
{
	uint64_t end_bytes = range->offset_bytes + range->length_bytes;
	unsigned int shift = drive->flash.page_shift;
	struct flash_access latest = { .ready_ns = drive->now_ns };

	for (uint64_t at = range->offset_bytes, next; at < end_bytes; at = next) {
		uint64_t page = at >> shift;
		uint64_t lead_ns = pace_ns(drive->link.read_pace, at - range->offset_bytes);
		struct flash_access read = {};

		next = min_u64((page + 1) << shift, end_bytes);
		if (stream && page < stream->end_page) {
			read.ready_ns = stream->ready_ns[page % READ_AHEAD_PAGES_MAX];
		} else {
			read = ssd_read_page(drive, at, next - at);
			if (range->length_bytes > MAP_PAGE_BYTES)
				read.ready_ns += drive->settings->large_read_ns;
		}
		read.ready_ns = sub_or_zero(read.ready_ns, lead_ns);
		if (read.ready_ns > latest.ready_ns)
			latest = read;
	}
	if (stream && !was_interrupted(drive, stream))
		read_ahead(drive, stream, end_bytes >> shift,
			   (end_bytes >> shift) + spare_ahead_pages(drive, range));
	return latest;
}

/* Most reads are of one page and continue no stream, and need none of the above. */
static struct flash_access read_range(struct ssd_drive *drive, const struct ssd_range *range)
{
	struct reader *reader = &drive->reader;
	struct stream *stream = reader->ahead_pages ? follow_stream(reader, range) : NULL;

	if (stream || range->offset_bytes % MAP_PAGE_BYTES + range->length_bytes > MAP_PAGE_BYTES)
		return read_pages(drive, range, stream);
	return ssd_read_page(drive, range->offset_bytes, range->length_bytes);
}

/* Rewrites data that read disturb has weakened. This goes before garbage collection. */
static void refresh_if_disturbed(struct ssd_drive *drive, const struct ssd_range *range)
{
	uint64_t reads = 1 + ((range->length_bytes - 1) >> drive->flash.page_shift);
	uint64_t bytes = ssd_placement_count_reads(&drive->placement,
						   range->offset_bytes / MAP_PAGE_BYTES, reads);

	/* Dies that cannot keep up with the refreshes leave the next one out. */
	if (!bytes || drive->collector.due_bytes > drive->collector.debt_limit_bytes)
		return;
	ssd_collect_add_due(&drive->collector, bytes);
	ssd_dispatch_jobs(drive);
}

FLATTENED void ssd_read_start(struct ssd_drive *drive, struct ssd_command *command)
{
	uint64_t mapping_ns = ssd_map_cache_delay_ns(&drive->map_cache, &drive->flash,
						     drive->now_ns, command->range.offset_bytes);
	struct flash_access read = read_range(drive, &command->range);

	command->wait_ns[SSD_WAIT_MAPPING] = mapping_ns;
	command->wait_ns[SSD_WAIT_PROGRAM] = read.program_wait_ns;
	command->wait_ns[SSD_WAIT_READS] = read.reads_wait_ns;
	drive->counters.bytes[SSD_OP_READ] += command->range.length_bytes;
	drive->thermal.read_bytes += command->range.length_bytes;

	/*
	 * The core, the mapping and the flash were each reserved from now. They really come
	 * one after another, so their delays add up.
	 */
	heap_push(&drive->reader.ready,
		  progress_of(command)->ready_ns + mapping_ns + (read.ready_ns - drive->now_ns),
		  command);
	drive->event_ns[EVENT_READ_READY] = heap_first_ns(&drive->reader.ready);
	refresh_if_disturbed(drive, &command->range);
}

void ssd_read_ready(struct ssd_drive *drive)
{
	struct ssd_command *command = heap_take(&drive->reader.ready, 0);

	drive->event_ns[EVENT_READ_READY] = heap_first_ns(&drive->reader.ready);
	ssd_dispatch_yield_to_read(drive, command->range.length_bytes);
	ssd_controller_finish(drive, command, ssd_link_send(drive, command));
}

bool ssd_read_cancel(struct ssd_drive *drive, struct ssd_command *command)
{
	bool found = heap_remove(&drive->reader.ready, command);

	drive->event_ns[EVENT_READ_READY] = heap_first_ns(&drive->reader.ready);
	return found;
}
