// SPDX-License-Identifier: GPL-2.0-or-later
/* The first profile: the ratings that the loads give directly. */
#include <math.h>
#include <string.h>

#include "fit.h"

#define SMALL_BYTES 4096
#define LARGE_BYTES 65536
#define DEEP 16
/* A figure that conflicts with others moves by this factor, so many times at most. */
#define NUDGE 1.02
#define NUDGES_MAX 40

static uint64_t depth_of(const struct load *load)
{
	return load->job.numjobs * load->job.iodepth;
}

static double block_bytes_of(const struct load *load)
{
	return load->measured[SPEED] / load->measured[IOPS];
}

static bool is_small_and_random(const struct load *load)
{
	return load->job.random && fabs(block_bytes_of(load) / SMALL_BYTES - 1) < 0.05;
}

static bool syncs(const struct job *job)
{
	return job_does(job, SSD_OP_WRITE) && (job->sync || job->fsync || job->fdatasync);
}

/* Each of these returns what the load says of a rating, or 0. */

static double large_speed(const struct load *load)
{
	return block_bytes_of(load) > 0.95 * LARGE_BYTES ? load->measured[SPEED] : 0;
}

static double write_speed(const struct load *load)
{
	return load->topic == CACHE ? load->measured[CACHE_SPEED] : large_speed(load);
}

static double deep_iops(const struct load *load)
{
	return is_small_and_random(load) && depth_of(load) >= DEEP ? load->measured[IOPS] : 0;
}

static double single_latency_ns(const struct load *load)
{
	return is_small_and_random(load) && depth_of(load) == 1 ? NS_PER_S / load->measured[IOPS] :
								  0;
}

static double synced_latency_ns(const struct load *load)
{
	return load->job.sync || load->job.fsync == 1 || load->job.fdatasync == 1 ?
		       single_latency_ns(load) :
		       0;
}

static double cache_bytes(const struct load *load)
{
	return load->measured[CACHE_SIZE];
}

static double later_speed(const struct load *load)
{
	return load->measured[CACHE_SIZE] > 0 ? load->measured[LATER_SPEED] : 0;
}

static double any_iops(const struct load *load)
{
	return load->measured[SPEED] / SMALL_BYTES;
}

/* In the order in which they give way to each other. */
static const struct rating {
	const char *key;
	unsigned int topics;
	double (*read)(const struct load *load);
} ratings[] = {
	{ "seq_read", READS, large_speed },
	{ "seq_write", WRITES | CACHE, write_speed },
	{ "rand_read", READS, deep_iops },
	{ "rand_write", WRITES, deep_iops },
	{ "read_latency", READS, single_latency_ns },
	{ "write_latency", WRITES, single_latency_ns },
	{ "sync_latency", SYNCS, synced_latency_ns },
	{ "slc_static", CACHE, cache_bytes },
	{ "seq_write_after_cache", CACHE, later_speed },
	{ "steady_write", STEADY, any_iops },
};

static double greatest(const struct fit *fit, unsigned int topics,
		       double (*read)(const struct load *load))
{
	double value = 0;

	for (size_t i = 0; i < fit->load_count; i++)
		if (fit->loads[i].topic & topics)
			value = fmax(value, read(&fit->loads[i]));
	return value;
}

bool is_measured(const struct fit *fit, const char *key)
{
	for (size_t i = 0; i < ARRAY_SIZE(ratings); i++)
		if (!strcmp(key, ratings[i].key))
			return greatest(fit, ratings[i].topics, ratings[i].read) > 0;
	return false;
}

static double written_bytes(const struct fit *fit)
{
	double bytes = 0;

	for (size_t i = 0; i < fit->load_count; i++)
		bytes += fit->loads[i].written_bytes;
	return bytes;
}

/* Random writes over all of a drive that has been filled; without a log, many times over. */
static bool is_steady(const struct fit *fit, const struct load *load)
{
	uint64_t capacity_bytes = fit->profile.settings.capacity_bytes;
	double capacity = (double)capacity_bytes;

	return is_fixed(fit, "capacity") && is_small_and_random(load) &&
	       (double)job_region(&load->job, 0, capacity_bytes).length_bytes >= 0.9 * capacity &&
	       load->written_bytes >= (load->curve ? 0.25 : 4) * capacity &&
	       written_bytes(fit) >= 1.25 * capacity;
}

static enum topic topic_of(const struct fit *fit, const struct load *load)
{
	const struct job *job = &load->job;

	if (job_does(job, SSD_OP_TRIM))
		return TRIMS;
	if (syncs(job))
		return SYNCS;
	if (job->mix != MIX_WRITE)
		return job->mix == MIX_READ ? READS : MIXES;
	return is_steady(fit, load) ? STEADY : WRITES;
}

