#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The example of a latency gate for CI.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	gate=$examples/latency-gate
	cd "$BATS_TEST_TMPDIR" || return
}

# The five run at once, and so keep the host busy for each other.
five_runs_agree() {
	local runs=() number run

	for number in 1 2 3 4 5; do
		"$gate/measure.sh" --via "$1" --timeout 1800 >$number.json 3>&- &
		runs+=($!)
	done
	for run in "${runs[@]}"; do
		wait "$run"
	done
	echo "# $1: p99 of $(jq -s -c 'map(.p99_us)' ./?.json) us; the first is $(cat 1.json)" >&3
	jq -s -e 'map(.p99_us) | length == 5 and min > 0 and max <= 1.02 * min' ./?.json
	"$gate/compare.sh" "$gate/baseline.json" 1.json
}

@test "five runs on a busy host agree on p99 within 2%, through the module" {
	five_runs_agree module
}

@test "five runs on a busy host agree on p99 within 2%, through the NVMe device" {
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
