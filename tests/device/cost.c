// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A benchmark: QEMU's CPU time for each 4 KiB read, beside that of stock -device
 * nvme. The clock is real and the machine's CPU is halted, so that no guest is
 * emulated. What ringing a doorbell through qtest costs is measured and taken off.
 */
#include <time.h>
#include <unistd.h>

#include "images.h"

#define STARTS 7
#define TURNS 9
#define SAMPLES (STARTS * TURNS)
#define PAGES 4096
#define OWN_DEVICE "ssdemu-nvme," SMALL_EVO

static double cpu_time_us(struct nvme *nvme)
{
	struct timespec time;
	clockid_t clock;

	assert_int_equal(clock_getcpuclockid(nvme->machine.pid, &clock), 0);
	assert_int_equal(clock_gettime(clock, &time), 0);
	return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* With depth 0 it sends the same messages, to a register that does nothing. */
static double run_batches(struct nvme *nvme, int batches, int depth)
{
	double start_us = cpu_time_us(nvme);

	for (int batch = 0; batch < batches; batch++) {
		for (int i = 0; i < depth; i++)
			enqueue(nvme, IO, page_command(READ, random() % PAGES));
		if (depth)
			ring(nvme, IO);
		else
			read_register(nvme, CSTS);
		for (int left = depth; left;) {
			int status = peek_completion(nvme, IO);

			assert_true(status <= SUCCESS);
			left -= status == SUCCESS;
			if (status == NO_ANSWER)
				usleep(20);
		}
		if (depth)
			release_completions(nvme, IO);
		else
			read_register(nvme, CSTS);
	}
	return cpu_time_us(nvme) - start_us;
}

static void start(struct nvme *nvme, const char *device, const char *store)
{
	start_machine(&nvme->machine,
		      "-accel tcg -bios halt -blockdev node-name=store,%s "
		      "-device %s,addr=%d,serial=1,drive=store",
		      store, device, SLOT);
	enable_controller(nvme);
}

static double cost_us(struct nvme *nvme, int depth)
{
	int batches = depth == 1 ? 300 : 60;
	double total_us = run_batches(nvme, batches, depth) - run_batches(nvme, batches, 0);

	return total_us / batches / depth;
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double values[SAMPLES])
{
	qsort(values, SAMPLES, sizeof(*values), compare_numbers);
	return values[SAMPLES / 2];
}

/* The host's pace drifts, so both machines are up and take short turns. */
static void compare_devices(const char *name, const char *store, int depth)
{
	double stock_us[SAMPLES], own_us[SAMPLES], ratios[SAMPLES];

	for (int first = 0; first < SAMPLES; first += TURNS) {
		struct nvme stock = {}, own = {};

		start(&stock, "nvme", store);
		start(&own, OWN_DEVICE, store);
		cost_us(&stock, depth);
		cost_us(&own, depth);
		for (int i = first; i < first + TURNS; i++) {
			stock_us[i] = cost_us(&stock, depth);
			own_us[i] = cost_us(&own, depth);
			ratios[i] = own_us[i] / stock_us[i];
		}
		quit_machine(&stock.machine);
		quit_machine(&own.machine);
	}
	printf("%-10s %5d %9.2f %14.2f %6.2f\n", name, depth, median(stock_us), median(own_us),
	       median(ratios));
}

static void report_idle(const char *name, const char *device)
{
	struct nvme nvme = {};
	double start_us;

	start(&nvme, device, NULL_STORE);
	run_batches(&nvme, 100, 1);
	start_us = cpu_time_us(&nvme);
	sleep(2);
	printf("%s, idle: %.3f%% of a CPU\n", name, (cpu_time_us(&nvme) - start_us) / 2e4);
	quit_machine(&nvme.machine);
}

int main(void)
{
	assert_int_equal(enter_scratch_folder(NULL), 0);
	shell("head -c 64K /dev/zero | tr '\\0' '\\364' >halt && "
	      "head -c 16M /dev/urandom >image && truncate -s 1G image");
	printf("%-10s %5s %9s %14s %6s\n", "image", "depth", "nvme_us", "ssdemu-nvme_us", "ratio");
	for (int depth = 1; depth <= 32; depth *= 32) {
		compare_devices("raw file", FILE_STORE ",locking=off", depth);
		compare_devices("null-co", NULL_STORE, depth);
	}
	report_idle("nvme", "nvme");
	report_idle("ssdemu-nvme", OWN_DEVICE);
	return leave_scratch_folder(NULL);
}
