// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * The work that zones give the dies. A zone is striped over one set of dies, which programs its
 * data, resets it and pads it when it is finished. Zones that share a set compete for it.
 */
#include "drive.h"

void ssd_zone_work_init(struct ssd_drive *drive, struct arena *arena)
{
	const struct ssd_settings *settings = drive->settings;
	struct zone_work *work = &drive->zone_work;

	if (!ssd_is_zoned(settings))
		return;
	work->set_dies = settings->zone_dies ?: settings->dies;
	work->set_count = settings->dies / work->set_dies;
	work->sets = arena_take(arena, work->set_count, sizeof(*work->sets));
	work->dies_in_order = arena_take(arena, settings->dies, sizeof(*work->dies_in_order));
}

/* Dies with consecutive numbers are on consecutive channels. */
void ssd_zone_work_format(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	uint32_t stride = settings->zone_layout == SSD_WITHIN_CHANNELS ? settings->channels : 1;
	struct zone_work *work = &drive->zone_work;

	for (uint32_t first = 0, placed = 0; work->sets && first < stride; first++) {
		for (uint32_t die = first; die < settings->dies; die += stride, placed++) {
			work->dies_in_order[placed] = die;
			drive->flash.dies[die].zone_set = placed / work->set_dies;
		}
	}
}

static uint32_t set_of_zone(const struct ssd_drive *drive, uint64_t offset_bytes)
{
	return (uint32_t)(offset_bytes >> drive->zones.shift) % drive->zone_work.set_count;
}

/* The page as ssd_flash_read() numbers them: by rows, each of which has one on every die. */
uint64_t ssd_zone_flash_page(const struct ssd_drive *drive, uint64_t offset_bytes)
{
	const struct zone_work *work = &drive->zone_work;
	uint32_t page = offset_in_zone(&drive->zones, offset_bytes) >> drive->flash.page_shift;
	/* Zones begin on different dies, or their first pages would all be on one. */
	uint32_t turn = page + (uint32_t)(offset_bytes >> drive->zones.shift) / work->set_count;

	return page / work->set_dies * drive->settings->dies +
	       work->dies_in_order[set_of_zone(drive, offset_bytes) * work->set_dies +
				   turn % work->set_dies];
}

/* Assigns the data that has entered the buffer since the last call to this zone's dies. */
static void share_out_buffer(struct ssd_drive *drive, uint64_t offset_bytes)
{
	struct zone_work *work = &drive->zone_work;

	work->sets[set_of_zone(drive, offset_bytes)].buffered_bytes +=
		drive->buffer.accepted_position - work->shared_position;
	work->shared_position = drive->buffer.accepted_position;
}

/* The appends to a zone take turns on one core, which hands out the addresses. */
void ssd_zone_work_add_write(struct ssd_drive *drive, struct ssd_command *command)
{
	const struct ssd_settings *settings = drive->settings;
	struct ssd_range range = command->range;
	struct zone *zone = zone_at(&drive->zones, range.offset_bytes);
	uint64_t turn_ns;

	share_out_buffer(drive, range.offset_bytes);
	zone->fetched_bytes =
		max_u64(zone->fetched_bytes,
			offset_in_zone(&drive->zones, range.offset_bytes) + range.length_bytes);
	if (command->action != SSD_APPEND)
		return;
	turn_ns = ssd_controller_borrow_core(drive, (zone - drive->zones.table) % settings->cores,
					     settings->zone_append_ns, SSD_WAIT_CONTROLLER);
	progress_of(command)->ready_ns = max_u64(progress_of(command)->ready_ns, turn_ns) +
					 settings->zone_append_ns;
}

/*
 * Returns how much the set's next die may take from the write buffer. Less than a full program
 * goes only for a flush, on an idle drive, or when such leftovers have filled the buffer.
 */
uint64_t ssd_zone_work_host_bytes(const struct ssd_drive *drive, const struct die_set *set)
{
	const struct write_buffer *buffer = &drive->buffer;

	if (set->buffered_bytes >= program_bytes(drive->settings))
		return program_bytes(drive->settings);
	if (buffer->dispatched_position < drive->flusher.wanted_position || drive->load.idle ||
	    (buffer->waiting.head && !drive->flash.busy.count))
		return set->buffered_bytes;
	return 0;
}

