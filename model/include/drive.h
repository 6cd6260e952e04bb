/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Making a drive, and running commands on it. */
#ifndef SSDEMU_DRIVE_H
#define SSDEMU_DRIVE_H

#include "command.h"
#include "profile.h"

#define SSD_NEVER (~(uint64_t)0)
/* A budget that keeps a call short enough to make with interrupts off. */
#define SSD_BUDGET 256U

struct ssd_drive;

/* Room for working out a drive's size. It is too large for the kernel's stack. */
struct ssd_scratch {
	_Alignas(uint64_t) unsigned char bytes[4096];
};

size_t ssd_drive_size_using(const struct ssd_profile *profile, struct ssd_scratch *scratch);

static inline size_t ssd_drive_size(const struct ssd_profile *profile)
{
	struct ssd_scratch scratch;

	return ssd_drive_size_using(profile, &scratch);
}

/* Makes a drive in zeroed @memory, which is all there is to free afterwards. */
struct ssd_drive *ssd_drive_init(void *memory, const struct ssd_profile *profile);
/* Works towards the profile's starting state; call it until it returns true. */
bool ssd_drive_prepare(struct ssd_drive *drive);
/* Takes the place of ssd_drive_prepare() when the profile names a state_file. */
bool ssd_drive_restore(struct ssd_drive *drive, const void *state, size_t size,
		       struct ssd_error *error);
/* Marks a range as in use because the store already holds data there. Call it before starting. */
void ssd_drive_mark_used(struct ssd_drive *drive, struct ssd_range range);
/* Switches the prepared drive on; @now_ns is on any monotonic clock. */
void ssd_drive_start(struct ssd_drive *drive, uint64_t now_ns);

#define SSD_STATE_MAX_BYTES (1ULL << 30)

/* Save the drive's state for ssd_drive_restore(). These are too slow to call under a spinlock. */
size_t ssd_state_size(const struct ssd_drive *drive);
void ssd_save_state(const struct ssd_drive *drive, void *state);
/*
 * A snapshot is quick to make, and can be passed only to the two functions above. They then
 * need no lock, and the drive can run on. Data that is written or moved meanwhile may be
 * saved as trimmed.
 */
size_t ssd_snapshot_size(const struct ssd_drive *drive);
const struct ssd_drive *ssd_snapshot(const struct ssd_drive *drive, void *memory);

const struct ssd_settings *ssd_drive_settings(const struct ssd_drive *drive);

/* Refuses a command that is out of range or over the transfer limit. */
bool ssd_submit(struct ssd_drive *drive, struct ssd_command *command, uint64_t now_ns);
/*
 * Submits one piece of the longer write @whole. On a zoned drive the first piece claims the room
 * for all of @whole.
 */
bool ssd_submit_piece(struct ssd_drive *drive, struct ssd_command *command, struct ssd_range whole,
		      uint64_t now_ns);
/* Takes a pending command back. What it has already done stays done. */
void ssd_cancel(struct ssd_drive *drive, struct ssd_command *command);
/* When to call ssd_advance() next: no command completes sooner. */
uint64_t ssd_next_event(const struct ssd_drive *drive);
/*
 * Runs the drive up to @now_ns and returns the completed commands in order,
 * linked by @next. It stops after about @budget steps; then ssd_next_event() is
 * not after @now_ns. No result depends on how the calls are spaced or cut.
 */
struct ssd_command *ssd_advance(struct ssd_drive *drive, uint64_t now_ns, unsigned int budget);
/*
 * For a caller that owns its clock and needs no timer. Runs the drive, and moves *@now_ns,
 * up to the next completion or to @limit_ns, whichever is first.
 */
struct ssd_command *ssd_advance_to_completion(struct ssd_drive *drive, uint64_t *now_ns,
					      uint64_t limit_ns);

/* Sets a key with SSD_KEY_LIVE, as of the last ssd_advance(). ssd_next_event() may change. */
bool ssd_change(struct ssd_drive *drive, const struct ssd_key *key, const char *value,
		struct ssd_error *error);

/* The host has told the drive to sleep until the next command. */
void ssd_sleep(struct ssd_drive *drive);
/* A drive that starts from a state saved while @in_use was set counts an unsafe shutdown. */
void ssd_set_in_use(struct ssd_drive *drive, bool in_use);

#endif
