// SPDX-License-Identifier: GPL-2.0-or-later
/* Refuses a profile whose figures cannot all be true. */
#include "profile.h"

/* The mapping's indices have 32 bits, and its spare area needs some of them. */
#define MAPPED_PAGES_MAX (1ULL << 30)
/* Each round corrects one key, and that may make another key break its limit. */
#define ROUNDS_MAX 64
#define ZONE_MIN_BYTES (64 * KIB)

struct limit {
	size_t offset;
	uint64_t min, max;
	const char *reason;
};

#define AT_MOST(field, value, reason)          \
	{                                      \
		FIELD(field), 0, value, reason \
	}
#define AT_LEAST(field, value, reason)                 \
	{                                              \
		FIELD(field), value, SSD_NEVER, reason \
	}

static bool refuse(const struct ssd_profile *profile, const struct ssd_key *key,
		   struct ssd_error *error)
{
	unsigned int line = profile->origins[key - ssd_keys].line;

	if (line)
		return ssd_error_within(error, "%s:%u: %s", profile->name, line, key->name);
	return ssd_error_within(error, "%s: %s", profile->name, key->name);
}

/* Only a given key can break a limit. A derived one already fits the others as well as it can. */
static bool is_broken(struct ssd_profile *profile, const struct limit *limit)
{
	uint64_t value = *key_number(&profile->settings, ssd_key_at_offset(limit->offset));

	return is_given(profile, limit->offset) && (value < limit->min || value > limit->max);
}

/*
 * A catalogue drive breaks no limit by itself, so the cause is something that the user changed,
 * such as a narrower link. The catalogue's figure is then changed to fit.
 */
static bool give_way(struct ssd_profile *profile, const struct limit *limit,
		     struct ssd_error *error)
{
	const struct ssd_key *key = ssd_key_at_offset(limit->offset);
	struct ssd_origin *origin = &profile->origins[key - ssd_keys];
	uint64_t *value = key_number(&profile->settings, key);
	uint64_t allowed = clamp_u64(*value, limit->min, limit->max);
	char actual[SSD_VALUE_MAX], bound[SSD_VALUE_MAX];

	if (origin->from_catalogue && allowed >= key->min && allowed <= key->max) {
		*value = allowed;
		*origin = (struct ssd_origin){ .evidence = SSD_GIVEN, .from_catalogue = true };
		return true;
	}
	ssd_format_quantity(key->unit, *value, actual);
	ssd_format_quantity(key->unit, allowed, bound);
	ssd_error_with(error, "%s is %s than %s (%s)", actual, *value < allowed ? "less" : "more",
		       limit->reason, bound);
	return refuse(profile, key, error);
}

/*
 * The most IOPS that the queue depth and a given latency allow, by Little's law. A profile
 * that sets queue_depth is exempt, because a short queue is meant to slow the drive down.
 */
static uint64_t queued_iops(const struct ssd_profile *profile, size_t latency_offset,
			    uint64_t latency_ns)
{
	if (!is_given(profile, latency_offset) || is_given(profile, FIELD(queue_depth)))
		return SSD_NEVER;
	return profile->settings.queue_depth * SECOND / latency_ns;
}

static bool first_broken(struct ssd_profile *profile, const struct limit *limits, size_t count,
			 struct limit *broken)
{
	for (size_t i = 0; i < count; i++) {
		*broken = limits[i];
		if (is_broken(profile, broken))
			return true;
	}
	return false;
}

static uint64_t divisor_up_to(uint64_t number, uint64_t most)
{
	while (most && number % most)
		most--;
	return most;
}

static bool find_broken_zone_limit(struct ssd_profile *profile, struct limit *broken)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t least_bytes = power_of_two_above(div_up(s->size_bytes, SSD_ZONES_MAX));
	const struct limit limits[] = {
		AT_MOST(zone_capacity_bytes, s->zone_bytes, "zone_size"),
		AT_LEAST(size_bytes, s->zone_bytes, "zone_size"),
		AT_MOST(zone_bytes, s->size_bytes, "the capacity"),
		AT_LEAST(zone_bytes, ZONE_MIN_BYTES, "the smallest zone"),
		AT_LEAST(zone_bytes, least_bytes, "this size needs, in at most 65536 zones"),
		AT_MOST(zone_capacity_bytes, s->zone_capacity_bytes & ~(MAP_PAGE_BYTES - 1),
			"its whole pages of 4 KiB"),
		AT_MOST(max_open_zones, s->max_active_zones ?: SSD_NEVER, "max_active_zones"),
		AT_MOST(conventional_zones, sub_or_zero(ssd_zone_count(s), 1), "all zones but one"),
		AT_MOST(zone_dies, divisor_up_to(s->dies, s->zone_dies),
			"the next number that divides the dies evenly"),
		AT_MOST(fdp_handles, 0, "a zoned drive can have"),
		AT_MOST(indirection_bytes, MAP_PAGE_BYTES, "a zoned drive can have"),
		AT_MOST(slc_static_bytes, 0, "a zoned drive can have"),
		AT_MOST(slc_dynamic_bytes, 0, "a zoned drive can have"),
	};

	/* Without zones, only the first applies. */
	return first_broken(profile, limits, ssd_is_zoned(s) ? COUNT_OF(limits) : 1, broken);
}

