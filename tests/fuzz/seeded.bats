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
