// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * Injected faults. A command is judged as it arrives, so that a front end knows
 * whether to store its data. Only a power cut and a drop-off also reach the
 * commands that are already in the drive.
 */
#include "drive.h"

static const enum ssd_result results[SSD_FAULT_COUNT] = {
	[SSD_FAULT_POWER_CUT] = SSD_NO_POWER,
	[SSD_FAULT_DROP_OFF] = SSD_GONE,
	[SSD_FAULT_HANG] = SSD_HUNG,
	[SSD_FAULT_READ_ONLY] = SSD_READ_ONLY,
	[SSD_FAULT_READ_ERROR] = SSD_MEDIA_ERROR,
	[SSD_FAULT_WRITE_ERROR] = SSD_MEDIA_ERROR,
};

/* A fault is not over before it has failed the commands in the drive, however late that is. */
static bool is_over(const struct fault *fault, uint64_t time_ns)
{
	return !fault->strikes && (time_ns >= fault->end_ns || !fault->asked.count);
}

static bool is_active(const struct fault *fault, uint64_t time_ns)
{
	return time_ns >= fault->start_ns && !is_over(fault, time_ns);
}

static bool overlaps(const struct ssd_range *a, const struct ssd_range *b)
{
	return a->offset_bytes < b->offset_bytes + b->length_bytes &&
	       b->offset_bytes < a->offset_bytes + a->length_bytes;
}

static bool touches(const struct ssd_command *command, const struct ssd_fault *fault)
{
	if (!fault->range.length_bytes)
		return true;
	for (uint32_t i = 0; i < command->range_count; i++)
		if (overlaps(&command->ranges[i], &fault->range))
			return true;
	return !command->range_count && command->op != SSD_OP_FLUSH &&
	       overlaps(&command->range, &fault->range);
}

static bool concerns(enum ssd_fault_kind kind, enum ssd_op op)
{
	switch (kind) {
	case SSD_FAULT_READ_ONLY:
		return op == SSD_OP_WRITE || op == SSD_OP_TRIM;
	case SSD_FAULT_READ_ERROR:
		return op == SSD_OP_READ;
	case SSD_FAULT_WRITE_ERROR:
		return op == SSD_OP_WRITE;
	default:
		return kind != SSD_FAULT_FREEZE;
	}
}

enum ssd_result ssd_fault_judge(struct ssd_drive *drive, const struct ssd_command *command)
{
	struct faults *faults = &drive->faults;

	if (faults->cut_stage != CUT_NONE)
		return SSD_NO_POWER;
	for (struct fault *fault = faults->list; fault < faults->list + faults->count; fault++) {
		struct ssd_fault *asked = &fault->asked;

		if (!is_active(fault, progress_of(command)->stage_ns) ||
		    !concerns(asked->kind, command->op) || !touches(command, asked) ||
		    scale_below(next_random(&fault->random), SSD_100_PERCENT) >= asked->rate)
			continue;
		asked->count--;
		drive->counters.media_errors += results[asked->kind] == SSD_MEDIA_ERROR;
		return results[asked->kind];
	}
	return SSD_OK;
}

/* When the freeze that holds up the controller now ends; 0 if there is none. */
uint64_t ssd_fault_freeze_end_ns(const struct ssd_drive *drive)
{
	const struct faults *faults = &drive->faults;

	for (size_t i = 0; i < faults->count; i++)
		if (faults->list[i].asked.kind == SSD_FAULT_FREEZE &&
		    is_active(&faults->list[i], drive->now_ns))
			return faults->list[i].end_ns;
	return 0;
}

unsigned int ssd_active_faults(const struct ssd_drive *drive)
{
	const struct faults *faults = &drive->faults;
	unsigned int kinds = (faults->cut_stage != CUT_NONE) << SSD_FAULT_POWER_CUT;

	for (size_t i = 0; i < faults->count; i++)
		kinds |= is_active(&faults->list[i], drive->now_ns) << faults->list[i].asked.kind;
	return kinds;
}

static struct fault *next_to_strike(struct faults *faults)
{
	struct fault *first = NULL;

	for (struct fault *fault = faults->list; fault < faults->list + faults->count; fault++)
		if (fault->strikes && (!first || fault->start_ns < first->start_ns))
			first = fault;
	return first;
}

static void schedule_strike(struct ssd_drive *drive)
{
	const struct fault *fault = next_to_strike(&drive->faults);

	schedule_rare(drive, EVENT_FAULT, fault ? fault->start_ns : SSD_NEVER);
}

static void cut_power(struct ssd_drive *drive, const struct fault *fault)
{
	drive->counters.power_cycles++;
	drive->counters.unsafe_shutdowns++;
	if (drive->zones.count)
		ssd_zones_lose_power(&drive->zones);
	/*
	 * While an earlier cut is being rolled back, the drive has accepted no write, so there is
	 * nothing more to lose. A second roll-back could run after the power is back, and undo
	 * newer writes.
	 */
	if (drive->faults.cut_stage != CUT_NONE)
		return;
	drive->faults.cut = (struct ssd_cut){
		.seed = fault->random,
		.struck_ns = ssd_caller_time_ns(drive, drive->now_ns),
	};
	drive->faults.cut_stage = CUT_NEW;
}

