/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A simulation's results on standard output. */
#ifndef CLI_SIM_REPORT_H
#define CLI_SIM_REPORT_H

#include "common/json.h"
#include "host.h"
#include "results.h"

void report_text(const struct ssd_profile *profile, const struct host *host,
		 const struct results *results);
/* Adds to @root, then prints and frees it. */
void report_json(json_object *root, const struct ssd_profile *profile, const struct host *host,
		 const struct results *results);

#endif
