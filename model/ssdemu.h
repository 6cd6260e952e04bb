/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * The drive model: all that a front end may use.
 *
 * The model has no clock, thread, allocator or I/O. The caller supplies memory
 * and the time, and serialises the calls on each drive.
 */
#ifndef SSDEMU_H
#define SSDEMU_H

#ifdef __KERNEL__
#include <linux/stddef.h>
#include <linux/types.h>
#else
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#endif

#define SSDEMU_VERSION "0.1.0"

/* Text and errors */

#define SSD_LINE_MAX 512

/* One line for the user: the place, if there is one, and the cause. */
struct ssd_error {
	char text[SSD_LINE_MAX];
};

/* Reads UTF-8 or UTF-16 text with any line ending, as lines of UTF-8. */
struct ssd_lines {
	const unsigned char *next, *end;
	enum { SSD_UTF8, SSD_UTF16_LE, SSD_UTF16_BE } encoding;
	unsigned int number;
	const char *problem; /* why reading stopped before the end */
	char line[SSD_LINE_MAX];
};

void ssd_lines_init(struct ssd_lines *lines, const void *text, size_t size);
char *ssd_lines_next(struct ssd_lines *lines);

/* Cuts the blanks from both ends, in place. */
char *ssd_strip(char *text);

/* The name most like @word, or NULL; @name_at returns NULL past the last. */
const char *ssd_nearest(const char *word, const char *(*name_at)(size_t index));

enum ssd_unit {
	SSD_UNIT_COUNT,
	SSD_UNIT_HEX,
	SSD_UNIT_BYTES,
	SSD_UNIT_BYTES_PER_S,
	SSD_UNIT_IOPS,
	SSD_UNIT_NS,
	/* These hold thousandths of the unit that they name. */
	SSD_UNIT_PERCENT,
	SSD_UNIT_FACTOR,
	SSD_UNIT_CELSIUS,
	SSD_UNIT_WATTS,
	SSD_UNIT_CELSIUS_PER_WATT,
	/* Not quantities. */
	SSD_UNIT_CHOICE,
	SSD_UNIT_INTERFACE,
	SSD_UNIT_TEXT,
};

#define SSD_MILLI 1000ULL
#define SSD_100_PERCENT (100 * SSD_MILLI)
#define SSD_VALUE_MAX 256

bool ssd_parse_quantity(enum ssd_unit unit, const char *text, uint64_t *value,
			struct ssd_error *error);
/* The text is exact: it parses back to @value. */
void ssd_format_quantity(enum ssd_unit unit, uint64_t value, char text[SSD_VALUE_MAX]);

/* Profiles */

#define SSD_PROFILE_FORMAT 1
#define SSD_PROFILE_MAX_BYTES 65536
#define SSD_BASES_MAX 8
#define SSD_KEYS_MAX 128
#define SSD_SOURCES_MAX 24
#define SSD_TAG_MAX 24

/* The host's own time per request, which published latencies include. */
#define SSD_HOST_TIME_NS 3000

enum ssd_cell { SSD_CELL_SLC, SSD_CELL_MLC, SSD_CELL_TLC, SSD_CELL_QLC, SSD_CELL_XPOINT };
enum ssd_state { SSD_STATE_FRESH, SSD_STATE_FULL, SSD_STATE_STEADY };
enum ssd_cooling { SSD_COOLING_NONE, SSD_COOLING_HEATSINK, SSD_COOLING_FAN };
enum ssd_cache_full { SSD_CACHE_FULL_DIRECT, SSD_CACHE_FULL_FOLD };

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

/* The values of the keys, which model/keys.c explains. */
struct ssd_settings {
	char description[64], model_number[41], firmware[9], state_file[SSD_VALUE_MAX];
	uint64_t pci_vendor, pci_device, oui;
	uint64_t capacity_bytes, sector_bytes, interface, cell;
	uint64_t power_loss_protection, endurance_bytes;

	uint64_t seq_read_bytes_per_s, seq_write_bytes_per_s, after_cache_bytes_per_s;
	uint64_t rand_read_iops, rand_write_iops, steady_write_iops;
	uint64_t read_latency_ns, write_latency_ns, sync_latency_ns;

	uint64_t link_bytes_per_s, link_overhead_ns, queue_depth, max_transfer_bytes;
	uint64_t cores, read_command_ns, write_command_ns, read_overhead_ns, write_overhead_ns;
	uint64_t read_ahead_bytes, map_cache_bytes, fast_unmapped_reads;
	uint64_t sleep_after_ns, wake_ns;

	uint64_t channels, channel_bytes_per_s, dies, page_bytes, program_pages, block_bytes;
	uint64_t read_ns, page_read_ns, decode_ns, program_ns, erase_ns;
	uint64_t suspend_limit, suspend_ns, jitter, read_retries, retry_ns;

