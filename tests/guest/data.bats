#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The checks of conformance.bats on data again, with two CPUs and the host's clock, where races show.
# create.bats does that for ublk.
# bats file_tags=long
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

setup_file() {
	add_drive evo500 samsung-960-evo-500gb
	add_drive small-zet samsung-983-zet-480gb --size 32M --set sector_size=4KiB
	for kernel in $matrix_kernels; do
		boot_added_drives "$kernel" data.sh,unload.sh --kernel "$kernel" --clock real --cpus 2
	done
	add_drive freezing samsung-960-evo-500gb --size 128M --state full --set trim_stall=100 --set trim_rate=16MiB/s
	boot_added_drives nvme data.sh,unload.sh --via nvme --clock real --cpus 2
}

all_passed() {
	for guest in nvme $matrix_kernels; do
		for step; do
			passed "$guest" "$step"
		done
	done
}

@test "the module and the NVMe device keep data on two CPUs" {
	all_passed geometry verify discard ext4
}

@test "an NVMe controller can be reset while it holds commands" {
	passed nvme reset
}

@test "unloading the driver leaves a clean kernel log" {
	all_passed unload
}
