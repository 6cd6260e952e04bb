#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: module-cost.sh [KERNEL]
# Instructions for each 4 KiB request, fio's and the block layer's included, beside
# null_blk's in the same guest. In virtual time each nanosecond not idle is one.
set -euo pipefail
cd "$(dirname "$0")/../.."
[ -n "${SSDEMU_DEV:-}" ] ||
	exec build/ssdemu run samsung-960-evo-500gb --set undo_log=0 --kernel "${1:-default}" -- tests/bench/module-cost.sh

busy_ns() {
	awk '$1 == "now" { now = $3 } $1 == ".idle_sleeptime" { idle = $3 } END { printf "%.0f\n", now - idle }' /proc/timer_list
}

# busy_for DEVICE RW DEPTH REQUESTS
busy_for() {
	local before

	before=$(busy_ns)
	fio --name=cost --filename="$1" --rw="$2" --iodepth="$3" --io_size=$(($4 * 4))k --size=16m --direct=1 \
		--ioengine=libaio --norandommap --gtod_reduce=1 --disk_util=0 --output=/dev/null
	echo $(($(busy_ns) - before))
}

# The difference between two lengths leaves fio's start-up out.
cost() {
	echo $((($(busy_for "$@" 102000) - $(busy_for "$@" 2000)) / 100000))
}

modprobe null_blk memory_backed=1 irqmode=2 completion_nsec=75000 hw_queue_depth=1024
for device in /dev/nullb0 "$SSDEMU_DEV"; do
	echo none >"/sys/block/${device##*/}/queue/scheduler"
	echo 0 >"/sys/block/${device##*/}/queue/wbt_lat_usec"
	echo 1 >"/sys/block/${device##*/}/queue/iostats"
	fio --name=fill --filename="$device" --rw=write --bs=1m --size=16m --direct=1 --output=/dev/null
done

printf 'Linux %s\n%-10s %5s %9s %7s %6s\n' "$(uname -r)" load depth null_blk ssdemu ratio
for rw in randread randwrite; do
	for depth in 1 32; do
		echo "$rw $depth $(cost /dev/nullb0 $rw $depth) $(cost "$SSDEMU_DEV" $rw $depth)" |
			awk '{ printf "%-10s %5d %9d %7d %6.2f\n", $1, $2, $3, $4, $4 / $3 }'
	done
done

sleep 900
echo "timers of an idle drive, once it has cooled: $(grep -c ssdemu_timer_expired /proc/timer_list || true)"