	uint64_t write_buffer_bytes, flush_ns, clean_flush_ns, slow_flush_ns, slow_flush_after_ns,
		fua_batch;
	uint64_t write_cache, atomic_write_bytes, checkpoint_ns;

	uint64_t slc_static_bytes, slc_dynamic_bytes, slc_program_ns, slc_full;
	uint64_t slc_dip_ns, slc_dip_bytes_per_s, slc_collect_share;

	uint64_t spare, collect_policy, collect_bytes_per_s;
	uint64_t collect_burst_bytes, burst_write_bytes_per_s;
	uint64_t idle_delay_ns, idle_collect_bytes, sampling;

	uint64_t trim_scan_bytes_per_s, trim_bytes_per_s, trim_range_ns;
	uint64_t trim_delay_ns, trim_stall, trim_slice_ns;

	uint64_t sleep_mw, idle_mw, read_mw, write_mw, thermal_mc_per_w, thermal_ns;
	uint64_t throttle_mc, throttle_step_mc, throttle_hysteresis_mc, throttle_speed;
	uint64_t warning_mc, critical_mc;

	uint64_t ambient_mc, cooling;
	uint64_t state, fill, wear, size_bytes, seed, time_scale, undo_log_bytes;
};

/* Some kilobytes: not for a kernel stack. */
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
	uint64_t min, max; /* of a text, its length */
	uint64_t default_value;
	const char *(*choice_at)(size_t index);
	unsigned int flags;
	const char *help;
};

#define SSD_KEY_DERIVED 1U /* has no fixed default */
#define SSD_KEY_POWER_OF_TWO 2U
#define SSD_KEY_REQUIRED 4U
#define SSD_KEY_LIVE 8U /* can change on a running drive */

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

/* Commands */

enum ssd_op { SSD_OP_READ, SSD_OP_WRITE, SSD_OP_TRIM, SSD_OP_FLUSH, SSD_OP_COUNT };

/* What a command can wait for, beyond its service time on an idle drive. */
enum ssd_wait {
	SSD_WAIT_CONTROLLER,
	SSD_WAIT_LINK,
	SSD_WAIT_READS, /* other reads on the same die or channel */
	SSD_WAIT_PROGRAM, /* a program or an erase on the same die */
	SSD_WAIT_MAPPING, /* a mapping page, or the old half of a partial write */
	SSD_WAIT_BUFFER,
	SSD_WAIT_CACHE_FULL,
	SSD_WAIT_COLLECTION,
	SSD_WAIT_FLUSH,
	SSD_WAIT_TRIM,
	SSD_WAIT_THROTTLE,
	SSD_WAIT_WAKE,
	SSD_WAIT_FAULT,
	SSD_WAIT_COUNT,
};

/* Anything but the first comes of an injected fault. */
enum ssd_result {
	SSD_OK,
	SSD_MEDIA_ERROR,
	SSD_READ_ONLY,
	SSD_HUNG, /* the command stays pending until it is cancelled */
	SSD_GONE,
	SSD_NO_POWER,
};

extern const char *const ssd_op_names[SSD_OP_COUNT];
extern const char *const ssd_wait_names[SSD_WAIT_COUNT];

struct ssd_range {
	uint64_t offset_bytes, length_bytes;
};

/* The model owns a command from ssd_submit() until it is returned or cancelled. */
struct ssd_command {
	/* Set by the caller. */
	enum ssd_op op;
	bool fua;
	struct ssd_range range;
	/* If @range_count is not 0, a TRIM takes these in place of @range. */
	const struct ssd_range *ranges;
	uint32_t range_count;

	/* Set by the model, on the caller's clock. */
	uint64_t submitted_ns, completed_ns;
	uint64_t wait_ns[SSD_WAIT_COUNT];
	/* Set on submission: only a command that is SSD_OK then may touch the data. */
	enum ssd_result result;
	struct ssd_command *next;

	/* The model's own. */
	uint64_t stage_ns; /* when its present stage began */
	uint64_t ready_ns; /* when the controller is done with it */
	uint64_t ticket; /* the end of the writes that it commits */
	uint64_t power_cycle;
	bool commits;
};

static inline uint32_t ssd_range_count(const struct ssd_command *command)
{
	return command->range_count ?: 1;
}

static inline struct ssd_range ssd_range_of(const struct ssd_command *command, uint32_t index)
{
	return command->range_count ? command->ranges[index] : command->range;
}

/* Drives */

#define SSD_NEVER (~(uint64_t)0)
/* A budget that keeps a call short enough to make with interrupts off. */
#define SSD_BUDGET 256U

struct ssd_drive;

