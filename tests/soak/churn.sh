#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# In the debug guest: verified fio with discards on one drive, while others come,
# lose power and go.
set -Eeuo pipefail
trap 'echo "line $LINENO failed: $BASH_COMMAND" >&2; dmesg | tail -n 20 >&2' ERR
PATH=$PWD/build:$PATH
end=$((SECONDS + $1))

# Two jobs, since fio 3.33 ignores --direct under --rw=randtrimwrite. A write that failed in
# the page cache would then fail the next fsync, long after its fault was cleared.
writes_and_discards=(--direct=1 --name=writes --rw=randwrite --name=discards --rw=randtrim)

# Shows what a command said only if it fails.
quietly() {
	local said

	said=$("$@" 2>&1) || {
		echo "$*: $said" >&2
		return 1
	}
}

# Discarded blocks are read back too, and must be zeros.
verified_fio() {
	quietly fio --name=soak --filename="$1" --direct=1 --rw=randwrite --bsrange=512-64k --iodepth=8 \
		--ioengine=libaio --fsync=16 --verify=crc32c --verify_fatal=1 --verify_state_save=0 \
		--randrepeat=0 --size="$2" "${@:3}"
	quietly blkdiscard --force --length "$2" --step 64K "$1"
	dd if="$1" bs="$2" count=1 iflag=direct status=none | cmp -n "$2" - /dev/zero
}

steady_load() {
	local rounds=0

	while [ $SECONDS -lt $end ]; do
		quietly fio --filename="$SSDEMU_DEV" --bs=16k --offset=128M --size=1M --loops=2 \
			"${writes_and_discards[@]}" &
		verified_fio "$SSDEMU_DEV" 8M
		wait $!
		rounds=$((rounds + 1))
	done
	echo "$rounds rounds of verified fio on the lasting drive"
}

# Cuts the power under writes and discards, while the drive's trace is being read.
misbehave() {
	local watcher writer

	ssdemu watch "$1" --quiet --trace /dev/null &
	watcher=$!
	fio --filename="$1" --size=1M --ioengine=libaio --iodepth=8 --time_based --runtime=1 \
		--continue_on_error=all --output=/dev/null "${writes_and_discards[@]}" 2>/dev/null &
	writer=$!
	while kill -0 $writer 2>/dev/null; do
		ssdemu fault "$1" write-error --rate 20 --for 20ms
		ssdemu power-cut "$1" --after 30ms --for 5ms
		sleep 0.1
	done
	wait $writer || true
	ssdemu fault "$1" clear
	kill $watcher
	wait $watcher
}

come_and_go() {
	local kinds=('' '--file /dev/shm/image' '--poll-queues 1' '--set trim_stall=100 --set trim_rate=20MB/s')
	local rounds=0 device options engine

	while [ $SECONDS -lt $end ]; do
		read -ra options <<<"${kinds[rounds % ${#kinds[@]}]}"
		device=$(ssdemu create smartbuy-puls-512gb --size 64M --state full --set undo_log=256K --set undo_log_limit=1M "${options[@]}")
		engine=()
		[ "${options[0]:-}" != --poll-queues ] || engine=(--ioengine=io_uring --hipri --fsync=0)
		[ $((rounds % 3)) != 0 ] || misbehave "$device"
		verified_fio "$device" 1M "${engine[@]}"
		ssdemu set "$SSDEMU_DEV" ambient=$((20 + rounds % 50)) time_scale=1.$((rounds % 3))
		ssdemu status >/dev/null
		# A reader that races with the removal.
		dd if="$device" of=/dev/null count=1 iflag=direct 2>/dev/null &
		until ssdemu destroy "$device" 2>/dev/null; do :; done
		wait $! || true
		rounds=$((rounds + 1))
	done
	echo "$rounds drives came and went"
}

dmesg --clear
steady_load &
load=$!
come_and_go
wait $load
rmmod ssdemu

mountpoint -q /sys/kernel/debug || mount -t debugfs debug /sys/kernel/debug
# An object is reported only once two scans have found it unchanged.
for _ in 1 2; do
	sleep 6
	echo scan >/sys/kernel/debug/kmemleak
done
if { cat /sys/kernel/debug/kmemleak && dmesg --level=emerg,alert,crit,err,warn; } |
	grep -vE 'is in use$|error(,| on) dev ssdemu[1-9]|callbacks suppressed|hrtimer: interrupt took|clocksource|tsc'; then
	exit 1
fi
# lockdep switches itself off when it runs out of room.
grep 'debug_locks: *1' /proc/lockdep_stats
echo "no report from KASAN, lockdep or kmemleak"
