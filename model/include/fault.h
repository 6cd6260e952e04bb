/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Injected faults and power cuts. */
#ifndef SSDEMU_FAULT_H
#define SSDEMU_FAULT_H

#include "drive.h"

/* The gravest first. */
enum ssd_fault_kind {
	SSD_FAULT_POWER_CUT,
	SSD_FAULT_DROP_OFF,
	SSD_FAULT_HANG,
	SSD_FAULT_READ_ONLY,
	SSD_FAULT_READ_ERROR,
	SSD_FAULT_WRITE_ERROR,
	SSD_FAULT_FREEZE,
	SSD_FAULT_COUNT,
};

struct ssd_fault {
	enum ssd_fault_kind kind;
	bool clear; /* ends the faults of this kind; all, if that is SSD_FAULT_COUNT */
	bool has_seed;
	uint64_t at_ns; /* on the caller's clock, for after_ns to count from; 0 is now */
	uint64_t after_ns, for_ns; /* a for_ns of 0 lasts until it is cleared */
	struct ssd_range range; /* length 0 is to the drive's end */
	uint64_t rate, count, seed;
};

/* NULL past the last. */
const char *ssd_fault_name(size_t kind);
bool ssd_parse_fault(const char *text, struct ssd_fault *fault, struct ssd_error *error);
/* ssd_next_event() may change. */
bool ssd_inject(struct ssd_drive *drive, const struct ssd_fault *fault, uint64_t now_ns,
		struct ssd_error *error);
/* A bit for each kind that is in effect, as of the last ssd_advance(). */
unsigned int ssd_active_faults(const struct ssd_drive *drive);
/*
 * Returns command->result, or a failure if the power was cut before the front end finished the
 * command.
 */
enum ssd_result ssd_result_of(const struct ssd_drive *drive, const struct ssd_command *command);

/* Power cuts */

struct ssd_cut {
	uint64_t seed;
	uint64_t struck_ns; /* on the caller's clock */
};

/*
 * Returns a cut once, after the ssd_advance() in which it struck; otherwise NULL.
 * The drive has no power at least until ssd_cut_done(), and no further cut is
 * returned before then, since it would find nothing more to lose.
 */
const struct ssd_cut *ssd_take_cut(struct ssd_drive *drive);
void ssd_cut_done(struct ssd_drive *drive, uint64_t lost_bytes);
/* For the counters of the same names. */
void ssd_count_forgotten(struct ssd_drive *drive, uint64_t bytes);
void ssd_count_gentle_cut(struct ssd_drive *drive);

#endif
