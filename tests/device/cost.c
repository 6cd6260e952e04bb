// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * A benchmark: QEMU's CPU time for each 4 KiB read, beside that of stock -device
 * nvme. The clock is real and the machine's CPU is halted, so that no guest is
 * emulated. What ringing a doorbell through qtest costs is measured and taken off.
 */
#include <time.h>
#include <unistd.h>

#include "images.h"

#define ROUNDS 5
#define PAGES 4096

static struct nvme nvme;

static double cpu_time_us(void)
{
	struct timespec time;
	clockid_t clock;

	assert_int_equal(clock_getcpuclockid(nvme.machine.pid, &clock), 0);
	assert_int_equal(clock_gettime(clock, &time), 0);
	return (double)time.tv_sec * 1e6 + (double)time.tv_nsec / 1e3;
}

/* With depth 0 it sends the same messages, to a register that does nothing. */
static double run_batches(int batches, int depth)
{
	double start_us = cpu_time_us();

	for (int batch = 0; batch < batches; batch++) {
		for (int i = 0; i < depth; i++)
			enqueue(&nvme, IO, page_command(READ, random() % PAGES));
		if (depth)
			ring(&nvme, IO);
		else
			read_register(&nvme, CSTS);
		for (int left = depth; left;) {
			int status = peek_completion(&nvme, IO);

			assert_true(status <= SUCCESS);
			left -= status == SUCCESS;
			if (status == NO_ANSWER)
				usleep(20);
		}
		if (depth)
			release_completions(&nvme, IO);
		else
			read_register(&nvme, CSTS);
	}
	return cpu_time_us() - start_us;
}

static void start(const char *device, const char *store)
{
	start_machine(&nvme.machine,
		      "-accel tcg -bios halt -blockdev node-name=store,%s "
		      "-device %s,addr=%d,serial=1,drive=store",
		      store, device, SLOT);
	enable_controller(&nvme);
}

static double cost_us(const char *device, const char *store, int depth)
{
	int batches = depth == 1 ? 4000 : 600;
	double total_us;

	start(device, store);
	run_batches(batches / 10, depth);
	total_us = run_batches(batches, depth) - run_batches(batches, 0);
	quit_machine(&nvme.machine);
	return total_us / batches / depth;
}

static int compare_numbers(const void *a, const void *b)
{
	return (*(const double *)a > *(const double *)b) -
	       (*(const double *)a < *(const double *)b);
}

static double median(double values[ROUNDS])
{
	qsort(values, ROUNDS, sizeof(*values), compare_numbers);
	return values[ROUNDS / 2];
}

static void compare_devices(const char *name, const char *store, int depth)
{
	double stock_us[ROUNDS], own_us[ROUNDS];

	for (int round = 0; round < ROUNDS; round++) {
		stock_us[round] = cost_us("nvme", store, depth);
		own_us[round] = cost_us("ssdemu-nvme," SMALL_EVO, store, depth);
	}
	printf("%-10s %5d %9.2f %14.2f %6.2f\n", name, depth, median(stock_us), median(own_us),
	       median(own_us) / median(stock_us));
}

static void report_idle(const char *name, const char *device)
{
	double start_us;

	start(device, NULL_STORE);
	run_batches(100, 1);
	start_us = cpu_time_us();
	sleep(2);
	printf("%s, idle: %.3f%% of a CPU\n", name, (cpu_time_us() - start_us) / 2e4);
	quit_machine(&nvme.machine);
}

int main(void)
{
	assert_int_equal(enter_scratch_folder(NULL), 0);
	shell("head -c 64K /dev/zero | tr '\\0' '\\364' >halt && "
	      "head -c 16M /dev/urandom >image && truncate -s 1G image");
	printf("%-10s %5s %9s %14s %6s\n", "image", "depth", "nvme_us", "ssdemu-nvme_us", "ratio");
	for (int depth = 1; depth <= 32; depth *= 32) {
		compare_devices("raw file", FILE_STORE, depth);
		compare_devices("null-co", NULL_STORE, depth);
	}
	report_idle("nvme", "nvme");
	report_idle("ssdemu-nvme", "ssdemu-nvme," SMALL_EVO);
	return leave_scratch_folder(NULL);
}
