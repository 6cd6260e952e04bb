/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * A drive's state, a part for each mechanism, and the calls between them.
 *
 * Times here are the drive's own: from its start, and before time_scale.
 *
 * A resource that serves in order is just the time at which it is next free. An
 * event is spent only where the order of service is not known in advance.
 */
#ifndef SSDEMU_DRIVE_H
#define SSDEMU_DRIVE_H

#include "ftl.h"
#include "profile.h"
#include "queues.h"

#define CORES_MAX 16
#define STREAMS 8
#define READ_AHEAD_PAGES_MAX 128
#define THROTTLE_STAGES 3
#define FAULTS_MAX 16

/* Events at the same time run in this order. Fetching is last: see events.c. */
enum event {
	EVENT_MAP_STEP,
	EVENT_COMPLETE,
	EVENT_READ_READY,
	EVENT_DIE_DONE,
	EVENT_COMMITTED,
	EVENT_TRIM_STEP,
	EVENT_IDLE,
	EVENT_HEAT,
	EVENT_FAULT,
	EVENT_FETCH,
	EVENT_COUNT,
};

struct controller {
	struct fifo arrivals;
	struct heap completions;
	struct fifo done, hung;
	unsigned int in_flight;
	bool exclusive; /* an unqueued command is in flight */
	bool told_to_sleep;
	uint64_t paused_until_ns;
	enum ssd_wait pause_cause;
	uint64_t idle_since_ns;
	uint64_t core_free_ns[CORES_MAX];
};

struct link {
	struct pace pace, read_pace;
	uint64_t free_ns[2]; /* to the host, and from it unless half duplex */
};

/* A sequential reader, and the flash pages that were read ahead for it. */
struct stream {
	uint64_t end_page;
	bool active;
	uint64_t ticket; /* the write buffer's, at the stream's last read */
	uint64_t ready_ns[READ_AHEAD_PAGES_MAX];
};

struct reader {
	struct heap ready; /* reads, by when their data can start to leave */
	uint64_t stream_offsets[STREAMS];
	unsigned int next_stream;
	uint64_t ahead_pages;
	struct stream *streams;
};

struct map_cache {
	uint32_t *tags;
	uint32_t entries;
};

enum die_job { JOB_NONE, JOB_WRITE, JOB_MOVE, JOB_ERASE };

struct die {
	uint64_t *channel_free_ns;
	uint64_t reads_end_ns;
	enum die_job job;
	unsigned int suspends_left;
	uint64_t job_start_ns, job_end_ns;
	uint64_t ticket, buffer_bytes; /* what a JOB_WRITE takes from the buffer */
	uint64_t unerased_bytes;
	struct die *next_idle;
};

struct flash {
	struct die *dies;
	uint64_t *channel_free_ns;
	struct heap busy;
	struct die *first_idle, *last_idle;
	unsigned int page_shift;
	struct pace channel_pace;
	uint64_t jitter_scale, retry_threshold;
};

struct dispatcher {
	struct pace write_pace, move_pace;
	uint64_t write_free_ns, move_free_ns;
	uint64_t yield_max_ns;
	bool idle; /* the host has been quiet for idle_delay */
};

/* Tickets count the bytes that have entered the buffer, so they order its contents. */
struct write_buffer {
	struct fifo waiting;
	uint64_t used_bytes;
	uint64_t accepted_ticket, dispatched_ticket;
	uint64_t last_end_bytes; /* of the latest write */
	uint64_t pages_to_map; /* at that end, which the FTL has yet to see */
};

struct flusher {
	struct fifo waiting;
	uint64_t wanted_ticket, committing_ticket, committed_ticket;
	uint64_t last_commit_ns, strain_ns;
	uint64_t flushed_before_ns; /* on the caller's clock */
};

struct slc_cache {
	uint64_t used_bytes, size_bytes;
	bool exhausted, dip_armed;
	uint64_t dip_end_ns;
};

