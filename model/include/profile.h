/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Profiles: the keys that describe a drive, and where each value came from. */
#ifndef SSDEMU_PROFILE_H
#define SSDEMU_PROFILE_H

#include "text.h"

#define SSD_PROFILE_FORMAT 1
#define SSD_PROFILE_MAX_BYTES 65536
#define SSD_BASES_MAX 8
#define SSD_KEYS_MAX 192
#define SSD_SOURCES_MAX 24
#define SSD_TAG_MAX 24

/* The host's own time per request, which published latencies include. */
#define SSD_HOST_TIME_NS 3000
#define SSD_HOST_CPUS_MAX 64

enum ssd_cell { SSD_CELL_SLC, SSD_CELL_MLC, SSD_CELL_TLC, SSD_CELL_QLC, SSD_CELL_XPOINT };
enum ssd_state { SSD_STATE_FRESH, SSD_STATE_FULL, SSD_STATE_STEADY };
enum ssd_cooling { SSD_COOLING_NONE, SSD_COOLING_HEATSINK, SSD_COOLING_FAN };
enum ssd_frontier { SSD_FRONTIER_SEPARATE, SSD_FRONTIER_SHARED };
enum ssd_write_completion { SSD_COMPLETE_IN_BUFFER, SSD_COMPLETE_ON_MEDIA };
enum ssd_cache_full { SSD_CACHE_FULL_DIRECT, SSD_CACHE_FULL_FOLD };
enum ssd_zone_layout { SSD_ACROSS_CHANNELS, SSD_WITHIN_CHANNELS };
enum ssd_isolation { SSD_INITIALLY_ISOLATED, SSD_PERSISTENTLY_ISOLATED };

/* An interface is a generation and a number of lanes; SATA has no lanes. */
#define SSD_INTERFACE(generation, lanes) ((generation) << 8 | (lanes))
#define SSD_GENERATION(interface) ((interface) >> 8)
#define SSD_LANES(interface) ((interface)&0xff)

enum ssd_evidence {
	SSD_DEFAULT,
	SSD_DERIVED, /* computed from other keys */
	SSD_GIVEN, /* set, with no source named */
	SSD_ESTIMATED,
	SSD_FITTED, /* chosen so that the drive reproduces a source's result */
	SSD_SOURCED,
};

struct ssd_origin {
	enum ssd_evidence evidence;
	unsigned int line; /* 0 unless set by the profile's own file */
	bool from_catalogue;
	char source[SSD_TAG_MAX];
};

struct ssd_source {
	char tag[SSD_TAG_MAX];
	char text[256];
};

/* The values of the keys, which model/profile/keys.c explains. */
struct ssd_settings {
	char description[64], model_number[41], firmware[9], state_file[SSD_VALUE_MAX];
	uint64_t pci_vendor, pci_device, oui;
	uint64_t capacity_bytes, sector_bytes, interface, cell;
	uint64_t power_loss_protection, endurance_bytes, drive_writes, warranty_ns;

	uint64_t seq_read_bytes_per_s, seq_write_bytes_per_s, after_cache_bytes_per_s;
	uint64_t rand_read_iops, rand_write_iops, steady_write_iops;
	uint64_t read_latency_ns, write_latency_ns, sync_latency_ns;

	uint64_t link_bytes_per_s, link_overhead_ns, queue_depth, max_transfer_bytes;
	uint64_t cores, read_command_ns, write_command_ns, read_overhead_ns, write_overhead_ns;
	uint64_t large_read_ns, write_jitter_ns, read_buffer_bytes, write_queue_bytes;
	uint64_t read_ahead_bytes, map_cache_bytes, fast_unmapped_reads;
	uint64_t sleep_after_ns, wake_ns;

	uint64_t channels, channel_bytes_per_s, dies, page_bytes, program_pages, block_bytes;
	uint64_t read_ns, page_read_ns, decode_ns, program_ns, erase_ns;
	uint64_t suspend_limit, suspend_ns, suspend_slice_ns, resume_ns;
	uint64_t jitter, page_spread, read_retries, worn_read_retries, retry_ns;

	uint64_t write_buffer_bytes, flush_ns, clean_flush_ns, slow_flush_ns, slow_flush_after_ns,
		fua_batch;
	uint64_t shared_flush_ns, fua_ns, write_completion;
	uint64_t write_cache, atomic_write_bytes, checkpoint_ns;

	uint64_t slc_static_bytes, slc_dynamic_bytes, slc_program_ns, slc_read_ns, slc_full;
	uint64_t slc_dip_ns, slc_dip_bytes_per_s, slc_collect_share;

	uint64_t journal_interval_bytes, journal_ns, map_save_interval_bytes, map_save_ns;
	uint64_t read_disturb_limit;

	uint64_t spare, collect_unit_bytes, collect_policy, collect_frontier, collect_bytes_per_s;
	uint64_t collect_burst_bytes, burst_write_bytes_per_s;
	uint64_t idle_delay_ns, idle_collect_bytes, sampling;

