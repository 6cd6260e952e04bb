// SPDX-License-Identifier: GPL-2.0-or-later
#include "zones.h"

#define ACTIVE_STATES 3

void ssd_zones_init(struct zones *zones, const struct ssd_settings *settings, struct arena *arena)
{
	if (!ssd_is_zoned(settings))
		return;
	zones->settings = settings;
	zones->count = ssd_zone_count(settings);
	zones->shift = log2_floor(settings->zone_bytes);
	zones->table = arena_take(arena, zones->count + ACTIVE_STATES, sizeof(struct zone));
	zones->notes = arena_take(arena, zones->count, SSD_ZONE_NOTES_BYTES);
}

/* Makes every zone empty. */
void ssd_zones_format(struct zones *zones)
{
	for (uint32_t i = 0; zones->count && i < zones->count + ACTIVE_STATES; i++)
		zones->table[i] =
			(struct zone){ .previous = i, .next = i, .state = SSD_ZONE_EMPTY };
	for (uint32_t i = 0; zones->count && i < zones->settings->conventional_zones; i++) {
		zones->table[i].state = SSD_ZONE_CONVENTIONAL;
		zones->table[i].fetched_bytes = zones->settings->zone_bytes;
	}
	zones->open = 0;
	zones->active = 0;
	zones->written_bytes = 0;
}

static bool is_open_state(enum ssd_zone_state state)
{
	return state == SSD_ZONE_IMPLICITLY_OPEN || state == SSD_ZONE_EXPLICITLY_OPEN;
}

static bool is_active_state(enum ssd_zone_state state)
{
	return is_open_state(state) || state == SSD_ZONE_CLOSED;
}

static uint32_t head_of_state(const struct zones *zones, enum ssd_zone_state state)
{
	return zones->count + state - SSD_ZONE_IMPLICITLY_OPEN;
}

/* The zone that has been in this active state for longest, or NULL. */
static struct zone *first_in_state(const struct zones *zones, enum ssd_zone_state state)
{
	uint32_t first = zones->table[head_of_state(zones, state)].next;

	return first < zones->count ? &zones->table[first] : NULL;
}

static void enter_state(struct zones *zones, struct zone *zone, enum ssd_zone_state state)
{
	struct zone *table = zones->table;

	if (is_active_state(zone->state)) {
		table[zone->previous].next = zone->next;
		table[zone->next].previous = zone->previous;
	}
	if (is_active_state(state)) {
		zone->next = head_of_state(zones, state);
		zone->previous = table[zone->next].previous;
		table[zone->previous].next = zone - table;
		table[zone->next].previous = zone - table;
	}
	zones->open += is_open_state(state) - is_open_state(zone->state);
	zones->active += is_active_state(state) - is_active_state(zone->state);
	zone->state = state;
}

static void set_written(struct zones *zones, struct zone *zone, uint64_t bytes)
{
	zones->written_bytes += bytes - zone->written_bytes;
	zone->written_bytes = bytes;
}

static bool at_limit(uint32_t count, uint64_t limit)
{
	return limit && count >= limit;
}

/* Gives a zone the state that it has at power-on. */
void ssd_zones_set(struct zones *zones, uint32_t index, struct ssd_zone_record record)
{
	const struct ssd_settings *settings = zones->settings;
	struct zone *zone = &zones->table[index];

	if (zone->state == SSD_ZONE_CONVENTIONAL)
		return;
	enter_state(zones, zone, SSD_ZONE_EMPTY);
	set_written(zones, zone, min_u64(record.written_bytes, settings->zone_capacity_bytes));
	zone->fetched_bytes = zone->written_bytes;
	if (record.finished || zone->written_bytes == settings->zone_capacity_bytes)
		enter_state(zones, zone, SSD_ZONE_FULL);
	else if (zone->written_bytes)
		enter_state(zones, zone,
			    at_limit(zones->active, settings->max_active_zones) ? SSD_ZONE_FULL :
										  SSD_ZONE_CLOSED);
}

/* Moves the write pointers past data that the store already holds. */
void ssd_zones_mark_used(struct zones *zones, struct ssd_range range)
{
	const struct ssd_settings *settings = zones->settings;
	uint64_t end_bytes = min_u64(range.offset_bytes + range.length_bytes, settings->size_bytes);

	for (uint64_t at = range.offset_bytes; at < end_bytes && !zones->settled;
	     at = (at | (settings->zone_bytes - 1)) + 1) {
		uint64_t bytes = end_bytes - at + offset_in_zone(zones, at);
		const struct zone *zone = zone_at(zones, at);

		if (bytes > zone->written_bytes)
			ssd_zones_set(zones, zone - zones->table,
				      (struct ssd_zone_record){
					      div_up(bytes, settings->sector_bytes) *
						      settings->sector_bytes,
					      zone->state == SSD_ZONE_FULL });
	}
}

/* No zone stays open without power, and one that holds nothing does not even stay active. */
void ssd_zones_lose_power(struct zones *zones)
{
	for (struct zone *zone = zones->table; zone < zones->table + zones->count; zone++)
		if (is_active_state(zone->state))
			enter_state(zones, zone,
				    zone->written_bytes ? SSD_ZONE_CLOSED : SSD_ZONE_EMPTY);
}

/* Makes room, if it must, by closing the zone that was opened implicitly the longest ago. */
static enum ssd_result open_zone_as(struct zones *zones, struct zone *zone,
				    enum ssd_zone_state state)
{
	const struct ssd_settings *settings = zones->settings;
	struct zone *oldest = first_in_state(zones, SSD_ZONE_IMPLICITLY_OPEN);

