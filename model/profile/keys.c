// SPDX-License-Identifier: GPL-2.0-or-later
/* The table of keys: it drives parsing, overrides, "show" and the manual. */
#include "../policies/policy.h"
#include "profile.h"

#define CHOICES(function, ...)                                        \
	static const char *function(size_t index)                     \
	{                                                             \
		static const char *const names[] = { __VA_ARGS__ };   \
		return index < COUNT_OF(names) ? names[index] : NULL; \
	}

#define POLICY_NAMES(function, policy_at)                                \
	static const char *function(size_t index)                        \
	{                                                                \
		return policy_at(index) ? policy_at(index)->name : NULL; \
	}

POLICY_NAMES(collect_policies, ssd_policy_for_victims)
POLICY_NAMES(placement_policies, ssd_policy_for_placement)
POLICY_NAMES(die_schedulers, ssd_policy_for_dies)
CHOICES(no_yes, "no", "yes")
CHOICES(off_on, "off", "on")
CHOICES(cells, "slc", "mlc", "tlc", "qlc", "xpoint")
CHOICES(when_full, "direct", "fold")
CHOICES(isolations, "initial", "persistent")
CHOICES(zone_layouts, "across-channels", "within-channels")
CHOICES(frontiers, "separate", "shared")
CHOICES(completions, "buffer", "media")
CHOICES(cooling_kinds, "none", "heatsink", "fan")
CHOICES(states, "fresh", "full", "steady")

/* clang-format off */
#define KEY(key, field, kind, ...) \
	{ .name = key, .section = SECTION, .offset = FIELD(field), .unit = SSD_UNIT_##kind, \
	  __VA_ARGS__ }
#define RANGE(low, high)	.min = (low), .max = (high)
#define DEFAULT(value)		.default_value = (value)
#define DERIVED			.flags = SSD_KEY_DERIVED
#define DERIVED_POWER_OF_TWO	.flags = (SSD_KEY_DERIVED | SSD_KEY_POWER_OF_TWO)
#define LIVE			.flags = SSD_KEY_LIVE
#define QUIRK			.flags = SSD_KEY_QUIRK
#define ONE_OF(function)	.choice_at = (function)

#define ANY_RATE		RANGE(MB, 1000 * GB)
#define ANY_IOPS		RANGE(100, 100000000)
#define ANY_SHARE		RANGE(0, 100 * PERCENT)
#define ANY_TEMPERATURE		RANGE(0, 150 * SSD_MILLI)
#define ANY_POWER		RANGE(0, 100 * SSD_MILLI)
#define SHORT_TIME		RANGE(0, SECOND)
#define LONG_TIME		RANGE(0, 3600 * SECOND)

