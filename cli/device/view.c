// SPDX-License-Identifier: GPL-2.0-or-later
/* A reading as people see it, with the reason why the drive is slow. */
#include "reading.h"

#define CLEAR_SCREEN "\033[H\033[J"
/* Less of the latency than this is not worth blaming on a cause. */
#define NOTABLE_SHARE 0.2

static const char *const reasons[SSD_WAIT_COUNT] = {
	[SSD_WAIT_CONTROLLER] = "the controller is at its limit of commands",
	[SSD_WAIT_LINK] = "the link is full",
	[SSD_WAIT_READS] = "reads queue for the same dies",
	[SSD_WAIT_PROGRAM] = "reads wait behind programs and erases",
	[SSD_WAIT_MAPPING] = "the mapping has to be read from flash",
	[SSD_WAIT_BUFFER] = "writes come as fast as the flash takes them",
	[SSD_WAIT_CACHE_FULL] = "the SLC cache is full",
	[SSD_WAIT_COLLECTION] = "garbage collection holds writes back",
	[SSD_WAIT_FLUSH] = "flushes wait for the flash",
	[SSD_WAIT_TRIM] = "the drive is cleaning up after TRIM",
	[SSD_WAIT_THROTTLE] = "the drive is hot, and throttled",
	[SSD_WAIT_WAKE] = "the drive has to wake up",
	[SSD_WAIT_FAULT] = "an injected freeze",
};

static void print_verdict(const struct reading *reading)
{
	const struct ssd_second *second = &reading->meter.last;
	enum ssd_wait worst = 0;
	double latency_ns = 0, share;

	for (int op = 0; op < SSD_OP_COUNT; op++)
		latency_ns += (double)second->ops[op].latency_sum_ns;
	for (enum ssd_wait cause = 0; cause < SSD_WAIT_COUNT; cause++)
		if (second->wait_ns[cause] > second->wait_ns[worst])
			worst = cause;
	share = (double)second->wait_ns[worst] / MAX(latency_ns, 1);

	if (reading->status.stalled_by < SSD_WAIT_COUNT)
		printf("stalled: %s", reasons[reading->status.stalled_by]);
	else if (share >= NOTABLE_SHARE)
		printf("slow: %s (%.0f%% of the latency)", reasons[worst], MIN(share, 1) * 100);
	else if (reading->status.throttle_stage)
		printf("slow: %s", reasons[SSD_WAIT_THROTTLE]);
	else
		fputs(latency_ns ? "at full speed" : "idle", stdout);
	printf("%s%s\n", *reading->faults ? "; faults: " : "", reading->faults);
}

static double mean_us(const struct ssd_tally *tally)
{
	return (double)tally->latency_sum_ns / (double)MAX(tally->requests, 1) / NS_PER_US;
}

static void print_screen(const struct reading *reading, uint64_t elapsed_s)
{
	const struct ssd_status *status = &reading->status;

	printf(CLEAR_SCREEN "%s, %" PRIu64 " s\n\n%-6s %9s %9s %12s %12s\n", reading->name,
	       elapsed_s, "", "IOPS", "MB/s", "mean us", "max us");
	for (int op = 0; op < SSD_OP_COUNT; op++) {
		const struct ssd_tally *tally = &reading->meter.last.ops[op];

		printf("%-6s %9" PRIu64 " %9.1f %12.1f %12.1f\n", ssd_op_names[op], tally->requests,
		       (double)tally->bytes / 1e6, mean_us(tally),
		       (double)tally->latency_max_ns / NS_PER_US);
	}
	printf("\nSLC cache            %.1f of %.1f GB\n", (double)status->cache_used_bytes / 1e9,
	       (double)status->cache_size_bytes / 1e9);
	printf("TRIM backlog         %.2f s\n", (double)status->trim_backlog_ns / NS_PER_S);
	printf("write amplification  %.2f\n", (double)status->write_amplification / SSD_MILLI);
	printf("temperature          %.1f C, throttle stage %u\n",
	       (double)status->temperature_mc / SSD_MILLI, status->throttle_stage);
	printf("late completions     %" PRIu64 "\n\n", reading->meter.late_completions);
}

static void print_line(const struct reading *reading, uint64_t elapsed_s)
{
	const struct ssd_status *status = &reading->status;

	printf("%4" PRIu64 " s", elapsed_s);
	for (int op = SSD_OP_READ; op <= SSD_OP_WRITE; op++) {
		const struct ssd_tally *tally = &reading->meter.last.ops[op];

		printf("  %s %" PRIu64 " IOPS %.0f MB/s %.0f us", ssd_op_names[op], tally->requests,
		       (double)tally->bytes / 1e6, mean_us(tally));
	}
	printf("  cache %.1f GB  TRIM %.1f s  %.0f C  ", (double)status->cache_used_bytes / 1e9,
	       (double)status->trim_backlog_ns / NS_PER_S,
	       (double)status->temperature_mc / SSD_MILLI);
}

void show_reading(const struct reading *reading, uint64_t elapsed_s, bool on_terminal)
{
	(on_terminal ? print_screen : print_line)(reading, elapsed_s);
	print_verdict(reading);
	fflush(stdout);
}
