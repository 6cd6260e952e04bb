/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a drive reports about itself, as numbers and as text. */
#ifndef SSDEMU_STATUS_H
#define SSDEMU_STATUS_H

#include "drive.h"

/* Totals over the drive's life. */
struct ssd_counters {
	uint64_t commands[SSD_OP_COUNT];
	uint64_t bytes[SSD_OP_COUNT];
	uint64_t written_pages; /* 4 KiB pages that the host's writes took */
	uint64_t moved_pages; /* 4 KiB pages that garbage collection copied */
	uint64_t folded_bytes;
	uint64_t erases;
	uint64_t throttled_ns, warning_ns, critical_ns;
	uint64_t powered_ns, power_cycles, unsafe_shutdowns;
	uint64_t media_errors, lost_bytes;
	uint64_t forgotten_bytes; /* not yet durable when the undo log had to drop them */
	uint64_t gentle_cuts; /* power cuts that could not undo every write at risk */
};

struct ssd_status {
	struct ssd_counters counters;
	uint64_t write_amplification; /* in thousandths */
	uint64_t wear; /* in thousandths of a percent of the endurance */
	uint64_t used_bytes;
	uint64_t buffered_bytes;
	uint64_t cache_used_bytes, cache_size_bytes;
	uint64_t collect_backlog_bytes; /* data that the dies have yet to move */
	uint64_t trim_backlog_ns;
	uint64_t temperature_mc;
	unsigned int throttle_stage;
	unsigned int faults; /* a bit for each kind that is in effect */
	enum ssd_wait stalled_by; /* SSD_WAIT_COUNT while the drive takes commands */
};

/* The state as of the last ssd_advance(). */
void ssd_get_status(const struct ssd_drive *drive, struct ssd_status *status);

/* A part of the status, under the name that every front end gives it. */
struct ssd_figure {
	const char *name;
	uint64_t value;
	bool thousandths;
};

/* Returns false past the last figure. */
bool ssd_status_figure(const struct ssd_status *status, size_t index, struct ssd_figure *figure);

void ssd_format_figure(const struct ssd_figure *figure, char text[SSD_VALUE_MAX]);
void ssd_format_faults(const struct ssd_status *status, char text[SSD_VALUE_MAX]);

struct ssd_tally {
	uint64_t requests, bytes, latency_sum_ns, latency_max_ns;
};

struct ssd_second {
	struct ssd_tally ops[SSD_OP_COUNT];
	uint64_t wait_ns[SSD_WAIT_COUNT];
};

/* A front end's count of what it has completed. It starts zeroed. */
struct ssd_meter {
	uint64_t late_completions;
	uint64_t second_start_ns;
	struct ssd_second present, last;
};

void ssd_meter_add(struct ssd_meter *meter, const struct ssd_command *command, uint64_t now_ns);
/* Brings it up to date, for a report. */
void ssd_meter_roll(struct ssd_meter *meter, uint64_t now_ns);

#define SSD_REPORT_MAX 4000

/* The status and the meter as one JSON object. */
void ssd_format_report(const char *name, const struct ssd_status *status,
		       const struct ssd_meter *meter, uint64_t now_ns, char text[SSD_REPORT_MAX]);
/* Lines of CSV, without their line feeds. */
void ssd_format_trace_header(char text[SSD_LINE_MAX]);
void ssd_format_trace_row(const struct ssd_command *command, uint32_t range_index,
			  char text[SSD_LINE_MAX]);

#endif
