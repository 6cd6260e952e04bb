// SPDX-License-Identifier: GPL-2.0-or-later
/* The jobs in fio's JSON: what each asked for, and what it got. */
#include <math.h>
#include <string.h>

#include "fit.h"
#include "sim/job_file.h"
#include "sim/job_options.h"

#define REQUESTS_MIN 20
/* Bounds the work of simulating a load. */
#define DEPTH_MAX 16384
#define BLOCK_MAX_BYTES (64 << 20)

static json_object *jobs_of(json_object *document)
{
	return child_of(document, "jobs", json_type_array) ?:
		       child_of(document, "client_stats", json_type_array);
}

void free_load(struct load *load)
{
	free(load->name);
	free(load->options);
	free(load->curve);
}

/* Leaves out what has no effect on a drive, such as paths, which may hold anything. */
static void print_options(FILE *stream, json_object *options)
{
	if (!options)
		return;
	json_object_object_foreach(options, name, value) {
		const char *text = json_object_get_string(value) ?: "";

		/* A load is simulated alone. */
		if (!strcmp(name, "wait_for"))
			continue;
		if (!is_irrelevant_option(name) && !strpbrk(name, "[\r\n") &&
		    !strpbrk(text, "\r\n"))
			fprintf(stream, "%s=%s\n", name, text);
	}
}

/* fio's defaults are buffered and synchronous; sim's are neither. */
static char *options_of(json_object *document, json_object *entry)
{
	size_t size;
	char *text;
	FILE *stream = open_text_stream(&text, &size);

	fputs("[job]\ndirect=0\nioengine=psync\n", stream);
	print_options(stream, child_of(document, "global options", json_type_object));
	print_options(stream, child_of(entry, "job options", json_type_object));
	fclose(stream);
	return text;
}

/* Without group_reporting, each of a job's threads has an entry of its own. */
static void add_results(struct load *load, json_object *entry)
{
	json_object *read = child_of(entry, "read", json_type_object);
	json_object *latency = child_of(read, "lat_ns", json_type_object);
	json_object *percentiles = child_of(child_of(read, "clat_ns", json_type_object),
					    "percentile", json_type_object);
	double runtime_s = 0;

	for (int op = 0; op < DIRECTIONS; op++) {
		json_object *part = child_of(entry, ssd_op_names[op], json_type_object);

		load->measured[IOPS] += number_of(part, "iops");
		load->measured[SPEED] += number_of(part, "bw_bytes") ?:
								       number_of(part, "bw") * 1024;
		load->requests += number_of(part, "total_ios");
		runtime_s = fmax(runtime_s, number_of(part, "runtime") / 1000);
	}
	load->runtime_s = fmax(load->runtime_s, runtime_s);
	load->busy_s += number_of(entry, "job_runtime") / 1000;
	load->written_bytes += number_of(child_of(entry, "write", json_type_object), "io_kbytes") *
			       1024;
	load->measured[READ_MEAN] = number_of(latency, "mean");
	if (number_of(percentiles, "99.000000") > 0)
		load->measured[READ_TAIL] = number_of(percentiles, "99.000000") +
					    number_of(child_of(read, "slat_ns", json_type_object),
						      "mean");
	if (number_of(entry, "error") > 0)
		load->flaw = "it ended with an error";
	else if (!child_of(entry, "job options", json_type_object))
		load->flaw = "the JSON does not have its options";
}

/* The load that @entry belongs to. Marks those that it ran beside. */
static struct load *place_entry(struct fit *fit, struct load *entry)
{
	for (size_t i = 0; i < fit->load_count; i++) {
		struct load *load = &fit->loads[i];
		bool same = !strcmp(load->name, entry->name) &&
			    !strcmp(load->options, entry->options);

		if (load->file != entry->file || load->group != entry->group)
			continue;
		if (same && load->document == entry->document) {
			free_load(entry);
			return load;
		}
		if (same) {
			free_load(load);
			*load = *entry;
			return load;
		}
		if (load->document == entry->document)
			load->flaw = entry->flaw = "it ran beside another job";
	}
	fit->loads = grow(fit->loads, fit->load_count, sizeof(*fit->loads));
	fit->loads[fit->load_count] = *entry;
	return &fit->loads[fit->load_count++];
}

/* With --status-interval, each document of a file replaces the one before. */
static bool read_fio(struct fit *fit, json_object *file, json_object *document,
		     struct ssd_error *error)
{
	json_object *jobs = jobs_of(document);

