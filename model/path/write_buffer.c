// SPDX-License-Identifier: GPL-2.0-or-later
/* Tracks what is in the write buffer, which the dies drain a page at a time. */
#include "drive.h"

/* A TRIM puts a record of this size in the buffer, so that a later flush must commit it. */
#define LOG_RECORD_BYTES 16
/* One bit for each page of a chunk. */
#define CHUNK_PAGES 32
#define RECENT_WRITES_MAX 2048

void ssd_buffer_init(struct ssd_drive *drive, struct arena *arena)
{
	struct write_buffer *buffer = &drive->buffer;

	buffer->recent_count = min_u64(drive->settings->write_buffer_bytes / MAP_PAGE_BYTES,
				       RECENT_WRITES_MAX);
	buffer->recent = arena_take(arena, buffer->recent_count, sizeof(*buffer->recent));
	buffer->unit_mask = drive->settings->indirection_bytes - 1;
	buffer->is_plain = !ssd_is_zoned(drive->settings) && !drive->settings->fdp_handles &&
			   !has_large_units(drive->settings);
}

static void append_to_buffer(struct write_buffer *buffer, uint64_t bytes)
{
	buffer->used_bytes += bytes;
	buffer->accepted_position += bytes;
}

static struct recent_write *recent_write_of(const struct write_buffer *buffer, uint32_t chunk)
{
	return &buffer->recent[scale_below(chunk * (uint32_t)(GOLDEN_RATIO >> 32),
					   buffer->recent_count)];
}

/* Dies finish roughly in order, so the buffer holds the latest used_bytes that entered it. */
static uint32_t buffered_pages(const struct write_buffer *buffer, uint32_t chunk)
{
	const struct recent_write *recent = recent_write_of(buffer, chunk);
	bool held = recent->chunk == chunk &&
		    recent->end_position > buffer->accepted_position - buffer->used_bytes;

	return held ? recent->page_mask : 0;
}

void ssd_buffer_add_pages(struct ssd_drive *drive, uint64_t first_page, uint64_t pages)
{
	struct write_buffer *buffer = &drive->buffer;

	for (uint64_t page = first_page, part; pages; page += part, pages -= part) {
		uint32_t chunk = page / CHUNK_PAGES, mask = buffered_pages(buffer, chunk);

		part = min_u64(pages, CHUNK_PAGES - page % CHUNK_PAGES);
		mask |= ((1ULL << part) - 1) << page % CHUNK_PAGES;
		append_to_buffer(buffer, part * MAP_PAGE_BYTES);
		*recent_write_of(buffer, chunk) = (struct recent_write){ buffer->accepted_position,
									 chunk, mask };
	}
}

bool ssd_buffer_holds(const struct ssd_drive *drive, uint64_t page)
{
	return buffered_pages(&drive->buffer, page / CHUNK_PAGES) >> page % CHUNK_PAGES & 1;
}

void ssd_buffer_log_record(struct ssd_drive *drive)
{
	append_to_buffer(&drive->buffer, LOG_RECORD_BYTES);
}

/* A page that is not full is padded only for a flush, or when the host is quiet. */
bool ssd_buffer_has_page(const struct ssd_drive *drive)
{
	const struct write_buffer *buffer = &drive->buffer;
	uint64_t gathered_bytes = buffer->accepted_position - buffer->dispatched_position;

	return gathered_bytes >= program_bytes(drive->settings) ||
	       buffer->dispatched_position < drive->flusher.wanted_position ||
	       (gathered_bytes && drive->load.idle);
}

void ssd_buffer_take_page(struct ssd_drive *drive, struct die *die, uint64_t most_bytes)
{
	struct write_buffer *buffer = &drive->buffer;

	die->position = buffer->dispatched_position;
	die->buffer_bytes = min_u64(buffer->accepted_position - buffer->dispatched_position,
				    most_bytes);
	buffer->dispatched_position += die->buffer_bytes;
}

void ssd_buffer_release_page(struct ssd_drive *drive, struct die *die)
{
	drive->buffer.used_bytes -= die->buffer_bytes;
	die->buffer_bytes = 0;
}

/* Dies finish out of order: everything up to the oldest page in progress is on flash. */
uint64_t ssd_buffer_programmed_position(const struct ssd_drive *drive)
{
	const struct heap *busy = &drive->flash.busy;
	uint64_t position = drive->buffer.dispatched_position;

	for (size_t i = 0; i < busy->count; i++) {
		const struct die *die = busy->items[i];

		if (die->job == JOB_WRITE)
			position = min_u64(position, die->position);
	}
	return position;
}
