// SPDX-License-Identifier: GPL-2.0-or-later
/* The command line of a throwaway guest. */
#include <string.h>

#include "guest.h"

/* An oops ends the guest, and so the run. The rest shortens the boot. */
#define KERNEL_ARGUMENTS                                                                     \
	"console=ttyS0 quiet loglevel=5 panic=-1 oops=panic mitigations=off no_timer_check " \
	"cryptomgr.notests rodata=off"

/* While the guest waits for the host's files virtual time races ahead, which is no hang. */
#define EXACT_KERNEL_ARGUMENTS                                        \
	" tsc=reliable nowatchdog rcupdate.rcu_cpu_stall_suppress=1 " \
	"sysctl.kernel.hung_task_timeout_secs=0"

static void add_machine(struct words *words, const struct guest *guest)
{
	add_words(words, "-nodefaults", "-no-user-config", "-no-reboot", "-display", "none",
		  "-machine", "q35,sata=off,smbus=off", "-accel", guest->with_kvm ? "kvm" : "tcg");
	/* The newest model on which Linux copies by words: in virtual time each step costs 1 ns. */
	add_words(words, "-cpu", guest->with_kvm ? "host" : "Nehalem");
	if (!guest->real_clock)
		add_words(words, "-icount", "shift=0,sleep=off", "-rtc", "clock=vm");
	add_words(words, "-m");
	add_word(words, "%" PRIu64 "M", guest->memory_bytes >> 20);
	add_words(words, "-smp");
	add_word(words, "%" PRIu64, guest->cpus);
}

/* QEMU adds ".in" and ".out" to the console's path. */
static void add_serial_ports(struct words *words, const struct guest *guest)
{
	add_words(words, "-chardev", "pipe,id=console");
	add_property(words, "path", shared_path(guest, "console"));
	add_words(words, "-serial", "chardev:console");
	if (!guest->command)
		add_words(words, "-chardev", "stdio,id=terminal,signal=off", "-serial",
			  "chardev:terminal");
}

static void add_kernel(struct words *words, const struct guest *guest)
{
	add_words(words, "-kernel");
	add_word(words, "%s/kernel", guest->kernel_folder);
	add_words(words, "-initrd");
	add_word(words, "%s/initramfs.cpio", guest->kernel_folder);
	add_words(words, "-append");
	add_word(words, "%s%s", KERNEL_ARGUMENTS, guest->real_clock ? "" : EXACT_KERNEL_ARGUMENTS);
	for (size_t i = 0; i < guest->kernel_arguments.count; i++) {
		char **line = &words->items[words->count - 1], *before = *line;

		*line = format_text("%s %s", before, guest->kernel_arguments.items[i]);
		free(before);
	}
}

static void add_share(struct words *words, const char *tag, const char *path, bool writable)
{
	add_words(words, "-fsdev", "local,security_model=none,multidevs=remap");
	add_property(words, "id", tag);
	add_property(words, "path", path);
	add_property(words, "readonly", writable ? "off" : "on");
	add_words(words, "-device");
	add_word(words, "virtio-9p-pci,fsdev=%s,mount_tag=%s", tag, tag);
}

static void add_shares(struct words *words, const struct guest *guest)
{
	char tag[32];

	add_share(words, "root", "/", false);
	add_share(words, "exchange", shared_path(guest, "exchange"), true);
	for (size_t i = 0; i < guest->shares.count; i++) {
		snprintf(tag, sizeof(tag), "share%zu", i);
		add_share(words, tag, guest->shares.items[i], true);
	}
}

static void add_store(struct words *words, const struct guest *guest, size_t index)
{
	const struct guest_drive *drive = &guest->drives[index];

	add_words(words, "-blockdev");
	if (guest->no_store) {
		add_word(words, "driver=null-co,node-name=store%zu,read-zeroes=on,size=%" PRIu64,
			 index, drive->profile->settings.size_bytes);
		return;
	}
	add_word(
		words,
		"driver=file,node-name=store%zu,discard=unmap,detect-zeroes=unmap,cache.no-flush=on",
		index);
	add_property(words, "filename", drive->image ?: shared_path(guest, "%zu.img", index));
}

static void add_nvme_drive(struct words *words, const struct guest *guest, size_t index)
{
	add_store(words, guest, index);
	add_words(words, "-device");
	add_word(words, "ssdemu-nvme,id=ssd%zu,drive=store%zu,serial=ssdemu%zu,guest-control=on",
		 index, index, index);
	add_property(words, "model", shared_path(guest, "exchange/%zu.drive", index));
	if (guest->wants_trace)
		add_property(words, "trace", shared_path(guest, "exchange/%zu.trace", index));
}

/* The module keeps its data on this disk. */
static void add_image_disk(struct words *words, const struct guest *guest, size_t index)
{
	add_store(words, guest, index);
	add_words(words, "-device");
	add_word(words, "virtio-blk-pci,drive=store%zu,serial=ssdemu%zu", index, index);
}

struct words qemu_command(const struct guest *guest)
{
	struct words words = {};

	add_words(&words, guest->qemu);
	add_machine(&words, guest);
	add_serial_ports(&words, guest);
	add_kernel(&words, guest);
	add_shares(&words, guest);
	for (size_t i = 0; i < guest->drive_count; i++) {
		if (guest->via_nvme)
			add_nvme_drive(&words, guest, i);
		else if (guest->drives[i].image)
			add_image_disk(&words, guest, i);
	}
	return words;
}