/* Moves that the FTL has booked and the dies have yet to make. */
struct collector {
	uint64_t backlog_bytes;
	uint64_t due_bytes; /* to be moved before the host's next page */
	uint64_t deferred_bytes; /* for cached writes; they wait for idle time */
	uint64_t booked_clock; /* the FTL's, when moves were last booked */
	uint64_t window_slots, window_bytes, burst_bytes, idle_free_bytes;
	bool bursting;
	uint64_t burst_write_ns; /* when a burst lets the host write again */
};

struct trimmer {
	struct fifo waiting;
	uint32_t range_index; /* of the first command */
	uint64_t range_done_bytes;
	bool range_held_data;
	uint64_t cleanup_start_ns, cleanup_end_ns;
};

struct thermal {
	uint64_t microdegrees;
	uint64_t read_bytes, program_ns; /* since the last tick */
	unsigned int stage;
	uint64_t slowdown; /* in 1/1024, beyond the full speed's time */
};

struct fault {
	struct ssd_fault asked;
	uint64_t start_ns, end_ns;
	uint64_t random;
	bool strikes; /* it has yet to fail the commands in the drive */
};

struct faults {
	size_t count;
	enum { CUT_NONE, CUT_NEW, CUT_TAKEN } cut_stage;
	struct ssd_cut cut;
	uint64_t added;
	struct fault *list;
};

struct ssd_drive {
	uint64_t now_ns;
	uint64_t event_ns[EVENT_COUNT];
	uint64_t rare_ns; /* no rare event is due sooner */
	uint64_t random;
	/* The caller's time when the drive's was epoch_ns. */
	uint64_t caller_epoch_ns, epoch_ns;
	bool behind; /* the last call ran out of budget */

	struct controller controller;
	struct link link;
	struct reader reader;
	struct map_cache map_cache;
	struct flash flash;
	struct dispatcher dispatcher;
	struct write_buffer buffer;
	struct flusher flusher;
	struct slc_cache slc;
	struct ftl ftl;
	struct collector collector;
	struct trimmer trimmer;
	struct thermal thermal;
	struct faults faults;

	uint64_t prepared_writes;
	uint64_t initial_wear;
	uint64_t in_use;
	struct ssd_counters counters;
	struct ssd_settings *settings;
};

/* All events are rare but completing, reading, a die's end and fetching. */
static inline void schedule_rare(struct ssd_drive *drive, enum event event, uint64_t time_ns)
{
	drive->event_ns[event] = time_ns;
	drive->rare_ns = min_u64(drive->rare_ns, time_ns);
}

/* Books @duration_ns of a resource that serves in order; returns when that ends. */
static inline uint64_t reserve(uint64_t *free_ns, uint64_t now_ns, uint64_t duration_ns)
{
	*free_ns = max_u64(*free_ns, now_ns) + duration_ns;
	return *free_ns;
}

/* What throttling adds to @duration_ns. */
static inline uint64_t throttle_ns(const struct ssd_drive *drive, uint64_t duration_ns)
{
	return duration_ns * drive->thermal.slowdown >> 10;
}

static inline bool needs_commit(const struct ssd_drive *drive, const struct ssd_command *command)
{
	return command->fua || !drive->settings->write_cache;
}

/* events.c */
uint64_t drive_time_ns(const struct ssd_drive *drive, uint64_t caller_ns);
uint64_t caller_time_ns(const struct ssd_drive *drive, uint64_t time_ns);
uint64_t caller_duration_ns(const struct ssd_drive *drive, uint64_t duration_ns);

/* controller.c */
void controller_init(struct ssd_drive *drive, struct arena *arena);
void controller_arrive(struct ssd_drive *drive, struct ssd_command *command);
void controller_fetch(struct ssd_drive *drive);
void controller_finish(struct ssd_drive *drive, struct ssd_command *command, uint64_t at_ns);
void controller_complete(struct ssd_drive *drive);
void controller_cancel(struct ssd_drive *drive, struct ssd_command *command);
void controller_refuse(struct ssd_drive *drive, struct ssd_command *command);
void controller_fail_all(struct ssd_drive *drive, enum ssd_result result);
void controller_thaw(struct ssd_drive *drive, uint64_t time_ns);

