#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The QEMU device as Linux's driver and the usual tools see it.
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

setup_file() {
	printf '%s\n' 'capacity = 1 GiB' 'pci_vendor = 0x8086' 'pci_device = 0xf1a5' >"$BATS_FILE_TMPDIR/quirky.drive"
	for kernel in ${SSDEMU_KERNELS:-default}; do
		boot "$kernel" nvme.sh --via nvme --kernel "$kernel" samsung-960-evo-500gb ../quirky.drive
	done
}

all_passed() {
	for kernel in ${SSDEMU_KERNELS:-default}; do
		passed "$kernel" "$1"
	done
}

@test "sysfs, smartctl and hwmon show the drive's identity" {
	all_passed identity
}

@test "a drive's PCI id switches on Linux's quirk for it" {
	all_passed quirk
}

@test "nvme-cli compares and formats" {
	all_passed format
}
