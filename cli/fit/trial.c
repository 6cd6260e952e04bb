// SPDX-License-Identifier: GPL-2.0-or-later
/* Simulates a load on a candidate, for just long enough to tell its figures. */
#include <math.h>

#include "common/drives.h"
#include "fit.h"
#include "sim/runner.h"

#define WINDOW_REQUESTS 3000
#define WINDOW_BYTES 150e6
#define WINDOW_QUEUES 30
/* A load that overruns the cache is shrunk, with the cache, to at most this. */
#define LONG_REQUESTS 50e3
#define LONG_BYTES 2e9
#define STEADY_DRIVE_BYTES 2e9
/* Stops a candidate that is far faster than the drive. */
#define OVERRUN 10

struct trial {
	const struct load *load;
	struct ssd_profile profile;
	struct job job;
	double effort, scale;
	struct curve *curve;
};

void take_cliff(double measures[MEASURES], const struct curve *curve)
{
	struct cliff cliff = find_cliff(curve);

	measures[CACHE_SPEED] = cliff.before_bytes_per_s;
	measures[CACHE_SIZE] = cliff.cache_bytes;
	measures[LATER_SPEED] = cliff.after_bytes_per_s;
}

static uint64_t to_ns(double seconds)
{
	return (uint64_t)(fmin(seconds, 1e6) * NS_PER_S);
}

static void limit_requests(struct job *job, double requests)
{
	job->number_ios = (uint64_t)(requests / (double)job->numjobs) + 1;
}

/* A stretch from the middle of the load: the queue is full by then, and so is the write buffer. */
static void plan_window(struct trial *trial, const struct ssd_settings *settings)
{
	const struct load *load = trial->load;
	struct job *job = &trial->job;
	double iops = load->measured[IOPS], depth = (double)(job->numjobs * job->iodepth);
	double requests = fmax(fmin(WINDOW_REQUESTS, WINDOW_BYTES * iops / load->measured[SPEED]),
			       WINDOW_QUEUES * depth);
	double ramp_s = 3 * depth / iops;

	if (load->topic == MIXES || load->topic == STEADY)
		requests *= load->topic == MIXES ? 3 : 20;
	if (load->written_bytes > 0 && load->topic != SYNCS)
		ramp_s += 2 * (double)settings->write_buffer_bytes * load->runtime_s /
			  load->written_bytes;
	requests *= trial->effort;
	ramp_s = fmin(ramp_s, fmin(load->runtime_s / 2, OVERRUN * requests / iops));
	job->ramp_time_ns = to_ns(ramp_s);
	job->runtime_ns = to_ns(fmin(requests / iops, load->runtime_s)) + 1;
	limit_requests(job, OVERRUN * (requests + ramp_s * iops));
}

/* The load from its start, with the cache as many times smaller as the load is shorter. */
static void plan_overrun(struct trial *trial)
{
	const struct load *load = trial->load;
	struct ssd_settings *settings = &trial->profile.settings;
	double share = load->topic == CACHE ?
			       fmin(3 * load->measured[CACHE_SIZE] / load->written_bytes, 1) :
			       1;
	double requests = share * load->requests,
	       bytes = share * load->measured[SPEED] * load->runtime_s;

	trial->scale = fmax(fmax(requests / LONG_REQUESTS, bytes / LONG_BYTES) / trial->effort, 1);
	settings->slc_static_bytes = (uint64_t)((double)settings->slc_static_bytes / trial->scale);
	settings->slc_dynamic_bytes =
		(uint64_t)((double)settings->slc_dynamic_bytes / trial->scale);
	trial->job.ramp_time_ns = 0;
	trial->job.runtime_ns = to_ns(OVERRUN * load->runtime_s / trial->scale) + 1;
	limit_requests(&trial->job, requests / trial->scale);
	if (load->topic == CACHE)
		trial->curve = new_curve(2 * bytes / trial->scale / load->measured[LATER_SPEED]);
}

/* A load without collection needs hardly any mapping, and a small one is quick to make. */
static void plan_drive(struct trial *trial)
{
	struct ssd_settings *settings = &trial->profile.settings;
	struct job *job = &trial->job;

	if (trial->load->topic == STEADY) {
		settings->size_bytes = MIN(settings->size_bytes, (uint64_t)STEADY_DRIVE_BYTES) &
				       ~UINT64_C(0xfffff);
		settings->state = SSD_STATE_STEADY;
		settings->fill = SSD_100_PERCENT;
		job->offset = job->offset_increment = job->size = job->filesize = (struct extent){};
		return;
	}
	for (settings->sampling = 1; settings->sampling < MIN(settings->size_bytes >> 28, 1 << 20);)
		settings->sampling *= 2;
}

static void add_interval(void *curve, const struct interval *interval)
{
	add_to_curve(curve, (double)interval->start_ns / NS_PER_S,
		     (double)interval->end_ns / NS_PER_S,
		     (double)interval->ops[SSD_OP_WRITE].bytes);
}

static void take_figures(double *simulated, const struct result *result, double host_time_ns)
{
	const struct op_result *reads = &result->ops[SSD_OP_READ];

	simulated[IOPS] = simulated[SPEED] = 0;
	for (int op = 0; op < DIRECTIONS; op++) {
		simulated[IOPS] += per_second(result, result->ops[op].requests);
		simulated[SPEED] += per_second(result, result->ops[op].bytes);
	}
	simulated[READ_MEAN] = mean_ns(reads) + host_time_ns;
	simulated[READ_TAIL] = (double)percentile_ns(reads, 99) + host_time_ns;
}

static void run_trial(struct trial *trial, double *simulated, uint64_t host_time_ns)
{
	struct workload workload = { &trial->job, 1 };
	struct results results;
	struct host host;

	host_init(&host, create_drive(&trial->profile), host_time_ns);
	if (trial->curve) {
		host.interval_ns = to_ns(trial->curve->bin_s) + 1;
		host.on_interval = add_interval;
		host.context = trial->curve;
	}
	results = run_workload(&host, &workload);
	take_figures(simulated, results.items, (double)host_time_ns);
	if (trial->curve) {
		take_cliff(simulated, trial->curve);
		simulated[CACHE_SIZE] *= trial->scale;
	}
	free_results(&results);
	host_free(&host);
}

void simulate_load(struct load *load, const struct ssd_profile *profile, uint64_t host_time_ns,
		   double effort)
{
	struct trial trial = { load, *profile, load->job, effort };
	double cache_bytes =
		(double)(profile->settings.slc_static_bytes + profile->settings.slc_dynamic_bytes);
	struct job *job = &trial.job;

	job->time_based = job->group_reporting = job->norandommap = true;
	job->steadystate.wanted = job->end_fsync = job->exitall = false;
	job->startdelay_ns[0] = job->startdelay_ns[1] = 0;
	job->loops = 1;
	plan_drive(&trial);
	if (load->topic == CACHE ||
	    (load->topic != STEADY && cache_bytes > 0 && load->written_bytes > cache_bytes))
		plan_overrun(&trial);
	else
		plan_window(&trial, &profile->settings);
	run_trial(&trial, load->simulated, host_time_ns);
	free(trial.curve);
}
