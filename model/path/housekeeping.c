// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The firmware's work to keep its mapping safe, which causes the tail latency of writes.
 * Changes go into a journal, a little at a time on one core. Now and then a checkpoint of the
 * mapping holds up all writes.
 */
#include "drive.h"

#define JOURNAL_LAG_MAX_NS (10 * MS)

void ssd_housekeep(struct ssd_drive *drive, uint64_t programmed_bytes)
{
	const struct ssd_settings *settings = drive->settings;
	struct housekeeper *keeper = &drive->housekeeper;

	keeper->journal_bytes += programmed_bytes;
	if (keeper->journal_bytes >= settings->journal_interval_bytes) {
		uint64_t core = scale_below(next_random(&drive->random), settings->cores);
		uint64_t duration_ns = exponential(next_random(&drive->random),
						   settings->journal_ns);

		keeper->journal_bytes %= settings->journal_interval_bytes;
		/* A core that is far behind merges this update into the one that it has queued. */
		if (drive->controller.core_free_ns[core] < drive->now_ns + JOURNAL_LAG_MAX_NS)
			ssd_controller_borrow_core(drive, core, duration_ns, SSD_WAIT_CONTROLLER);
	}
	keeper->map_save_bytes += programmed_bytes;
	if (keeper->map_save_bytes >= settings->map_save_interval_bytes) {
		keeper->map_save_bytes = 0;
		keeper->map_saved_ns = drive->now_ns + jittered_ns(&drive->flash.cells,
								   settings->map_save_ns,
								   next_random(&drive->random));
	}
}
