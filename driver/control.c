// SPDX-License-Identifier: GPL-2.0-or-later
/* Looking at a running drive, and changing it. */
#include "driver.h"

void ssdemu_get_status(struct ssdemu_device *device, struct ssd_status *status)
{
	struct ssd_command *to_end = ssdemu_lock_drive(device);

	ssd_get_status(device->drive, status);
	ssdemu_unlock_drive(device, to_end);
}

void ssdemu_format_report(struct ssdemu_device *device, char text[SSD_REPORT_MAX])
{
	struct ssd_command *to_end = ssdemu_lock_drive(device);
	u64 now_ns = ktime_get_ns();
	struct ssd_status status;
	struct ssd_meter meter;

	ssd_get_status(device->drive, &status);
	ssd_meter_roll(&device->meter, now_ns);
	meter = device->meter;
	ssdemu_unlock_drive(device, to_end);
	ssd_format_report(device->config->model, &status, &meter, now_ns, text);
}

bool ssdemu_change(struct ssdemu_device *device, const struct ssd_key *key, const char *value,
		   struct ssd_error *error)
{
	struct ssd_command *to_end = ssdemu_lock_drive(device);
	bool changed = ssd_change(device->drive, key, value, error);

	ssdemu_unlock_drive(device, to_end);
	return changed;
}

bool ssdemu_inject(struct ssdemu_device *device, const char *text, struct ssd_error *error)
{
	struct ssd_command *to_end;
	struct ssd_fault fault;
	bool injected;

	if (!ssd_parse_fault(text, &fault, error))
		return false;
	to_end = ssdemu_lock_drive(device);
	injected = ssd_inject(device->drive, &fault, ktime_get_ns(), error);
	ssdemu_unlock_drive(device, to_end);

	/* Whoever cuts or restores the power may count on the data being settled on return. */
	ssdemu_unlock_drive(device, ssdemu_lock_drive(device));
	flush_work(&device->cut_work);
	return injected;
}
