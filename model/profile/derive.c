// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * From ratings to mechanisms. Each key that a profile leaves out gets the value
 * under which the drive meets the keys that it gives.
 */
#include "derive.h"

/* A 970 EVO took 120 us with ext4's share; drives/samsung-970-evo-500gb.drive has the source. */
#define CLEAN_FLUSH_NS (100 * US)

/* A larger buffer would lift a short test well above the rated speed. */
#define BUFFER_USUAL_MAX_BYTES (32 * MIB)
/* These are estimated, from the tails of the datacentre drives in drives/measured. */
#define JOURNAL_USUAL_MAX_NS (40 * US)
#define MAP_SAVE_USUAL_NS (2 * MS)
#define WRITE_JITTER_USUAL (5 * PERCENT)
#define SUPERBLOCKS_USUAL 256
#define SPARE_USUAL (7 * PERCENT)
#define SPARE_LEAST (5 * PERCENT)

/* Payload rates by generation: the line rate less encoding and packet headers. */
static const uint64_t pcie_lane_bytes_per_s[] = { 210 * MB, 420 * MB, 900 * MB, 1875 * MB,
						  3750 * MB };
static const uint64_t sata_bytes_per_s[] = { 143 * MB, 287 * MB, 574 * MB };

static uint64_t read_out_ns(const struct ssd_settings *s)
{
	return max_u64(link_page_ns(s), transfer_ns(MAP_PAGE_BYTES, s->seq_read_bytes_per_s));
}

/* What a 4 KiB read on an idle drive takes, as the host sees it. */
uint64_t ssd_idle_read_ns(const struct ssd_settings *s)
{
	return SSD_HOST_TIME_NS + s->read_command_ns + s->read_ns + s->decode_ns +
	       transfer_ns(MAP_PAGE_BYTES, s->channel_bytes_per_s) + read_out_ns(s) +
	       s->read_overhead_ns;
}

uint64_t ssd_idle_write_ns(const struct ssd_settings *s)
{
	return SSD_HOST_TIME_NS + s->write_command_ns + link_page_ns(s) + s->write_overhead_ns +
	       s->write_jitter_ns;
}

static void derive_link(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t generation = SSD_GENERATION(s->interface);

	DERIVE(link_bytes_per_s,
	       is_sata(s) ? sata_bytes_per_s[generation - 1] :
			    pcie_lane_bytes_per_s[generation - 1] * SSD_LANES(s->interface));
	DERIVE(link_overhead_ns, is_sata(s) ? 2500 : 0);
	DERIVE(queue_depth, is_sata(s) ? 32 : 1024);
}

/* Commands fall on the cores at random, so even a deep queue leaves some idle. */
static uint64_t command_ns(const struct ssd_settings *s, uint64_t cores, uint64_t iops)
{
	uint64_t depth = 2 * clamp_u64(s->queue_depth, 32, 128);

	return cores * SECOND / iops * (depth - (cores - 1)) / depth;
}

/* A profile that asks for no jitter, or that spells out its times, gets no tails by default. */
static bool varies(const struct ssd_profile *profile)
{
	return profile->settings.jitter && !GIVEN(write_overhead_ns);
}

static void derive_controller(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t write_budget_ns = sub_or_zero(s->write_latency_ns,
					       SSD_HOST_TIME_NS + link_page_ns(s));
	uint64_t read_budget_ns = sub_or_zero(s->read_latency_ns,
					      SSD_HOST_TIME_NS + read_out_ns(s));
	uint64_t read_iops = ssd_core_iops(profile, SSD_OP_READ);
	uint64_t write_iops = ssd_core_iops(profile, SSD_OP_WRITE);
	uint64_t cores = is_sata(s) ? 1 : 4, cost_ns;

	while (cores > 1 && (command_ns(s, cores, write_iops) >
				     write_budget_ns / (completes_on_media(s) ? 2 : 1) ||
			     command_ns(s, cores, read_iops) > read_budget_ns / 2))
		cores--;
	DERIVE(cores, cores);
	DERIVE(read_command_ns, command_ns(s, s->cores, read_iops));
	/* The journal takes its part of the cores' time, which the commands must leave it. */
	DERIVE(journal_ns,
	       varies(profile) ? min_u64(s->write_latency_ns * 3 / 2, JOURNAL_USUAL_MAX_NS) : 0);
	cost_ns = command_ns(s, s->cores, write_iops);
	DERIVE(write_command_ns,
	       cost_ns - min_u64(s->journal_ns * MAP_PAGE_BYTES / s->journal_interval_bytes,
				 cost_ns / 2));
}

/* What is left of a write's latency after the host, the link and a core. */
static uint64_t write_slack_ns(const struct ssd_settings *s)
{
	return sub_or_zero(s->write_latency_ns,
			   SSD_HOST_TIME_NS + link_page_ns(s) + s->write_command_ns);
}

