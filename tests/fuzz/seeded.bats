#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A short seeded run of each fuzz target; `make fuzz` makes the long ones.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "no fuzz target finds a fault" {
	for source in "$BATS_TEST_DIRNAME"/fuzz_*.c; do
		target=$(basename "$source" .c)
		run -0 "$BATS_TEST_DIRNAME/run.sh" "${target#fuzz_}"
		contains "$output" "number_of_executed_units: 10000"
	done
}

@test "a job with more names than GLib first makes room for is not reported as a leak" {
	{ printf '%s\n' '[job]' size=1m && seq -f filename=f%g 2500; } >"$BATS_TEST_TMPDIR/names.fio"
	run -0 "$BATS_TEST_DIRNAME/../../build/fuzz/fuzz_job" "$BATS_TEST_TMPDIR/names.fio"
	contains "$output" "Executed"
}
