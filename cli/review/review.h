/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A review: tests on drives, with the results as JSON. docs/review.md lists them. */
#ifndef CLI_REVIEW_REVIEW_H
#define CLI_REVIEW_REVIEW_H

#include "common/gnuplot.h"
#include "common/json.h"

#define REVIEW_MIN_BYTES (256 << 20)

struct review {
	struct ssd_profile **profiles;
	size_t drive_count;
	unsigned int test_mask;
	uint64_t scale, host_time_ns;
};

struct bench;

struct review_test {
	const char *name;
	void (*run)(struct bench *bench);
};

/* schedule.c */
extern const struct review_test review_tests[];
extern const size_t review_test_count;
json_object *run_review(const struct review *review);

/* table.c */
struct review_row {
	const char *figure, *label, *unit;
	double unit_value;
};

extern const struct review_row review_rows[];
/* Returns false if no drive has the row's figure. */
bool row_is_filled(json_object *results, const struct review_row *row);
void format_cell(json_object *drive, const struct review_row *row, char text[32]);
void print_review_table(json_object *results);

/* page.c */
void write_review_page(json_object *results, const char *path);

static inline json_object *reviewed_drive(json_object *results, size_t index)
{
	return json_object_array_get_idx(member(results, "drives"), index);
}

static inline const char *drive_name(json_object *drive)
{
	return json_object_get_string(member(drive, "name"));
}

#endif
