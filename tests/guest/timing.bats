#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# In virtual time, real fio sees through each front end what the simulator predicts.
# shellcheck source=tests/guest/guest.bash
. "$BATS_TEST_DIRNAME/guest.bash"

# trial NAME JOB DRIVE [OPTION...]
trial() {
	echo "$1" >>trials
	cp "$2" "$1.fio"
	ssdemu show "${@:3}" >"$1.drive"
	ssdemu sim "$1.drive" "$1.fio" --host-time 0 --json >"sim/$1.json"
}

setup_file() {
	local drives

	cd "$BATS_FILE_TMPDIR" || return
	mkdir sim
	trial fixed "$examples/latency.fio" "$examples/fixed-latency.drive"
	trial evo500 "$examples/latency.fio" samsung-960-evo-500gb
	trial evo1t "$examples/latency.fio" samsung-960-evo-1tb
	trial zet "$examples/latency.fio" samsung-983-zet-480gb
	trial puls "$examples/latency.fio" smartbuy-puls-512gb
	trial cliff "$examples/cache-cliff.fio" samsung-960-evo-500gb --set size=8GB
	trial freeze "$examples/trim-stall.fio" smartbuy-puls-512gb --set size=80GB --state full
	sed s/size=10%/size=800m/ "$examples/cache-cliff.fio" >job.fio
	trial hot job.fio samsung-960-evo-1tb --set thermal_time=200ms --set throttle_temp=60C
	trial fsync "$examples/fsync.fio" samsung-960-evo-500gb
	sed s/fdatasync=1/sync=1/\;s/psync/libaio/ "$examples/fsync.fio" >job.fio
	trial fua job.fio samsung-960-evo-500gb
	printf '%s\n' '[age]' rw=randwrite iodepth=32 io_size=3g norandommap |
		ssdemu sim samsung-960-evo-500gb - --size 1G --save-state aged.state
	sed 's/rw=write/rw=randwrite/; s/size=10%/io_size=48m/; s/bs=1m/bs=16k/' "$examples/cache-cliff.fio" >job.fio
	trial aged job.fio samsung-960-evo-500gb --size 1G --state aged.state --set idle_delay=1h

	mapfile -t drives < <(sed 's|.*|../&.drive|' trials)
	for via in $front_ends; do
		boot "$via" timing.sh --via "$via" "${drives[@]}"
		passed "$via" trials
	done
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

mean_ns() {
	jq "[.jobs[].$2 | select(.total_ios > 0)][0].lat_ns.mean" "$1.json"
}

@test "depth-1 latency is the model's plus the guest's constant, within 1 us or 2%" {
	for via in $front_ends; do
		for op in read write; do
			software_ns="($(mean_ns "$via"/fixed $op) - 50000)"
			for name in evo500 evo1t zet puls; do
				expected_ns="($(mean_ns sim/$name $op) + $software_ns)"
				error_ns=$(jq -n "$(mean_ns "$via"/$name $op) - $expected_ns | round")
				echo "# $via $name $op: off by $error_ns ns" >&3
				holds "($error_ns | fabs) <= ([1000, 0.02 * $expected_ns] | max)"
			done
		done
	done
}

@test "fio sees the cache run out" {
	for via in $front_ends; do
		read -r cached_mb before after < <(awk -f "$examples/cliff.awk" "$via"/cliff_lat.1.log)
		within "$cached_mb" "22000 * 8 / 500" 5
		within "$before" 1992 3
		within "$after" 629 3
	done
}

@test "fio sees the drive freeze after a TRIM" {
	for via in $front_ends; do
		longest_ns=$(jq '.jobs[1].read.lat_ns.max' "$via"/freeze.json)
		holds "$longest_ns > 2e9"
		within "$longest_ns" "$(jq '.jobs[1].read.lat_ns.max' sim/freeze.json)" 1
	done
}

@test "fio sees the drive throttle" {
	for via in $front_ends; do
		# Medians of 50 writes, at the start and at the end.
		cool_ns=$(head -n 50 "$via"/hot_lat.1.log | cut -d, -f2 | sort -n | sed -n 25p)
		hot_ns=$(tail -n 50 "$via"/hot_lat.1.log | cut -d, -f2 | sort -n | sed -n 25p)
		holds "$hot_ns > 1.35 * $cool_ns"
	done
	holds "$(jq '.drive | .throttled_s > 0 and .cache_used_bytes < .cache_size_bytes' sim/hot.json)"
}

@test "flush and FUA cost what the model says" {
	for via in $front_ends; do
		for name in fsync fua; do
			within "$(jq '.jobs[0].write.iops' "$via"/$name.json)" "$(jq '.jobs[0].write.iops' sim/$name.json)" 3
		done
	done
}

@test "a saved state loads, and the drive is as slow as it was left" {
	for via in $front_ends; do
		within "$(jq '.jobs[0].write.bw_bytes' "$via"/aged.json)" "$(jq '.jobs[0].write.bw_bytes' sim/aged.json)" 5
	done
	holds "$(jq '.jobs[0].write.bw_bytes' sim/aged.json) < 250e6"
}
