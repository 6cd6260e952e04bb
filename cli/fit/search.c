// SPDX-License-Identifier: GPL-2.0-or-later
/* Tries one key at a time, and keeps what brings the simulated figures nearer to the measured. */
#include <math.h>
#include <string.h>
#include <unistd.h>

#include "fit.h"

#define ROUNDS 3
#define MOVES_MAX 12
/* Errors well under this count for little. */
#define NOISE 0.005
/* What setting another key must gain, as a sum of relative errors; and what a change must. */
#define NEW_KEY_GAIN 0.02
#define CHANGE_GAIN 0.001
#define REPORT_EFFORT 5

static const struct knob {
	const char *key;
	unsigned int topics;
	const char *values; /* to try, between commas; NULL for a quantity */
	bool moves_others; /* each value is judged with the followers at their best for it */
} knobs[] = {
	{ "seq_read", READS },
	{ "rand_read", READS },
	{ "read_latency", READS },
	{ "page_size", READS | MIXES, "4K,16K,32K,64K", true },
	{ "dies", READS | MIXES, "4,8,12,16,24,32,48,64,128" },
	{ "cores", READS | WRITES, "1,2,3,4,8" },
	{ "read_ahead", READS, "0,128K,512K,2M" },
	{ "channel_rate", READS | WRITES },
	{ "page_read_time", READS },
	{ "read_time", READS },
	{ "decode_time", READS },
	{ "jitter", READS },
	{ "seq_write", WRITES },
	{ "rand_write", WRITES },
	{ "write_latency", WRITES },
	{ "link_rate", READS | WRITES },
	{ "seq_write_after_cache", CACHE },
	{ "power_loss_protection", SYNCS, "yes" },
	{ "sync_latency", SYNCS },
	{ "fua_batch", SYNCS, "1,2,4" },
	{ "clean_flush_time", SYNCS },
	{ "suspend_limit", MIXES, "0,1,2,4,16,1000" },
	{ "program_pages", MIXES | SYNCS, "1,2,3" },
	{ "suspend_time", MIXES },
	{ "slc_program_time", MIXES | SYNCS | WRITES },
	{ "trim_scan_rate", TRIMS },
	{ "steady_write", STEADY },
};

static const struct knob followers[] = { { "page_read_time", READS },
					 { "channel_rate", READS },
					 { "page_read_time", READS } };

/* How far @candidate's figures are from the measured ones. Tails are the noisiest, and count least. */
static double misfit(struct fit *fit, const struct ssd_profile *candidate, unsigned int topics,
		     double effort)
{
	const struct ssd_profile *whole = finished(candidate);
	double sum = 0;

	if (!whole)
		return INFINITY;
	for (struct load *load = fit->loads; load < fit->loads + fit->load_count; load++) {
		if (!(load->topic & topics))
			continue;
		simulate_load(load, whole, fit->host_time_ns, effort);
		for (size_t i = 0; i < load->figure_count; i++) {
			enum measure measure = load->figures[i];
			double ratio = fmax(load->simulated[measure] / load->measured[measure],
					    1e-3);

			sum += hypot(log(ratio), NOISE) * (measure == READ_TAIL ? 0.5 : 1);
		}
	}
	return sum;
}

struct turn {
	struct fit *fit;
	const struct knob *knob;
	struct ssd_profile best;
	double least;
};

static bool improves(struct turn *turn, const struct ssd_profile *candidate)
{
	double error = misfit(turn->fit, candidate, turn->knob->topics, 1);

	if (error > turn->least - CHANGE_GAIN)
		return false;
	turn->best = *candidate;
	turn->least = error;
	return true;
}

static void turn_knob(struct fit *fit, struct ssd_profile *profile, const struct knob *knob);

static void try_values(struct turn *turn)
{
	char *list = format_text("%s", turn->knob->values), *rest = list;

	for (const char *value; (value = strsep(&rest, ","));) {
		struct ssd_profile candidate = turn->best;

		if (!set_text(&candidate, turn->knob->key, value, SSD_FITTED, "fio") ||
		    !finished(&candidate))
			continue;
		for (size_t i = 0; turn->knob->moves_others && i < ARRAY_SIZE(followers); i++)
			turn_knob(turn->fit, &candidate, &followers[i]);
		improves(turn, &candidate);
	}
	free(list);
}

/* Returns whether it moved at all. */
static bool move_while_better(struct turn *turn, double factor)
{
	const char *key = turn->knob->key;
	int moves = 0;

	for (; moves < MOVES_MAX; moves++) {
		struct ssd_profile candidate = turn->best;

		if (!set_fitted(&candidate, key, value_of(finished(&candidate), key) * factor) ||
		    !improves(turn, &candidate))
			break;
	}
	return moves;
}

/* A rating that was measured starts near its place. */
static void try_steps(struct turn *turn)
{
	static const double wide[] = { 1.4, 1.12 }, near[] = { 1.05, 1.012 };
	const double *steps = is_set(&turn->best, turn->knob->key) ? near : wide;

	for (size_t i = 0; i < ARRAY_SIZE(wide); i++)
		if (!move_while_better(turn, steps[i]))
			move_while_better(turn, 1 / steps[i]);
}

static void turn_knob(struct fit *fit, struct ssd_profile *profile, const struct knob *knob)
{
	struct turn turn = { fit, knob, *profile };
	double wanted;

	if (is_fixed(fit, knob->key))
		return;
	turn.least = misfit(fit, profile, knob->topics, 1);
	wanted = turn.least - (is_set(profile, knob->key) ? 0 : NEW_KEY_GAIN);
	if (wanted <= 0)
		return;
	if (knob->values)
		try_values(&turn);
	else
		try_steps(&turn);
	if (turn.least < wanted)
		*profile = turn.best;
}

void search_profile(struct fit *fit)
{
	bool on_terminal = isatty(STDERR_FILENO);

	for (int round = 1; round <= ROUNDS; round++) {
		for (size_t i = 0; i < ARRAY_SIZE(knobs); i++) {
			if (on_terminal)
				fprintf(stderr, "\r\033[Kround %d of %d: %s", round, ROUNDS,
					knobs[i].key);
			turn_knob(fit, &fit->profile, &knobs[i]);
		}
	}
	misfit(fit, &fit->profile, ALL_TOPICS, REPORT_EFFORT);
	if (on_terminal)
		fputs("\r\033[K", stderr);
}
