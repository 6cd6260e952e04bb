// SPDX-License-Identifier: GPL-2.0-or-later
#include "csv.h"

void write_log_header(FILE *stream)
{
	fputs("time_s,read_iops,write_iops,read_bytes_per_s,write_bytes_per_s,"
	      "read_lat_mean_us,read_lat_max_us,temperature_c,write_lat_mean_us,write_lat_max_us,"
	      "cache_used_bytes,trim_backlog_s,throttle_stage,write_amplification,throttled_s\n",
	      stream);
}

static void write_latencies(FILE *stream, const struct ssd_tally *op)
{
	fprintf(stream, "%.2f,%.2f,",
		(double)op->latency_sum_ns / (double)MAX(op->requests, 1) / NS_PER_US,
		(double)op->latency_max_ns / NS_PER_US);
}

void write_log_row(FILE *stream, const struct interval *interval)
{
	const struct ssd_tally *read = &interval->ops[SSD_OP_READ];
	const struct ssd_tally *write = &interval->ops[SSD_OP_WRITE];
	const struct ssd_status *status = &interval->status;
	double length_s = (double)(interval->end_ns - interval->start_ns) / NS_PER_S;

	fprintf(stream, "%.12g,%.0f,%.0f,%.0f,%.0f,", (double)interval->end_ns / NS_PER_S,
		(double)read->requests / length_s, (double)write->requests / length_s,
		(double)read->bytes / length_s, (double)write->bytes / length_s);
	write_latencies(stream, read);
	fprintf(stream, "%.1f,", (double)status->temperature_mc / SSD_MILLI);
	write_latencies(stream, write);
	fprintf(stream, "%" PRIu64 ",%.3f,%u,%.3f,%.3f\n", status->cache_used_bytes,
		(double)status->trim_backlog_ns / NS_PER_S, status->throttle_stage,
		(double)status->write_amplification / SSD_MILLI,
		(double)status->counters.throttled_ns / NS_PER_S);
}

void write_trace_header(FILE *stream)
{
	char line[SSD_LINE_MAX];

	ssd_format_trace_header(line);
	fprintf(stream, "%s\n", line);
}

void write_trace_row(FILE *stream, const struct ssd_command *command)
{
	char line[SSD_LINE_MAX];

	ssd_format_trace_row(command, 0, line);
	fprintf(stream, "%s\n", line);
}
