#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ssdemu run itself.
# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	kernel=$repository/build/kernels/default
	mkdir "$BATS_TEST_TMPDIR/it's here, really" "$BATS_TEST_TMPDIR/tmp"
	cd "$BATS_TEST_TMPDIR/it's here, really" || return
	export TMPDIR=$BATS_TEST_TMPDIR/tmp
}

teardown() {
	[ -z "$(ls -A "$TMPDIR")" ]
}

# await PATTERN: on the terminal's screen
await() {
	until grep -qs "$1" screen; do
		kill -0 "$terminal"
		sleep 0.2
	done
}

# Sets $qemu. The first child of $tool is the one that removes the run's folder.
await_qemu() {
	until read -r _ qemu <"/proc/$tool/task/$tool/children" || [ -n "$qemu" ]; do
		kill -0 "$tool"
		sleep 0.1
	done
}

@test "run returns the command's output and status alone, and keeps only the current folder" {
	run -7 --separate-stderr ssdemu run --timeout 300 samsung-960-evo-1tb smartbuy-puls-512gb -- sh -c '
		printf "<%s>" "$(id -u)" "$SSDEMU_DEV" "$SSDEMU_DEVS" "$@"
		echo one >/dev/stderr; echo two >/dev/stderr
		echo kept >kept; echo lost >../lost
		sleep 1000 &
		exit 7' - 'a b' "it's" '' '$HOME'
	[ "$output" = "<0></dev/ssdemu0></dev/ssdemu0 /dev/ssdemu1><a b><it's><><\$HOME>" ]
	[ "$stderr" = $'one\ntwo' ]
	[ "$(cat kept)" = kept ]
	[ ! -e ../lost ]
}

