// SPDX-License-Identifier: GPL-2.0-or-later
/* Decides what an idle die does next: erase, move, fold, or write for the host. */
#include "drive.h"

#define IDLE_POLL_NS MS
#define SAVED_TURNS 4
/* However hard the host reads, writes keep one part in this many of the data path. */
#define WRITE_SHARE_PARTS 5

void dispatch_init(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	struct dispatcher *dispatcher = &drive->dispatcher;

	dispatcher->write_pace = pace_of(settings->seq_write_bytes_per_s);
	dispatcher->move_pace = pace_of(settings->collect_bytes_per_s);
	dispatcher->yield_max_ns = WRITE_SHARE_PARTS * settings->dies *
				   pace_ns(dispatcher->write_pace, program_bytes(settings));
}

/* Reads and writes share the controller's data path, and reads go first. */
void dispatch_yield_to_read(struct ssd_drive *drive, uint64_t bytes)
{
	struct dispatcher *dispatcher = &drive->dispatcher;

	if (drive->buffer.used_bytes &&
	    dispatcher->write_free_ns < drive->now_ns + dispatcher->yield_max_ns)
		reserve(&dispatcher->write_free_ns, drive->now_ns,
			pace_ns(drive->link.read_pace, bytes));
}

/* Returns when the controller gets round to one more page at this pace. */
static uint64_t next_turn_ns(struct ssd_drive *drive, uint64_t *free_ns, struct pace pace)
{
	uint64_t page_ns = pace_ns(pace, program_bytes(drive->settings));

	page_ns += throttle_ns(drive, page_ns);
	/* Dies come free in clumps, so a few unused turns are kept for them. */
	return reserve(free_ns, sub_or_zero(drive->now_ns, SAVED_TURNS * page_ns), page_ns) -
	       page_ns;
}

static bool erase_if_due(struct ssd_drive *drive, struct die *die)
{
	const struct ssd_settings *settings = drive->settings;

	if (die->unerased_bytes < settings->block_bytes || writes_in_place(settings))
		return false;
	die->unerased_bytes -= settings->block_bytes;
	drive->counters.erases++;
	flash_start_job(drive, JOB_ERASE, drive->now_ns, settings->erase_ns, 0);
	return true;
}

/* Folding and collection are the same work for a die. */
static void start_move(struct ssd_drive *drive, struct die *die, uint64_t start_ns)
{
	const struct ssd_settings *settings = drive->settings;

	die->unerased_bytes += program_bytes(settings);
	flash_start_job(drive, JOB_MOVE, start_ns, move_ns(settings), program_bytes(settings));
}

static void start_fold(struct ssd_drive *drive, struct die *die)
{
	slc_fold_page(drive);
	start_move(drive, die, drive->now_ns);
}

static void start_write(struct ssd_drive *drive, struct die *die, bool cached)
{
	const struct ssd_settings *settings = drive->settings;
	struct dispatcher *dispatcher = &drive->dispatcher;
	struct pace pace = dispatcher->write_pace;

	if (drive->now_ns < drive->slc.dip_end_ns)
		pace = pace_of(settings->slc_dip_bytes_per_s);
	buffer_take_page(drive, die);
	collect_page_written(drive);
	die->unerased_bytes += program_bytes(settings) * (cached ? bits_per_cell(settings) : 1);
	flash_start_job(drive, JOB_WRITE, next_turn_ns(drive, &dispatcher->write_free_ns, pace),
			cached ? settings->slc_program_ns : settings->program_ns,
			program_bytes(settings));
}

static bool start_next_job(struct ssd_drive *drive, struct die *die)
{
	struct dispatcher *dispatcher = &drive->dispatcher;
	bool host_waiting = buffer_has_page(drive);

	if (erase_if_due(drive, die))
		return true;
	if (collect_take_move(drive, host_waiting)) {
		start_move(drive, die,
			   next_turn_ns(drive, &dispatcher->move_free_ns, dispatcher->move_pace));
	} else if (host_waiting) {
		enum destination destination = slc_place_page(drive);

		if (destination == FOLD_FIRST)
			start_fold(drive, die);
		else
			start_write(drive, die, destination == TO_CACHE);
	} else if (dispatcher->idle && drive->slc.used_bytes) {
		start_fold(drive, die);
	} else {
		return false;
	}
	return true;
}

void dispatch_jobs(struct ssd_drive *drive)
{
	while (drive->flash.first_idle && start_next_job(drive, drive->flash.first_idle))
		;
}

/* The host has been quiet for a while, and stays so until the next fetch. */
void dispatch_idle(struct ssd_drive *drive)
{
	drive->dispatcher.idle = true;
	schedule_rare(drive, EVENT_IDLE,
		      collect_ahead(drive) ? drive->now_ns + IDLE_POLL_NS : SSD_NEVER);
	dispatch_jobs(drive);
}
