// SPDX-License-Identifier: GPL-2.0-or-later
/* How well the profile fits, and what the input did not tell. */
#include <math.h>

#include "fit.h"

static const struct {
	const char *field, *label;
	double scale; /* from base units to the label's */
} measures[MEASURES] = {
	[IOPS] = { "iops", "IOPS", 1 },
	[SPEED] = { "bytes_per_s", "MB/s", 1e-6 },
	[READ_MEAN] = { "read_mean_ns", "mean read, us", 1e-3 },
	[READ_TAIL] = { "read_p99_ns", "p99 read, us", 1e-3 },
	[CACHE_SPEED] = { "cache_bytes_per_s", "MB/s in cache", 1e-6 },
	[CACHE_SIZE] = { "cache_bytes", "cache, GB", 1e-9 },
	[LATER_SPEED] = { "after_cache_bytes_per_s", "MB/s after it", 1e-6 },
};

/* A key that is neither fixed nor measured, or whose topic no load has, is a gap. */
static const struct gap {
	const char *key;
	unsigned int topic;
	const char *remedy;
} gaps[] = {
	{ "capacity", 0, "give smartctl's output, or --set it" },
	{ "interface", 0, "the slowest usual link that carries the results is assumed; --set it" },
	{ "cell", 0, "guessed from the latency and the cache; --set it" },
	{ "seq_read", 0, "needs reads of 64 KiB or more on a deep queue" },
	{ "seq_write", 0, "needs writes of 64 KiB or more on a deep queue" },
	{ "rand_read", 0, "needs 4 KiB random reads at a depth of 16 or more" },
	{ "rand_write", 0, "needs 4 KiB random writes at a depth of 16 or more" },
	{ "read_latency", 0, "needs 4 KiB random reads at depth 1" },
	{ "write_latency", 0, "needs 4 KiB random writes at depth 1" },
	{ "sync_latency", 0, "needs 4 KiB random writes at depth 1 with fsync=1" },
	{ "suspend_limit", MIXES, "needs a mix of reads and writes" },
	{ "slc_static", 0,
	  "no bandwidth log shows a long write slowing down, so there is no cache or it is larger" },
	{ "steady_write", 0,
	  "needs hours of 4 KiB random writes over the whole device, as in steady.fio" },
	{ "slc_dynamic", 0, "a cache that shrinks as the drive fills is taken for a fixed one" },
	{ "map_cache", 0, "a drive without DRAM is fitted for the span that was measured" },
	{ "trim_rate", 0, "the stalls after a TRIM are not fitted" },
	{ "throttle_temp", 0, "fio records no temperature, so the profile never throttles" },
};

static bool is_gap(const struct fit *fit, const struct gap *gap)
{
	for (size_t i = 0; i < fit->load_count; i++)
		if (fit->loads[i].topic & gap->topic)
			return false;
	return !is_fixed(fit, gap->key) &&
	       !(is_measured(fit, gap->key) && is_set(&fit->profile, gap->key));
}

static double error_percent(const struct load *load, enum measure measure)
{
	return (load->simulated[measure] / load->measured[measure] - 1) * 100;
}

static int by_value(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

struct summary {
	double median_percent, max_percent;
};

static struct summary summarise(const struct fit *fit)
{
	double errors[LOADS_MAX * FIGURES_MAX];
	size_t count = 0;

	for (const struct load *load = fit->loads; load < fit->loads + fit->load_count; load++)
		for (size_t i = 0; i < load->figure_count; i++)
			errors[count++] = fabs(error_percent(load, load->figures[i]));
	if (!count)
		return (struct summary){};
	qsort(errors, count, sizeof(*errors), by_value);
	return (struct summary){ (errors[(count - 1) / 2] + errors[count / 2]) / 2,
				 errors[count - 1] };
}

static void report_as_text(const struct fit *fit)
{
	struct summary summary = summarise(fit);

	printf("%-24s %-14s %11s %11s %8s\n", "job", "figure", "measured", "profile", "error");
	for (const struct load *load = fit->loads; load < fit->loads + fit->load_count; load++) {
		for (size_t i = 0; i < load->figure_count; i++) {
			enum measure measure = load->figures[i];

			printf("%-24s %-14s %11.1f %11.1f %+7.1f%%\n", load->name,
			       measures[measure].label,
			       load->measured[measure] * measures[measure].scale,
			       load->simulated[measure] * measures[measure].scale,
			       error_percent(load, measure));
		}
	}
	printf("\nThe median error is %.1f%%, and the largest %.1f%%.\n\nNot determined:\n",
	       summary.median_percent, summary.max_percent);
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		if (is_gap(fit, &gaps[i]))
			printf("  %-14s %s\n", gaps[i].key, gaps[i].remedy);
	for (size_t i = 0; i < fit->left_out.count; i++) {
		char *text = plain_text(fit->left_out.items[i]);

		printf("%s  %s\n", i ? "" : "\nLeft out:\n", text);
		free(text);
	}
}

static void report_as_json(const struct fit *fit)
{
	json_object *root = json_object_new_object(), *part = put_array(root, "figures");
	struct summary summary = summarise(fit);

	for (const struct load *load = fit->loads; load < fit->loads + fit->load_count; load++) {
		for (size_t i = 0; i < load->figure_count; i++) {
			json_object *figure = put_object(part, NULL);
			enum measure measure = load->figures[i];

			put_text(figure, "job", load->name);
			put_text(figure, "figure", measures[measure].field);
			put_number(figure, "measured", load->measured[measure]);
			put_number(figure, "profile", load->simulated[measure]);
			put_number(figure, "error_percent", error_percent(load, measure));
		}
	}
	put_number(root, "median_error_percent", summary.median_percent);
	put_number(root, "max_error_percent", summary.max_percent);
	part = put_object(root, "not_determined");
	for (size_t i = 0; i < ARRAY_SIZE(gaps); i++)
		if (is_gap(fit, &gaps[i]))
			put_text(part, gaps[i].key, gaps[i].remedy);
	part = put_array(root, "left_out");
	for (size_t i = 0; i < fit->left_out.count; i++)
		put_text(part, NULL, fit->left_out.items[i]);
	print_json(stdout, root);
}

void report_fit(const struct fit *fit, bool json)
{
	if (json)
		report_as_json(fit);
	else
		report_as_text(fit);
}
