// SPDX-License-Identifier: GPL-2.0-or-later
#include "results.h"

#include <math.h>
#include <sys/mman.h>

#define STEPS (1U << HISTOGRAM_STEP_BITS)
#define HISTOGRAM_BYTES (HISTOGRAM_BUCKETS * sizeof(uint64_t))

static size_t bucket_of(uint64_t ns)
{
	unsigned int shift = 63 - __builtin_clzll(ns | STEPS) - HISTOGRAM_STEP_BITS;

	return (size_t)shift * STEPS + (ns >> shift);
}

static uint64_t bucket_middle_ns(size_t bucket)
{
	unsigned int shift = MAX(bucket / STEPS, 1) - 1;

	return ((bucket - (size_t)shift * STEPS) << shift) + (UINT64_C(1) << shift) / 2;
}

/* Only a page or two of a histogram is ever touched, and calloc() would clear all fifteen. */
static __attribute__((noinline)) void begin_recording(struct op_result *result, uint64_t min_ns)
{
	result->histogram = mmap(NULL, HISTOGRAM_BYTES, PROT_READ | PROT_WRITE,
				 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (result->histogram == MAP_FAILED)
		fail("out of memory");
	result->min_ns = min_ns;
}

void free_op_result(struct op_result *result)
{
	if (result->histogram)
		munmap(result->histogram, HISTOGRAM_BYTES);
}

void record_request(struct op_result *result, uint64_t bytes, uint64_t latency_ns)
{
	double latency = (double)(int64_t)latency_ns;

	if (!result->requests++)
		begin_recording(result, latency_ns);
	result->bytes += bytes;
	result->min_ns = MIN(result->min_ns, latency_ns);
	result->max_ns = MAX(result->max_ns, latency_ns);
	result->sum_ns += latency;
	result->sum_of_squares += latency * latency;
	result->histogram[bucket_of(latency_ns)]++;
}

void add_op_result(struct op_result *sum, const struct op_result *part)
{
	if (!part->requests)
		return;
	if (!sum->requests)
		begin_recording(sum, part->min_ns);
	sum->requests += part->requests;
	sum->bytes += part->bytes;
	sum->min_ns = MIN(sum->min_ns, part->min_ns);
	sum->max_ns = MAX(sum->max_ns, part->max_ns);
	sum->sum_ns += part->sum_ns;
	sum->sum_of_squares += part->sum_of_squares;
	for (size_t bucket = bucket_of(part->min_ns); bucket <= bucket_of(part->max_ns); bucket++)
		sum->histogram[bucket] += part->histogram[bucket];
}

static void add_to_moments(struct moments *moments, double value)
{
	moments->min = moments->count++ ? fmin(moments->min, value) : value;
	moments->max = fmax(moments->max, value);
	moments->sum += value;
	moments->sum_of_squares += value * value;
}

/* Like fio, take no sample of a time in which nothing completed. */
__attribute__((noinline)) void sample_speeds(struct result *result, uint64_t now_ns)
{
	const double per_s = (double)NS_PER_S / SAMPLE_NS;

	for (int op = 0; op < SSD_OP_COUNT; op++) {
		const struct op_result *total = &result->ops[op];
		struct speed_samples *speeds = &result->speeds[op];

		if (total->requests == speeds->requests)
			continue;
		add_to_moments(&speeds->iops, (double)(total->requests - speeds->requests) * per_s);
		add_to_moments(&speeds->kib_per_s,
			       (double)(total->bytes - speeds->bytes) * per_s / 1024);
		speeds->requests = total->requests;
		speeds->bytes = total->bytes;
	}
	result->sample_end_ns += roundup(now_ns - result->sample_end_ns, SAMPLE_NS);
}

double standard_deviation(const struct moments *moments)
{
	double count = (double)moments->count;
	double squares = count > 1 ? moments->sum_of_squares - moments->sum * moments->sum / count :
				     0;

	return squares > 0 ? sqrt(squares / (count - 1)) : 0;
}

uint64_t requests_between(const struct op_result *result, uint64_t from_ns, uint64_t to_ns)
{
	uint64_t count = 0;

	if (!result->requests)
		return 0;
	for (size_t bucket = bucket_of(MAX(from_ns, result->min_ns));
	     bucket < MIN(bucket_of(to_ns), bucket_of(result->max_ns) + 1); bucket++)
		count += result->histogram[bucket];
	return count;
}

double mean_ns(const struct op_result *result)
{
	return result->requests ? result->sum_ns / (double)result->requests : 0;
}

double deviation_ns(const struct op_result *result)
{
	return standard_deviation(&(struct moments){ .count = result->requests,
						     .sum = result->sum_ns,
						     .sum_of_squares = result->sum_of_squares });
}

uint64_t percentile_ns(const struct op_result *result, double percent)
{
	double wanted = (double)result->requests * percent / 100;
	uint64_t seen = 0;

	for (size_t bucket = bucket_of(result->min_ns); seen < result->requests; bucket++) {
		seen += result->histogram[bucket];
		if (seen && (double)seen >= wanted)
			return MIN(MAX(bucket_middle_ns(bucket), result->min_ns), result->max_ns);
	}
	return result->max_ns;
}

double per_second(const struct result *result, uint64_t amount)
{
	return result->runtime_ns ? (double)amount * NS_PER_S / (double)result->runtime_ns : 0;
}

void free_results(struct results *results)
{
	for (size_t i = 0; i < results->count; i++) {
		free(results->items[i].name);
		for (int op = 0; op < SSD_OP_COUNT; op++) {
			free_op_result(&results->items[i].ops[op]);
			free_op_result(&results->items[i].submissions[op]);
			free_op_result(&results->items[i].totals[op]);
		}
	}
	free(results->items);
}
