#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# The installed system: tells what it finds, adds a file of random data, and powers off.
set -eu

tell() {
	echo "system: $*"
}

/bin/busybox mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev

tell "kernel $(uname -r)"
tell "firmware $([ -d /sys/firmware/efi ] && echo UEFI || echo BIOS)"
tell "root $(awk '$2 == "/" { print $1, $3 }' /proc/mounts)"
tell "model $(cat /sys/block/nvme0n1/device/model)"

ip link set eth0 up
tell "network $(udhcpc -n -q -t 20 -T 1 -s /bin/busybox 2>&1 | grep -o 'lease of [0-9.]*')"
mount -t 9p -o trans=virtio host /mnt
tell "shared $(cat /mnt/greeting)"

mkdir -p /data
for file in /data/*; do
	[ ! -e "$file" ] || tell "found $(md5sum "$file")"
done
file=$(mktemp /data/XXXXXX)
dd if=/dev/urandom of="$file" bs=1M count=4 2>/dev/null
tell "wrote $(md5sum "$file")"
mount -o remount,ro /
poweroff -f
