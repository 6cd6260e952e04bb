#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The options of ssdemu run, all at once: through each front end in turn, on the image
# that the guest before it left.
# bats file_tags=long
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

vias=(module nvme sata virtio)

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir -m 777 "${vias[@]}" 'shared, too'
	for via in "${vias[@]}"; do
		FROM_HOST=$via boot "$via" run-options.sh --via "$via" samsung-960-evo-500gb smartbuy-puls-512gb \
			samsung-960-evo-500gb samsung-960-evo-500gb --state 3:full --set 4:time_scale=1.5 --size 4:2G \
			--size 1G --seed 42 --file ../disk.img --fs xfs --mount-options discard,noatime \
			--env 'GREETING=a "b" c' --env FROM_HOST --share '../shared, too' --append 'first second=2' \
			--memory 1G --log log.csv --trace trace.csv --report report.json
	done
}

all_passed() {
	for via in "${vias[@]}"; do
		echo "via $via:"
		passed "$via" "$1"
	done
}

@test "the guest has the variables, kernel arguments and memory asked for" {
	all_passed settings
}

@test "each drive is on the bus asked for, and on SATA it has its name, queuing and TRIM" {
	all_passed bus
}

@test "a server in the guest answers on loopback" {
	all_passed loopback
}

@test "--fs mounts with the options, and an image keeps its files for the next guest" {
	all_passed file_system
	[ "$(cat "$BATS_FILE_TMPDIR/virtio/visitors")" = $'module\nnvme\nsata\nvirtio' ]
	xfs_repair -n -f "$BATS_FILE_TMPDIR/disk.img"
}

@test "virtual time does not leap while a sync waits for the image" {
	all_passed syncs
}

@test "status gives a drive the name that run was given" {
	all_passed names
}

@test "a shared folder keeps what the guest wrote" {
	all_passed share
	[ "$(cat "$BATS_FILE_TMPDIR/shared, too/note")" = $'module\nnvme\nsata\nvirtio' ]
}

@test "status, fault and power-cut work from inside the command" {
	all_passed controls
}

@test "--state, --set and --size can aim at one drive" {
	for via in "${vias[@]}"; do
		jq -e '[.drives[].status_before.used_bytes > 0] | .[1:] == [false, true, false]' "$BATS_FILE_TMPDIR/$via/report.json"
	done
	all_passed sizes
}

# Each drive was frozen with a read in it, which the cut failed.
@test "one power cut strikes two drives within a nanosecond, whatever their time_scale" {
	all_passed joint_cut
	for via in "${vias[@]}"; do
		cd "$BATS_FILE_TMPDIR/$via" || return
		for drive in 2 3; do
			csv_json trace-$drive.csv | jq -c 'map(select(.offset_bytes == 600 * 1048576))[0] | [.submitted_ns, .completed_ns]'
		done >moments
		cat moments
		jq -s -e '.[0][0] != .[1][0] and (.[0][1] - .[1][1] | fabs) <= 1 and all(.[1] - .[0] | . > 1e7 and . < 1e10)' moments
	done
}

@test "LVM makes a RAID1 volume, which has the data on both drives" {
	all_passed lvm
}

@test "--log and --trace write a file for each drive" {
	all_passed reads
	for via in "${vias[@]}"; do
		cd "$BATS_FILE_TMPDIR/$via" || return
		csv_json trace-1.csv | jq -e 'map(select(.op == "read" and .length_bytes == 12288)) | length == 50'
		csv_json log-1.csv | jq -e 'any(.read_bytes_per_s >= 25 * 12288)'
		csv_json trace.csv | jq -e 'any(.op == "write") and all(.length_bytes != 12288 or .op != "read")'
	done
}

@test "--report has the run's settings and each drive's statistics" {
	for via in "${vias[@]}"; do
		jq -e --arg via "$via" --arg version "$(ssdemu --version)" \
			--arg kernel "$(cat "$repository/build/kernels/default/version")" '
			.via == $via and .clock == "exact" and .seed == 42 and "ssdemu " + .version == $version and
			.kernel == $kernel and .outcome == "finished" and .exit_status == 0 and
			(.late_completions | type == "number") and
			[.drives[].name][:2] == ["samsung-960-evo-500gb", "smartbuy-puls-512gb"] and
			(.drives[1] | .status.read_bytes - .status_before.read_bytes >= 50 * 12288) and
			[.drives[].status.unsafe_shutdowns] == [0, 1, 1, 1]' "$BATS_FILE_TMPDIR/$via/report.json"
	done
}

@test "--user runs the command as a user who has the file system and the drive's controls" {
	cd "$BATS_TEST_TMPDIR" || return
	# shellcheck disable=SC2016 # for the guest's shell
	run -0 ssdemu run --timeout 300 samsung-960-evo-500gb --size 1G --user nobody --fs f2fs -- sh -ec '
		id -un; touch $SSDEMU_MNT/mine; stat -f -c %T $SSDEMU_MNT
		test -w /etc/passwd || ssdemu power-cut $SSDEMU_DEV
		ssdemu status $SSDEMU_DEV | grep -o power-cut'
	[ "$output" = $'nobody\nf2fs\npower-cut' ]
}

@test "in virtual time two CPUs share the speed of one, and neither starves the other" {
	cd "$BATS_TEST_TMPDIR" || return
	touch {1..100}
	# shellcheck disable=SC2016 # for the guest's shell
	run -0 --separate-stderr ssdemu run --timeout 300 samsung-960-evo-500gb --size 1G --cpus 2 -- bash -ec '
		TIMEFORMAT=%R
		exec 2>&1
		count_on() { time taskset -c $1 awk "BEGIN { while (i < $2) i++ }"; }
		count_on 0 1 2>/dev/null
		count_on 1 500000
		count_on 0 500000 & count_on 1 500000
		wait
		time taskset -c 1 cat ./*
		for cpu in 0 1; do
			taskset -c $((1 - cpu)) awk "BEGIN { while (1); }" &
			count_on $cpu 100000
			kill $!
		done'
	echo "# seconds alone, together, for the host's files, and beside an endless loop: ${lines[*]}" >&3
	within "${lines[2]}" "2 * ${lines[0]}" 15
	holds "${lines[3]} < 1"
	# Their shares are a matter of chance, but a CPU that was starved would never finish.
	holds "${lines[4]} < 5 and ${lines[5]} < 5"
}

@test "the configuration for xfstests names the two drives" {
	all_passed xfstests_config
}