static void derive_reading(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t budget_ns = sub_or_zero(s->read_latency_ns,
					 SSD_HOST_TIME_NS + s->read_command_ns + read_out_ns(s));
	/* How busy random reads can keep the dies before queues for them dominate. */
	uint64_t busy = (s->queue_depth <= 32 ? 50 : 72) * PERCENT;
	uint64_t fastest = max_u64(s->seq_read_bytes_per_s, s->seq_write_bytes_per_s);
	uint64_t page_limit_ns;

	DERIVE(dies, power_of_two_above(
			     max_u64(ssd_usual_dies(s), s->rand_read_iops * budget_ns / SECOND)));
	DERIVE(channel_bytes_per_s,
	       max_u64(max_u64(400 * MB,
			       fastest * 3 / 2 / max_u64(min_u64(s->dies, s->channels), 1)),
		       4 * MAP_PAGE_BYTES * SECOND / max_u64(budget_ns, 1)));
	budget_ns = sub_or_zero(budget_ns, transfer_ns(MAP_PAGE_BYTES, s->channel_bytes_per_s));

	page_limit_ns = transfer_ns(s->dies * s->page_bytes, s->seq_read_bytes_per_s) * 3 / 4;
	page_limit_ns = min_u64(page_limit_ns, GIVEN_OR(page_read_ns, SSD_NEVER));
	DERIVE(read_ns, min_u64(min_u64(budget_ns * 85 / 100, page_limit_ns),
				share_of(s->dies * SECOND / s->rand_read_iops, busy)));
	DERIVE(page_read_ns,
	       s->page_bytes == MAP_PAGE_BYTES ?
		       s->read_ns :
		       max_u64(s->read_ns, min_u64(s->read_ns * 3 / 2, page_limit_ns)));
	budget_ns = sub_or_zero(budget_ns, s->read_ns);
	DERIVE(read_overhead_ns,
	       GIVEN(decode_ns) ?
		       sub_or_zero(budget_ns, s->decode_ns) :
		       min_u64(budget_ns, GIVEN_OR(write_overhead_ns, write_slack_ns(s))));
	DERIVE(decode_ns, sub_or_zero(budget_ns, s->read_overhead_ns));
	DERIVE(slc_read_ns, s->read_ns * 55 / 100);
}

/* Memory enough for the reads that keep the link busy; reading ahead has somewhat less. */
static void derive_read_buffers(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t page_ns = s->page_read_ns + s->decode_ns + s->large_read_ns +
			   transfer_ns(s->page_bytes, s->channel_bytes_per_s);
	uint64_t bytes_per_ms = s->seq_read_bytes_per_s / (SECOND / MS);
	uint64_t in_flight_bytes = mul_div(page_ns + s->read_command_ns + s->read_overhead_ns,
					   bytes_per_ms, MS);

	DERIVE(read_buffer_bytes,
	       power_of_two_above(4 * max_u64(in_flight_bytes, s->dies * s->page_bytes)));
	DERIVE(read_ahead_bytes, max_u64(mul_div(page_ns, bytes_per_ms, MS) * 7 / 10, 128 * KIB) /
					 s->page_bytes * s->page_bytes);
}

/* What makes some reads slow. All of it is estimated. */
static void derive_read_tails(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	bool is_flash = !writes_in_place(s);

	DERIVE(page_spread, varies(profile) ? 15 * PERCENT : 0);
	DERIVE(retry_ns, 2 * s->read_ns);
	DERIVE(worn_read_retries, !s->read_retries ? 0 : is_flash ? 10 * PERCENT : PERCENT);
	DERIVE(read_disturb_limit, varies(profile) && is_flash ? 1000000 : 0);
	DERIVE(suspend_limit, is_flash ? 4 : 1000);
	DERIVE(suspend_ns, is_flash ? s->read_ns / 2 : 0);
	DERIVE(suspend_slice_ns,
	       varies(profile) && is_flash && !GIVEN(suspend_ns) ? s->read_ns * 3 / 2 : 0);
}

/* A die's time for each program, erasing included, when the drive writes at this rate. */
static uint64_t program_cycle_ns(const struct ssd_settings *s, uint64_t bytes_per_s)
{
	return transfer_ns(s->dies * program_bytes(s), bytes_per_s);
}

