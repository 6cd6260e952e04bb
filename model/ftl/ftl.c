// SPDX-License-Identifier: GPL-2.0-or-later
#include "ftl.h"

/*
 * Write amplification follows the exact FTL's only with many samples in each
 * superblock. The limit on superblocks also bounds the search for a victim.
 */
#define SAMPLES_MIN (1 << 19)
#define SUPERBLOCKS_MIN 16
#define SUPERBLOCKS_MAX 1024

/* A zoned drive needs no mapping, and so gets one that takes next to no memory. */
#define ZONED_SAMPLES 1024

#define IDLE_SLICE_SLOTS 256
#define PREFETCH_SLOTS 16

/*
 * One superblock for each frontier and one for the victim, so that a free one is always left.
 * Many frontiers can also hold more stale data than the spare area does, where garbage
 * collection cannot reach it, so they get two each.
 */
static uint32_t reserved_superblocks(const struct ftl *ftl)
{
	return ftl->frontier_count * (ftl->frontier_count > 2 ? 2 : 1) + 1;
}

static void choose_policies(struct ftl *ftl, const struct ssd_settings *settings)
{
	ftl->victim_policy = ssd_policy_for_victims(settings->collect_policy);
	ftl->placement = *ssd_policy_for_placement(settings->placement_policy);
	ftl->placement.streams = clamp_u64(ftl->placement.streams, 1, POLICY_STREAMS_MAX);
	ftl->frontier_count = ftl->placement.streams * max_u64(settings->fdp_handles, 1);
	ftl->shares_frontier = settings->collect_frontier == SSD_FRONTIER_SHARED;
	ftl->isolates_moves = settings->fdp_isolation == SSD_PERSISTENTLY_ISOLATED;
}

static uint64_t pages_per_sample(const struct ssd_settings *settings, uint64_t pages)
{
	if (ssd_is_zoned(settings))
		return pages / ZONED_SAMPLES;
	return settings->sampling ?: max_u64(pages / SAMPLES_MIN, 1);
}

void ssd_ftl_init(struct ftl *ftl, const struct ssd_settings *settings, struct arena *arena)
{
	uint64_t pages = div_up(settings->size_bytes, MAP_PAGE_BYTES);
	uint64_t flash_pages = pages + share_of(pages, settings->spare), superblock_pages;

	choose_policies(ftl, settings);
	superblock_pages =
		clamp_u64(shrunk_bytes(settings, settings->collect_unit_bytes) / MAP_PAGE_BYTES,
			  pages / SUPERBLOCKS_MAX,
			  pages / max_u64(SUPERBLOCKS_MIN, 4ULL * ftl->frontier_count));
	ftl->superblock_bytes = superblock_pages * MAP_PAGE_BYTES;
	ftl->run_shift = log2_floor(pages_per_sample(settings, pages));
	ftl->runs = div_up(pages, 1ULL << ftl->run_shift);
	ftl->superblock_slots = max_u64(superblock_pages >> ftl->run_shift, 1);
	ftl->superblock_count = div_up(flash_pages >> ftl->run_shift, ftl->superblock_slots) +
				reserved_superblocks(ftl);
	ftl->reserved_slots = (uint64_t)reserved_superblocks(ftl) * ftl->superblock_slots;

	ftl->slot_of_run = arena_take(arena, ftl->runs, sizeof(uint32_t));
	ftl->run_of_slot = arena_take(arena, (size_t)ftl->superblock_count * ftl->superblock_slots,
				      sizeof(uint32_t));
	ftl->superblocks = arena_take(arena, ftl->superblock_count, sizeof(struct superblock));
	ftl->free_superblocks = arena_take(arena, ftl->superblock_count, sizeof(uint16_t));
	ftl->frontiers = arena_take(arena, ftl->frontier_count, sizeof(struct frontier));
	ftl->host = ftl->frontiers;
	if (settings->fdp_handles)
		ftl->handles = arena_take(arena, 1, sizeof(struct handles));
}