	for (size_t i = 0; i < json_object_array_length(jobs); i++) {
		json_object *entry = json_object_array_get_idx(jobs, i);
		struct load load;

		/* Neither fio's sum over its clients nor a job that wants no report is a load. */
		if (!strcmp(text_of(entry, "jobname"), "All clients") ||
		    !strcmp(text_of(child_of(entry, "job options", json_type_object), "stats"),
			    "0"))
			continue;
		load = (struct load){ plain_text(text_of(entry, "jobname")),
				      options_of(document, entry), file, document,
				      number_of(entry, "groupid") };
		add_results(place_entry(fit, &load), entry);
		if (fit->load_count > LOADS_MAX)
			return set_error(error, "fit takes at most %d jobs", LOADS_MAX);
	}
	return true;
}

bool read_documents(struct fit *fit, json_object *file, struct ssd_error *error)
{
	for (size_t i = 0; i < json_object_array_length(file); i++) {
		json_object *document = json_object_array_get_idx(file, i);

		if (!jobs_of(document) && !is_from_smartctl(document))
			return set_error(error, "this JSON is neither fio's nor smartctl's");
		if (jobs_of(document) ? !read_fio(fit, file, document, error) :
					!read_smartctl(fit, document, error))
			return false;
	}
	return true;
}

static bool is_paced(const struct job *job)
{
	for (int op = 0; op < DIRECTIONS; op++)
		if (job->rate[op] || job->rate_iops[op])
			return true;
	return job->thinktime_ns;
}

static const char *find_flaw(const struct load *load)
{
	const struct job *job = &load->job;

	if (job->buffered)
		return "it went through the page cache; use direct=1";
	if (job->engine == ENGINE_PRETENDING || job->verify)
		return job->verify ? "it verified its data" : "its ioengine only pretends";
	if (is_paced(job))
		return "a rate or a thinktime set its pace, not the drive";
	if (load->requests < REQUESTS_MIN || load->measured[IOPS] < 1 ||
	    load->measured[SPEED] < 1 || !load->runtime_s)
		return "it made too few requests, or its figures are missing";
	if (load->busy_s > ((double)job->numjobs + 0.5) * load->runtime_s + 1)
		return "its figures are those of a group of different jobs";
	if (job->numjobs * job->iodepth > DEPTH_MAX ||
	    MAX(job->bs[SSD_OP_READ].max_bytes, job->bs[SSD_OP_WRITE].max_bytes) >
		    BLOCK_MAX_BYTES * (job->mix == MIX_TRIM ? 1024ULL : 1))
		return "its queue or its blocks are too large to simulate quickly";
	return NULL;
}

static bool is_usable(struct fit *fit, struct load *load, const struct ssd_settings *drive)
{
	struct workload workload;
	struct ssd_error error;
	const char *flaw = load->flaw;

	if (!flaw &&
	    parse_job_file(&workload, "", load->options, strlen(load->options), drive, &error)) {
		load->job = workload.jobs[0];
		flaw = find_flaw(load);
		for (size_t i = 0; i < workload.warning_count; i++)
			if (strstr(workload.warnings[i], "not supported"))
				note("warning: %s: %s", load->name,
				     strchr(workload.warnings[i], ' ') + 1);
		free_workload(&workload);
	} else if (!flaw) {
		flaw = strchr(error.text, ' ') + 1;
	}
	if (flaw)
		add_word(&fit->left_out, "%s: %s", load->name, flaw);
	return !flaw;
}

void settle_loads(struct fit *fit)
{
	struct ssd_settings drive = fit->profile.settings;
	size_t kept = 0;

	drive.size_bytes = drive.capacity_bytes - drive.capacity_bytes % drive.sector_bytes;
	for (size_t i = 0; i < fit->load_count; i++) {
		if (is_usable(fit, &fit->loads[i], &drive))
			fit->loads[kept++] = fit->loads[i];
		else
			free_load(&fit->loads[i]);
	}
	fit->load_count = kept;
}

/*
 * fio writes NAME_bw.N.log. Of several jobs with one NAME, only the number could tell.
 * Its JSON omits a write_bw_log that has no value, so any job may be the owner.
 */
struct load *owner_of_log(struct fit *fit, const char *path)
{
	struct load *owner = NULL;

	for (size_t i = 0; i < fit->load_count; i++) {
		struct load *load = &fit->loads[i];
		const char *name = *load->job.bw_log_name ? load->job.bw_log_name : load->name;

		if (strncmp(basename(path), name, strlen(name)) != 0 ||
		    strncmp(basename(path) + strlen(name), "_bw.", strlen("_bw.")) != 0)
			continue;
		if (owner)
			return NULL;
		owner = load;
	}
	return owner;
}

bool add_log(struct load *load, const char *path, FILE *file, struct ssd_error *error)
{
	if (!load->curve)
		load->curve = new_curve(load->runtime_s);
	return read_bw_log(load->curve, path, file, load->job.log_avg_msec, error);
}
