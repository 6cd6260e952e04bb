// SPDX-License-Identifier: GPL-2.0-or-later
/* Heat: one mass, warmed by the drive's power and cooled by the air; and throttling. */
#include "drive.h"

#define TICK_NS (100 * MS)
/* This close to its resting temperature an idle drive stops ticking. */
#define SETTLED_MICRODEGREES 100000

/* Estimated, but for a fan keeping a drive that throttles at 75 C under 50 C. */
static const struct {
	uint64_t resistance, time;
} coolings[] = {
	[SSD_COOLING_NONE] = { 100 * PERCENT, 100 * PERCENT },
	[SSD_COOLING_HEATSINK] = { 60 * PERCENT, 250 * PERCENT },
	[SSD_COOLING_FAN] = { 40 * PERCENT, 50 * PERCENT },
};

/* Where the temperature would settle at this power. */
static uint64_t settled_microdegrees(const struct ssd_settings *settings, uint64_t power_mw)
{
	uint64_t mc_per_w = share_of(settings->thermal_mc_per_w,
				     coolings[settings->cooling].resistance);

	return settings->ambient_mc * SSD_MILLI + power_mw * mc_per_w;
}

void thermal_power_on(struct ssd_drive *drive)
{
	drive->thermal.microdegrees = settled_microdegrees(drive->settings,
							   drive->settings->idle_mw);
	thermal_wake(drive);
}

void thermal_wake(struct ssd_drive *drive)
{
	if (drive->event_ns[EVENT_HEAT] == SSD_NEVER)
		schedule_rare(drive, EVENT_HEAT, drive->now_ns + TICK_NS);
}

/* The mean power over the last tick, beyond idle. */
static uint64_t active_mw(const struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	const struct thermal *thermal = &drive->thermal;
	uint64_t full_read_bytes = settings->seq_read_bytes_per_s / (SECOND / TICK_NS);

	return mul_div(thermal->read_bytes, sub_or_zero(settings->read_mw, settings->idle_mw),
		       full_read_bytes) +
	       mul_div(thermal->program_ns, sub_or_zero(settings->write_mw, settings->idle_mw),
		       settings->dies * TICK_NS);
}

static uint64_t stage_microdegrees(const struct ssd_settings *settings, unsigned int stage)
{
	return (settings->throttle_mc + (stage - 1) * settings->throttle_step_mc) * SSD_MILLI;
}

static void update_throttle(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	struct thermal *thermal = &drive->thermal;
	uint64_t hysteresis = settings->throttle_hysteresis_mc * SSD_MILLI, time = 1024;

	if (thermal->stage)
		drive->counters.throttled_ns += TICK_NS;
	while (thermal->stage &&
	       thermal->microdegrees + hysteresis < stage_microdegrees(settings, thermal->stage))
		thermal->stage--;
	while (settings->throttle_mc && thermal->stage < THROTTLE_STAGES &&
	       thermal->microdegrees >= stage_microdegrees(settings, thermal->stage + 1))
		thermal->stage++;
	for (unsigned int i = 0; i < thermal->stage; i++)
		time = time * SSD_100_PERCENT / settings->throttle_speed;
	thermal->slowdown = time - 1024;
}

void thermal_tick(struct ssd_drive *drive)
{
	const struct ssd_settings *settings = drive->settings;
	struct thermal *thermal = &drive->thermal;
	uint64_t power_mw = active_mw(drive);
	uint64_t target = settled_microdegrees(settings, settings->idle_mw + power_mw);
	uint64_t time_ns = share_of(settings->thermal_ns, coolings[settings->cooling].time);
	uint64_t gap = max_u64(target, thermal->microdegrees) -
		       min_u64(target, thermal->microdegrees);
	bool settled = !power_mw && gap < SETTLED_MICRODEGREES;
	uint64_t step = settled ? gap : mul_div(gap, TICK_NS / MS, time_ns / MS);

	if (target > thermal->microdegrees)
		thermal->microdegrees += step;
	else
		thermal->microdegrees -= step;
	thermal->read_bytes = 0;
	thermal->program_ns = 0;
	update_throttle(drive);
	if (thermal->microdegrees >= settings->critical_mc * SSD_MILLI)
		drive->counters.critical_ns += TICK_NS;
	else if (thermal->microdegrees >= settings->warning_mc * SSD_MILLI)
		drive->counters.warning_ns += TICK_NS;
	schedule_rare(drive, EVENT_HEAT, settled ? SSD_NEVER : drive->now_ns + TICK_NS);
}
