// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Flush and FUA. Both wait until every write accepted before them is on the flash, and then
 * for a commit of the mapping. One commit serves all commands that are ready when it begins.
 */
#include "drive.h"

OUT_OF_LINE void ssd_flush_wait(struct ssd_drive *drive, struct ssd_command *command)
{
	struct flusher *flusher = &drive->flusher;

	progress_of(command)->position = drive->buffer.accepted_position;
	if (drive->settings->power_loss_protection) {
		ssd_controller_finish(drive, command, progress_of(command)->ready_ns);
		return;
	}
	if (progress_of(command)->position <= flusher->committed_position) {
		ssd_controller_finish(drive, command,
				      progress_of(command)->ready_ns +
					      drive->settings->clean_flush_ns);
		return;
	}
	flusher->wanted_position = progress_of(command)->position;
	fifo_push(&flusher->waiting, command);
	ssd_flush_try_commit(drive);
}

/* Sharing a commit is not free: the firmware has work for each command that it serves. */
static uint64_t commit_ns(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	uint64_t commands = 0;
	bool serves_fua = false;

	for (const struct ssd_command *command = drive->flusher.waiting.head;
	     command && progress_of(command)->position <= drive->flusher.committing_position;
	     command = command->next) {
		commands++;
		serves_fua |= command->fua && command->op == SSD_OP_WRITE;
	}
	return ssd_slow_flush_ns(&drive->quirks.slow_flush, settings, drive->now_ns) +
	       (commands - 1) * settings->shared_flush_ns + serves_fua * settings->fua_ns;
}

/* The position of the last FUA write that the firmware takes into one commit. */
static uint64_t batch_end_position(const struct ssd_drive *drive)
{
	uint64_t left = drive->settings->fua_batch;

	for (const struct ssd_command *command = drive->flusher.waiting.head; left && command;
	     command = command->next)
		if (command->op == SSD_OP_WRITE && !--left)
			return progress_of(command)->position;
	return SSD_NEVER;
}

void ssd_flush_try_commit(struct ssd_drive *drive)
{
	struct flusher *flusher = &drive->flusher;
	uint64_t programmed_position;

	if (!flusher->waiting.head || drive->event_ns[EVENT_COMMITTED] != SSD_NEVER)
		return;
	programmed_position = ssd_buffer_programmed_position(drive);
	if (programmed_position < progress_of(flusher->waiting.head)->position)
		return;
	flusher->committing_position = min_u64(programmed_position, batch_end_position(drive));
	schedule_rare(drive, EVENT_COMMITTED, drive->now_ns + commit_ns(drive));
}

void ssd_flush_committed(struct ssd_drive *drive)
{
	struct flusher *flusher = &drive->flusher;

	drive->event_ns[EVENT_COMMITTED] = SSD_NEVER;
	flusher->committed_position = flusher->committing_position;
	while (flusher->waiting.head &&
	       progress_of(flusher->waiting.head)->position <= flusher->committed_position) {
		struct ssd_command *command = fifo_pop(&flusher->waiting);

		command->wait_ns[SSD_WAIT_FLUSH] = sub_or_zero(drive->now_ns,
							       progress_of(command)->ready_ns);
		ssd_controller_finish(drive, command,
				      max_u64(drive->now_ns, progress_of(command)->ready_ns));
	}
	ssd_flush_try_commit(drive);
}
