#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The module on each kernel of $SSDEMU_KERNELS, or in `make test` on the first.
# bats file_tags=long
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

# Filling the guest's memory can take minutes, since reclaim is slow on an emulated CPU.
setup_file() {
	for kernel in $matrix_kernels; do
		boot "$kernel" module.sh --kernel "$kernel" --clock real --cpus 2 --memory 512M --timeout 1500 \
			samsung-960-evo-500gb
	done
}

all_passed() {
	for kernel in $matrix_kernels; do
		echo "kernel $kernel:"
		passed "$kernel" "$1"
	done
}

@test "modprobe makes drives by name, with overrides" {
	all_passed by_name
}

@test "the module refuses a bad profile with its file, line and cause, and leaves nothing" {
	all_passed refusals
}

@test "plain echo makes a drive, and what cannot change answers EBUSY" {
	all_passed configfs
}

@test "create, status, set and destroy work on several drives" {
	all_passed tool
}

@test "a disk has the queues and limits that Linux gives the real drive" {
	all_passed limits
}

@test "one discard carries several ranges" {
	all_passed many_ranges
}

@test "Write Zeroes is a write to the drive, unless it may deallocate" {
	all_passed write_zeroes
}

@test "the state of a drive that is not in use can be saved, and restored" {
	all_passed saved_state
}

@test "a drive can be partitioned" {
	all_passed partitions
}

@test "polled I/O completes, with the right data" {
	all_passed polling
}

@test "a full store fails that write alone with one line, and zeros take no room" {
	all_passed full_store
}

@test "a write waits out a passing shortage of memory; a lasting one fails it, and kills nothing" {
	all_passed short_of_memory
}

@test "with no store a drive is timed and reads as zeros" {
	all_passed no_store
}

@test "an image outlives the module, has holes punched, and counts as in use" {
	all_passed file_store
}

@test "an image without holes gets zeros only over its data" {
	all_passed no_holes
}

@test "what is synced is synced in the image" {
	all_passed syncing
}

@test "a failed flush of the image fails every later one, and destroy" {
	all_passed failing_flush
}

@test "a failing image fails that request and names the cause" {
	all_passed failing_file
}

@test "nvme-cli, smartctl and hwmon show the emulated drive" {
	all_passed health
}

@test "an unprivileged user can look and change nothing" {
	all_passed unprivileged
}

@test "a freeze outlasts the block layer's timeout, and the trace says why a read waited" {
	all_passed long_freeze
}

@test "a frozen drive can be destroyed, and the module unloaded" {
	all_passed leaving_in_a_freeze
}

@test "udev makes links by id, UUID and label" {
	all_passed udev
}

@test "mdadm and LVM take a drive" {
	all_passed volumes
}

@test "the kernel's NVMe/TCP target exports a drive" {
	all_passed export
}