static void end_action(struct ssd_drive *drive, struct ssd_command *command, uint64_t at_ns)
{
	progress_of(command)->ready_ns = at_ns;
	if (needs_commit(drive, command))
		ssd_flush_wait(drive, command);
	else
		ssd_controller_finish(drive, command, at_ns);
}

/* An action on all zones is spread evenly over the sets, and waits for the busiest. */
static void book_chore(struct ssd_drive *drive, struct ssd_command *command, int kind,
		       uint64_t amount)
{
	struct zone_work *work = &drive->zone_work;
	uint32_t first = command->all_zones ? 0 : set_of_zone(drive, command->range.offset_bytes);
	uint32_t count = command->all_zones ? work->set_count : 1;
	struct zone_chore *busiest = &work->sets[first].chores[kind];

	for (uint32_t set = first; set < first + count; set++) {
		struct zone_chore *chore = &work->sets[set].chores[kind];

		chore->booked += div_up(amount, count);
		if (chore->booked - chore->started > busiest->booked - busiest->started)
			busiest = chore;
	}
	progress_of(command)->position = busiest->booked;
	fifo_push(&busiest->waiting, command);
	work->waiting++;
}

static void forget_fetched(struct ssd_drive *drive, struct ssd_range range)
{
	for (uint64_t at = 0; at < range.length_bytes; at += drive->settings->zone_bytes) {
		struct zone *zone = zone_at(&drive->zones, range.offset_bytes + at);

		drive->counters.bytes[SSD_OP_TRIM] += zone->fetched_bytes;
		zone->fetched_bytes = 0;
	}
}

/* Takes an action that the state machine has accepted. ssd_dispatch_jobs() must follow. */
void ssd_zone_work_start(struct ssd_drive *drive, struct ssd_command *command)
{
	uint64_t work = progress_of(command)->position, ready_ns = progress_of(command)->ready_ns;
	bool resets = command->action == SSD_RESET_ZONE;

	if (!resets && command->action != SSD_FINISH_ZONE) {
		ssd_controller_finish(drive, command, ready_ns);
		return;
	}
	ssd_buffer_log_record(drive);
	share_out_buffer(drive, command->range.offset_bytes);
	if (resets) {
		forget_fetched(drive, command->range);
		ready_ns += drive->settings->zone_reset_ns;
	} else if (work) {
		drive->counters.moved_pages += work / MAP_PAGE_BYTES;
		ready_ns += drive->settings->zone_finish_ns;
		/* The odd bytes of padding share a program with the last data, and cost nothing. */
		work -= work % program_bytes(drive->settings);
	}

	if (!work)
		end_action(drive, command, ready_ns);
	else if (resets)
		book_chore(drive, command, CHORE_RESET, work * drive->zone_work.set_dies);
	else
		book_chore(drive, command, CHORE_FINISH, work);
}

/* A die has begun @amount of the chore, and expects to be done at @end_ns. */
void ssd_zone_work_begun(struct ssd_drive *drive, struct zone_chore *chore, uint64_t amount,
			 uint64_t end_ns)
{
	chore->started += amount;
	chore->end_ns = max_u64(chore->end_ns, end_ns);
	while (chore->waiting.head &&
	       progress_of(chore->waiting.head)->position <= chore->started) {
		struct ssd_command *command = fifo_pop(&chore->waiting);
		uint64_t ready_ns = progress_of(command)->ready_ns;

		drive->zone_work.waiting--;
		command->wait_ns[SSD_WAIT_PROGRAM] = sub_or_zero(chore->end_ns, ready_ns);
		end_action(drive, command,
			   max_u64(chore->end_ns, ready_ns) +
				   (command->action == SSD_RESET_ZONE ?
					    drive->settings->zone_reset_ns :
					    drive->settings->zone_finish_ns));
	}
}

/* The zone has changed already, so the dies still do the command's work. */
bool ssd_zone_work_cancel(struct ssd_drive *drive, struct ssd_command *command)
{
	struct zone_work *work = &drive->zone_work;

	for (uint32_t set = 0; work->waiting && set < work->set_count; set++) {
		for (int chore = 0; chore < CHORES; chore++) {
			if (fifo_remove(&work->sets[set].chores[chore].waiting, command)) {
				work->waiting--;
				return true;
			}
		}
	}
	return false;
}
