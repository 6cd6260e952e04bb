#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Mounts the root that is on the drive, or else installs the disc onto the drive.
set -eu

# The kernel finds disks in the background.
wait_for() {
	for _ in $(seq 300); do
		[ -b "$1" ] && return
		sleep 0.1
	done
	echo "$1 did not appear"
	return 1
}

/bin/busybox mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in /modules/*; do
	# Some are for processors that this may not be.
	insmod "$module" || true
done
wait_for /dev/nvme0n1

if ! dd if=/dev/nvme0n1 bs=512 count=1 2>/dev/null | grep -q GRUB; then
	wait_for /dev/sr0
	dd if=/dev/sr0 of=/dev/nvme0n1 bs=1M conv=fsync
	echo "system: installed"
	poweroff -f
fi
wait_for /dev/nvme0n1p1
mount -t ext4 "$(findfs LABEL=system)" /mnt
exec switch_root /mnt /init
