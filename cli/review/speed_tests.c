// SPDX-License-Identifier: GPL-2.0-or-later
/* The tests that give one speed for each of a few loads. */
#include "bench.h"

#define TEST_S 40
#define DEPTH_MAX 32
#define RANDOM_THREADS 4

static struct load sequential_load(const char *rw, unsigned int depth)
{
	return (struct load){
		rw, 128 * KIB, depth, 1, .span_bytes = REVIEW_SPAN_BYTES, .seconds = TEST_S
	};
}

static struct load random_load(const char *rw, unsigned int depth)
{
	return (struct load){ rw,
			      4 * KIB,
			      depth,
			      RANDOM_THREADS,
			      .span_bytes = REVIEW_SPAN_BYTES,
			      .seconds = TEST_S };
}

static double bytes_per_s(struct bench *bench, struct load load)
{
	return measure_load(bench, load) * load.block_bytes;
}

static void sweep_depth(struct bench *bench, const char *curve, struct load load,
			double (*measure)(struct bench *, struct load))
{
	for (load.depth = 1; load.depth <= DEPTH_MAX; load.depth *= 2) {
		double speed = measure(bench, load);
		char name[64];

		put_point(bench, curve, load.depth, speed);
		snprintf(name, sizeof(name), "%s_depth_%u", curve, load.depth);
		put_figure(bench, name, speed);
	}
}

void test_sequential(struct bench *bench)
{
	sweep_depth(bench, "seq_read", sequential_load("read", 1), bytes_per_s);
	sweep_depth(bench, "seq_write", sequential_load("write", 1), bytes_per_s);
}

void test_random(struct bench *bench)
{
	sweep_depth(bench, "rand_read", random_load("randread", 1), measure_load);
	sweep_depth(bench, "rand_write", random_load("randwrite", 1), measure_load);
}

/* The steps of this sweep and the next follow each other with no rest, so a cache runs out. */
static void sweep_block_size(struct bench *bench, const char *curve, struct load load)
{
	open_drive_on(bench, bench->review->scale, load.span_bytes);
	for (uint64_t bytes = bench->profile->settings.sector_bytes; bytes <= 256 << 10;
	     bytes *= 2) {
		load.block_bytes = (double)bytes;
		put_point(bench, curve, load.block_bytes, run_load(bench, load) * load.block_bytes);
	}
	close_drive_on(bench);
}

void test_block_size(struct bench *bench)
{
	sweep_block_size(bench, "block_read", random_load("randread", 4));
	sweep_block_size(bench, "block_write", random_load("randwrite", 4));
}

static void sweep_mix(struct bench *bench, const char *curve, struct load load)
{
	double sum = 0, count = 0;

	open_drive_on(bench, bench->review->scale, load.span_bytes);
	for (load.read_percent = 0; load.read_percent <= 100; load.read_percent += 20) {
		double speed = run_load(bench, load) * load.block_bytes;

		put_point(bench, curve, load.read_percent, speed);
		sum += speed;
		count++;
	}
	put_figure(bench, curve, sum / count);
	close_drive_on(bench);
}

void test_mixed(struct bench *bench)
{
	struct load sequential = sequential_load("rw", 2);

	sequential.threads = 2;
	sweep_mix(bench, "mixed_seq", sequential);
	sweep_mix(bench, "mixed_rand", random_load("randrw", RANDOM_THREADS));
	sweep_mix(bench, "mixed_rand_deep", random_load("randrw", DEPTH_MAX));
}

/* One pass over 1 GiB at full scale, which is too short for a cache to run out. */
static void put_burst(struct bench *bench, const char *figure, struct load load, bool in_bytes)
{
	load.span_bytes = GIB;
	load.total_bytes = load.depth > 1 ? GIB : GIB / 8;
	load.seconds = 0;
	open_drive_on(bench, 1, load.span_bytes);
	put_figure(bench, figure, run_load(bench, load) * (in_bytes ? load.block_bytes : 1));
	close_drive_on(bench);
}

void test_burst(struct bench *bench)
{
	struct load read = random_load("randread", DEPTH_MAX),
		    write = random_load("randwrite", DEPTH_MAX);

	read.threads = write.threads = 1;
	put_burst(bench, "burst_seq_read", sequential_load("read", DEPTH_MAX), true);
	put_burst(bench, "burst_seq_write", sequential_load("write", DEPTH_MAX), true);
	put_burst(bench, "burst_rand_read_depth_32", read, false);
	put_burst(bench, "burst_rand_write_depth_32", write, false);
	put_burst(bench, "burst_rand_read_depth_1", random_load("randread", 1), false);
	put_burst(bench, "burst_rand_write_depth_1", random_load("randwrite", 1), false);
}

static double synced_iops(struct bench *bench, unsigned int writers)
{
	struct load load = { "randwrite",	4 * KIB,      writers,		writers,
			     .span_bytes = GIB, .seconds = 2, .more = "fsync=1" };
	double iops;

	open_drive_on(bench, 1, load.span_bytes);
	iops = run_load(bench, load);
	close_drive_on(bench);
	return iops;
}

void test_sync(struct bench *bench)
{
	put_figure(bench, "synced_writes", synced_iops(bench, 1));
	for (unsigned int writers = 1; writers <= DEPTH_MAX; writers *= 2)
		put_point(bench, "synced_writes", writers, synced_iops(bench, writers));
}

/* Under a datasheet's conditions: a short run, on as deep a queue as it takes. */
void test_ratings(struct bench *bench)
{
	const struct ssd_settings *settings = &bench->profile->settings;
	uint64_t in_flight = MAX(settings->rand_read_iops * settings->read_latency_ns,
				 settings->rand_write_iops * settings->write_latency_ns) /
			     NS_PER_S;
	unsigned int depth = MIN(settings->queue_depth, roundup(4 * in_flight + 1, 256));
	struct load read = random_load("randread", depth), write = random_load("randwrite", depth);

	read.threads = write.threads = 16;
	put_burst(bench, "rated_seq_read", sequential_load("read", DEPTH_MAX), true);
	put_burst(bench, "rated_seq_write", sequential_load("write", DEPTH_MAX), true);
	put_burst(bench, "rated_rand_read", read, false);
	put_burst(bench, "rated_rand_write", write, false);
	put_burst(bench, "rated_rand_read_depth_1", random_load("randread", 1), false);
	put_burst(bench, "rated_rand_write_depth_1", random_load("randwrite", 1), false);
}
