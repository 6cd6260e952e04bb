#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# fit, and measure.sh on a folder; tests/guest/fit.bats has it on devices.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

# measured DRIVE JOB-LINE...: writes fio.json, and the jobs' logs
measured() {
	job '[global]' direct=1 ioengine=libaio stonewall "${@:2}"
	ssdemu sim "$1" job.fio --json --bw-logs . | jq '{jobs}' >fio.json
}

latency_only() {
	measured samsung-850-evo-500gb '[r]' rw=randread runtime=200ms
}

# key NAME FIELD: of the fitted profile
key() {
	ssdemu show out.drive --json | jq -r ".keys.$1.$2"
}

@test "drives fitted blind do other workloads within 5% at the median" {
	"$repository/tests/accuracy/blind-fit.sh" samsung-960-evo-250gb kingston-hyperx-savage-480gb intel-optane-905p-960gb >errors.json
	holds "$(jq '[.drives[]] | length == 3 and all(.median_percent <= 5 and (.errors_percent | length) >= 16)' errors.json)"
}

@test "a log shows the cache, in any number of threads" {
	measured samsung-960-evo-250gb '[w]' rw=write bs=1m iodepth=4 size=20g offset_increment=20g numjobs=2 write_bw_log=long
	ssdemu fit fio.json long_bw.*.log -o out.drive
	within "$(key slc_static value)" 13e9 5
	within "$(key seq_write_after_cache value)" "$(ssdemu show samsung-960-evo-250gb --json | jq .keys.seq_write_after_cache.value)" 5
	contains "$(ssdemu fit fio.json -o out.drive --json | jq -r .not_determined.slc_static)" "no bandwidth log"
}

@test "a drive that never slows down gets no cache" {
	measured samsung-850-pro-512gb '[w]' rw=write bs=1m iodepth=4 size=20g write_bw_log
	ssdemu fit fio.json w_bw.1.log -o out.drive
	[ "$(key slc_static value)" = 0 ]
}

@test "steady.fio gives the steady state" {
	ssdemu sim samsung-850-pro-512gb --size 2G "$examples/fit/steady.fio" --json --bw-logs . | jq '{jobs}' >fio.json
	ssdemu fit fio.json steady_bw.2.log --set capacity=2G -o out.drive
	job '[w]' rw=randwrite iodepth=8 norandommap runtime=20
	within "$(ssdemu sim out.drive job.fio --state steady --json | jq .jobs[0].write.iops)" \
		"$(ssdemu sim samsung-850-pro-512gb --size 2G job.fio --state steady --json | jq .jobs[0].write.iops)" 5
}

@test "the report has each figure's error, and names what the input cannot tell" {
	latency_only
	ssdemu fit fio.json -o out.drive --json >report.json
	holds "$(jq '.figures[0] | .job == "r" and .figure == "iops" and ((.profile / .measured - 1) * 100 - .error_percent | fabs) < 0.001' report.json)"
	[ "$(jq -c '.not_determined | [has("read_latency", "seq_read", "capacity")]' report.json)" = '[false,true,true]' ]
	within "$(key read_latency value)" 104000 2
	[ "$(key read_latency evidence) $(key capacity evidence) $(key seq_write evidence)" = 'fitted estimated derived' ]
}

@test "smartctl gives the identity, which stays text, and --set wins" {
	latency_only
	jq -n '{smartctl: {}, device: {protocol: "ATA"}, model_name: "A \"b\" # [c]\ndies = 1", firmware_version: "FAR-TOO-LONG",
		user_capacity: {bytes: 256060514304}, interface_speed: {current: {units_per_second: 30, bits_per_unit: 100000000}}}' >smart.json
	run -0 ssdemu fit smart.json fio.json -o out.drive --set read_latency=150us
	contains "$output" "smartctl's firmware: a profile cannot have"
	[ "$(key model_number text)" = 'A "b" # [c]?dies = 1' ]
	[ "$(key capacity value) $(key interface text) $(key read_latency text)" = '256060514304 SATA 2 150 us' ]
}

@test "warnings ahead of the JSON, UTF-16 and text after it change nothing" {
	latency_only
	ssdemu fit fio.json -o clean.drive
	{ echo 'fio: note: {both} iodepth >= 1 and sync' && cat fio.json && echo 'Run status group 0'; } | sed 's/$/\r/' | iconv -t UTF-16 >saved.json
	ssdemu fit saved.json -o out.drive
	cmp clean.drive out.drive
}

