#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# ssdemu lab itself, and its shorter scenarios.
# bats file_tags=long
# shellcheck disable=SC2016 # the guest's shell expands these
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup() {
	cd "$BATS_TEST_TMPDIR" || return
}

lab() {
	ssdemu lab --timeout 900 --json "$@" >results.json
	jq -r '.scenario as $name | .trials[] | "# \($name) \(.drive): \(.figures)"' results.json >&3
}

@test "lab refuses bad input before it boots" {
	drive=samsung-960-evo-1tb
	refused "SCENARIO DRIVE..." ssdemu lab trim-stall
	refused "did you mean trim-stall?" ssdemu lab trim-stal $drive
	refused "fsync has no parameter 'speed'" ssdemu lab fsync $drive --with speed=1
	refused "NAME=VALUE" ssdemu lab fsync $drive --with writers=1,,2
	refused "takes neither a COMMAND" ssdemu lab fsync $drive -- true
	refused "app needs a COMMAND" ssdemu lab app $drive
	refused "such as 'read.p99 < 2ms'" ssdemu lab fsync $drive --expect fast
	refused "over 4096 trials" ssdemu lab fsync $drive --with "writers=$(seq -s , 2000)"
	refused "raid takes 2 to 16 drives" ssdemu lab raid $drive
	refused "--jobs" ssdemu lab fsync $drive --jobs 0
	refused "'2:state' aims at no drive" ssdemu lab fsync $drive --state 2:full
	echo true >bare.sh
	refused "# about: TEXT" ssdemu lab bare.sh $drive
	printf '# about: x\n# with: 1=2\n' >bad.sh
	refused "bad.sh:2: expected a new NAME=VALUE" ssdemu lab bad.sh $drive
	printf '# about: x\r\n' >windows.sh
	refused "line feed alone" ssdemu lab windows.sh $drive
	printf '# about: x\n' >mine.sh
	refused "will not overwrite" ssdemu lab mine.sh $drive --html mine.sh
	contains "$(ssdemu lab --list)" "--with policy=online,async,fstrim,none"
}

@test "a user's scenario gets a new drive for each trial, fails alone, and its text stays text" {
	cat >mine.sh <<-'END'
		# about: <script>mine</script>
		# set: size=1GiB
		# with: case=unused
		. "$SSDEMU_LAB"
		figure earlier_writes "$(drive_figure writes)"
		figure size_bytes "$(blockdev --getsize64 "$SSDEMU_DEV")"
		echo data >"$SSDEMU_DEV"
		case $case in
		absent) does_not_apply ;;
		crash) false ;;
		nonsense) figure speed fast ;;
		*) printf '1 2\n3 4\n' | curve '<b>`touch injected`' "'x" y ;;
		esac
	END
	run -1 --separate-stderr ssdemu lab ./mine.sh samsung-960-evo-1tb --timeout 600 --json --html page.html \
		--with "case=crash,absent,nonsense,it's <i> \$x"
	jq -e --arg odd "it's <i> \$x" '.trials | map(.parameters.case) == ["crash", "nonsense", $odd] and
		map(.failures | length) == [1, 1, 0] and all(.figures == { earlier_writes: 0, size_bytes: 1073741824 }) and
		.[2].curves[0].points == [[1, 2], [3, 4]]' <<<"$output"
	grep -Eq '"size_bytes": 1073741824$' <<<"$output"
	contains "$stderr" "case crash: the scenario ended with status 1"
	contains "$stderr" "case nonsense: a bad result"
	[ "$(grep -c '^<svg' page.html)" = 1 ]
	run ! grep -E '<(script|b|i)>' page.html
	[ ! -e injected ]
}

