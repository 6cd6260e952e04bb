#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The options of create and destroy, on each kernel of $SSDEMU_KERNELS.
# bats file_tags=long
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

read -ra kernels <<<"${SSDEMU_KERNELS:-default}"

setup_file() {
	for kernel in "${kernels[@]}"; do
		boot "$kernel" create.sh,ublk.sh --kernel "$kernel" --clock real --cpus 2 --memory 1G \
			samsung-960-evo-500gb --size 1G
	done
}

# kernel_has SERIES OPTION
kernel_has() {
	grep -q "^CONFIG_$2=" "$repository/build/kernels/$1/headers/.config"
}

# ublk_passed STEP: on each kernel that has ublk; the others must say that they lack it
ublk_passed() {
	for kernel in "${kernels[@]}"; do
		if kernel_has "$kernel" BLK_DEV_UBLK; then
			passed "$kernel" "ublk_$1"
		else
			passed "$kernel" without_ublk
		fi
	done
}

@test "--nvme gives a true NVMe disk that destroy removes, or says that the kernel cannot" {
	for kernel in "${kernels[@]}"; do
		if kernel_has "$kernel" NVME_TARGET_LOOP; then
			passed "$kernel" with_loop
		else
			passed "$kernel" without_loop
		fi
	done
}

@test "destroy saves a drive's state, and create and sim go on from it" {
	cd "$BATS_TEST_TMPDIR" || return
	job '[look]' rw=read io_size=4k
	for kernel in "${kernels[@]}"; do
		passed "$kernel" saved_state
		ssdemu sim samsung-960-evo-500gb job.fio --size 1G --state "$BATS_FILE_TMPDIR/$kernel/evo.state" --json |
			jq -e '.drive.written_bytes == 3145728'
	done
}

@test "a ublk disk has the module's queue limits" {
	ublk_passed limits
}

@test "fio verifies its data on two CPUs through ublk, in RAM and in an image" {
	ublk_passed verify
}

@test "ublk's RAM store keeps no zeros, and fails a write past its limit" {
	ublk_passed ram
}

@test "ublk's image is sparse, has one user, and counts as in use the next time" {
	ublk_passed image
}

@test "destroy refuses a ublk disk that is in use, saves its state and leaves nothing" {
	ublk_passed destroy
}

@test "--nvme goes over ublk too" {
	ublk_passed nvme
}

@test "only its owner can use a daemon's socket" {
	ublk_passed owner
}

@test "watch traces a ublk disk's requests" {
	ublk_passed trace
}

@test "a zoned image keeps its write pointers when the daemon is killed" {
	ublk_passed zones
}

@test "a killed daemon hangs no task, its image has every flushed write, and destroy cleans up" {
	ublk_passed killed
}
