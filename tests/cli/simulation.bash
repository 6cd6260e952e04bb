# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Runs job.fio on a drive whose reads and writes take 50 us.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

simulate() {
	ssdemu sim "$examples/fixed-latency.drive" job.fio --host-time 0 "$@"
}

# result FILTER [OPTION...]: the sum makes every jq print 1.0 as 1
result() {
	simulate --json "${@:2}" | jq -c "walk((numbers + 0) // .) | $1"
}

# trace FILTER [OPTION...]
trace() {
	simulate --trace trace.csv "${@:2}" >/dev/null
	csv_json trace.csv | jq -c "sort_by(.submitted_ns) | $1"
}
