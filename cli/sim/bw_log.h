/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A thread's bandwidth over time, as fio's write_bw_log writes it. */
#ifndef CLI_SIM_BW_LOG_H
#define CLI_SIM_BW_LOG_H

#include "job.h"

struct bw_log {
	FILE *stream; /* NULL if there is no log */
	char *path;
	uint64_t window_ns, window_start_ns;
	uint64_t bytes[DIRECTIONS];
};

/* fio numbers its threads from 1. */
void open_bw_log(struct bw_log *log, const char *folder, const struct job *job, size_t number);
/* @elapsed_ns is the time since the thread's start, or the end of its ramp. */
void log_request(struct bw_log *log, enum ssd_op op, uint64_t bytes, uint64_t elapsed_ns);
void close_bw_log(struct bw_log *log);

#endif