@test "app measures a command under each policy and seed, ranks them, and holds them to a gate" {
	cat >work.sh <<-'END'
		set -e
		rm "$SSDEMU_MNT/prepared"
		sync -f "$SSDEMU_MNT"
		sleep 1.5
		printf 'figure seed %s\r\nother words\n' "$SSDEMU_SEED"
		echo figure noisy_ms $((SSDEMU_SEED * 10 + ${#policy}))
		echo figure steady_per_s $((SSDEMU_SEED + 100 * ${#policy}))
	END
	run -1 --separate-stderr ssdemu lab app samsung-960-evo-500gb --timeout 900 --json --html page.html --junit gate.xml \
		--with policy=fstrim,none --with fstrim_s=1 --with size=1G --repeat 2 --seed 7 --expect 'drive_trimmed > 16MiB' \
		--prepare 'head -c 32M /dev/zero >$SSDEMU_MNT/prepared' --check 'grep -q other' -- bash work.sh
	jq -e '.trials | map(.figures.seed) == [7, 8, 7, 8] and all(.failures == []) and
		all(.figures | .run_s > 1.5 and .run_s < 3 and .drive_written_gib < 0.01 and .drive_flushes > 0 and .drive_write_max_ms > 0) and
		map(.figures.drive_trimmed_gib >= 1 / 32) == [true, true, false, false] and
		all(.not_reached | any(.what | test("collection never began")))' <<<"$output"
	jq -e '.verdicts | map({ (.figure): .places | map(map(sub(".* "; ""))) }) | add |
		.noisy_ms == [["none", "fstrim"]] and .steady_per_s == [["fstrim"], ["none"]]' <<<"$output"
	jq -e '.checks | map(.passed) == [true, false]' <<<"$output"
	[ "$(xmllint --xpath 'string(//testcase[failure]/@classname)' gate.xml)" = "samsung-960-evo-500gb, policy none" ]
	grep -q 'no clear difference between policy none' page.html
}

@test "app fails a command that fails or prints a bad figure, and says when the CPU was the limit" {
	run -1 --separate-stderr ssdemu lab app samsung-960-evo-500gb --timeout 900 --json --with size=128M --repeat 3 -- bash -c '
		case $SSDEMU_SEED in
		1) exit 3 ;;
		2) echo figure speed fast ;;
		3) for ((end = ${EPOCHREALTIME/./} + 500000; ${EPOCHREALTIME/./} < end;)); do :; done ;;
		esac'
	contains "$stderr" "seed 1: COMMAND ended with status 3"
	contains "$stderr" "seed 2: a bad result"
	jq -e '.trials[2] | .failures == [] and (.not_reached | any(.what | test("CPU was the limit")))' <<<"$output"
}

@test "raid: a frozen member holds up the writer and only some readers of a mirror, and the control nobody" {
	lab raid smartbuy-puls-512gb smartbuy-puls-512gb --size 4G --via nvme --with stall=freeze,none \
		--with freeze_ms=1000 --with seconds=2
	jq -e '.trials | map(.parameters.level) == ["1", "1"] and all(.drive == "2 x smartbuy-puls-512gb") and
		(.[0].figures | .write_max_ms > 900 and .write_max_ms < 1050 and .stalled_reads >= 1 and .stalled_reads < 4) and
		(.[1].figures | .stalled_reads == 0 and .stalled_writes == 0 and .write_max_ms < 50)' results.json
}

@test "raid: one member's TRIM stall holds up every reader of RAID5" {
	lab raid smartbuy-puls-512gb samsung-983-zet-480gb samsung-983-zet-480gb --size 16G --set 1:trim_delay=0s \
		--with level=5 --with stall=trim --with trim_size=8G --with seconds=2
	jq -e '.trials[0] | .drive == "smartbuy-puls-512gb:trim_delay=0s + 2 x samsung-983-zet-480gb" and
		(.figures | .stalled_reads >= 4 and .read_max_ms > 500 and .failed_members == 0)' results.json
}

# Each trial waits until it has seen a trial of the other guest.
@test "trials run side by side, and are reported in their order with their own output" {
	cat >meet.sh <<-'END'
		# about: meet
		# with: me=0,1,2
		. "$SSDEMU_LAB"
		echo "first of $me"
		mkdir "here$me"
		until [ -e "here$((me == 1 ? 0 : 1))" ]; do sleep 1; done
		echo "last of $me"
		figure number "$me"
	END
	run -0 --separate-stderr ssdemu lab ./meet.sh samsung-960-evo-1tb --jobs 2 --timeout 300 --json
	jq -e '.trials | map(.figures.number) == [0, 1, 2] and map(.parameters.me) == ["0", "1", "2"]' <<<"$output"
	for me in 0 1 2; do
		contains "$stderr" "trial $((me + 1))/3:"$'\n'"first of $me"$'\n'"last of $me"
	done
}

@test "cache-cliff finds the profile's cache and both of its speeds" {
	lab cache-cliff samsung-960-evo-500gb --size 50GB --via nvme
	within "$(jq '.trials[0].figures.cliff_at_gb' results.json)" 2.2 10
	within "$(jq '.trials[0].figures.first_mb_per_s' results.json)" 2000 10
	within "$(jq '.trials[0].figures.last_mb_per_s' results.json)" 630 10
}

@test "throttle sees a drive slow down at its limit" {
	# It reaches the limit after 6.6 s, and then swings: the last 4 s hold two whole swings.
	lab throttle samsung-960-evo-1tb --set thermal_time=3s --with seconds=15 --via nvme
	jq -e '.trials[0].figures | .hottest_c >= 74 and (.throttled_at_s | . == 6 or . == 7) and
		.last_mb_per_s < 0.9 * .first_mb_per_s' results.json
}

@test "fsync tells a drive that must flush from one that need not" {
	lab fsync samsung-960-evo-500gb samsung-983-zet-480gb --fs xfs --with writers=1 --with appends=200
	jq -e '.trials | map(.figures) | .[0].median_ms > 1 and .[1].median_ms < 0.5 and
		all(.syncs_per_s * .median_ms > 800 and .syncs_per_s * .median_ms < 1200)' results.json
}

@test "files is no faster than the drive's link" {
	lab files smartbuy-puls-512gb --fs ext4 --with size=32M
	jq -e '.trials[0].figures | [.copy_mb_per_s, .archive_mb_per_s, .unpack_mb_per_s] | all(. > 50 and . < 300)' results.json
}