static void add_figure(struct load *load, enum measure measure)
{
	if (load->measured[measure] > 0)
		load->figures[load->figure_count++] = measure;
}

static void read_curve(struct load *load)
{
	double block_bytes = block_bytes_of(load);

	if (load->topic == STEADY && final_bytes_per_s(load->curve) > 0) {
		load->measured[SPEED] = final_bytes_per_s(load->curve);
		load->measured[IOPS] = load->measured[SPEED] / block_bytes;
	} else if (load->topic == WRITES && large_speed(load) > 0) {
		take_cliff(load->measured, load->curve);
		if (load->measured[CACHE_SIZE] > 0)
			load->topic = CACHE;
	}
}

static void choose_figures(struct load *load)
{
	if (load->topic == CACHE) {
		add_figure(load, CACHE_SPEED);
		add_figure(load, CACHE_SIZE);
		add_figure(load, LATER_SPEED);
		return;
	}
	add_figure(load, large_speed(load) > 0 ? SPEED : IOPS);
	if (load->topic == MIXES)
		add_figure(load, READ_MEAN);
	if (load->topic == READS && single_latency_ns(load) > 0)
		add_figure(load, READ_TAIL);
}

static double any_speed(const struct load *load)
{
	return fmax(load->measured[SPEED], load->measured[CACHE_SPEED]);
}

static double rate_of_requests(const struct load *load)
{
	return load->measured[IOPS];
}

/* The slowest of the usual links that carries what was measured. */
static void guess_interface(struct fit *fit)
{
	static const char *const links[] = { "SATA 3", "PCIe 3.0 x4", "PCIe 4.0 x4", "PCIe 5.0 x4",
					     "PCIe 5.0 x16" };
	double bytes_per_s = greatest(fit, READS | WRITES | CACHE, any_speed);
	double iops = greatest(fit, READS | WRITES, rate_of_requests);

	for (size_t i = fit->known_nvme; i < ARRAY_SIZE(links); i++) {
		const struct ssd_profile *whole;

		set_text(&fit->profile, "interface", links[i], SSD_ESTIMATED, "");
		whole = finished(&fit->profile);
		if (whole && bytes_per_s <= value_of(whole, "link_rate") &&
		    iops * value_of(whole, "link_overhead") < NS_PER_S / 3.0)
			return;
	}
}

/* Estimated: Optane drives answer in about 10 us, and those of SLC flash in 16 to 30. */
static void guess_cell(struct fit *fit)
{
	double latency_ns = greatest(fit, READS, single_latency_ns);
	bool fast = latency_ns > 0 && latency_ns < 35e3 && !is_measured(fit, "slc_static") &&
		    !is_set(&fit->profile, "slc_static");

	set_text(&fit->profile, "cell",
		 !fast		   ? "tlc" :
		 latency_ns < 15e3 ? "xpoint" :
				     "slc",
		 SSD_ESTIMATED, "");
	if (!finished(&fit->profile))
		set_text(&fit->profile, "cell", "tlc", SSD_ESTIMATED, "");
}

static void set_rating(struct fit *fit, const char *key, double value)
{
	double nudge = ssd_find_key(key)->unit == SSD_UNIT_NS ? NUDGE : 1 / NUDGE;

	for (int i = 0; i < NUDGES_MAX; i++) {
		struct ssd_profile candidate = fit->profile;

		if (set_fitted(&candidate, key, value * pow(nudge, i)) && finished(&candidate)) {
			fit->profile = candidate;
			return;
		}
	}
	add_word(&fit->left_out, "the measurement of %s: it conflicts with the other figures", key);
}

bool start_profile(struct fit *fit, struct ssd_error *error)
{
	struct ssd_profile whole;

	name_source(&fit->profile, "fio", "fio's results on the drive, through ssdemu fit");
	for (size_t i = 0; i < fit->load_count; i++) {
		struct load *load = &fit->loads[i];

		load->topic = topic_of(fit, load);
		if (load->curve)
			read_curve(load);
		choose_figures(load);
	}
	if (!is_fixed(fit, "interface"))
		guess_interface(fit);
	if (!is_fixed(fit, "cell"))
		guess_cell(fit);
	for (size_t i = 0; i < ARRAY_SIZE(ratings); i++) {
		double value = greatest(fit, ratings[i].topics, ratings[i].read);

		if (value <= 0 || is_fixed(fit, ratings[i].key))
			continue;
		/* A profile's latencies hold the usual host's time, not this host's. */
		if (ssd_find_key(ratings[i].key)->unit == SSD_UNIT_NS)
			value += SSD_HOST_TIME_NS - (double)fit->host_time_ns;
		set_rating(fit, ratings[i].key, value);
	}
	whole = fit->profile;
	return ssd_profile_finish(&whole, error);
}
