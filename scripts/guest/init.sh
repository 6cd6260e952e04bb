#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A guest's first process: puts the host's files, under a throwaway overlay, in
# place of the initramfs. Any failure ends the guest, and the host shows why.
set -eu

mount_share() {
	mkdir -p "$2"
	mount -t 9p -o "trans=virtio,version=9p2000.L,msize=512000,$3" "$1" "$2"
}

mkdir -p /proc /dev /scratch /new
mount -t proc proc /proc
mount -t devtmpfs dev /dev
for module in /modules/*.ko; do
	[ ! -e "$module" ] || insmod "$module"
done

mount_share root /host ro,cache=loose
mount -t tmpfs scratch /scratch
mkdir /scratch/upper /scratch/work
mount -t overlay -o lowerdir=/host,upperdir=/scratch/upper,workdir=/scratch/work root /new

mkdir -p /new/run/ssdemu
mount -t tmpfs ssdemu /new/run/ssdemu
mount_share exchange /new/run/ssdemu/exchange cache=none
uname -r >/new/run/ssdemu/exchange/release
cp /bin/busybox /session/* /new/run/ssdemu
cp -a /bin /new/run/ssdemu/applets
exec switch_root /new /run/ssdemu/busybox sh /run/ssdemu/session.sh