static void derive_writing(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	/* The margin lets the controller, and not the dies, limit the speed of cached writes. */
	uint64_t cached_ns = program_cycle_ns(s, s->seq_write_bytes_per_s) * 85 / 100;
	uint64_t native_ns = min_u64(program_cycle_ns(s, s->after_cache_bytes_per_s), 10 * SECOND);
	uint64_t stripe_bytes = s->dies * program_bytes(s), first_program_ns;

	if (s->after_cache_bytes_per_s >= s->seq_write_bytes_per_s)
		native_ns = native_ns * 92 / 100;
	DERIVE(erase_ns, min_u64(ssd_media_of(s)->erase_ns,
				 cached_ns * (s->block_bytes / program_bytes(s)) / 20));
	DERIVE(slc_program_ns, min_u64(sub_or_zero(cached_ns, erase_share_ns(s) * bits_per_cell(s)),
				       s->program_pages * SLC_PROGRAM_MAX_NS));
	cached_ns = s->slc_program_ns + erase_share_ns(s) * bits_per_cell(s);
	if (has_slc_cache(s) && s->slc_full == SSD_CACHE_FULL_FOLD)
		native_ns = sub_or_zero(native_ns, cached_ns + s->program_pages * s->page_read_ns);
	if (completes_on_media(s))
		native_ns = min_u64(native_ns / 2, write_slack_ns(s) / 2);
	DERIVE(program_ns, sub_or_zero(native_ns, erase_share_ns(s)));

	DERIVE(write_buffer_bytes,
	       max_u64(clamp_u64(BUFFER_USUAL_MAX_BYTES, 2 * stripe_bytes, 4 * stripe_bytes),
		       max_u64(2 * s->max_transfer_bytes, 4 * s->indirection_bytes)));
	first_program_ns = has_slc_cache(s) ? s->slc_program_ns : s->program_ns;
	DERIVE(flush_ns, sub_or_zero(s->sync_latency_ns, s->write_latency_ns + first_program_ns));
	/* Synced writers on SATA drives were measured at about two flushes' time for each write. */
	DERIVE(clean_flush_ns, is_sata(s) ? s->flush_ns : min_u64(s->flush_ns, CLEAN_FLUSH_NS));
	/* This share of a flush's time is estimated. It fits a 990 PRO, and a T500's is greater. */
	DERIVE(shared_flush_ns, GIVEN(flush_ns) ? 0 : s->flush_ns / 4);
}

static void derive_write_latency(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t media_ns = s->program_ns + transfer_ns(MAP_PAGE_BYTES, s->channel_bytes_per_s);
	uint64_t slack_ns = sub_or_zero(write_slack_ns(s), completes_on_media(s) ? media_ns : 0);

	DERIVE(write_jitter_ns,
	       varies(profile) ?
		       min_u64(share_of(s->write_latency_ns, WRITE_JITTER_USUAL), slack_ns) :
		       0);
	DERIVE(write_overhead_ns, sub_or_zero(slack_ns, s->write_jitter_ns));
	DERIVE(map_save_ns, varies(profile) && !writes_in_place(s) ? MAP_SAVE_USUAL_NS : 0);
}

/*
 * The steady-state rating decides the over-provisioning. If the drive would still be faster than
 * its rating, collect_rate caps garbage collection.
 */
static void derive_collection(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t spare = GIVEN(steady_write_iops) ? SPARE_LEAST : SPARE_USUAL;
	bool capped;

	while (GIVEN(steady_write_iops) && spare < 100 * PERCENT &&
	       ssd_flash_steady_iops(s, spare) < s->steady_write_iops)
		spare += PERCENT / 20;
	DERIVE(spare, spare);
	DERIVE(collect_unit_bytes,
	       s->capacity_bytes / SUPERBLOCKS_USUAL / MAP_PAGE_BYTES * MAP_PAGE_BYTES);
	DERIVE(steady_write_iops, !collects_garbage(s) ? s->rand_write_iops :
							 min_u64(ssd_flash_steady_iops(s, s->spare),
								 s->rand_write_iops));
	capped = GIVEN(steady_write_iops) &&
		 ssd_flash_steady_iops(s, s->spare) > s->steady_write_iops * 102 / 100;
	DERIVE(collect_bytes_per_s, capped ? s->steady_write_iops * s->indirection_bytes *
						     ssd_moves_per_write(s->spare) / SSD_MILLI :
					     SSD_NEVER);
}

/*
 * A profile that sets trim_stall scripts the stall, so TRIM need not also compete for the cores.
 * Both figures are estimates; the share is from a 980 PRO.
 */
static void derive_trim(struct ssd_profile *profile)
{
	bool competes = !GIVEN(trim_stall) && !writes_in_place(&profile->settings);

	DERIVE(trim_scan_share, competes ? 10 * PERCENT : 0);
	DERIVE(trim_core_ns, competes ? 200 * US : 0);
}

void ssd_derive_settings(struct ssd_profile *profile)
{
	const struct ssd_settings *s = &profile->settings;

	DERIVE(size_bytes, s->capacity_bytes);
	DERIVE(fill, s->state == SSD_STATE_FRESH ? 0 : SSD_100_PERCENT);
	DERIVE(write_completion,
	       writes_in_place(s) && !GIVEN(program_ns) && !GIVEN(write_overhead_ns));
	derive_link(profile);
	ssd_guess_ratings(profile);
	derive_controller(profile);
	derive_reading(profile);
	derive_read_buffers(profile);
	derive_read_tails(profile);
	derive_writing(profile);
	derive_write_latency(profile);
	derive_collection(profile);
	derive_trim(profile);
}
