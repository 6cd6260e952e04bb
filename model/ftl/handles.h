/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What the host sees of an FDP drive's handles: the room in their reclaim units, in exact
 * bytes, and the logs of events. The FTL keeps their data apart.
 */
#ifndef SSDEMU_FTL_HANDLES_H
#define SSDEMU_FTL_HANDLES_H

#include "../base/arithmetic.h"

struct handle {
	uint64_t filled_bytes; /* of its present reclaim unit */
	bool updated; /* it has a new reclaim unit, which the FTL has yet to begin */
	uint8_t enabled_events; /* a bit for each of ssd_fdp_event_types */
};

struct event_log {
	uint64_t logged; /* in all; the latest SSD_FDP_EVENTS_MAX are kept */
	struct ssd_fdp_event events[SSD_FDP_EVENTS_MAX];
};

struct handles {
	uint64_t now_ns; /* of the latest write or update, on the caller's clock */
	struct handle list[SSD_HANDLES_MAX];
	struct event_log of_controller, of_host;
};

/* The event type's bit in enabled_events, or 0 if there is no such type. */
unsigned int ssd_handles_event_bit(unsigned int type);
/* Logs @event, at the present time, if @handle has its type enabled. */
void ssd_handles_log(struct handles *handles, uint32_t handle, struct ssd_fdp_event event);

#endif
