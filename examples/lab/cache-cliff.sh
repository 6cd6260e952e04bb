#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# about: One long sequential write, which outlasts the SLC cache
# store: none
# with: percent=15
# shellcheck disable=SC2154 source=scripts/guest/lab.sh
. "$SSDEMU_LAB"
require_count percent
cd "$SSDEMU_SCRATCH"

fio --output=fio.out --name=write --filename="$SSDEMU_DEV" --ioengine=libaio --direct=1 --rw=write \
	--bs=4m --iodepth=4 --size="$percent%" --zero_buffers --write_lat_log=write

# Lines of GB written and MB/s, for each of 100 equal parts; the log has a line for each write.
awk -F, -v step=$(($(wc -l <write_lat.1.log) / 100 + 1)) 'NR % step == 0 && $1 > last_ms {
	if (last) print NR * $4 / 1e9, (NR - last) * $4 / 1e3 / ($1 - last_ms)
	last = NR; last_ms = $1
}' write_lat.1.log >speed
first=$(awk 'NR <= 3 { print $2 }' speed | percentile 50)
last=$(tail -n 20 speed | cut -d ' ' -f 2 | percentile 50)
cliff=$(awk -v first="$first" -v last="$last" 'last < 0.8 * first && $2 < (first + last) / 2 { print before; exit } { before = $1 }' speed)

figure first_mb_per_s "$first"
figure last_mb_per_s "$last"
[ -z "$cliff" ] || figure cliff_at_gb "$cliff"
curve "Write speed" "GB written" MB/s <speed