/* Not inlined, as the two tables together are too much for one frame of the kernel's stack. */
static OUT_OF_LINE bool find_broken_limit(struct ssd_profile *profile, struct limit *broken)
{
	const struct ssd_settings *s = &profile->settings;
	uint64_t cache_max_bytes = bits_per_cell(s) > 1 ? s->capacity_bytes / bits_per_cell(s) : 0;
	/* Ratings are rounded. */
	uint64_t read_iops = s->seq_read_bytes_per_s / MAP_PAGE_BYTES * 103 / 100;
	uint64_t write_iops = s->seq_write_bytes_per_s / s->indirection_bytes * 103 / 100;
	bool times_given = is_given(profile, FIELD(read_overhead_ns)) ||
			   is_given(profile, FIELD(write_overhead_ns));
	const struct limit limits[] = {
		AT_MOST(size_bytes, s->capacity_bytes, "the capacity"),
		AT_MOST(seq_read_bytes_per_s, s->link_bytes_per_s, "the link carries"),
		AT_MOST(seq_write_bytes_per_s, s->link_bytes_per_s, "the link carries"),
		AT_MOST(after_cache_bytes_per_s, s->seq_write_bytes_per_s, "seq_write"),
		AT_MOST(rand_read_iops, ssd_link_iops(s), "the link carries"),
		AT_MOST(rand_write_iops, ssd_link_iops(s), "the link carries"),
		AT_MOST(rand_read_iops, read_iops, "seq_read allows"),
		AT_MOST(rand_write_iops, write_iops, "seq_write allows"),
		AT_MOST(rand_read_iops,
			queued_iops(profile, FIELD(read_latency_ns), s->read_latency_ns),
			"a full queue of reads allows at this read_latency"),
		AT_MOST(rand_write_iops,
			queued_iops(profile, FIELD(write_latency_ns), s->write_latency_ns),
			"a full queue of writes allows at this write_latency"),
		AT_MOST(steady_write_iops, s->rand_write_iops, "rand_write"),
		AT_LEAST(read_latency_ns, times_given ? 0 : ssd_idle_read_ns(s) * 97 / 100,
			 "the host, the link, rand_read and the flash take"),
		AT_LEAST(write_latency_ns, times_given ? 0 : ssd_idle_write_ns(s) * 97 / 100,
			 "the host, the link and rand_write take"),
		AT_LEAST(sync_latency_ns, s->write_latency_ns, "write_latency"),
		AT_LEAST(page_read_ns, s->read_ns, "read_time"),
		AT_LEAST(write_buffer_bytes,
			 max_u64(s->max_transfer_bytes, s->indirection_bytes) + program_bytes(s) +
				 s->indirection_bytes,
			 "the largest write needs"),
		AT_MOST(slc_static_bytes, cache_max_bytes, "these cells hold as SLC"),
		AT_MOST(slc_dynamic_bytes, cache_max_bytes, "these cells hold as SLC"),
		AT_MOST(indirection_bytes, writes_in_place(s) ? MAP_PAGE_BYTES : SSD_NEVER,
			"XPoint, which is written in place, can have"),
		AT_LEAST(read_mw, s->idle_mw, "idle_power"),
		AT_LEAST(write_mw, s->idle_mw, "idle_power"),
		AT_MOST(sampling, 1ULL << log2_floor(s->size_bytes / (16 * MIB) | 1),
			"this size allows"),
		AT_LEAST(sampling,
			 s->sampling ?
				 power_of_two_above(
					 s->size_bytes / MAP_PAGE_BYTES / MAPPED_PAGES_MAX + 1) :
				 0,
			 "this size needs"),
	};

	return first_broken(profile, limits, COUNT_OF(limits), broken);
}

/* The size is a whole number of sectors, of large indirection units, or of zones. */
static void round_size(struct ssd_settings *s)
{
	uint64_t unit_bytes = s->zone_bytes		 ?:
				      has_large_units(s) ? s->indirection_bytes :
							   s->sector_bytes;

	if (unit_bytes <= s->size_bytes)
		s->size_bytes -= s->size_bytes % unit_bytes;
}

/* This comes last, so that no limit is checked against a value that only stands in for 0. */
static void fill_in_zone_keys(struct ssd_settings *s)
{
	s->zone_capacity_bytes = s->zone_capacity_bytes ?: s->zone_bytes;
	s->max_open_zones = s->max_open_zones ?: s->max_active_zones;
}

bool ssd_profile_finish(struct ssd_profile *profile, struct ssd_error *error)
{
	struct ssd_settings *s = &profile->settings;

	for (const struct ssd_key *key = ssd_keys; key < ssd_keys + ssd_key_count; key++) {
		if (key->flags & SSD_KEY_REQUIRED && !is_given(profile, key->offset)) {
			ssd_error_with(error, "missing; a profile needs it, or a base");
			return refuse(profile, key, error);
		}
	}
	for (int round = 0; round < ROUNDS_MAX; round++) {
		struct limit broken;

		ssd_derive_settings(profile);
		round_size(s);
		if (!find_broken_zone_limit(profile, &broken) &&
		    !find_broken_limit(profile, &broken)) {
			fill_in_zone_keys(s);
			return true;
		}
		if (!give_way(profile, &broken, error))
			return false;
	}
	return ssd_error_with(error,
			      "%s: the changes conflict with too many of the drive's figures",
			      profile->name);
}