size_t ssd_drive_size(const struct ssd_profile *profile);
/* Makes a drive in zeroed @memory, which is all there is to free afterwards. */
struct ssd_drive *ssd_drive_init(void *memory, const struct ssd_profile *profile);
/* Works towards the profile's starting state; call it until it returns true. */
bool ssd_drive_prepare(struct ssd_drive *drive);
/* Takes the place of ssd_drive_prepare() when the profile names a state_file. */
bool ssd_drive_restore(struct ssd_drive *drive, const void *state, size_t size,
		       struct ssd_error *error);
/* Counts data that was in the store already as in use, before the drive is started. */
void ssd_drive_mark_used(struct ssd_drive *drive, struct ssd_range range);
/* Switches the prepared drive on; @now_ns is on any monotonic clock. */
void ssd_drive_start(struct ssd_drive *drive, uint64_t now_ns);

#define SSD_STATE_MAX_BYTES (1ULL << 30)

/* The drive's age, for ssd_drive_restore(). These take long: not for a spinlock. */
size_t ssd_state_size(const struct ssd_drive *drive);
void ssd_save_state(const struct ssd_drive *drive, void *state);

const struct ssd_settings *ssd_drive_settings(const struct ssd_drive *drive);

/* Refuses a command that is out of range or over the transfer limit. */
bool ssd_submit(struct ssd_drive *drive, struct ssd_command *command, uint64_t now_ns);
/* Takes a pending command back. What it has already done stays done. */
void ssd_cancel(struct ssd_drive *drive, struct ssd_command *command);
/* When to call ssd_advance() next: no command completes sooner. */
uint64_t ssd_next_event(const struct ssd_drive *drive);
/*
 * Runs the drive up to @now_ns and returns the completed commands in order,
 * linked by @next. It stops after about @budget steps; then ssd_next_event() is
 * not after @now_ns. No result depends on how the calls are spaced or cut.
 */
struct ssd_command *ssd_advance(struct ssd_drive *drive, uint64_t now_ns, unsigned int budget);

/* Sets a key with SSD_KEY_LIVE, as of the last ssd_advance(). ssd_next_event() may change. */
bool ssd_change(struct ssd_drive *drive, const struct ssd_key *key, const char *value,
		struct ssd_error *error);

/* The host has told the drive to sleep until the next command. */
void ssd_sleep(struct ssd_drive *drive);
/* Whether it would be an unsafe shutdown if the state that is saved next were the last. */
void ssd_set_in_use(struct ssd_drive *drive, bool in_use);

/* Faults */

/* The gravest first. */
enum ssd_fault_kind {
	SSD_FAULT_POWER_CUT,
	SSD_FAULT_DROP_OFF,
	SSD_FAULT_HANG,
	SSD_FAULT_READ_ONLY,
	SSD_FAULT_READ_ERROR,
	SSD_FAULT_WRITE_ERROR,
	SSD_FAULT_FREEZE,
	SSD_FAULT_COUNT,
};

struct ssd_fault {
	enum ssd_fault_kind kind;
	bool clear; /* ends the faults of this kind; all, if that is SSD_FAULT_COUNT */
	bool has_seed;
	uint64_t after_ns, for_ns; /* for 0 is until it is cleared */
	struct ssd_range range; /* length 0 is to the drive's end */
	uint64_t rate, count, seed;
};

/* NULL past the last. */
const char *ssd_fault_name(size_t kind);
bool ssd_parse_fault(const char *text, struct ssd_fault *fault, struct ssd_error *error);
/* ssd_next_event() may change. */
bool ssd_inject(struct ssd_drive *drive, const struct ssd_fault *fault, uint64_t now_ns,
		struct ssd_error *error);
/* A bit for each kind that is in effect, as of the last ssd_advance(). */
unsigned int ssd_active_faults(const struct ssd_drive *drive);
/* Like command->result, but a power cut also fails one that the front end has yet to finish. */
enum ssd_result ssd_result_of(const struct ssd_drive *drive, const struct ssd_command *command);

/* Power cuts */

/* A power cut now may lose the writes and trims that were submitted from this time on. */
uint64_t ssd_durable_before_ns(const struct ssd_drive *drive);

struct ssd_cut {
	uint64_t durable_before_ns, seed;
};

/*
 * Returns a cut once, after the ssd_advance() in which it struck; otherwise NULL.
 * The drive has no power at least until the front end has rolled its store back.
 */
const struct ssd_cut *ssd_take_cut(struct ssd_drive *drive);
void ssd_cut_done(struct ssd_drive *drive, uint64_t lost_bytes);

/* How the undo log reaches a front end's store. All return a negative errno if they fail. */
struct ssd_store_ops {
	/* Shortens @range to a part that is all zeros (returns 0) or may hold data (1). */
	int (*probe)(void *store, struct ssd_range *range);
	int (*read)(void *store, struct ssd_range range, void *data);
	/* Writes zeros if @data is NULL. */
	int (*write)(void *store, struct ssd_range range, void *data);
};

