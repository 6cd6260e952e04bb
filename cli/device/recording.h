/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The module's trace of a drive, copied from debugfs to a file. */
#ifndef CLI_DEVICE_RECORDING_H
#define CLI_DEVICE_RECORDING_H

#include "device.h"

/* Requests are recorded from here on. Exits if they cannot be. */
int start_recording(const struct device *device);
/* Copies what has come since the last call. Exits if some of it was lost. */
void copy_recording(int recording, FILE *stream);

#endif
