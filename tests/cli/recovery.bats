#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# How lab trim-stall judges the time to recover, on made-up logs.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	{
		echo ". $(printf %q "$repository/scripts/guest/lab.sh")"
		sed -n '/^quiet_s=/p; /^\(drive_slow_until_s\|recovered_s\)() {$/,/^}$/p' "$examples/lab/trim-stall.sh"
		echo 'recovered_s requests'
	} >judge.sh
}

# drive_is_slow_for SECONDS: from the delete, which is 6 s into the log
drive_is_slow_for() {
	seq 26 | awk -v slow="$1" 'BEGIN { print "time_s,read_lat_max_us" }
		{ print $1 "," ($1 > 6 && $1 <= 6 + slow ? 200 : 10) }' >drive.csv
}

# recovery_of SECOND:COUNT:MS...: 100 requests a second take 0.02 ms, but for the first COUNT of those seconds
recovery_of() {
	seq -500 1999 | awk -v given="$*" 'BEGIN { for (i = split(given, items, " "); i; i--) {
			split(items[i], item, ":")
			for (n = 0; n < item[2]; n++) ms[100 * item[1] + n] = item[3]
		} }
		{ print $1 / 100, ($1 in ms ? ms[$1] : 0.02) }' >requests
	bash judge.sh
}

@test "a few slow requests count only while the drive is slow" {
	drive_is_slow_for 0
	[ "$(recovery_of 3:4:0.2 15:4:0.2)" = 0 ]
	drive_is_slow_for 4
	[ "$(recovery_of 3:4:0.2 15:4:0.2)" = 3.0302 ]
	[ "$(recovery_of 3:1:0.2)" = 0 ]
}

@test "a stall, or a second that is mostly slow, counts whatever the drive does" {
	drive_is_slow_for 0
	[ "$(recovery_of 15:1:20)" = 15.02 ]
	[ "$(recovery_of 15:50:0.2)" = 15.4902 ]
	[ "$(recovery_of 15:49:0.2)" = 0 ]
}
