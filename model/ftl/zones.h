/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The state machine of NVMe's zoned namespaces. Where the specification leaves a choice, or
 * several errors apply, the answer is that of QEMU's zoned namespace.
 */
#ifndef SSDEMU_FTL_ZONES_H
#define SSDEMU_FTL_ZONES_H

#include "../base/queues.h"
#include "../profile/profile.h"

struct zone {
	uint64_t written_bytes;
	uint64_t fetched_bytes; /* written by the commands that the controller has taken */
	uint32_t previous, next; /* among the zones in the same state, if that is an active one */
	enum ssd_zone_state state;
};

struct zones {
	const struct ssd_settings *settings;
	uint32_t count; /* 0 if the drive has none */
	unsigned int shift; /* from bytes to zones */
	uint32_t open, active;
	bool settled; /* a zone file set the write pointers, so the store's data does not */
	uint64_t written_bytes;
	/* After the zones come the heads of the circular lists, one for each active state. */
	struct zone *table;
	void *notes;
};

static inline uint64_t offset_in_zone(const struct zones *zones, uint64_t offset_bytes)
{
	return offset_bytes & (zones->settings->zone_bytes - 1);
}

static inline struct zone *zone_at(const struct zones *zones, uint64_t offset_bytes)
{
	return &zones->table[offset_bytes >> zones->shift];
}

void ssd_zones_init(struct zones *zones, const struct ssd_settings *settings, struct arena *arena);
void ssd_zones_format(struct zones *zones);
void ssd_zones_set(struct zones *zones, uint32_t index, struct ssd_zone_record record);
void ssd_zones_mark_used(struct zones *zones, struct ssd_range range);
void ssd_zones_lose_power(struct zones *zones);
enum ssd_result ssd_zones_write(struct zones *zones, struct ssd_range range);
/*
 * Carries out a zone action, and leaves the dies' work for it in the command's position. For a
 * reset that is the time on each of a zone's dies, and for a finish the bytes of padding.
 */
enum ssd_result ssd_zones_act(struct zones *zones, struct ssd_command *command);

#endif
