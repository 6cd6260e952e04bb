#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# about: Sequential load until the drive is hot
# store: none
# with: load=write
# with: seconds=300
# shellcheck disable=SC2154 source=scripts/guest/lab.sh
. "$SSDEMU_LAB"
require_one_of load read write
require_count seconds
cd "$SSDEMU_SCRATCH"

throttled_before_s=$(drive_figure throttled_s)
watch_drive drive.csv fio --output=fio.out --name="$load" --filename="$SSDEMU_DEV" --ioengine=libaio --direct=1 \
	--rw="$load" --bs=4m --iodepth=4 --zero_buffers --time_based --runtime="$seconds"

# The whole seconds of the load, counted from its start: time, MB/s, degrees, stage and seconds throttled.
columns drive.csv time_s "${load}_bytes_per_s" temperature_c throttle_stage throttled_s |
	awk '$2 > 0 { if (!seen++) start = $1; else print $1 - start, $2 / 1e6, $3, $4, $5 }' | sed '$d' >seconds
# The stage alone may come and go between two rows.
throttled_at=$(awk -v before="$throttled_before_s" '$4 > 0 || $5 > before { print $1; exit }' seconds)

figure first_mb_per_s "$(awk 'NR == 1 { print $2 }' seconds)"
figure last_mb_per_s "$(tail -n $((seconds / 5 + 1)) seconds | awk '{ sum += $2 } END { print sum / NR }')"
figure hottest_c "$(cut -d ' ' -f 3 seconds | percentile 100)"
[ -z "$throttled_at" ] || figure throttled_at_s "$throttled_at"
cut -d ' ' -f 1,2 seconds | curve Speed seconds MB/s
cut -d ' ' -f 1,3 seconds | curve Temperature seconds "degrees C"
