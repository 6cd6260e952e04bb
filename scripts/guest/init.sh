#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A guest's first process: puts the host's files, under a throwaway overlay, in
# place of the initramfs. Any failure ends the guest, and the host shows why.
set -eu

mount_share() {
	mkdir -p "$2"
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

# These folders describe the host's disks, and only the host's root may enter some of them, which
# the guest's root is not. To overlayfs, the character device 0:0 marks a name as deleted.
hide_host_storage_state() {
	mkdir /scratch/upper/run
	for folder in blkid cryptsetup lock lvm mdadm; do
		mknod /scratch/upper/run/$folder c 0 0
	done
}

has_shares() {
	set -- /sys/bus/virtio/devices/*
	[ -e "$1" ]
}

mkdir -p /proc /sys /dev /scratch /own /host /new
mount -t proc proc /proc
mount -t sysfs sys /sys
mount -t devtmpfs dev /dev
for module in /modules/*.ko; do
	[ ! -e "$module" ] || insmod "$module"
done
mount -t tmpfs scratch /scratch
mkdir /scratch/upper /scratch/work
hide_host_storage_state
mount -t tmpfs ssdemu /own
cp -r /bin/busybox /session/* /own
cp -a /bin /own/applets

# The host saves a machine without devices at this point (cli/guest/snapshot.c), so what
# is done above is done only once.
if ! has_shares; then
	echo "ssdemu: waiting for devices"
	read -r _
	echo 1 >/sys/bus/pci/rescan
	: >/own/resumed
fi

mount_share root /host ro,cache=loose
mount -t overlay -o lowerdir=/host,upperdir=/scratch/upper,workdir=/scratch/work root /new
mkdir -p /new/run/ssdemu
mkdir -m 1777 /new/run/lock
mount --move /own /new/run/ssdemu
mount_share exchange /new/run/ssdemu/exchange cache=none
uname -r >/new/run/ssdemu/exchange/release
exec switch_root /new /run/ssdemu/busybox sh /run/ssdemu/session.sh
