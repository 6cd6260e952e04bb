// SPDX-License-Identifier: GPL-2.0-or-later
#include "steady_state.h"

#include <math.h>

static uint64_t window_seconds(const struct steadystate *criterion)
{
	return criterion->duration_ns / NS_PER_S;
}

void start_watch(struct steady_watch *watch, const struct job *job, const struct result *result,
		 uint64_t from_ns)
{
	const struct steadystate *criterion = &job->steadystate;

	if (criterion->wanted && window_seconds(criterion))
		*watch = (struct steady_watch){ criterion, result, from_ns + criterion->ramp_ns,
						.amounts = allocate(window_seconds(criterion),
								    sizeof(double)) };
}

static void take_amount(struct steady_watch *watch)
{
	uint64_t total = 0;

	for (int op = 0; op < DIRECTIONS; op++)
		total += watch->criterion->of_bytes ? watch->result->ops[op].bytes :
						      watch->result->ops[op].requests;
	watch->amounts[watch->looks++ % window_seconds(watch->criterion)] =
		(double)(total - watch->total);
	watch->total = total;
	watch->due_ns += NS_PER_S;
}

bool has_settled(struct steady_watch *watch)
{
	const struct steadystate *criterion = watch->criterion;
	uint64_t seconds = window_seconds(criterion);
	double mean = 0, deviation = 0, moment = 0, spread = 0;

	take_amount(watch);
	/* The first look covers the ramp. */
	if (watch->looks <= seconds)
		return false;
	for (uint64_t i = 0; i < seconds; i++)
		mean += watch->amounts[i] / (double)seconds;
	for (uint64_t i = 0; i < seconds; i++) {
		double amount = watch->amounts[(watch->looks + i) % seconds];
		double from_middle = (double)i - (double)(seconds - 1) / 2;

		deviation = fmax(deviation, fabs(amount - mean));
		moment += from_middle * amount;
		spread += from_middle * from_middle;
	}
	return (criterion->by_slope ? fabs(moment / spread) : deviation) <
	       criterion->limit * (criterion->relative ? mean : 1);
}

void end_watch(struct steady_watch *watch)
{
	free(watch->amounts);
	*watch = (struct steady_watch){};
}
