#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# What `ssdemu crash` does when the command, the check, the kernel or the room for the recording fails it.
# bats file_tags=long
# shellcheck disable=SC2016,SC2154 # the guest expands the variables, and bats sets $stderr
# shellcheck source=tests/guest/crash.bash
. "$BATS_TEST_DIRNAME/crash.bash"

write_block='yes | dd of=$SSDEMU_DEV bs=4k count=1 iflag=fullblock oflag=direct status=none'
has_block='[ "$(head -c 1 $SSDEMU_DEV | tr -d "\0")" = y ]'

@test "each disk is new, though the check writes to it and leaves a daemon; the recording is a dm log" {
	search 0 "$drive" --fs none --each-line --log-writes writes.log \
		--check 'echo "$(head -c 1 $SSDEMU_DEV | tr "\0" -)$(wc -l)" >>seen; echo X 1<>$SSDEMU_DEV; setsid sleep 999 <$SSDEMU_DEV &' \
		-- sh -c "echo before; $write_block; echo after >/dev/stdout"
	[ "$(sort seen | paste -s -d ' ')" = "-0 -1 -2 y1 y2" ]
	[ "$(head -c 7 writes.log)" = rhswfsj ]
	[ "$(grep -aoE 'ssdemu-start|before|after|^y$|dm-log-writes-end' writes.log | uniq | paste -s -d ' ')" = \
		"ssdemu-start before after y dm-log-writes-end" ]
}

@test "a check that hangs ends the search, with the disk that it hangs on" {
	search 1 "$drive" --fs none --check-timeout 15s --keep kept --check "$has_block || { echo waiting; sleep 9999; }" \
		-- sh -c "$write_block; echo done"
	reports '.disks_checked == 2 and (.failure | .cause == "check-hung" and .output == "waiting\n" and .lost_writes[0].offset_bytes == 0)'
	[ "$(cat kept/output.txt)" = "done" ]
}

@test "a disk that takes the kernel down is reported" {
	search 1 "$drive" --fs none --check "$has_block || echo c >/proc/sysrq-trigger" -- sh -c "$write_block; echo done"
	reports '.failure | .cause == "kernel-stopped" and (.without_cut | not) and (.lost_writes | length == 1)'
	contains "$stderr" "Kernel panic"
}

@test "a recording that outgrows its room is searched as far as it goes" {
	ulimit -f $((20 << 10))
	search 1 "$drive" --cold-boot --fs none --states 5 --check true \
		-- sh -c 'while :; do yes | dd of=$SSDEMU_DEV bs=1M count=8 iflag=fullblock oflag=direct status=none; done'
	contains "$stderr" "the recording is too large, and ends after 20.0"
	reports '.outcome == "incomplete" and .disks_checked == 5 and (.recording.whole | not)'
}

@test "damage that only the file system's checker sees fails, and is not put down to a cut" {
	run -1 --separate-stderr ssdemu crash "$drive" \
		-- sh -c 'touch $SSDEMU_MNT/a && umount $SSDEMU_MNT && debugfs -w -R "sif a links_count 5" $SSDEMU_DEV'
	contains "$output" "FAILED: even with no power cut, once all is synced, the file system's checker finds damage."
	contains "$output" "ref count is 5"
}

@test "a command that fails is not searched" {
	search 1 "$drive" --fs none --check true -- sh -c 'echo broken >&2; exit 3'
	contains "$stderr" $'broken\nssdemu: the command exited with 3'
	[ -z "$output" ]
}
