// SPDX-License-Identifier: GPL-2.0-or-later
/* Flexible data placement: which reclaim unit a write goes to, and what the host can ask. */
#include "drive.h"

static void log_for_handle(struct handles *handles, enum ssd_fdp_event_type type, uint32_t handle)
{
	ssd_handles_log(handles, handle, (struct ssd_fdp_event){ type, handle });
}

/* Makes the FTL ready to map the @pages of this write. */
void ssd_fdp_add_write(struct ssd_drive *drive, const struct ssd_command *command, uint64_t pages)
{
	struct ftl *ftl = &drive->ftl;
	uint32_t index = command->handle < drive->settings->fdp_handles ? command->handle : 0;
	struct handle *handle = &ftl->handles->list[index];

	ftl->handles->now_ns = ssd_caller_time_ns(drive, drive->now_ns);
	if (index != command->handle)
		ssd_handles_log(ftl->handles, index,
				(struct ssd_fdp_event){ SSD_FDP_INVALID_HANDLE, command->handle });
	ftl->host = &ftl->frontiers[(size_t)index * ftl->placement.streams];
	if (handle->updated && pages) {
		ftl->padding_slots = ftl->host->left_slots;
		handle->updated = false;
	}
	handle->filled_bytes += pages * MAP_PAGE_BYTES;
	if (handle->filled_bytes > ftl->superblock_bytes)
		log_for_handle(ftl->handles, SSD_FDP_HANDLE_MOVED_ON, index);
	handle->filled_bytes %= ftl->superblock_bytes;
}

uint64_t ssd_reclaim_unit_bytes(const struct ssd_drive *drive)
{
	return drive->ftl.superblock_bytes;
}

uint64_t ssd_handle_room_bytes(const struct ssd_drive *drive, uint32_t handle)
{
	return drive->ftl.superblock_bytes - drive->ftl.handles->list[handle].filled_bytes;
}

/*
 * The rest of the old reclaim unit stays unused until garbage collection frees it. The FTL pads it
 * at the handle's next write.
 */
bool ssd_update_handle(struct ssd_drive *drive, uint32_t handle, uint64_t now_ns)
{
	struct handles *handles = drive->ftl.handles;

	if (handle >= drive->settings->fdp_handles)
		return false;
	handles->now_ns = now_ns;
	if (handles->list[handle].filled_bytes) {
		log_for_handle(handles, SSD_FDP_UNIT_NOT_FULL, handle);
		handles->list[handle].filled_bytes = 0;
		handles->list[handle].updated = true;
	}
	return true;
}

struct ssd_fdp_statistics ssd_get_fdp_statistics(const struct ssd_drive *drive)
{
	const struct ssd_counters *counters = &drive->counters;

	return (struct ssd_fdp_statistics){
		.host_bytes = counters->bytes[SSD_OP_WRITE],
		.media_bytes = (counters->written_pages + counters->moved_pages) * MAP_PAGE_BYTES,
		.erased_bytes = counters->erases * drive->settings->block_bytes,
	};
}

bool ssd_enable_fdp_event(struct ssd_drive *drive, uint32_t handle, unsigned int type, bool enable)
{
	unsigned int bit = ssd_handles_event_bit(type);
	uint8_t *enabled;

	if (handle >= drive->settings->fdp_handles || !bit)
		return false;
	enabled = &drive->ftl.handles->list[handle].enabled_events;
	*enabled = enable ? *enabled | bit : *enabled & ~bit;
	return true;
}

bool ssd_fdp_event_is_enabled(const struct ssd_drive *drive, uint32_t handle, unsigned int type)
{
	return handle < drive->settings->fdp_handles &&
	       drive->ftl.handles->list[handle].enabled_events & ssd_handles_event_bit(type);
}

bool ssd_get_fdp_event(const struct ssd_drive *drive, bool of_host, size_t index,
		       struct ssd_fdp_event *event)
{
	const struct handles *handles = drive->ftl.handles;
	const struct event_log *log = of_host ? &handles->of_host : &handles->of_controller;
	uint64_t kept = min_u64(log->logged, SSD_FDP_EVENTS_MAX);

	if (index >= kept)
		return false;
	*event = log->events[(log->logged - kept + index) % SSD_FDP_EVENTS_MAX];
	return true;
}
