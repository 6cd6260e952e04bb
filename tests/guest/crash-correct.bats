#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# `ssdemu crash` raises no false alarm. This is a sample of `make test-crash`.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

@test "SQLite with WAL and synchronous=FULL passes on ext4" {
	"$repository/tests/crash/correct.sh" ext4 wal 30
}

# bats test_tags=matrix
@test "SQLite with a rollback journal and synchronous=EXTRA passes on XFS" {
	"$repository/tests/crash/correct.sh" xfs rollback 15
}

# bats test_tags=matrix
@test "fsync, rename and fsync of the folder pass on btrfs" {
	"$repository/tests/crash/correct.sh" btrfs rename 15
}
