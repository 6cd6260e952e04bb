// SPDX-License-Identifier: GPL-2.0-or-later
/* Some firmware puts garbage collection off, and then all but stops the host to catch up. */
#include "quirks.h"

void ssd_burst_init(struct collect_burst *burst, const struct collector *collector)
{
	const struct ssd_settings *settings = collector->settings;

	burst->threshold_bytes = clamp_u64(shrunk_bytes(settings, settings->collect_burst_bytes), 1,
					   collector->debt_limit_bytes);
}

/* Returns whether the die's next job is a move. If not, the die may serve a host write. */
bool ssd_burst_take_move(struct collect_burst *burst, struct collector *collector, uint64_t now_ns,
			 bool host_waiting)
{
	const struct ssd_settings *settings = collector->settings;

	burst->active = collector->backlog_bytes >= (burst->active ? 1 : burst->threshold_bytes);
	if (!burst->active)
		return false;
	if (!host_waiting || now_ns < burst->next_write_ns)
		return ssd_collect_take_backlog(collector);
	burst->next_write_ns = now_ns + pace_ns(pace_of(settings->burst_write_bytes_per_s),
						program_bytes(settings));
	return false;
}
