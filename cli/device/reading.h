/* SPDX-License-Identifier: GPL-2.0-or-later */
/* What a report says of the latest seconds, for watch. */
#ifndef CLI_DEVICE_READING_H
#define CLI_DEVICE_READING_H

#include "device.h"

struct reading {
	char name[SSD_VALUE_MAX], faults[SSD_VALUE_MAX];
	uint64_t now_ns;
	struct ssd_status status; /* only what watch shows */
	struct ssd_meter meter;
};

struct reading take_reading(const struct device *device);
/* A screenful on a terminal, and otherwise a line. */
void show_reading(const struct reading *reading, uint64_t elapsed_s, bool on_terminal);

#endif
