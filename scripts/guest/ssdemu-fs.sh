#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: ssdemu-fs make TYPE DEVICE [KIB]
#        ssdemu-fs mount TYPE DEVICE FOLDER [OPTIONS]
#        ssdemu-fs check TYPE DEVICE
# In a guest: the four file systems behind one command. Silent unless it fails.
set -eu

# Neither discards the drive nor leaves work for later, so the drive's state stays as it was asked for.
make_file_system() {
	case $type in
	ext4) mkfs.ext4 -F -b 4096 -E nodiscard,lazy_itable_init=1,lazy_journal_init=1 "$device" ${1:+"$1k"} ;;
	xfs) mkfs.xfs -f -K ${1:+-d "size=$1k"} "$device" ;;
	btrfs) mkfs.btrfs -f -K ${1:+-b "$1k"} "$device" ;;
	f2fs) mkfs.f2fs -f -t 0 ${1:+-w 512} "$device" ${1:+$(($1 * 2))} ;;
	esac
}

mount_file_system() {
	options=${2:-}
	[ "$type" != ext4 ] || options=noinit_itable${options:+,$options}
	mkdir -p "$1"
	mount -t "$type" ${options:+-o "$options"} "$device" "$1" || {
		dmesg | tail -n 5
		return 1
	}
}

# Repairs nothing. A journal must have been replayed, by mounting.
check_file_system() {
	case $type in
	ext4) e2fsck -f -n "$device" ;;
	xfs) xfs_repair -n "$device" ;;
	btrfs) btrfs check --readonly "$device" ;;
	f2fs) fsck.f2fs -f --dry-run "$device" ;;
	esac
}

case ${1:-}:${2:-}:${3:+device} in
make:*:device | mount:*:device | check:*:device) action=$1 type=$2 device=$3 ;;
*)
	sed -n '3,5s/^# //p' "$0" >&2
	exit 2
	;;
esac
shift 3
case $type in
ext4 | xfs | btrfs | f2fs) ;;
*)
	echo "ssdemu-fs: the types are ext4, xfs, btrfs and f2fs, not '$type'" >&2
	exit 2
	;;
esac
output=$("${action}_file_system" "$@" 2>&1) || {
	printf '%s\nssdemu-fs: %s of %s on %s failed\n' "$output" "$action" "$type" "$device" >&2
	exit 1
}