const struct ssd_key ssd_keys[] = {
#define SECTION "identity"
	KEY("description", description, TEXT, RANGE(0, 63),
	    .help = "The drive's name for people"),
	KEY("model_number", model_number, TEXT, RANGE(0, 40),
	    .help = "The model string that the drive reports"),
	KEY("firmware", firmware, TEXT, RANGE(0, 8),
	    .help = "The firmware revision that the drive reports"),
	KEY("pci_vendor", pci_vendor, HEX, RANGE(0, 0xfffe),
	    .help = "PCI vendor id; 0 if unknown"),
	KEY("pci_device", pci_device, HEX, RANGE(0, 0xfffe),
	    .help = "PCI device id; 0 if unknown"),
	KEY("oui", oui, HEX, RANGE(0, 0xffffff),
	    .help = "The maker's IEEE identifier"),
	KEY("capacity", capacity_bytes, BYTES, RANGE(16 * MIB, 256 * TIB), .flags = SSD_KEY_REQUIRED,
	    .help = "Space for the user"),
	KEY("sector_size", sector_bytes, BYTES, RANGE(512, 4 * KIB), DEFAULT(512),
	    .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "Logical block size"),
	KEY("interface", interface, INTERFACE, DEFAULT(SSD_INTERFACE(3, 4)),
	    .help = "The link to the host. SATA is half duplex and does not queue TRIM or flush"),
	KEY("cell", cell, CHOICE, ONE_OF(cells), DEFAULT(SSD_CELL_TLC),
	    .help = "The media. XPoint is written in place, with no erase or garbage collection"),
	KEY("power_loss_protection", power_loss_protection, CHOICE, ONE_OF(no_yes),
	    .help = "Whether buffered writes survive a power cut, which makes flush and FUA free"),
	KEY("endurance", endurance_bytes, BYTES, RANGE(GB, 2000000 * TB), DERIVED,
	    .help = "Rated writes (TBW), against which wear is counted"),
	KEY("drive_writes", drive_writes, DWPD, RANGE(0, 200 * SSD_MILLI),
	    .help = "Rated writes for each day of the warranty; an endurance in DWPD sets this"),
	KEY("warranty", warranty_ns, NS, RANGE(DAY, 20 * YEAR), DEFAULT(5 * YEAR),
	    .help = "The time for which drive_writes is rated"),
#undef SECTION
#define SECTION "ratings"
	KEY("seq_read", seq_read_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "Sequential read on a deep queue, and the controller's limit for reads"),
	KEY("seq_write", seq_write_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "Sequential write, into the SLC cache if any, and the controller's limit for writes"),
	KEY("seq_write_after_cache", after_cache_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "Sequential write once the SLC cache is full"),
	KEY("rand_read", rand_read_iops, IOPS, ANY_IOPS, DERIVED,
	    .help = "4 KiB random reads on a deep queue"),
	KEY("rand_write", rand_write_iops, IOPS, ANY_IOPS, DERIVED,
	    .help = "4 KiB random writes on a deep queue, on a fresh drive: a consumer datasheet's figure"),
	KEY("steady_write", steady_write_iops, IOPS, ANY_IOPS, DERIVED,
	    .help = "4 KiB random writes over the whole drive, in steady state: a datacentre datasheet's figure"),
	KEY("read_latency", read_latency_ns, NS, RANGE(4 * US, SECOND), DERIVED,
	    .help = "4 KiB random read at depth 1, with 3 us of host time"),
	KEY("write_latency", write_latency_ns, NS, RANGE(4 * US, SECOND), DERIVED,
	    .help = "4 KiB random write at depth 1, with 3 us of host time"),
	KEY("sync_latency", sync_latency_ns, NS, RANGE(4 * US, SECOND), DERIVED,
	    .help = "A 4 KiB write and the flush after it, in one thread"),
#undef SECTION
#define SECTION "controller"
	KEY("link_rate", link_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "What the link carries after its protocol's overhead"),
	KEY("link_overhead", link_overhead_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Time on the link for each command, beyond its data"),
	KEY("queue_depth", queue_depth, COUNT, RANGE(1, 4096), DERIVED,
	    .help = "Commands that the drive works on at once"),
	KEY("max_transfer", max_transfer_bytes, BYTES, RANGE(8 * KIB, 4 * MIB), DEFAULT(MIB),
	    .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "The largest read or write"),
	KEY("cores", cores, COUNT, RANGE(1, 16), DERIVED,
	    .help = "Cores that handle commands, each for its share of the addresses"),
	KEY("read_command_time", read_command_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A core's time for a read"),
	KEY("write_command_time", write_command_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A core's time for any other command"),
	KEY("read_overhead", read_overhead_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Latency of a read that occupies no resource"),
	KEY("write_overhead", write_overhead_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Latency of any other command that occupies no resource"),
	KEY("large_read_time", large_read_ns, NS, SHORT_TIME,
	    .help = "Further latency of a read of more than 4 KiB that was not read ahead"),
	KEY("write_jitter", write_jitter_ns, NS, SHORT_TIME, DERIVED,
	    .help = "The mean of a further latency of a write, which is exponentially distributed"),
	KEY("read_buffer", read_buffer_bytes, BYTES, RANGE(16 * KIB, 4 * GIB), DERIVED,
	    .help = "Data of the reads that the drive works on at once; more wait, with all behind them"),
	KEY("write_queue", write_queue_bytes, BYTES, RANGE(16 * KIB, 4 * GIB), DEFAULT(16 * MIB),
	    .help = "Data of the writes that the drive works on at once; more wait, with all behind them"),
	KEY("read_ahead", read_ahead_bytes, BYTES, RANGE(0, 4 * MIB), DERIVED,
	    .help = "How far the drive reads ahead of a sequential reader, up to 128 flash pages, less the other reads in flight"),
	KEY("map_cache", map_cache_bytes, BYTES, RANGE(0, 256 * MIB),
	    .help = "Memory for the mapping on a drive without DRAM; 0 if all of it fits"),
	KEY("fast_unmapped_reads", fast_unmapped_reads, CHOICE, ONE_OF(no_yes),
	    .help = "Answer reads of unwritten blocks without the flash, as real drives do"),
	KEY("sleep_after", sleep_after_ns, NS, LONG_TIME, LIVE,
	    .help = "Idle time after which the drive sleeps; 0 for never"),
	KEY("wake_time", wake_ns, NS, SHORT_TIME, DEFAULT(2 * MS),
	    .help = "Time to wake from sleep"),
#undef SECTION
#define SECTION "flash"
	KEY("channels", channels, COUNT, RANGE(1, 64), DEFAULT(8),
	    .help = "Buses between the controller and the dies"),
	KEY("channel_rate", channel_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "The speed of one channel"),
	KEY("dies", dies, COUNT, RANGE(1, 512), DERIVED,
	    .help = "Units of flash that work independently"),
	KEY("page_size", page_bytes, BYTES, RANGE(4 * KIB, 256 * KIB), DERIVED_POWER_OF_TWO,
	    .help = "What a die reads at once, over all its planes"),
	KEY("program_pages", program_pages, COUNT, RANGE(1, 4), DEFAULT(1),
	    .help = "Pages that a die programs in one operation"),
	KEY("block_size", block_bytes, BYTES, RANGE(MIB, GIB), DERIVED,
	    .help = "What a die erases at once, over all its planes"),
	KEY("read_time", read_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A die's time to read 4 KiB"),
	KEY("page_read_time", page_read_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A die's time to read a whole page"),
	KEY("decode_time", decode_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Further latency of a flash read, which occupies neither die nor channel"),
	KEY("program_time", program_ns, NS, RANGE(1, 10 * SECOND), DERIVED,
	    .help = "A die's time for one program"),
	KEY("erase_time", erase_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A die's time to erase a block"),
	KEY("die_scheduler", die_scheduler, CHOICE, ONE_OF(die_schedulers),
	    .help = "The order of erases, moves, the host's writes and reads on a die"),
	KEY("suspend_limit", suspend_limit, COUNT, RANGE(0, 1000), DERIVED,
	    .help = "Reads that may interrupt one program or erase; 0 if reads always wait"),
	KEY("suspend_time", suspend_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Time to interrupt a program or erase, once it has reached a point where it can stop"),
	KEY("suspend_slice", suspend_slice_ns, NS, SHORT_TIME, DERIVED,
	    .help = "The mean time until a program or erase reaches such a point"),
	KEY("resume_time", resume_ns, NS, SHORT_TIME,
	    .help = "Work that a program or erase must do again after each interruption"),
	KEY("jitter", jitter, PERCENT, RANGE(0, 90 * PERCENT), DEFAULT(20 * PERCENT),
	    .help = "How far a die's times vary either way. At 0, no other variation is derived either"),
	KEY("page_spread", page_spread, PERCENT, RANGE(0, 90 * PERCENT), DERIVED,
	    .help = "How far the read times of the fastest and slowest page types are from the mean"),
	KEY("read_retries", read_retries, PERCENT, RANGE(0, 50 * PERCENT), DEFAULT(PERCENT / 20),
	    .help = "Share of flash reads that must be tried again, on a new drive"),
	KEY("worn_read_retries", worn_read_retries, PERCENT, RANGE(0, 50 * PERCENT), DERIVED,
	    .help = "The further share of reads that are retried at 100 % wear. At that wear, each year of the data's age adds as much again"),
	KEY("retry_time", retry_ns, NS, SHORT_TIME, DERIVED,
	    .help = "The time that each retry adds to a read"),
#undef SECTION
#define SECTION "buffer"
	KEY("write_buffer", write_buffer_bytes, BYTES, RANGE(16 * KIB, 4 * GIB), DERIVED,
	    .help = "Memory for writes on their way to the flash"),
	KEY("flush_time", flush_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Time to commit the mapping once a flush's data is on the flash"),
	KEY("clean_flush_time", clean_flush_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Time for a flush that finds nothing new to commit"),
	KEY("shared_flush_time", shared_flush_ns, NS, SHORT_TIME, DERIVED,
	    .help = "Extra time for a commit, for each further flush or FUA write that shares it"),
	KEY("fua_time", fua_ns, NS, SHORT_TIME,
	    .help = "Extra time for a commit that serves an FUA write"),
	KEY("slow_flush_time", slow_flush_ns, NS, SHORT_TIME, QUIRK,
	    .help = "What flush_time rises to under sustained syncing; 0 if it does not"),
	KEY("slow_flush_after", slow_flush_after_ns, NS, LONG_TIME, DEFAULT(60 * SECOND),
	    .help = "The time of sustained syncing after which flushes are that slow; as much rest undoes it"),
	KEY("fua_batch", fua_batch, COUNT, RANGE(0, 4096),
	    .help = "FUA writes that one commit can serve; 0 for all that wait"),
	KEY("write_cache", write_cache, CHOICE, ONE_OF(off_on), DEFAULT(1), LIVE,
	    .help = "Off makes every write and TRIM wait for the flash, as FUA does"),
	KEY("write_completion", write_completion, CHOICE, ONE_OF(completions), DERIVED,
	    .help = "Whether a write to XPoint completes in the buffer, as one to flash does, or on the media"),
	KEY("atomic_write", atomic_write_bytes, BYTES, RANGE(512, 128 * KIB), DEFAULT(4 * KIB),
	    .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "The aligned unit that a power cut never tears"),
	KEY("checkpoint_time", checkpoint_ns, NS, LONG_TIME, DEFAULT(5 * SECOND), LIVE,
	    .help = "The age at which a write is safe from a power cut without a flush"),
#undef SECTION
#define SECTION "cache"
	KEY("slc_static", slc_static_bytes, BYTES, RANGE(0, 64 * TIB),
	    .help = "SLC cache that the drive always has"),
	KEY("slc_dynamic", slc_dynamic_bytes, BYTES, RANGE(0, 64 * TIB),
	    .help = "Further SLC cache, as far as free space allows"),
	KEY("slc_program_time", slc_program_ns, NS, RANGE(1, 10 * SECOND), DERIVED,
	    .help = "A die's time for one program into the cache"),
	KEY("slc_read_time", slc_read_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A die's time to read 4 KiB from the cache"),
	KEY("slc_full", slc_full, CHOICE, ONE_OF(when_full),
	    .help = "With the cache full, write past it (direct) or make room in it first (fold)"),
	KEY("slc_dip_time", slc_dip_ns, NS, LONG_TIME, QUIRK,
	    .help = "How long writes dip when the cache runs out"),
	KEY("slc_dip_rate", slc_dip_bytes_per_s, BYTES_PER_S, ANY_RATE, DEFAULT(25 * MB),
	    .help = "The write rate during that dip"),
	KEY("slc_collect_share", slc_collect_share, PERCENT, ANY_SHARE,
	    .help = "Share of the garbage collection that cached writes cause which cannot wait for idle time"),
#undef SECTION
#define SECTION "housekeeping"
	KEY("journal_interval", journal_interval_bytes, BYTES, RANGE(16 * KIB, TIB), DEFAULT(512 * KIB),
	    .help = "Data programmed between two updates of the mapping's journal"),
	KEY("journal_time", journal_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A core's mean time for such an update"),
	KEY("map_save_interval", map_save_interval_bytes, BYTES, RANGE(MIB, TIB), DEFAULT(4 * GIB),
	    .help = "Data programmed between two checkpoints of the mapping"),
	KEY("map_save_time", map_save_ns, NS, SHORT_TIME, DERIVED,
	    .help = "How long such a checkpoint holds up writes"),
	KEY("read_disturb_limit", read_disturb_limit, COUNT, RANGE(0, 100000000), DERIVED,
	    .help = "Reads of a block after which its data is moved; 0 for never"),
#undef SECTION
#define SECTION "collection"
	KEY("spare", spare, PERCENT, RANGE(3 * PERCENT, 200 * PERCENT), DERIVED,
	    .help = "Over-provisioning: flash that garbage collection can use, beyond the capacity and as a share of it"),
	KEY("collect_unit", collect_unit_bytes, BYTES, RANGE(16 * KIB, 16 * TIB), DERIVED,
	    .help = "The superblock that garbage collection empties at once, from 1/1024 to 1/16 of the capacity"),
	KEY("collect_frontier", collect_frontier, CHOICE, ONE_OF(frontiers),
	    .help = "Whether moved data has superblocks of its own, or shares them with the host's writes"),
	KEY("collect_policy", collect_policy, CHOICE, ONE_OF(collect_policies),
	    .help = "How garbage collection picks its victim"),
	KEY("collect_rate", collect_bytes_per_s, BYTES_PER_S, ANY_RATE, DERIVED,
	    .help = "The controller's limit for moving data within the flash"),
	KEY("collect_burst", collect_burst_bytes, BYTES, RANGE(0, TIB), QUIRK,
	    .help = "Garbage collection is put off until this much is waiting to be moved, then done at once; 0 for smooth"),
	KEY("burst_write_rate", burst_write_bytes_per_s, BYTES_PER_S, ANY_RATE, DEFAULT(10 * MB),
	    .help = "The speed of the host's writes during such a burst"),
	KEY("idle_delay", idle_delay_ns, NS, RANGE(US, 3600 * SECOND), DEFAULT(200 * MS),
	    .help = "Time with few commands or none before the drive folds its cache and collects garbage"),
	KEY("idle_collect", idle_collect_bytes, BYTES, RANGE(0, 64 * TIB),
	    .help = "Free flash that garbage collection prepares in idle time, up to 3/4 of the spare"),
	KEY("sampling", sampling, COUNT, RANGE(0, 1 << 20), .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "Map one page in this many: 1 is exact, 0 chooses by capacity"),
#undef SECTION
#define SECTION "placement"
	KEY("indirection_unit", indirection_bytes, BYTES, RANGE(4 * KIB, 128 * KIB), DEFAULT(4 * KIB),
	    .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "What one entry of the mapping covers. A write to a part of it rewrites all of it"),
	KEY("placement_policy", placement_policy, CHOICE, ONE_OF(placement_policies),
	    .help = "How the drive sorts data into superblocks by itself"),
	KEY("fdp_handles", fdp_handles, COUNT, RANGE(0, SSD_HANDLES_MAX),
	    .help = "Reclaim unit handles of flexible data placement; 0 for none. collect_unit is the reclaim unit"),
	KEY("fdp_isolation", fdp_isolation, CHOICE, ONE_OF(isolations),
	    .help = "Whether garbage collection mixes the data of different handles (initial) or not (persistent)"),
#undef SECTION
#define SECTION "zones"
	KEY("zone_size", zone_bytes, BYTES, RANGE(0, TIB), .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "The address space of each zone; 0 for a drive without zones"),
	KEY("zone_capacity", zone_capacity_bytes, BYTES, RANGE(0, TIB),
	    .help = "The part of a zone that can be written; 0 for all of it"),
	KEY("max_open_zones", max_open_zones, COUNT, RANGE(0, SSD_ZONES_MAX),
	    .help = "Zones that can be open at once; 0 for as many as can be active"),
	KEY("max_active_zones", max_active_zones, COUNT, RANGE(0, SSD_ZONES_MAX),
	    .help = "Zones that can be open or closed at once; 0 for no limit"),
	KEY("conventional_zones", conventional_zones, COUNT, RANGE(0, SSD_ZONES_MAX),
	    .help = "Zones at the start that take writes anywhere, with no garbage collection. NVMe has none"),
	KEY("zone_dies", zone_dies, COUNT, RANGE(0, 512),
	    .help = "The dies that a zone is striped over; 0 for all. Zones take the sets of dies in turn"),
	KEY("zone_layout", zone_layout, CHOICE, ONE_OF(zone_layouts),
	    .help = "Whether the dies of a zone are on as many channels as they can be, or on as few"),
	KEY("zone_append_time", zone_append_ns, NS, SHORT_TIME,
	    .help = "A core's further time for an append"),
	KEY("zone_reset_time", zone_reset_ns, NS, SHORT_TIME, DEFAULT(MS),
	    .help = "The time to reset an empty zone, which occupies no die"),
	KEY("zone_reset_rate", zone_reset_bytes_per_s, BYTES_PER_S, ANY_RATE, DEFAULT(80 * GB),
	    .help = "How fast a zone's dies get through its data in a reset"),
	KEY("active_reset_time", active_reset_ns, NS, SHORT_TIME,
	    .help = "Extra time to reset a partly written zone that has data on the flash"),
	KEY("zone_finish_time", zone_finish_ns, NS, SHORT_TIME, DEFAULT(MS),
	    .help = "The time to finish a zone that holds data, after its dies have padded the rest"),
#undef SECTION
#define SECTION "trim"
	KEY("trim_scan_rate", trim_scan_bytes_per_s, BYTES_PER_S, ANY_RATE, DEFAULT(200 * GB), LIVE,
	    .help = "How fast the TRIM command itself covers its ranges"),
	KEY("trim_scan_share", trim_scan_share, PERCENT, ANY_SHARE, DERIVED,
	    .help = "Share of that time in which the scan takes all the cores"),
	KEY("trim_scan_slice", trim_scan_slice_bytes, BYTES, RANGE(MIB, TIB), DEFAULT(128 * MIB),
	    .flags = SSD_KEY_POWER_OF_TWO,
	    .help = "How much is scanned before other commands get their turn"),
	KEY("trim_rate", trim_bytes_per_s, BYTES_PER_S, ANY_RATE, DEFAULT(20 * GB), LIVE,
	    .help = "How fast the drive cleans up after the data that was trimmed"),
	KEY("trim_range_time", trim_range_ns, NS, SHORT_TIME, DEFAULT(20 * US), LIVE,
	    .help = "Further clean-up for each range that held data"),
	KEY("trim_core_time", trim_core_ns, NS, SHORT_TIME, DERIVED,
	    .help = "A core's time for each program of mapping pages in the clean-up; 0 if it takes neither core nor die"),
	KEY("trim_delay", trim_delay_ns, NS, LONG_TIME, LIVE,
	    .help = "Time from a TRIM to the start of its clean-up"),
	KEY("trim_stall", trim_stall, PERCENT, ANY_SHARE,
	    .flags = SSD_KEY_LIVE | SSD_KEY_QUIRK,
	    .help = "Share of the clean-up in which no command is taken; 100 % is a freeze"),
	KEY("trim_slice", trim_slice_ns, NS, RANGE(US, 10 * SECOND), DEFAULT(500 * US), LIVE,
	    .help = "The length of each such stall, short of a freeze"),
#undef SECTION
#define SECTION "heat"
	KEY("sleep_power", sleep_mw, WATTS, ANY_POWER, DEFAULT(50),
	    .help = "Power when asleep, as reported to the host"),
	KEY("idle_power", idle_mw, WATTS, ANY_POWER, DEFAULT(1000),
	    .help = "Power when idle and awake"),
	KEY("read_power", read_mw, WATTS, ANY_POWER, DEFAULT(3000),
	    .help = "Power when reading at seq_read"),
	KEY("write_power", write_mw, WATTS, ANY_POWER, DEFAULT(4000),
	    .help = "Power with every die programming"),
	KEY("thermal_resistance", thermal_mc_per_w, CELSIUS_PER_WATT, RANGE(0, 100 * SSD_MILLI),
	    DEFAULT(10 * SSD_MILLI),
	    .help = "Steady rise in temperature over ambient for each watt, with no added cooling and in still air"),
	KEY("thermal_time", thermal_ns, NS, RANGE(200 * MS, 3600 * SECOND), DEFAULT(80 * SECOND),
	    .help = "The time constant of heating and cooling"),
	KEY("throttle_temp", throttle_mc, CELSIUS, ANY_TEMPERATURE,
	    .help = "Where the first of three throttling stages begins; 0 for never"),
	KEY("throttle_step", throttle_step_mc, CELSIUS, ANY_TEMPERATURE, DEFAULT(3 * SSD_MILLI),
	    .help = "The difference in temperature between throttling stages"),
	KEY("throttle_hysteresis", throttle_hysteresis_mc, CELSIUS, ANY_TEMPERATURE,
	    DEFAULT(2 * SSD_MILLI),
	    .help = "How far the drive must cool below a stage's threshold to leave that stage"),
	KEY("throttle_speed", throttle_speed, PERCENT, RANGE(10 * PERCENT, 100 * PERCENT),
	    DEFAULT(70 * PERCENT),
	    .help = "The share of the speed that remains after each further stage"),
	KEY("warning_temp", warning_mc, CELSIUS, ANY_TEMPERATURE, DEFAULT(70 * SSD_MILLI),
	    .help = "The warning threshold that the drive reports"),
	KEY("critical_temp", critical_mc, CELSIUS, ANY_TEMPERATURE, DEFAULT(85 * SSD_MILLI),
	    .help = "The critical threshold that the drive reports"),
#undef SECTION
#define SECTION "setup"
	KEY("ambient", ambient_mc, CELSIUS, ANY_TEMPERATURE, DEFAULT(25 * SSD_MILLI), LIVE,
	    .help = "The temperature of the air"),
	KEY("cooling", cooling, CHOICE, ONE_OF(cooling_kinds), LIVE,
	    .help = "Cooling added to the drive as sold"),
	KEY("state", state, CHOICE, ONE_OF(states),
	    .help = "Start trimmed, written once and rested, or just overwritten at random"),
	KEY("state_file", state_file, TEXT, RANGE(0, SSD_VALUE_MAX - 1),
	    .help = "A saved state to start from instead; a path given as state sets this"),
	KEY("fill", fill, PERCENT, ANY_SHARE, DERIVED,
	    .help = "Share of the drive, from its start, that counts as in use"),
	KEY("wear", wear, PERCENT, RANGE(0, 255 * PERCENT),
	    .help = "Share of the endurance already used"),
	KEY("data_age", data_age_ns, NS, RANGE(0, 100 * YEAR),
	    .help = "How long ago the data that the drive starts with was written"),
	KEY("size", size_bytes, BYTES, RANGE(16 * MIB, 256 * TIB), DERIVED,
	    .help = "Shrink the drive to this, with its cache and spare area"),
	KEY("seed", seed, COUNT, RANGE(0, SSD_NEVER), DEFAULT(1),
	    .help = "The seed of all that is random"),
	KEY("host_time", host_time_ns, NS, SHORT_TIME, DEFAULT(SSD_HOST_TIME_NS),
	    .help = "The CPU time that a simulated thread spends on each request"),
	KEY("time_scale", time_scale, FACTOR, RANGE(SSD_MILLI, 1000 * SSD_MILLI), DEFAULT(SSD_MILLI), LIVE,
	    .help = "Stretch all of the drive's time by this factor"),
	KEY("undo_log", undo_log_bytes, BYTES, RANGE(0, 4 * GIB),
	    .help = "Memory set aside for the data that unflushed writes replace, which a power cut needs"),
	KEY("undo_log_limit", undo_log_limit_bytes, BYTES, RANGE(0, 64 * TIB),
	    .help = "The most that this memory may grow to; 0 is a quarter of the machine's"),
	KEY("wake_early", wake_early_ns, NS, RANGE(0, 100 * US),
	    .help = "The most by which a front end may wake early and poll, to make up for late timers"),
	KEY("host_cpus", host_cpus, COUNT, RANGE(1, SSD_HOST_CPUS_MAX), DEFAULT(32),
	    .help = "The simulated host's CPUs. Over NVMe, Linux merges only the flushes that come from the same CPU"),
#undef SECTION
};
/* clang-format on */

const size_t ssd_key_count = COUNT_OF(ssd_keys);

_Static_assert(COUNT_OF(ssd_keys) <= SSD_KEYS_MAX, "raise SSD_KEYS_MAX");

const char *ssd_key_name_at(size_t index)
{
	return index < ssd_key_count ? ssd_keys[index].name : NULL;
}

const struct ssd_key *ssd_find_key(const char *name)
{
	for (size_t i = 0; i < ssd_key_count; i++)
		if (ssd_text_equal(name, ssd_keys[i].name))
			return &ssd_keys[i];
	return NULL;
}

const struct ssd_key *ssd_key_at_offset(size_t offset)
{
	const struct ssd_key *key = ssd_keys;

	while (key->offset != offset)
		key++;
	return key;
}