/* It has no part in timing, and its calls take as long as the store does. */
struct ssd_undo;

/* 0 if the drive needs no log. */
size_t ssd_undo_size(const struct ssd_settings *settings);
struct ssd_undo *ssd_undo_init(void *memory, const struct ssd_settings *settings,
			       const struct ssd_store_ops *ops, void *store);
/* Call it just before a write or TRIM changes the store, and let no other come between. */
void ssd_undo_save(struct ssd_undo *undo, const struct ssd_command *command);
int ssd_undo_roll_back(struct ssd_undo *undo, const struct ssd_cut *cut, uint64_t *lost_bytes);

/* Status */

/* Totals over the drive's life. */
struct ssd_counters {
	uint64_t commands[SSD_OP_COUNT];
	uint64_t bytes[SSD_OP_COUNT];
	uint64_t written_pages; /* 4 KiB pages that the host's writes took */
	uint64_t moved_pages; /* 4 KiB pages that collection copied */
	uint64_t folded_bytes;
	uint64_t erases;
	uint64_t throttled_ns, warning_ns, critical_ns;
	uint64_t powered_ns, power_cycles, unsafe_shutdowns;
	uint64_t media_errors, lost_bytes;
};

struct ssd_status {
	struct ssd_counters counters;
	uint64_t write_amplification; /* in thousandths */
	uint64_t wear; /* in thousandths of a percent of the endurance */
	uint64_t used_bytes;
	uint64_t buffered_bytes;
	uint64_t cache_used_bytes, cache_size_bytes;
	uint64_t trim_backlog_ns;
	uint64_t temperature_mc;
	unsigned int throttle_stage;
	unsigned int faults; /* a bit for each kind that is in effect */
	enum ssd_wait stalled_by; /* SSD_WAIT_COUNT while the drive takes commands */
};

/* The state as of the last ssd_advance(). */
void ssd_get_status(const struct ssd_drive *drive, struct ssd_status *status);

/* A part of the status, under the name that every front end gives it. */
struct ssd_figure {
	const char *name;
	uint64_t value;
	bool thousandths;
};

/* Returns false past the last figure. */
bool ssd_status_figure(const struct ssd_status *status, size_t index, struct ssd_figure *figure);

void ssd_format_figure(const struct ssd_figure *figure, char text[SSD_VALUE_MAX]);
void ssd_format_faults(const struct ssd_status *status, char text[SSD_VALUE_MAX]);

struct ssd_tally {
	uint64_t requests, bytes, latency_sum_ns, latency_max_ns;
};

struct ssd_second {
	struct ssd_tally ops[SSD_OP_COUNT];
	uint64_t wait_ns[SSD_WAIT_COUNT];
};

/* A front end's count of what it has completed. It starts zeroed. */
struct ssd_meter {
	uint64_t late_completions;
	uint64_t second_start_ns;
	struct ssd_second present, last;
};

void ssd_meter_add(struct ssd_meter *meter, const struct ssd_command *command, uint64_t now_ns);
/* Brings it up to date, for a report. */
void ssd_meter_roll(struct ssd_meter *meter, uint64_t now_ns);

#define SSD_REPORT_MAX 4000

/* The status and the meter as one JSON object. */
void ssd_format_report(const char *name, const struct ssd_status *status,
		       const struct ssd_meter *meter, uint64_t now_ns, char text[SSD_REPORT_MAX]);
/* Lines of CSV, without their line feeds. */
void ssd_format_trace_header(char text[SSD_LINE_MAX]);
void ssd_format_trace_row(const struct ssd_command *command, uint32_t range_index,
			  char text[SSD_LINE_MAX]);

/*
 * Vendor-specific admin commands, by which the tool in a guest reaches a QEMU
 * device that allows it. Each moves SSD_NVME_TEXT_BYTES that hold a string.
 */
#define SSD_NVME_SEND_TEXT 0xc1
#define SSD_NVME_RECEIVE_TEXT 0xc2
#define SSD_NVME_TEXT_BYTES 4096
/* In the NVMe qualified name of such a device, so that a real drive is never sent them. */
#define SSD_NVME_NQN_MARK ":ssdemu-guest-control:"

/* Dword 12 says which text. */
enum ssd_nvme_text { SSD_TEXT_SET, SSD_TEXT_FAULT, SSD_TEXT_REPORT, SSD_TEXT_ERROR };

/* NVMe's data structures, written into zeroed memory. */

#define SSD_NVME_IDENTIFY_BYTES 4096

void ssd_nvme_identify_controller(const struct ssd_settings *settings, const char *serial,
				  void *page);
void ssd_nvme_identify_namespace(const struct ssd_settings *settings, void *page);
void ssd_nvme_smart_log(const struct ssd_settings *settings, const struct ssd_status *status,
			void *page);

#endif
