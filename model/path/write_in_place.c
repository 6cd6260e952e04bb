// SPDX-License-Identifier: GPL-2.0-or-later
/* A write to XPoint has no buffer to wait in: it completes when the media has the data. */
#include "drive.h"

/* Takes a write whose data has arrived at its ready_ns, and returns when it is on the media. */
OUT_OF_LINE uint64_t ssd_write_in_place(struct ssd_drive *drive, struct ssd_command *command)
{
	const struct ssd_range *range = &command->range;
	uint64_t end_bytes = range->offset_bytes + range->length_bytes;
	uint64_t through_ns = ssd_link_share_with_reads(drive, range->length_bytes), written_ns;
	unsigned int shift = drive->flash.page_shift;
	struct flash_access latest = { .ready_ns = drive->now_ns };

	for (uint64_t at = range->offset_bytes, next; at < end_bytes; at = next) {
		uint64_t page = drive->zones.count ? ssd_zone_flash_page(drive, at) : at >> shift;
		struct flash_access write;

		next = min_u64(((at >> shift) + 1) << shift, end_bytes);
		write = ssd_flash_write_in_place(&drive->flash, drive->now_ns, page, next - at);
		if (write.ready_ns > latest.ready_ns)
			latest = write;
		drive->ftl.steps++;
	}
	/*
	 * The media was reserved from now, and is written while the data arrives. So once all
	 * the data is here, only the last page remains to be written.
	 */
	written_ns = max_u64(progress_of(command)->ready_ns +
				     (latest.ready_ns - drive->now_ns - latest.reads_wait_ns),
			     latest.ready_ns);
	command->wait_ns[SSD_WAIT_PROGRAM] = latest.program_wait_ns;
	command->wait_ns[drive->thermal.stage ? SSD_WAIT_THROTTLE : SSD_WAIT_LINK] +=
		sub_or_zero(through_ns, written_ns);
	drive->thermal.in_place_bytes += range->length_bytes;
	ssd_housekeep(drive, range->length_bytes);
	/* Without capacitors, a flush still has the firmware's own state to commit. */
	if (!drive->settings->power_loss_protection)
		ssd_buffer_log_record(drive);
	return max_u64(written_ns, through_ns);
}