# The killed readers leave requests whose answers nobody takes.
@test "virtual time does not leap over the host's files, and still does over a sleep" {
	touch {1..300}
	run -0 --separate-stderr ssdemu run --timeout 300 samsung-960-evo-1tb -- bash -ec '
		start=$EPOCHREALTIME
		cat ./*
		echo "$EPOCHREALTIME - $start"
		for _ in 1 2 3; do
			find /usr >/dev/null &
			sleep 0.01
			kill -KILL $!
		done 2>/dev/null
		disown -a
		sleep 1000'
	holds "$output < 1"
	[[ $stderr != *leaps* ]]
}

@test "a folder that the guest could not pass is named" {
	local as_user=()

	[ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set "-dac_override,-dac_read_search")
	mkdir -p closed/inner
	chmod 311 closed
	run -2 "${as_user[@]}" ssdemu run --timeout 60 samsung-960-evo-1tb --share closed/inner -- true
	chmod 755 closed
	contains "$output" "you may not list $PWD/closed"
}

@test "a cache that cannot be read is named" {
	local as_user=() link

	[ "$(id -u)" != 0 ] || as_user=(setpriv --bounding-set "-dac_override,-dac_read_search")
	mkdir -p build/guest cache/kernel
	cp "$repository/build/ssdemu" build
	cp -a "$repository/build/guest/default" build/guest
	link=build/guest/default/lib/modules/$(cat "$kernel/version")/kernel
	ln -sfn "$PWD/cache/kernel" "$link"
	chmod 0 cache
	run -1 "${as_user[@]}" build/ssdemu run --timeout 300 samsung-960-evo-1tb -- true
	chmod 755 cache
	contains "$output" "cannot read the guest's kernel modules in $PWD/cache/kernel: Permission denied"

	run -1 build/ssdemu run --timeout 300 --cold-boot samsung-960-evo-1tb -- true
	contains "$output" "the cache in $PWD/cache/kernel is unreadable or incomplete"
	[[ $output != *"Unknown symbol"* ]]
}

@test "guests of one snapshot have random numbers of their own, and a damaged one is passed over" {
	local command=(ssdemu run --timeout 300 samsung-960-evo-1tb -- sh -c
		'cat /proc/sys/kernel/random/uuid; test -e /run/ssdemu/resumed && echo resumed || echo booted')
	local snapshot uuid

	export SSDEMU_CACHE=$BATS_TEST_TMPDIR/cache
	run -0 "${command[@]}"
	uuid=${lines[0]} snapshot=$(echo "$SSDEMU_CACHE"/snapshots/*)
	run -0 "${command[@]}"
	[ "${lines[0]}" != "$uuid" ]
	[ "${lines[1]}" = resumed ]

	truncate --size=-1M "$snapshot"
	run -0 "${command[@]}"
	[ "${lines[1]}" = booted ]
	[ "$(stat -c %s "$snapshot")" = 0 ]
}

@test "a guest that crashes fails the run and shows the kernel log" {
	run -1 ssdemu run --timeout 300 samsung-960-evo-1tb -- sh -c 'echo c >/proc/sysrq-trigger'
	contains "$output" "Kernel panic"
	contains "$output" "the guest stopped before its command finished"
}

@test "the time limit ends the guest" {
	run -1 ssdemu run --timeout 1 samsung-960-evo-1tb -- sleep infinity
	contains "$output" "the guest was ended after 1 s"
}

# The supervisor is stopped until the guest hangs, so that the time is up only then, however slow
# the machine is. On the host's clock a guest that hangs is idle.
@test "a guest that hangs fails the run, shows the blocked task, and keeps its records and what it synced" {
	ssdemu run --timeout 5 --clock real samsung-960-evo-1tb --size 1G --fs ext4 --report report.json \
		--log log.csv --file disk.img -- sh -c 'echo synced >$SSDEMU_MNT/note; sleep 2; fsfreeze --freeze $SSDEMU_MNT
			(sleep 1; mkdir hanging) & mkdir $SSDEMU_MNT/stuck' >said 2>&1 3>&- &
	tool=$! qemu='' status=0
	await_qemu
	kill -STOP $tool
	timeout 300 sh -c 'until [ -e hanging ]; do sleep 0.2; done' || true
	kill -CONT $tool
	wait $tool || status=$?
	[ $status = 1 ]
	contains "$(cat said)" "task:mkdir"
	contains "$(cat said)" "Power down"
	contains "$(cat said)" "the guest was ended after 5 s"
	jq -e '.outcome == "timed-out" and .exit_status == 1 and .drives[0].status.writes > 0' report.json
	csv_json log.csv | jq -e 'length > 1'
	[ "$(debugfs -R 'cat note' disk.img)" = synced ]
}

@test "Ctrl-C and other signals leave no process behind" {
	for signal in INT TERM; do
		ssdemu run --timeout 60 samsung-960-evo-1tb -- sleep infinity 3>&- &
		tool=$! qemu='' status=0
		await_qemu
		kill -$signal $tool
		wait $tool || status=$?
		[ "$status" = $((128 + $(kill -l $signal))) ]
		[ ! -e "/proc/$qemu" ]
	done
}

@test "with no command, run gives a shell in which Ctrl-C ends only the job" {
	mkfifo keys
	script -qec 'stty rows 31 cols 97; stty -g >before; ssdemu run --timeout 300 samsung-960-evo-1tb; echo $? >status; stty -g >after' \
		screen --flush <keys >/dev/null 3>&- &
	terminal=$!
	exec 8>keys
	await 'ssdemu:'
	printf '%s\n' 'PS1="status \$?:"; echo "<$SSDEMU_DEV $(stty size)>"; sh -c "echo wait\ing; exec sleep infinity"' >&8
	await 'waiting'
	printf '\003' >&8
	# The prompt shows that SIGINT ended the job. Linux 6.12 does not always echo the ^C.
	await 'status 130:'
	printf 'exit 5\n' >&8
	wait $terminal
	contains "$(cat screen)" '</dev/ssdemu0 31 97>'
	[ "$(cat status)" = 5 ]
	cmp before after
}

@test "run refuses bad options before it boots, and harms no file" {
	drive=samsung-960-evo-1tb
	refused "a shell needs a terminal" ssdemu run $drive
	refused "not 'zfs'" ssdemu run $drive --fs zfs -- true
	refused "only sectors of 512 bytes" ssdemu run $drive --via sata --set sector_size=4K -- true
	refused "--mount-options needs --fs" ssdemu run $drive --mount-options discard -- true
	refused "no user 'no such'" ssdemu run $drive --user 'no such' -- true
	refused "NAME or NAME=VALUE" ssdemu run $drive --env 'a b=c' -- true
	refused "UNSET_HERE is not set" ssdemu run $drive --env UNSET_HERE -- true
	refused "missing: No such file" ssdemu run $drive --share missing -- true
	refused "cannot be /" ssdemu run $drive --share / -- true
	refused "'3:state' aims at no drive" ssdemu run $drive $drive --state 3:full -- true
	refused "'0:seed' aims at no drive" ssdemu run $drive $drive --set 0:seed=1 -- true
	refused "more of --file than drives" ssdemu run $drive --file a --file b -- true
	refused "will not overwrite" ssdemu run $drive $drive --size 1G --file a --file a -- true
	refused "will not overwrite" ssdemu run $drive --size 1G --file a --report a -- true
	echo precious >notes
	refused "notes holds data" ssdemu run $drive --file notes -- true
	refused "No such file" ssdemu run $drive --log notes --trace missing/trace.csv -- true
	[ "$(cat notes)" = precious ]
}

@test "run names the options that a kernel tree lacks" {
	refused "has no .config" ssdemu run samsung-960-evo-1tb --kernel . -- true
	grep -vE 'CONFIG_(9P_FS|XFS_FS|BLK_DEV_NVME|CONFIGFS_FS)=' "$kernel/headers/.config" >.config
	refused "lacks CONFIG_9P_FS CONFIG_CONFIGFS_FS" ssdemu run samsung-960-evo-1tb --kernel . -- true
	refused "lacks CONFIG_9P_FS CONFIG_BLK_DEV_NVME CONFIG_XFS_FS" \
		ssdemu run samsung-960-evo-1tb --kernel . --via nvme --fs xfs -- true
}
