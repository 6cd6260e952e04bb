#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The tests' own checks fail when they should.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "jq -e fails on no input, as it does on false" {
	jq -e '. == 1' <<<1
	run -1 jq -e '. == 2' <<<1
	run -4 jq -e '. == 1' </dev/null
}

@test "a missing figure meets no bound" {
	holds '1 < 2'
	for condition in '2 < 1' 'null < 2' '(null) <= 2' '2 > null' ' < 2'; do
		run -1 holds "$condition"
	done
}

@test "csv_json gives numbers as numbers, and all else as text" {
	printf '%s\n' a,b,c '100,10.500,x' '-3,20.000,' '0.0,0,"a\b"' >"$BATS_TEST_TMPDIR/rows.csv"
	[ "$(csv_json "$BATS_TEST_TMPDIR/rows.csv" | jq -c .)" = \
		'[{"a":100,"b":10.5,"c":"x"},{"a":-3,"b":20,"c":""},{"a":0,"b":0,"c":"\"a\\b\""}]' ]
}
