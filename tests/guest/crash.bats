#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# `ssdemu crash` finds real bugs, and says what was lost.
# bats file_tags=long
# shellcheck disable=SC2016 # the guest expands the variables
# shellcheck source=tests/guest/crash.bash
. "$BATS_TEST_DIRNAME/crash.bash"

setup_file() {
	cc -O2 -Wall -Werror -D_GNU_SOURCE -I"$repository/model" -o "$BATS_FILE_TMPDIR/journal" "$BATS_TEST_DIRNAME/journal.c"
}

# search_journal STATUS BUG
search_journal() {
	search "$1" "$drive" --fs none --states 60 --env "journal=$BATS_FILE_TMPDIR/journal" \
		--check '"$journal" $SSDEMU_DEV correct check' -- sh -c '"$journal" $SSDEMU_DEV '"$2 work"
}

@test "a rename without fsync is caught, and the printed command fails again on the kept disk" {
	local command before

	run -1 --separate-stderr ssdemu crash "$drive" --mount-options noauto_da_alloc,noatime --states 60 --keep 'bad disk' \
		--check "$examples/crash/rename.sh check" -- "$examples/crash/rename.sh" work hasty
	contains "$output" "the check fails."$'\n'"    settings is empty or damaged"
	contains "$output" "The drive lost no write."
	contains "$output" "The disk is kept as bad disk/disk.img."
	command=${lines[-1]}
	before=$(stat -c '%s %y' 'bad disk/disk.img')
	contains "$before" "$((512 << 20)) "
	dumpe2fs -h 'bad disk/disk.img' | grep -q needs_recovery

	run -1 --separate-stderr sh -c "$command"
	[ "$output" = $'FAILED: on the kept disk, the check fails.\n    settings is empty or damaged' ]
	[ "$(stat -c '%s %y' 'bad disk/disk.img')" = "$before" ]
}

@test "SQLite with synchronous=OFF is caught" {
	search 1 "$drive" --states 60 --check "$examples/crash/sqlite.sh check" -- "$examples/crash/sqlite.sh" work OFF WAL
	reports '.failure | .cause == "check-failed" and .lines_printed == 10 and (.without_cut | not)'
	reports '.failure.output | test("^10 commits were acknowledged")'
}

@test "ext4 with barrier=0 is caught, and the one lost write is named" {
	search 1 "$drive" --mount-options barrier=0 --states 60 --check "$examples/crash/rename.sh check" \
		-- "$examples/crash/rename.sh" work safe 3
	reports '.recording.flushes == 0 and .failure.fewest and (.failure.lost_writes | length == 1)'
	reports '.failure.cut_ns as $cut | .failure.lost_writes[0] | .exposure == "not-flushed" and
		.time_ns <= $cut and .length_bytes >= 4096 and
		(.belongs_to[0] | test("^the (journal|file /settings|inode table|folder /)"))'
}

# bats test_tags=matrix
@test "a lost write's file is named on btrfs, whose extents have addresses of their own" {
	search 1 "$drive" --fs btrfs --states 60 \
		--prepare 'cd $SSDEMU_MNT && : >table && chattr +C table && dd if=/dev/zero of=table bs=4k count=4 status=none' \
		--check '! read -r _ || grep -q new $SSDEMU_MNT/table' \
		-- sh -c 'yes new | dd of=$SSDEMU_MNT/table bs=4k count=1 seek=2 iflag=fullblock oflag=direct conv=notrunc status=none; echo stored'
	reports '.failure.lost_writes | map([.length_bytes, .belongs_to]) == [[4096, ["the file /table"]]]'
}

@test "a journal that does not flush before its FUA commit record is caught" {
	search_journal 1 no-preflush
	reports '.recording | .writes == 20 and .fua_writes == 10 and .lines == 10'
	reports '.failure | .output == "a committed transaction is incomplete\n" and
		(.lost_writes | map([.length_bytes, .exposure]) == [[16384, "not-flushed"]])'
}

# bats test_tags=matrix
@test "a journal that flushes before its write has completed is caught" {
	search_journal 1 early-flush
	reports '.failure.lost_writes | map([.length_bytes, .exposure]) == [[16384, "flush-too-early"]]'
}

# bats test_tags=matrix
@test "a journal that never flushes is caught" {
	search_journal 1 no-flush
	reports '.failure | (.output | test("transaction is")) and (.lost_writes | length == 1)'
}

# Each transaction has four blocks and a record: 15 ways to lose some of the first, and one of the second.
@test "the correct journal passes in all its states" {
	search 0 "$drive" --fs none --env "journal=$BATS_FILE_TMPDIR/journal" \
		--check '"$journal" $SSDEMU_DEV correct check' -- sh -c '"$journal" $SSDEMU_DEV correct work'
	reports '.outcome == "passed" and .states_possible == 161 and .states_covered == 161 and .disks_checked == 161'
}

@test "waiting for direct writes is enough only with power-loss protection" {
	local program=(--fs none --check 'while read -r n; do [ "$(dd if=$SSDEMU_DEV bs=4k skip=$n count=1 status=none | head -c 1)" = y ] || exit; done'
		-- sh -c 'for n in 1 2 3; do yes | dd of=$SSDEMU_DEV bs=4k seek=$n count=1 iflag=fullblock oflag=direct status=none; echo $n; done')

	search 0 samsung-pm9a3-960gb "${program[@]}"
	reports '.recording.flushes == 0 and .states_covered == 4 and .states_possible == 4'
	search 1 "$drive" "${program[@]}"
	reports '.failure.lost_writes | length == 1 and .[0].offset_bytes % 4096 == 0'
}

@test "a TRIM can be lost too, and the check's disk has the drive's sectors" {
	search 1 "$drive" --fs none --set sector_size=4K --prepare 'echo secret >$SSDEMU_DEV' \
		--check '[ "$(blockdev --getss $SSDEMU_DEV)" = 4096 ] && { ! read -r _ || cmp -n 6 $SSDEMU_DEV /dev/zero; }' \
		-- sh -c 'blkdiscard -l 1M $SSDEMU_DEV && echo erased'
	reports '.recording.trims == 1 and (.failure.lost_writes | map([.kind, .length_bytes]) == [["trim", 1048576]])'
}