@test "jobs that do not show the drive are left out, with the reason" {
	measured samsung-850-evo-500gb runtime=200ms '[cached]' direct=0 '[good]' wait_for=cached '[paced]' rate_iops=1000 '[one]' '[other]' stonewall=0
	ssdemu fit fio.json -o out.drive --json >report.json
	[ "$(jq -c '[.figures[].job]' report.json)" = '["good"]' ]
	[ "$(jq -r '.left_out | map(.[:21]) | join("|")' report.json)" = \
		'cached: it went throu|paced: a rate or a th|one: it ran beside an|other: it ran beside ' ]
}

@test "bad input is refused with its place and cause, and no file is lost" {
	measured samsung-850-evo-500gb '[w]' rw=write bs=1m size=1g write_bw_log
	echo precious >out.drive
	head -n 20 fio.json >short.json
	refused "short.json:21: the JSON is cut short" ssdemu fit short.json -o out.drive
	refused "job.fio: holds no JSON" ssdemu fit job.fio -o out.drive
	echo '{"a": 1}' >other.json
	refused "neither fio's nor smartctl's" ssdemu fit other.json -o out.drive
	echo '{"jobs": []}' >none.json
	refused "no job of fio's" ssdemu fit none.json -o out.drive
	refused "will not overwrite" ssdemu fit fio.json -o fio.json
	refused "more than the link carries" ssdemu fit fio.json --set interface=SATA --set seq_read=2GB/s -o out.drive
	printf '100, 5, 1, 0, 0\n200, fast, 1, 0, 0\n' >w_bw.1.log
	refused "w_bw.1.log:2: bandwidth: expected a whole number" ssdemu fit fio.json w_bw.1.log -o out.drive
	printf 'time, speed, direction, size\nn/a, 5, 1, 0, 0\n' >w_bw.1.log
	refused "w_bw.1.log:2: time: expected a whole number" ssdemu fit fio.json w_bw.1.log -o out.drive
	[ "$(cat out.drive)" = precious ]
}

# Only the formats are at stake: the speeds are whatever this machine has to spare.
@test "fit reads what the real fio writes" {
	job '[global]' filename=data size=8m '[w]' rw=write bs=64k numjobs=2 write_bw_log '[r]' stonewall rw=randread
	fio job.fio --direct=1 --output-format=normal,json >fio.json || skip "this file system has no direct I/O"
	ssdemu fit fio.json w_bw.1.log w_bw.2.log -o out.drive --json >report.json
	[ "$(jq -c '[([.figures[].job] | unique), (.left_out | map(select(test("conflicts") | not)))]' report.json)" = '[["r","w"],[]]' ]
	within "$(jq '.figures[] | select(.job == "w").measured' report.json)" \
		"$(sed -n '/^{/,/^}/p' fio.json | jq '[.jobs[].write.bw_bytes] | add')" 0.01
	ssdemu check out.drive
}

@test "measure.sh writes only a scratch file in the folder, and removes it" {
	mkdir bin 'my: drive'
	printf '#!/bin/sh\necho none\n' >bin/findmnt
	# shellcheck disable=SC2016 # for the stand-in
	printf '#!/bin/sh\necho "$PWD" >"${3#*=}"; cat "$1" >>"${3#*=}"; touch cache_bw.1.log ssdemu-fit.data\n' >bin/fio
	chmod +x bin/*
	PATH=$PWD/bin:$PATH "$examples/fit/measure.sh" --shrink 1024 'my: drive' results
	contains "$(head -n 1 results/measure.json)" "/my: drive/ssdemu-fit."
	[ "$(grep -E '^(filename|size)=' results/measure.json | xargs)" = 'filename=ssdemu-fit.data size=8m size=128m' ]
	[ -z "$(ls -A 'my: drive')" ]
	refused "is not empty" "$examples/fit/measure.sh" 'my: drive' results
	refused "neither a folder nor a block device" "$examples/fit/measure.sh" bin/fio new
	refused "are for a block device" "$examples/fit/measure.sh" --steady 'my: drive' new
}
