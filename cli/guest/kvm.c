// SPDX-License-Identifier: GPL-2.0-or-later
/*
 * /dev/kvm may open and still not run a guest. In some nested set-ups it interprets
 * the guest's instructions: a BIOS crawls to its end, and the first floating-point
 * instruction stops the machine. So the probe tries both speed and floating point.
 */
#include "kvm.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "common/child.h"
#include "common/words.h"

#define ROM_BYTES 65536
#define RESET_VECTOR 0xfff0
#define LIMIT_S 5
#define POLL_US 10000

static const char program[] = "\xdb\xe3" /* fninit */
			      "\xd9\xee" /* fldz */
			      "\x66\xb9\x00\x00\x00\x04" /* mov $1 << 26, %ecx */
			      "\x67\xe2\xfd" /* loopl . */
			      "\xb0\x01\xe6\x92" /* reset, through port 0x92 */
			      "\xf4"; /* hlt */
static const char jump_to_program[] = "\xe9\x0d\x00";

static int make_memory_file(const void *data, size_t size)
{
	int file = memfd_create("kvm-probe", 0);

	if (file < 0 || write(file, data, size) != (ssize_t)size)
		fail("cannot make a file in memory: %s", strerror(errno));
	return file;
}

static int make_rom(void)
{
	static char rom[ROM_BYTES];

	memcpy(rom, program, sizeof(program));
	memcpy(rom + RESET_VECTOR, jump_to_program, sizeof(jump_to_program));
	return make_memory_file(rom, sizeof(rom));
}

/* QEMU does not exit when KVM gives up; it only says so. */
static bool kvm_gave_up(int log)
{
	char text[4096] = "";

	return pread(log, text, sizeof(text) - 1, 0) > 0 && strstr(text, "KVM internal error");
}

static bool ends_well(pid_t qemu, int log)
{
	double deadline_s = wall_time_s() + LIMIT_S;
	int status;

	for (; wall_time_s() < deadline_s && !kvm_gave_up(log); usleep(POLL_US))
		if (waitpid(qemu, &status, WNOHANG) == qemu)
			return !status;
	kill_child(qemu);
	return false;
}

bool kvm_works(const char *qemu)
{
	int rom = make_rom(), log = make_memory_file("", 0);
	char *log_path = format_text("/proc/self/fd/%d", log);
	struct words command = {};
	bool works;

	add_words(&command, qemu, "-nodefaults", "-no-user-config", "-no-reboot", "-display",
		  "none", "-machine", "q35", "-accel", "kvm", "-cpu", "max", "-bios");
	add_word(&command, "/proc/self/fd/%d", rom);
	works = ends_well(start_child(command.items, log_path), log);
	free_words(&command);
	free(log_path);
	close(log);
	close(rom);
	return works;
}
