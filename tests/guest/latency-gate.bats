#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The example of a latency gate for CI.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	gate=$examples/latency-gate
	cd "$BATS_TEST_TMPDIR" || return
}

teardown() {
	[ -z "${rival:-}" ] || kill "$rival"
}

# The last two runs share one of the host's CPUs with an endless loop.
five_runs_agree() {
	local cpu number

	cpu=$(awk '{ print $39 }' /proc/self/stat)
	for number in 1 2 3; do
		"$gate/measure.sh" --via "$1" --timeout 900 >$number.json
	done
	taskset -c "$cpu" yes >/dev/null 3>&- &
	rival=$!
	for number in 4 5; do
		taskset -c "$cpu" "$gate/measure.sh" --via "$1" --timeout 900 >$number.json
	done
	echo "# $1: p99 of $(jq -s -c 'map(.p99_us)' ./?.json) us; the first is $(cat 1.json)" >&3
	jq -s -e 'map(.p99_us) | length == 5 and min > 0 and max <= 1.02 * min' ./?.json
	"$gate/compare.sh" "$gate/baseline.json" 1.json
}

# bats test_tags=matrix
@test "five runs agree on p99 within 2%, busy host or not, through the module" {
	five_runs_agree module
}

# bats test_tags=matrix
@test "five runs agree on p99 within 2%, busy host or not, through the NVMe device" {
	five_runs_agree nvme
}

@test "the gate fails a result that is slower, or missing" {
	jq '.p99_us *= 1.06' "$gate/baseline.json" >slower.json
	run -1 "$gate/compare.sh" "$gate/baseline.json" slower.json
	contains "$output" "ok   p50_us"
	contains "$output" "FAIL p99_us"
	"$gate/compare.sh" "$gate/baseline.json" slower.json 7
	: >empty.json
	run -1 "$gate/compare.sh" "$gate/baseline.json" empty.json
	contains "$output" "FAIL p99_us is missing"
	run ! "$gate/compare.sh" empty.json slower.json
	contains "$output" "the baseline has no figure"
}
