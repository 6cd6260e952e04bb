# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2154 # from steps.sh
# measure.sh's guard, on the guest's emulated drive.

device=${devices[0]}
measure=$repository/examples/fit/measure.sh

# turned_away TEXT ARGUMENT...
turned_away() {
	local text=$1 status=0
	shift
	"$measure" --shrink 1024 "$@" /tmp/results 2>/tmp/message || status=$?
	grep -F -- "$text" /tmp/message
	[ $status = 2 ]
	[ ! -e /tmp/results ]
}

step_no_flag() {
	echo 'start=2048' | sfdisk -q "$device"
	mkfs.ext4 -q "${device}p1"
	ln -s "$device" /tmp/link
	turned_away "--erase-device allows it" "$device"
	turned_away "--erase-device allows it" /tmp/link
}

step_mounted() {
	mount "${device}p1" /mnt
	turned_away "is mounted: /mnt" --erase-device "${device}p1"
	turned_away "is mounted: /mnt" --erase-device /tmp/link
	umount /mnt
}

step_mounted_out_of_sight() {
	mkfifo /tmp/ready /tmp/done
	unshare --mount sh -c "mount ${device}p1 /mnt; echo >/tmp/ready; cat /tmp/done; umount /mnt" &
	cat /tmp/ready
	turned_away "is in use" --erase-device "$device"
	echo >/tmp/done
	wait
	e2fsck -fn "${device}p1"
}

step_erased() {
	"$measure" --shrink 1024 --cache-gib 8 --erase-device "$device" results
	not blkid --probe "$device"
}