void ssd_ftl_format(struct ftl *ftl)
{
	for (uint32_t i = ftl->superblock_count; i--;)
		ftl->free_superblocks[ftl->free_count++] = i;
	ftl->free_slots = (uint64_t)ftl->superblock_count * ftl->superblock_slots;
	ftl->victim = NO_SUPERBLOCK;
}

/* Returns the sample of @run. It is hashed, or strided writes could always hit or miss it. */
uint64_t ssd_ftl_sampled_page(const struct ftl *ftl, uint64_t run)
{
	return run << ftl->run_shift | (hash32(run) & ((1ULL << ftl->run_shift) - 1));
}

static bool is_sampled_within(const struct ftl *ftl, uint64_t run, uint64_t first_page,
			      uint64_t pages)
{
	return ssd_ftl_sampled_page(ftl, run) - first_page < pages;
}

static bool is_stale(const struct superblock *superblock)
{
	return superblock->closed && !superblock->valid_slots;
}

/* Fills the frontier's next slot with @entry: a run plus one, or 0 for stale data. */
static void append(struct ftl *ftl, struct frontier *frontier, uint32_t entry)
{
	struct superblock *superblock;
	uint32_t slot;

	if (!frontier->left_slots) {
		frontier->superblock = ftl->free_superblocks[--ftl->free_count];
		frontier->left_slots = ftl->superblock_slots;
		ftl->superblocks[frontier->superblock].frontier = frontier - ftl->frontiers;
		ftl->superblocks[frontier->superblock].closed_at = ftl->clock;
	}
	superblock = &ftl->superblocks[frontier->superblock];
	slot = (frontier->superblock + 1) * ftl->superblock_slots - frontier->left_slots--;
	ftl->free_slots--;
	if (entry) {
		ftl->slot_of_run[entry - 1] = slot + 1;
		ftl->run_of_slot[slot] = entry;
		superblock->valid_slots++;
	}
	if (!frontier->left_slots) {
		superblock->closed = true;
		superblock->closed_at = ftl->clock;
		ftl->stale_superblocks += is_stale(superblock);
	}
}

static void unmap(struct ftl *ftl, uint32_t run)
{
	uint32_t slot = ftl->slot_of_run[run];
	struct superblock *superblock;

	if (!slot--)
		return;
	superblock = &ftl->superblocks[slot / ftl->superblock_slots];
	ftl->slot_of_run[run] = 0;
	ftl->run_of_slot[slot] = 0;
	superblock->valid_slots--;
	ftl->stale_superblocks += is_stale(superblock);
	ftl->mapped_runs--;
}

/* Asks @place which frontier of @set takes the run. */
static OUT_OF_LINE struct frontier *ask_placement(
	const struct ftl *ftl, struct frontier *set, uint32_t run,
	unsigned int (*place)(const struct page_history *history))
{
	struct page_history history = { ssd_ftl_sampled_page(ftl, run), ftl->runs };
	uint32_t slot = ftl->slot_of_run[run];

	if (slot) {
		const struct superblock *old =
			&ftl->superblocks[(slot - 1) / ftl->superblock_slots];

		history.has_old_data = true;
		history.stream = old->frontier % ftl->placement.streams;
		history.age_slots = ftl->clock - old->closed_at;
	}
	return set + min_u64(place(&history), ftl->placement.streams - 1);
}

/* Data of handles that are only initially isolated comes together in the first handle's set. */
static void direct_moves(struct ftl *ftl, const struct superblock *victim)
{
	uint32_t streams = ftl->placement.streams, handle = victim->frontier / streams;
	/* What has been moved before may be any handle's, and is not reported again. */
	bool as_written = handle || victim->frontier < streams - 1 || streams == 1;

	ftl->moved = ftl->frontiers + (ftl->isolates_moves ? handle * streams : 0);
	if (!ftl->placement.place_move && !ftl->shares_frontier)
		ftl->moved += streams - 1;
	if (ftl->handles && !ftl->isolates_moves && victim->valid_slots && as_written)
		ssd_handles_log(ftl->handles, handle,
				(struct ssd_fdp_event){
					.type = SSD_FDP_MEDIA_REALLOCATED,
					.handle = handle,
					.moved_bytes = ftl_bytes(ftl, victim->valid_slots),
				});
}

