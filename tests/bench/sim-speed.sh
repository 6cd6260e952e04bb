#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# The simulator's requests for each CPU second, how its cost grows, and the time of a review.
set -euo pipefail
cd "$(dirname "$0")/../.."
drive=samsung-960-evo-500gb
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# seconds FORMAT COMMAND...: the times that bash's TIMEFORMAT names, added up
seconds() {
	{ TIMEFORMAT=$1 && time "${@:2}" >/dev/null 2>&1; } 2>&1 | awk '{ print $1 + $2 }'
}

# sim_cpu_s RW MILLIONS-OF-REQUESTS OPTION...: the least of three runs, making the drive included
sim_cpu_s() {
	printf '%s\n' '[job]' "rw=$1" bs=4k ioengine=libaio iodepth=32 norandommap "io_size=$(($2 * 4096000000))" \
		>"$work/job.fio"
	for _ in 1 2 3; do
		seconds '%U %S' build/ssdemu sim $drive "$work/job.fio" "${@:3}"
	done | sort -n | head -n 1
}

show() {
	awk "BEGIN { printf \"%-52s %8.2f\n\", \"$1\", $2 }"
}

reads_s=$(sim_cpu_s randread 20 --state full)
writes_s=$(sim_cpu_s randwrite 20 --state steady)
short_s=$(sim_cpu_s randwrite 2 --state steady)
show "million 4 KiB random reads for each CPU second" "20 / $reads_s"
show "million steady random writes for each CPU second" "20 / $writes_s"
show "cost of ten times the run" "$writes_s / $short_s"
show "cost of ten times the capacity" "$(sim_cpu_s randwrite 2 --state steady --set capacity=5001GB) / $short_s"
show "seconds for a whole review on $(nproc) CPUs" "$(seconds %R build/ssdemu review $drive)"
