/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * What a test works with: one drive at a time, jobs to run on it, and its results.
 *
 * A long test runs on a drive that is "scale" times smaller, and whose slow
 * processes are as many times quicker. Rates stay the same, so the bench takes and
 * gives all sizes and times as they would be at full scale.
 */
#ifndef CLI_REVIEW_BENCH_H
#define CLI_REVIEW_BENCH_H

#include "review.h"
#include "sim/host.h"

#define KIB 1024.0
#define GIB (KIB * KIB * KIB)
#define REVIEW_SPAN_BYTES (32 * GIB)

struct load {
	const char *rw;
	double block_bytes;
	unsigned int depth; /* over all threads */
	unsigned int threads;
	unsigned int read_percent; /* of a mix */
	double span_bytes; /* 0 for the whole drive */
	double seconds; /* 0 for one pass over the span, or for total_bytes */
	double total_bytes;
	const char *more; /* further lines for the job */
};

struct sample {
	double end_s, bytes, bytes_per_s, iops;
	double mean_us, max_us, temperature_c;
	bool has_throttled; /* by now: the stage may come and go between samples */
};

struct bench {
	const struct review *review;
	const struct ssd_profile *profile;
	json_object *results; /* "figures", "curves" and "notes" */

	bool still_air; /* otherwise a fan keeps heat out of the results */
	double scale;
	struct host host;
	struct sample *samples;
	size_t sample_count;
	uint64_t sampled_from_ns, throttled_before_ns;
};

/* A new drive, rested, with a test file of @file_bytes on it. */
void open_drive_on(struct bench *bench, uint64_t scale, double file_bytes);
void close_drive_on(struct bench *bench);
double bench_drive_bytes(const struct bench *bench);

/* Returns the load's requests a second. */
double run_load(struct bench *bench, struct load load);
/* The same, on a drive of its own at the review's scale. */
double measure_load(struct bench *bench, struct load load);
void rest(struct bench *bench, double seconds);

/* Forgets earlier samples, and from now on takes one at each interval. */
void start_sampling(struct bench *bench, double interval_s);

#define SAMPLED(field) offsetof(struct sample, field)

static inline double sample_value(const struct sample *sample, size_t field)
{
	return *(const double *)((const char *)sample + field);
}

/* Over the samples that end after @from_s and by @to_s. */
double mean_sampled(const struct bench *bench, size_t field, double from_s, double to_s);
double max_sampled(const struct bench *bench, size_t field, double from_s, double to_s);

/* A figure that is not a number is one that the drive does not have. */
void put_figure(struct bench *bench, const char *name, double value);
void put_point(struct bench *bench, const char *curve, double x, double y);
void put_samples(struct bench *bench, const char *curve, size_t field);
PRINTF(2) void put_note(struct bench *bench, const char *format, ...);

/* speed_tests.c */
void test_ratings(struct bench *bench);
void test_sequential(struct bench *bench);
void test_random(struct bench *bench);
void test_block_size(struct bench *bench);
void test_mixed(struct bench *bench);
void test_burst(struct bench *bench);
void test_sync(struct bench *bench);

/* timeline_tests.c */
void test_cache(struct bench *bench);
void test_degradation(struct bench *bench);
void test_trim(struct bench *bench);
void test_heat(struct bench *bench);

#endif
