// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The clean-up after a TRIM. The firmware rewrites the mapping pages that the TRIM has
 * changed, one program at a time, in competition with the host for the cores and dies.
 */
#include "drive.h"

/* A page of 32-bit entries maps this many times its own size. */
#define MAPPED_PER_BYTE (MAP_PAGE_BYTES / 4)
/* The clean-up waits while the dies have this many moves each to make already. */
#define DUE_MOVES_MAX 64
#define BACKLOG_MIN_NS SECOND

static uint64_t step_ns(const struct ssd_settings *settings)
{
	return time_at_rate_ns(program_bytes(settings) * MAPPED_PER_BYTE,
			       settings->trim_bytes_per_s);
}

static void schedule_cleanup(struct ssd_drive *drive, uint64_t time_ns)
{
	bool has_step = drive->cleanup.unworked_ns >= step_ns(drive->settings);

	schedule_rare(drive, EVENT_TRIM_CLEANUP, has_step ? time_ns : SSD_NEVER);
}

void ssd_cleanup_add(struct ssd_drive *drive, uint64_t duration_ns)
{
	struct trim_cleanup *cleanup = &drive->cleanup;

	if (drive->now_ns >= cleanup->end_ns) {
		cleanup->start_ns = drive->now_ns + drive->settings->trim_delay_ns;
		cleanup->end_ns = cleanup->start_ns;
	}
	cleanup->end_ns += duration_ns;
	if (!drive->settings->trim_core_ns)
		return;
	cleanup->unworked_ns += duration_ns;
	if (drive->event_ns[EVENT_TRIM_CLEANUP] == SSD_NEVER)
		schedule_cleanup(drive, max_u64(cleanup->start_ns, drive->now_ns));
}

/*
 * Returns when a TRIM may add to the backlog, which never exceeds that of trimming the whole
 * drive.
 */
uint64_t ssd_cleanup_has_room_ns(const struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	uint64_t backlog_ns = max_u64(
		time_at_rate_ns(settings->size_bytes, settings->trim_bytes_per_s), BACKLOG_MIN_NS);

	return drive->cleanup.end_ns - drive->cleanup.start_ns > backlog_ns ?
		       drive->cleanup.end_ns - backlog_ns :
		       0;
}

uint64_t ssd_cleanup_stall_end_ns(const struct ssd_drive *drive)
{
	return ssd_trim_stall_end_ns(drive->settings, drive->now_ns, drive->cleanup.start_ns,
				     drive->cleanup.end_ns);
}

void ssd_cleanup_step(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	struct trim_cleanup *cleanup = &drive->cleanup;
	uint64_t period_ns = step_ns(settings);
	uint64_t core = scale_below(next_random(&drive->random), settings->cores);
	uint64_t next_ns = drive->now_ns + period_ns;

	if (drive->collector.due_bytes > DUE_MOVES_MAX * settings->dies * program_bytes(settings)) {
		next_ns += move_ns(settings);
	} else {
		uint64_t core_ns = min_u64(settings->trim_core_ns, period_ns);

		next_ns = max_u64(next_ns,
				  ssd_controller_borrow_core(drive, core, core_ns, SSD_WAIT_TRIM));
		cleanup->unworked_ns = sub_or_zero(cleanup->unworked_ns, period_ns);
		if (!writes_in_place(settings))
			ssd_collect_add_due(&drive->collector, program_bytes(settings));
		ssd_dispatch_jobs(drive);
	}
	/* What the cores and dies could not take in time makes the clean-up longer. */
	if (cleanup->unworked_ns >= period_ns)
		cleanup->end_ns = max_u64(cleanup->end_ns,
					  next_ns + cleanup->unworked_ns - period_ns);
	schedule_cleanup(drive, next_ns);
}
