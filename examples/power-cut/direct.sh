#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# A program that takes O_DIRECT for durable. That holds only on a drive with
# power-loss protection, unless it flushes too.
#
#   ssdemu lab power-cut samsung-960-evo-500gb --fs none --check './direct.sh check' -- ./direct.sh work
#
# Usage: direct.sh work [flush] | direct.sh check
set -eu

record() {
	printf '%4095s\n' "cut $SSDEMU_CUT, block $1"
}

# Prints each block's number once it is written.
work() {
	for block in $(seq 0 9999); do
		record "$block" | dd of="$SSDEMU_DEV" bs=4096 seek="$block" iflag=fullblock oflag=direct \
			conv="notrunc${1:+,fdatasync}" status=none
		echo "$block"
	done
}

check() {
	lost=0
	while read -r block; do
		found=$(dd if="$SSDEMU_DEV" bs=4096 skip="$block" count=1 iflag=direct status=none)
		[ "$found" = "$(record "$block")" ] || lost=$((lost + 1))
	done
	[ $lost = 0 ] || {
		echo "$lost acknowledged blocks are lost"
		exit 1
	}
}

"$@"
