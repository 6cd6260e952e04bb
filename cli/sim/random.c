// SPDX-License-Identifier: GPL-2.0-or-later
#include "random.h"

#include <math.h>

#define SHUFFLE_ROUNDS 3

const struct split *pick_split(const struct splits *splits, uint64_t *state)
{
	double percent = random_fraction(state) * 100;
	size_t i = 0;

	for (; i + 1 < splits->count && percent > splits->items[i].percent; i++)
		percent -= splits->items[i].percent;
	return &splits->items[i];
}

void picker_init(struct block_picker *picker, const struct job *job, uint64_t blocks,
		 uint64_t block_bytes, bool each_once, uint64_t *state)
{
	*picker =
		(struct block_picker){ job, blocks, block_bytes, each_once, random_bits(state), 0 };
}

/*
 * A permutation of the blocks that needs no table: it mixes reversibly within the
 * next power of two, and again for as long as the result is out of range.
 */
static uint64_t shuffled(const struct block_picker *picker, uint64_t block)
{
	unsigned int bits = 64 - __builtin_clzll(picker->blocks);
	uint64_t mask = (UINT64_C(1) << bits) - 1;

	do {
		for (int round = 0; round < SHUFFLE_ROUNDS; round++) {
			block = (block + (picker->key >> 11 * round)) *
					UINT64_C(0xd6e8feb86659fd93) &
				mask;
			block ^= block >> (bits + 1) / 2;
		}
	} while (block >= picker->blocks);
	return block;
}

/* The area under x^-theta from 1 to @x, and its inverse. */
static double zipf_area(double x, double theta)
{
	return theta == 1 ? log(x) : expm1((1 - theta) * log(x)) / (1 - theta);
}

static double zipf_area_inverse(double area, double theta)
{
	return exp(theta == 1 ? area : log1p(fmax((1 - theta) * area, -1)) / (1 - theta));
}

/* Rank k has the weight k^-theta. By rejection-inversion, which needs no sum over all ranks. */
static uint64_t zipf_rank(uint64_t ranks, double theta, uint64_t *state)
{
	double low = zipf_area(1.5, theta) - 1, high = zipf_area((double)ranks + 0.5, theta);

	for (;;) {
		double area = low + random_fraction(state) * (high - low);
		double rank = fmin(fmax(round(zipf_area_inverse(area, theta)), 1), (double)ranks);

		if (area >= zipf_area(rank + 0.5, theta) - pow(rank, -theta))
			return (uint64_t)rank - 1;
	}
}

static uint64_t pareto_rank(uint64_t ranks, double h, uint64_t *state)
{
	return (uint64_t)((double)(ranks - 1) * pow(random_fraction(state), log(h) / log(1 - h)));
}

static uint64_t normal_rank(uint64_t ranks, double deviation_percent, uint64_t *state)
{
	double radius = sqrt(-2 * log(random_fraction(state)));
	double place = 0.5 +
		       radius * cos(2 * M_PI * random_fraction(state)) * deviation_percent / 100;

	return (uint64_t)((place - floor(place)) * (double)(ranks - 1));
}

static uint64_t zoned_block(const struct block_picker *picker, const struct splits *zones,
			    uint64_t *state)
{
	const struct split *chosen = pick_split(zones, state);
	uint64_t whole_bytes = picker->blocks * picker->block_bytes, first = 0, blocks = 0;

	for (const struct split *zone = zones->items; zone <= chosen; zone++) {
		first = MIN(first + blocks, picker->blocks - 1);
		blocks = extent_bytes(zone->size, whole_bytes) / picker->block_bytes;
	}
	return first + random_below(state, MIN(blocks, picker->blocks - first));
}

uint64_t pick_block(struct block_picker *picker, enum ssd_op op, uint64_t *state)
{
	double parameter = picker->job->distribution_parameter;

	/* Like fio, scatter the ranks: the popular blocks are not neighbours. */
	switch (picker->job->distribution) {
	case ZIPF:
		return shuffled(picker, zipf_rank(picker->blocks, parameter, state));
	case PARETO:
		return shuffled(picker, pareto_rank(picker->blocks, parameter, state));
	case NORMAL:
		return shuffled(picker, normal_rank(picker->blocks, parameter, state));
	case ZONED:
		if (picker->job->zones[op].count)
			return zoned_block(picker, &picker->job->zones[op], state);
		break;
	case UNIFORM:
		break;
	}
	if (!picker->each_once)
		return random_below(state, picker->blocks);
	if (picker->picked == picker->blocks) {
		picker->picked = 0;
		picker->key = random_bits(state);
	}
	return shuffled(picker, picker->picked++);
}
