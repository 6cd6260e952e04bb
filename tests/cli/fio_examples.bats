#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The job files that come with the installed fio.
# bats file_tags=long
# shellcheck source=tests/cli/simulation.bash
. "$BATS_TEST_DIRNAME/simulation.bash"

@test "Debian's example jobs run, but for those that are of no drive like ours" {
	local ran=0

	for file in /usr/share/doc/fio/examples/*.fio; do
		{ cat "$file" && echo; } | sed 's/^\[.*/&\nnumber_ios=20\nloops=1/; /^\(loops\|number_ios\)=/d' |
			sed 's/^runtime=[0-9]\{2,\}$/runtime=5/' >job.fio
		if FIO_RW=read FIO_BS=4k FIO_IODEPTH=1 ssdemu sim intel-600p-512gb --set capacity=4TB job.fio >/dev/null 2>message; then
			ran=$((ran + 1))
		else
			grep -E "no job's ioengine|needs a zonesize|sg_write_mode is not|bs: 4160 is not" message
		fi
	done
	[ "$ran" -ge 60 ]
}