/* fault.c */
enum ssd_result fault_judge(struct ssd_drive *drive, const struct ssd_command *command);
uint64_t fault_freeze_end_ns(const struct ssd_drive *drive);
void fault_strike(struct ssd_drive *drive);

/* link.c */
void link_init(struct ssd_drive *drive);
uint64_t link_send_end_ns(const struct ssd_drive *drive, uint64_t start_ns, uint64_t bytes);
uint64_t link_send(struct ssd_drive *drive, struct ssd_command *command);
uint64_t link_receive(struct ssd_drive *drive, struct ssd_command *command);

/* read.c */
void read_init(struct ssd_drive *drive, struct arena *arena);
void read_start(struct ssd_drive *drive, struct ssd_command *command);
void read_ready(struct ssd_drive *drive);
bool read_cancel(struct ssd_drive *drive, struct ssd_command *command);

/* map_cache.c */
void map_cache_init(struct ssd_drive *drive, struct arena *arena);
uint64_t map_cache_delay_ns(struct ssd_drive *drive, const struct ssd_command *command);

/* flash.c */
struct flash_read {
	uint64_t ready_ns;
	uint64_t program_wait_ns, reads_wait_ns;
};

void flash_init(struct ssd_drive *drive, struct arena *arena);
void flash_power_on(struct ssd_drive *drive);
struct flash_read flash_read(struct ssd_drive *drive, uint64_t page, uint64_t bytes);
void flash_start_job(struct ssd_drive *drive, enum die_job job, uint64_t start_ns,
		     uint64_t duration_ns, uint64_t transfer_bytes);
void flash_die_done(struct ssd_drive *drive);

/* dispatch.c */
void dispatch_init(struct ssd_drive *drive);
void dispatch_yield_to_read(struct ssd_drive *drive, uint64_t bytes);
void dispatch_jobs(struct ssd_drive *drive);
void dispatch_idle(struct ssd_drive *drive);

/* write_buffer.c */
void buffer_write(struct ssd_drive *drive, struct ssd_command *command);
void buffer_map_step(struct ssd_drive *drive);
void buffer_log_record(struct ssd_drive *drive);
bool buffer_has_page(const struct ssd_drive *drive);
void buffer_take_page(struct ssd_drive *drive, struct die *die);
void buffer_page_programmed(struct ssd_drive *drive, uint64_t bytes);
uint64_t buffer_programmed_ticket(const struct ssd_drive *drive);
bool buffer_cancel(struct ssd_drive *drive, struct ssd_command *command);

/* flush.c */
void flush_wait(struct ssd_drive *drive, struct ssd_command *command);
void flush_try_commit(struct ssd_drive *drive);
void flush_committed(struct ssd_drive *drive);
void flush_note_completion(struct ssd_drive *drive, const struct ssd_command *command);

/* slc_cache.c */
enum destination { TO_CACHE, TO_FLASH, FOLD_FIRST };

void slc_resize(struct ssd_drive *drive);
enum destination slc_place_page(struct ssd_drive *drive);
void slc_fold_page(struct ssd_drive *drive);

/* collect.c */
void collect_init(struct ssd_drive *drive);
void collect_book_moves(struct ssd_drive *drive);
void collect_page_written(struct ssd_drive *drive);
bool collect_take_move(struct ssd_drive *drive, bool host_waiting);
bool collect_ahead(struct ssd_drive *drive);

/* trim.c */
void trim_start(struct ssd_drive *drive, struct ssd_command *command);
void trim_step(struct ssd_drive *drive);
uint64_t trim_stall_end_ns(const struct ssd_drive *drive);
bool trim_cancel(struct ssd_drive *drive, struct ssd_command *command);

/* thermal.c */
void thermal_power_on(struct ssd_drive *drive);
void thermal_wake(struct ssd_drive *drive);
void thermal_tick(struct ssd_drive *drive);

#endif