	uint64_t indirection_bytes, placement_policy, die_scheduler, fdp_handles, fdp_isolation;

	uint64_t zone_bytes, zone_capacity_bytes, max_open_zones, max_active_zones;
	uint64_t conventional_zones, zone_dies, zone_layout, zone_append_ns, zone_finish_ns;
	uint64_t zone_reset_ns, zone_reset_bytes_per_s, active_reset_ns;

	uint64_t trim_scan_bytes_per_s, trim_bytes_per_s, trim_range_ns;
	uint64_t trim_scan_share, trim_scan_slice_bytes, trim_core_ns;
	uint64_t trim_delay_ns, trim_stall, trim_slice_ns;

	uint64_t sleep_mw, idle_mw, read_mw, write_mw, thermal_mc_per_w, thermal_ns;
	uint64_t throttle_mc, throttle_step_mc, throttle_hysteresis_mc, throttle_speed;
	uint64_t warning_mc, critical_mc;

	uint64_t ambient_mc, cooling;
	uint64_t state, fill, wear, data_age_ns, size_bytes, seed, time_scale;
	uint64_t undo_log_bytes, undo_log_limit_bytes, wake_early_ns;
	uint64_t host_time_ns, host_cpus;
};

/* This takes several kilobytes, which is too much for a kernel stack. */
struct ssd_profile {
	struct ssd_settings settings;
	char name[256]; /* the catalogue name or the path, for messages */
	bool from_catalogue;
	struct ssd_origin origins[SSD_KEYS_MAX]; /* in the order of ssd_keys */
	struct ssd_source sources[SSD_SOURCES_MAX];
	size_t source_count;
};

struct ssd_key {
	const char *name;
	const char *section;
	enum ssd_unit unit;
	size_t offset; /* in struct ssd_settings */
	uint64_t min, max; /* for a text, these limit its length */
	uint64_t default_value;
	const char *(*choice_at)(size_t index);
	unsigned int flags;
	const char *help;
};

#define SSD_KEY_DERIVED 1U /* has no fixed default */
#define SSD_KEY_POWER_OF_TWO 2U
#define SSD_KEY_REQUIRED 4U
#define SSD_KEY_LIVE 8U /* can change on a running drive */
#define SSD_KEY_QUIRK 16U /* unless it is 0, switches on behaviour that is scripted */

extern const struct ssd_key ssd_keys[];
extern const size_t ssd_key_count;

const struct ssd_key *ssd_find_key(const char *name);
void ssd_format_value(const struct ssd_settings *settings, const struct ssd_key *key,
		      char text[SSD_VALUE_MAX]);

/* Linux sends no FUA over SATA: it follows such a write with a flush. */
static inline bool ssd_takes_fua(const struct ssd_settings *settings)
{
	return SSD_LANES(settings->interface) && !settings->power_loss_protection;
}

static inline bool ssd_has_volatile_cache(const struct ssd_settings *settings)
{
	return settings->write_cache && !settings->power_loss_protection;
}

/* The catalogue's names in order, then NULL. */
const char *ssd_catalogue_name(size_t index);
/* Whether @drive names a profile's file, not a drive of the catalogue. */
bool ssd_is_path(const char *drive);

struct ssd_text {
	const char *name;
	const void *data;
	size_t size;
};

struct ssd_base_reader {
	/* Reads the file that the file @from calls @path. @base must outlast the parsing. */
	bool (*read)(void *context, const char *from, const char *path, struct ssd_text *base,
		     struct ssd_error *error);
	void *context;
};

/*
 * A profile is loaded or parsed, changed by any number of overrides, and then
 * finished, which derives what was not given and checks the whole.
 */
bool ssd_profile_load(struct ssd_profile *profile, const char *name, struct ssd_error *error);
bool ssd_profile_parse(struct ssd_profile *profile, const char *path, const void *text, size_t size,
		       struct ssd_error *error);
/* The same, for a front end that lets "base" name another file. */
bool ssd_profile_parse_with(struct ssd_profile *profile, const struct ssd_text *file,
			    const struct ssd_base_reader *reader, struct ssd_error *error);
bool ssd_profile_set(struct ssd_profile *profile, const char *key, const char *value,
		     struct ssd_error *error);
/* Loads @drive or, if it is a path, reads and parses it; then sets each key that has an override. */
bool ssd_profile_open(struct ssd_profile *profile, const char *drive,
		      char *const overrides[SSD_KEYS_MAX], const struct ssd_base_reader *reader,
		      struct ssd_error *error);
bool ssd_profile_finish(struct ssd_profile *profile, struct ssd_error *error);

/* Describes a figure of a finished profile that is allowed but unlikely. False past the last. */
bool ssd_profile_warning(const struct ssd_profile *profile, size_t index,
			 struct ssd_error *warning);
/* Whether @key holds the drive below what its link, channels and dies could do. */
bool ssd_key_is_cap(const struct ssd_settings *settings, const struct ssd_key *key);

#endif
