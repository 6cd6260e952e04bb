# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# What a scenario of `ssdemu lab` builds on; docs/lab.md lists it. The results
# are lines of fields between tabs, which cli/lab/results.c reads.
set -euo pipefail
export LC_ALL=C

add_result() {
	local IFS=$'\t'

	echo "${*//[$'\t\n']/ }" >>"$SSDEMU_RESULTS"
}

# figure NAME VALUE
figure() {
	add_result figure "$1" "$2"
}

# curve TITLE X-LABEL Y-LABEL [log], with lines of "X Y" as its input
curve() {
	add_result curve "$1" "$2" "$3" "${4:-linear}"
	awk '{ print "point\t" $1 "\t" $2 }' >>"$SSDEMU_RESULTS"
}

fail_trial() {
	add_result failure "$*"
	exit 1
}

does_not_apply() {
	add_result inapplicable
	exit 0
}

# require_one_of NAME VALUE...: checks a parameter
require_one_of() {
	[[ " ${*:2} " == *" ${!1} "* ]] || fail_trial "$1 is one of ${*:2}, not '${!1}'"
}

# require_count NAME...: checks parameters
require_count() {
	for name; do
		[[ ${!name} =~ ^[1-9][0-9]{0,8}$ ]] || fail_trial "$name is a whole number from 1, not '${!name}'"
	done
}

# bytes 32G
bytes() {
	numfmt --from=iec "$1" || fail_trial "expected a size such as 32G, not '$1'"
}

# calculate EXPRESSION, with fractions
calculate() {
	awk "BEGIN { printf \"%.6f\\n\", $1 }"
}

# percentile PERCENT, with a number on each line of its input
percentile() {
	awk '{ printf "%.6f\n", $1 }' | sort -n | awk -v percent="$1" '{ values[NR] = $1 }
		END { rank = NR * percent / 100; rank = int(rank) + (rank > int(rank)); print values[rank] }'
}

now_ms() {
	local now_us=${EPOCHREALTIME/./}

	echo $((now_us / 1000))
}

# drive_figure NAME: a field of `ssdemu status`
drive_figure() {
	ssdemu status "$SSDEMU_DEV" --json | awk -F '[ ":,]+' -v name="$1" '$2 == name && !seen++ { print $3 }'
}

# mount_file_system TYPE [OPTIONS]: the user's --mount-options come last
mount_file_system() {
	local options=${2:-}${2:+${SSDEMU_MOUNT_OPTIONS:+,}}$SSDEMU_MOUNT_OPTIONS

	ssdemu-fs mount "$1" "$SSDEMU_DEV" "$SSDEMU_MNT" "$options"
}

# new_file_system TYPE BYTES [OPTIONS]: on the start of the drive, and mounted
new_file_system() {
	[ "$2" -le "$(blockdev --getsize64 "$SSDEMU_DEV")" ] ||
		fail_trial "the drive is too small for a file system of $(numfmt --to=iec "$2")"
	ssdemu-fs make "$1" "$SSDEMU_DEV" $(($2 >> 10)) || fail_trial "cannot make a file system of type $1"
	mount_file_system "$1" "${3:-}" || fail_trial "cannot mount $1"
}

# watch_drive FILE.csv COMMAND...: logs each second of the command, as `ssdemu watch` does
watch_drive() {
	ssdemu watch "$SSDEMU_DEV" --quiet --log "$1" &
	local watcher=$!

	"${@:2}"
	kill $watcher
	wait $watcher
}

# columns FILE.csv NAME...
columns() {
	awk -F, -v names="${*:2}" 'NR == 1 { count = split(names, wanted, " "); for (i = 1; i <= NF; i++) at[$i] = i; next }
		{ for (i = 1; i <= count; i++) printf "%s%s", $at[wanted[i]], (i < count ? " " : "\n") }' "$1"
}

# Until the drive has emptied its cache and cleaned up after TRIM.
rest() {
	sleep "$(calculate "$(drive_figure trim_backlog_s) + 60")"
}