static OUT_OF_LINE bool open_victim(struct ftl *ftl)
{
	ftl->victim = ssd_victim_choose(ftl);
	ftl->steps += ftl->superblock_count / 4;
	if (ftl->victim == NO_SUPERBLOCK)
		return false;
	ftl->stale_superblocks -= is_stale(&ftl->superblocks[ftl->victim]);
	ftl->superblocks[ftl->victim].closed = false;
	direct_moves(ftl, &ftl->superblocks[ftl->victim]);
	ftl->victim_scanned_slots = 0;
	ftl->scan_quota = 2 *
			  div_up(ftl->superblock_slots,
				 ftl->superblock_slots - ftl->superblocks[ftl->victim].valid_slots);
	return true;
}

/* Scans one slot of the victim. Returns false if nothing can be gained. */
static bool collect_slot(struct ftl *ftl)
{
	uint32_t slot, run;

	if (ftl->victim == NO_SUPERBLOCK && !open_victim(ftl))
		return false;
	slot = ftl->victim * ftl->superblock_slots + ftl->victim_scanned_slots++;
	run = ftl->run_of_slot[slot];
	if (ftl->victim_scanned_slots + PREFETCH_SLOTS < ftl->superblock_slots)
		__builtin_prefetch(&ftl->slot_of_run[ftl->run_of_slot[slot + PREFETCH_SLOTS]], 1);
	ftl->free_slots++;
	ftl->steps++;
	if (run) {
		struct frontier *frontier = ftl->moved;

		if (ftl->placement.place_move)
			frontier = ask_placement(ftl, frontier, run - 1, ftl->placement.place_move);
		ftl->run_of_slot[slot] = 0;
		ftl->superblocks[ftl->victim].valid_slots--;
		append(ftl, frontier, run);
		ftl->moved_slots++;
		ftl->steps++;
	}
	if (ftl->victim_scanned_slots == ftl->superblock_slots) {
		ftl->free_superblocks[ftl->free_count++] = ftl->victim;
		ftl->victim = NO_SUPERBLOCK;
	}
	return true;
}

/*
 * Frees one slot for each that the host takes, which spreads garbage collection evenly. A
 * long stretch of valid slots is scanned over several writes, at twice the pace that the
 * victim needs on average. Meanwhile the host's writes use the reserved superblocks.
 */
static void make_room(struct ftl *ftl)
{
	for (uint32_t scanned = 1; ftl->free_slots <= ftl->reserved_slots; scanned++)
		if (!collect_slot(ftl) || scanned >= ftl->scan_quota)
			break;
	ftl->clock++;
	ftl->steps++;
}

static inline void write_run_to(struct ftl *ftl, struct frontier *frontier, uint32_t run)
{
	unmap(ftl, run);
	make_room(ftl);
	append(ftl, frontier, run + 1);
	ftl->mapped_runs++;
}

FLATTENED void ssd_ftl_write_run(struct ftl *ftl, uint32_t run)
{
	struct frontier *frontier = ftl->host;

	if (ftl->placement.place_write)
		frontier = ask_placement(ftl, frontier, run, ftl->placement.place_write);
	write_run_to(ftl, frontier, run);
}

/* Writes past the policy. @entry is a run plus one, or 0 for data that is stale already. */
OUT_OF_LINE void ssd_ftl_write_to(struct ftl *ftl, struct frontier *frontier, uint32_t entry)
{
	if (entry) {
		write_run_to(ftl, frontier, entry - 1);
	} else {
		make_room(ftl);
		append(ftl, frontier, 0);
	}
}

