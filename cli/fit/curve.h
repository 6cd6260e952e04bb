/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The speed of a long write over time, and the cliff where a cache runs out. */
#ifndef CLI_FIT_CURVE_H
#define CLI_FIT_CURVE_H

#include "common/cli.h"

#define CURVE_BINS 2000

struct curve {
	double bin_s;
	double end_s; /* of what has been added */
	double bytes[CURVE_BINS];
};

/* A curve with no cliff has no @cache_bytes, and both speeds are its mean. */
struct cliff {
	double cache_bytes, before_bytes_per_s, after_bytes_per_s;
};

struct curve *new_curve(double length_s);
/* Spreads @bytes evenly over the time between. */
void add_to_curve(struct curve *curve, double from_s, double to_s, double bytes);
/* Adds the writes of one of fio's bandwidth logs. With @averaged, no line is a single request. */
bool read_bw_log(struct curve *curve, const char *path, FILE *file, bool averaged,
		 struct ssd_error *error);

struct cliff find_cliff(const struct curve *curve);
/* The speed over the last part. */
double final_bytes_per_s(const struct curve *curve);

#endif