	if (!is_open_state(zone->state)) {
		if (oldest && at_limit(zones->open, settings->max_open_zones))
			enter_state(zones, oldest, SSD_ZONE_CLOSED);
		if (zone->state == SSD_ZONE_EMPTY &&
		    at_limit(zones->active, settings->max_active_zones))
			return SSD_TOO_MANY_ACTIVE_ZONES;
		if (at_limit(zones->open, settings->max_open_zones))
			return SSD_TOO_MANY_OPEN_ZONES;
	}
	if (zone->state != state && zone->state != SSD_ZONE_EXPLICITLY_OPEN)
		enter_state(zones, zone, state);
	return SSD_OK;
}

enum ssd_result ssd_zones_write(struct zones *zones, struct ssd_range range)
{
	uint64_t capacity_bytes = zones->settings->zone_capacity_bytes;
	struct zone *zone = zone_at(zones, range.offset_bytes);
	enum ssd_result result;

	if (zone->state == SSD_ZONE_CONVENTIONAL)
		return range.offset_bytes + range.length_bytes >
				       ssd_conventional_bytes(zones->settings) ?
			       SSD_ZONE_BOUNDARY_ERROR :
			       SSD_OK;
	if (zone->state == SSD_ZONE_FULL)
		return SSD_ZONE_IS_FULL;
	if (offset_in_zone(zones, range.offset_bytes) != zone->written_bytes)
		return SSD_ZONE_INVALID_WRITE;
	if (range.length_bytes > capacity_bytes - zone->written_bytes)
		return SSD_ZONE_BOUNDARY_ERROR;
	result = open_zone_as(zones, zone, SSD_ZONE_IMPLICITLY_OPEN);
	if (result != SSD_OK)
		return result;
	set_written(zones, zone, zone->written_bytes + range.length_bytes);
	if (zone->written_bytes == capacity_bytes)
		enter_state(zones, zone, SSD_ZONE_FULL);
	return SSD_OK;
}

static uint64_t reset_work_ns(const struct ssd_settings *settings, const struct zone *zone)
{
	bool is_half_done = zone->state != SSD_ZONE_FULL &&
			    zone->written_bytes >= program_bytes(settings);

	return time_at_rate_ns(zone->written_bytes, settings->zone_reset_bytes_per_s) +
	       (is_half_done ? settings->active_reset_ns : 0);
}

static enum ssd_result act_on_zone(struct zones *zones, struct zone *zone,
				   struct ssd_command *command)
{
	uint64_t *work = &progress_of(command)->position;

	switch (command->action) {
	case SSD_RESET_ZONE:
		*work += reset_work_ns(zones->settings, zone);
		set_written(zones, zone, 0);
		enter_state(zones, zone, SSD_ZONE_EMPTY);
		return SSD_OK;
	case SSD_FINISH_ZONE:
		/* A zone that holds no data has no open flash block, and so needs no padding. */
		if (zone->written_bytes && zone->state != SSD_ZONE_FULL)
			*work += zones->settings->zone_capacity_bytes - zone->written_bytes;
		enter_state(zones, zone, SSD_ZONE_FULL);
		return SSD_OK;
	case SSD_OPEN_ZONE:
		return zone->state == SSD_ZONE_FULL ?
			       SSD_INVALID_ZONE_TRANSITION :
			       open_zone_as(zones, zone, SSD_ZONE_EXPLICITLY_OPEN);
	case SSD_CLOSE_ZONE:
		if (is_open_state(zone->state))
			enter_state(zones, zone, SSD_ZONE_CLOSED);
		return zone->state == SSD_ZONE_CLOSED ? SSD_OK : SSD_INVALID_ZONE_TRANSITION;
	default:
		/* Only a read-only zone can be taken offline, and none ever becomes that. */
		return SSD_INVALID_ZONE_TRANSITION;
	}
}

/*
 * Acts on each zone in @state. Opening a closed zone may close another, which then joins the end
 * of this list. It is opened again unless the walk was already at the last zone.
 */
static enum ssd_result act_on_state(struct zones *zones, enum ssd_zone_state state,
				    struct ssd_command *command)
{
	enum ssd_result result = SSD_OK;

	for (uint32_t at = zones->table[head_of_state(zones, state)].next, next;
	     at < zones->count && result == SSD_OK; at = next) {
		next = zones->table[at].next;
		result = act_on_zone(zones, &zones->table[at], command);
	}
	return result;
}

static enum ssd_result act_on_all_zones(struct zones *zones, struct ssd_command *command)
{
	switch (command->action) {
	case SSD_RESET_ZONE:
		for (uint32_t i = zones->settings->conventional_zones; i < zones->count; i++)
			if (zones->table[i].state != SSD_ZONE_EMPTY)
				act_on_zone(zones, &zones->table[i], command);
		return SSD_OK;
	case SSD_OPEN_ZONE:
		return act_on_state(zones, SSD_ZONE_CLOSED, command);
	case SSD_FINISH_ZONE:
		act_on_state(zones, SSD_ZONE_CLOSED, command);
		break;
	case SSD_CLOSE_ZONE:
		break;
	default:
		return SSD_OK;
	}
	act_on_state(zones, SSD_ZONE_IMPLICITLY_OPEN, command);
	return act_on_state(zones, SSD_ZONE_EXPLICITLY_OPEN, command);
}

enum ssd_result ssd_zones_act(struct zones *zones, struct ssd_command *command)
{
	progress_of(command)->position = 0;
	if (command->all_zones)
		return act_on_all_zones(zones, command);
	return act_on_zone(zones, zone_at(zones, command->range.offset_bytes), command);
}