void ssd_ftl_pad(struct ftl *ftl, uint32_t most_slots)
{
	for (; most_slots && ftl->padding_slots; most_slots--, ftl->padding_slots--)
		ssd_ftl_write_to(ftl, ftl->host, 0);
}

static bool in_open_superblock(const struct ftl *ftl, uint32_t run)
{
	uint32_t slot = ftl->slot_of_run[run];
	uint32_t streams = ftl->placement.place_write ? ftl->placement.streams : 1;

	for (const struct frontier *open = ftl->host; slot && open < ftl->host + streams; open++)
		if (open->left_slots && (slot - 1) / ftl->superblock_slots == open->superblock)
			return true;
	return false;
}

/*
 * When the host keeps rewriting a few pages, either none of them is a sample or the samples
 * count for far too much. So compare the pages written with those that the written slots
 * stand for. Beyond a difference that chance explains, make up a shortfall with slots of
 * stale data, and avoid an excess by rewriting a sample in place.
 */
void ssd_ftl_write(struct ftl *ftl, uint64_t first_page, uint64_t pages)
{
	int64_t run_pages = 1LL << ftl->run_shift;
	int64_t slack_pages = run_pages * (ftl->runs / 2048 + 1);
	uint64_t last_run = (first_page + pages - 1) >> ftl->run_shift;
	struct frontier *host = ftl->host;

	host->unsampled_pages += (int64_t)pages;
	for (uint64_t run = first_page >> ftl->run_shift; run <= last_run; run++) {
		if (!is_sampled_within(ftl, run, first_page, pages))
			continue;
		if (host->unsampled_pages > -slack_pages) {
			host->unsampled_pages -= run_pages;
			ssd_ftl_write_run(ftl, run);
		} else if (!in_open_superblock(ftl, run)) {
			ssd_ftl_write_run(ftl, run);
		}
	}
	for (; host->unsampled_pages > slack_pages; host->unsampled_pages -= run_pages)
		ssd_ftl_write_to(ftl, host, 0);
}

/*
 * Returns how many of the pages held data. A page counts if its run is mapped, even when the
 * TRIM misses the run's sample, so that a small TRIM has a cost in proportion to its size.
 */
uint64_t ssd_ftl_trim(struct ftl *ftl, uint64_t first_page, uint64_t pages)
{
	uint64_t end_page = first_page + pages, mapped_pages = 0;

	for (uint64_t page = first_page; page < end_page;) {
		uint64_t run = page >> ftl->run_shift;
		uint64_t next_page = min_u64((run + 1) << ftl->run_shift, end_page);

		if (run + PREFETCH_SLOTS < ftl->runs)
			__builtin_prefetch(
				&ftl->run_of_slot[ftl->slot_of_run[run + PREFETCH_SLOTS]], 1);
		if (ftl->slot_of_run[run]) {
			mapped_pages += next_page - page;
			if (is_sampled_within(ftl, run, first_page, pages))
				unmap(ftl, run);
			ftl->steps++;
		}
		page = next_page;
		ftl->steps++;
	}
	return mapped_pages;
}

/* Does one slice of the work towards @free_bytes; returns whether more is left. */
bool ssd_ftl_collect_ahead(struct ftl *ftl, uint64_t free_bytes)
{
	uint64_t wanted_slots = ftl->reserved_slots + free_bytes / ftl_bytes(ftl, 1);

	for (int i = 0; i < IDLE_SLICE_SLOTS; i++)
		if (ftl->free_slots >= wanted_slots || !collect_slot(ftl))
			return false;
	return true;
}

/* Returns the flash that is free, or that can be erased without moving any data. */
uint64_t ssd_ftl_clean_bytes(const struct ftl *ftl)
{
	uint64_t slots = ftl->free_slots + (uint64_t)ftl->stale_superblocks * ftl->superblock_slots;

	return ftl_bytes(ftl, sub_or_zero(slots, ftl->reserved_slots));
}
