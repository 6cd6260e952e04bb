/* SPDX-License-Identifier: GPL-2.0-or-later */
/*
 * Fitting a profile to measurements. Each job that fio ran becomes a load, which
 * is simulated on a candidate profile; the search changes keys for as long as that
 * brings the simulated figures nearer to the measured ones.
 */
#ifndef CLI_FIT_FIT_H
#define CLI_FIT_FIT_H

#include "common/words.h"
#include "curve.h"
#include "documents.h"
#include "sim/job.h"

#define LOADS_MAX 256
#define FIGURES_MAX 3

/* What a load tells about, as bits. */
enum topic {
	READS = 1,
	WRITES = 2,
	MIXES = 4,
	SYNCS = 8,
	TRIMS = 16,
	CACHE = 32, /* writes more than the cache holds */
	STEADY = 64,
	ALL_TOPICS = 127,
};

enum measure { IOPS, SPEED, READ_MEAN, READ_TAIL, CACHE_SPEED, CACHE_SIZE, LATER_SPEED, MEASURES };

struct load {
	char *name;
	char *options; /* as the lines of a job file */
	const json_object *file, *document;
	double group;
	const char *flaw; /* why it cannot be used, if that is known from its entry */
	struct job job;

	double runtime_s, requests, written_bytes;
	double busy_s; /* of all its threads together */
	struct curve *curve; /* NULL without a log */

	enum topic topic;
	/* Only the measures that are figures count. */
	double measured[MEASURES], simulated[MEASURES];
	enum measure figures[FIGURES_MAX];
	size_t figure_count;
};

struct fit {
	/* The keys that are settled so far, with nothing derived. */
	struct ssd_profile profile;
	bool fixed[SSD_KEYS_MAX]; /* by the user or by smartctl */
	bool identified, known_nvme; /* by smartctl */
	uint64_t host_time_ns;

	struct load *loads;
	size_t load_count;
	struct words left_out; /* jobs and files, each with its reason */
};

/* candidate.c */
void begin_fit(struct fit *fit, const char *name);
void free_fit(struct fit *fit);
bool is_fixed(const struct fit *fit, const char *key);
bool is_set(const struct ssd_profile *profile, const char *key);
/* Fails if the key does not take the value. */
bool set_text(struct ssd_profile *profile, const char *key, const char *text,
	      enum ssd_evidence evidence, const char *source);
/* Rounds @value to what a measurement can tell. */
bool set_fitted(struct ssd_profile *profile, const char *key, double value);
/* A finished copy of @profile, valid until the next call; NULL if its figures conflict. */
struct ssd_profile *finished(const struct ssd_profile *profile);
double value_of(const struct ssd_profile *profile, const char *key);
void name_source(struct ssd_profile *profile, const char *tag, const char *text);

/* smartctl.c */
bool is_from_smartctl(json_object *document);
bool read_smartctl(struct fit *fit, json_object *document, struct ssd_error *error);

/* loads.c */
/* @file is from parse_documents(), and must last until settle_loads(). */
bool read_documents(struct fit *fit, json_object *file, struct ssd_error *error);
void free_load(struct load *load);
/* Drops the loads that cannot be used. */
void settle_loads(struct fit *fit);
/* The load that wrote the log at @path, or NULL. */
struct load *owner_of_log(struct fit *fit, const char *path);
bool add_log(struct load *load, const char *path, FILE *file, struct ssd_error *error);

/* start.c */
/* Chooses each load's figures, and sets the ratings that they give. Fails if fixed keys conflict. */
bool start_profile(struct fit *fit, struct ssd_error *error);
/* Whether some load measures what the key stands for. */
bool is_measured(const struct fit *fit, const char *key);

/* trial.c */
void take_cliff(double measures[MEASURES], const struct curve *curve);
/* @effort multiplies the length of what is simulated. */
void simulate_load(struct load *load, const struct ssd_profile *profile, uint64_t host_time_ns,
		   double effort);

/* search.c */
void search_profile(struct fit *fit);

/* report.c */
void report_fit(const struct fit *fit, bool json);

#endif