void ssd_fault_strike(struct ssd_drive *drive)
{
	struct fault *fault = next_to_strike(&drive->faults);
	bool was_off = false;

	fault->strikes = false;
	for (size_t i = 0; i < drive->faults.count; i++) {
		const struct fault *other = &drive->faults.list[i];

		was_off |= other != fault && other->asked.kind == SSD_FAULT_POWER_CUT &&
			   !other->strikes && is_active(other, drive->now_ns);
	}
	if (fault->asked.kind == SSD_FAULT_POWER_CUT && !was_off)
		cut_power(drive, fault);
	ssd_controller_fail_all(drive, results[fault->asked.kind]);
	schedule_strike(drive);
}

const struct ssd_cut *ssd_take_cut(struct ssd_drive *drive)
{
	if (drive->faults.cut_stage != CUT_NEW)
		return NULL;
	drive->faults.cut_stage = CUT_TAKEN;
	return &drive->faults.cut;
}

void ssd_cut_done(struct ssd_drive *drive, uint64_t lost_bytes)
{
	drive->counters.lost_bytes += lost_bytes;
	drive->faults.cut_stage = CUT_NONE;
}

void ssd_count_forgotten(struct ssd_drive *drive, uint64_t bytes)
{
	drive->counters.forgotten_bytes += bytes;
}

void ssd_count_gentle_cut(struct ssd_drive *drive)
{
	drive->counters.gentle_cuts++;
}

enum ssd_result ssd_result_of(const struct ssd_drive *drive, const struct ssd_command *command)
{
	return progress_of(command)->power_cycle == (uint32_t)drive->counters.power_cycles ?
		       command->result :
		       SSD_NO_POWER;
}

static void clear(struct ssd_drive *drive, enum ssd_fault_kind kind, uint64_t time_ns)
{
	struct faults *faults = &drive->faults;

	for (struct fault *fault = faults->list; fault < faults->list + faults->count; fault++) {
		if (kind != SSD_FAULT_COUNT && kind != fault->asked.kind)
			continue;
		fault->end_ns = min_u64(fault->end_ns, time_ns);
		fault->strikes &= fault->start_ns <= time_ns;
	}
	ssd_controller_thaw(drive, time_ns);
}

static void forget_old(struct ssd_drive *drive)
{
	struct faults *faults = &drive->faults;
	size_t kept = 0;

	for (size_t i = 0; i < faults->count; i++)
		if (!is_over(&faults->list[i], drive->now_ns))
			faults->list[kept++] = faults->list[i];
	faults->count = kept;
}

static bool check(const struct ssd_drive *drive, const struct ssd_fault *asked, uint64_t now_ns,
		  struct ssd_error *error)
{
	const struct ssd_settings *settings = drive->settings;

	if (drive->faults.count == FAULTS_MAX)
		return ssd_error_with(error, "a drive takes at most %u faults at once", FAULTS_MAX);
	if (asked->at_ns && asked->at_ns < now_ns)
		return ssd_error_with(error, "that moment passed %llu ns ago",
				      (unsigned long long)(now_ns - asked->at_ns));
	if (asked->range.offset_bytes >= settings->size_bytes)
		return ssd_error_with(error, "the offset is past the drive's %llu bytes",
				      (unsigned long long)settings->size_bytes);
	if (asked->kind == SSD_FAULT_POWER_CUT && !settings->power_loss_protection &&
	    !settings->undo_log_bytes)
		return ssd_error_with(error, "a power cut needs the old data of unflushed writes; "
					     "make the drive with undo_log=64M");
	return true;
}

/* The list is in the order of the kinds, so that the gravest judges a command first. */
static void add(struct ssd_drive *drive, const struct ssd_fault *asked, uint64_t now_ns)
{
	struct faults *faults = &drive->faults;
	struct fault *fault = &faults->list[faults->count++];
	uint64_t start_ns = max_u64(now_ns, asked->at_ns) + asked->after_ns;

	for (; fault > faults->list && fault[-1].asked.kind > asked->kind; fault--)
		fault[0] = fault[-1];
	*fault = (struct fault){
		.asked = *asked,
		.start_ns = max_u64(ssd_drive_time_ns(drive, start_ns), drive->now_ns),
		.end_ns = asked->for_ns ? ssd_drive_time_ns(drive, start_ns + asked->for_ns) :
					  SSD_NEVER,
		.strikes = asked->kind <= SSD_FAULT_DROP_OFF,
		.random = asked->has_seed ? asked->seed :
					    drive->settings->seed + hash32(++faults->added),
	};
	if (asked->range.offset_bytes && !asked->range.length_bytes)
		fault->asked.range.length_bytes = drive->settings->size_bytes;
}

bool ssd_inject(struct ssd_drive *drive, const struct ssd_fault *fault, uint64_t now_ns,
		struct ssd_error *error)
{
	forget_old(drive);
	drive->may_refuse = true;
	if (fault->clear)
		clear(drive, fault->kind, ssd_drive_time_ns(drive, now_ns));
	else if (check(drive, fault, now_ns, error))
		add(drive, fault, now_ns);
	else
		return false;
	schedule_strike(drive);
	return true;
}
