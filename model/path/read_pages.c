// SPDX-License-Identifier: GPL-2.0-or-later
/* Reads data from wherever it lies: the write buffer, the SLC cache, one die or many. */
#include "drive.h"

static struct flash_access read_die(struct ssd_drive *drive, uint64_t flash_page, uint64_t bytes,
				    struct cell_state state)
{
	/* Counts against the caller's budget: a freeze can release many large reads at once. */
	drive->ftl.steps++;
	return ssd_flash_read(&drive->flash, drive->now_ns, flash_page, bytes, state);
}

/* Each fragment went to whichever die was next when it was written. */
static struct flash_access read_fragments(struct ssd_drive *drive, uint64_t offset_bytes,
					  uint64_t bytes, struct place place)
{
	uint64_t end_page = div_up(offset_bytes + bytes, MAP_PAGE_BYTES);
	struct flash_access latest = {};

	for (uint64_t page = offset_bytes / MAP_PAGE_BYTES, next; page < end_page; page = next) {
		uint64_t flash_page = starts_fragment(place, page) ?
					      hash32(page) :
					      offset_bytes >> drive->flash.page_shift;
		struct flash_access read;

		for (next = page + 1; next < end_page && !starts_fragment(place, next); next++)
			;
		read = read_die(drive, flash_page, (next - page) * MAP_PAGE_BYTES, place.cells);
		if (read.ready_ns > latest.ready_ns)
			latest = read;
	}
	return latest;
}

/* A zone's pages lie in order on its own dies. */
static OUT_OF_LINE struct flash_access read_zone_page(struct ssd_drive *drive,
						      uint64_t offset_bytes, uint64_t bytes)
{
	uint64_t page = offset_bytes / MAP_PAGE_BYTES;
	bool is_written = offset_in_zone(&drive->zones, offset_bytes) <
			  zone_at(&drive->zones, offset_bytes)->fetched_bytes;

	if ((drive->buffer.used_bytes && ssd_buffer_holds(drive, page)) ||
	    (drive->settings->fast_unmapped_reads && !is_written)) {
		drive->ftl.steps++;
		return (struct flash_access){ .ready_ns = drive->now_ns };
	}
	return read_die(drive, ssd_zone_flash_page(drive, offset_bytes), bytes,
			ssd_placement_find(&drive->placement, page).cells);
}

/* Reads @bytes that would share one flash page, had they been written in order. */
struct flash_access ssd_read_page(struct ssd_drive *drive, uint64_t offset_bytes, uint64_t bytes)
{
	uint64_t page = offset_bytes / MAP_PAGE_BYTES;
	struct place place = {};

	if (drive->zones.count)
		return read_zone_page(drive, offset_bytes, bytes);
	if ((drive->buffer.used_bytes && ssd_buffer_holds(drive, page)) ||
	    (drive->settings->fast_unmapped_reads && !ftl_is_mapped(&drive->ftl, offset_bytes))) {
		drive->ftl.steps++;
		return (struct flash_access){ .ready_ns = drive->now_ns };
	}
	if (!is_uniform(&drive->placement))
		place = ssd_placement_find(&drive->placement, page);
	else if (bytes > MAP_PAGE_BYTES)
		place.scatter = scatter_at(&drive->placement, page);
	if (bytes > MAP_PAGE_BYTES && place.scatter)
		return read_fragments(drive, offset_bytes, bytes, place);
	return read_die(drive, offset_bytes >> drive->flash.page_shift, bytes, place.cells);
}
