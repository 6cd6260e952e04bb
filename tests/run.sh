#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: run.sh [--without=TAG]... SUITE...
# Runs the suites' files side by side, and prints each one's results as it ends. A suite is a
# folder of tests/, claims, or a .bats file; `make test` builds what they need. --without leaves
# out the files and the tests that have TAG in a line "# bats file_tags=" or "# bats test_tags=".
# A file that is named runs whole.
set -euo pipefail
cd "$(dirname "$0")/.."
results=build/test-results

run_file() {
	local log=$results/${1//\//-}.tap started=$SECONDS

	[[ " $suites " != *" $1 "* ]] || SSDEMU_WITHOUT=none
	case $1 in
	*.bats) bats --tap --timing --print-output-on-failure --filter-tags "!${SSDEMU_WITHOUT//|/,!}" "$1" ;;
	*) CMOCKA_MESSAGE_OUTPUT=TAP "$1" ;;
	esac >"$log" 2>&1 </dev/null || grep -q '^not ok' "$log" || echo "not ok - it ended badly" >>"$log"
	printf '# %s (%d s)\n%s\n' "$1" $((SECONDS - started)) "$(cat "$log")"
}

# run_files AT-ONCE: reads their names
run_files() {
	# shellcheck disable=SC2016 # for the inner shell
	xargs -r -P "$1" -n 1 bash -c 'run_file "$1"' run_file
}

has_tag() {
	grep -qE "^# bats file_tags=(.*,)?($2)(,|\$)" "$1"
}

# The slow files come first, so that none of them is left to run alone at the end.
files_in() {
	local file rest=()

	for file in "$1"/*.bats; do
		if has_tag "$file" "$SSDEMU_WITHOUT"; then
			echo "$file" >>$results/left-out
		elif has_tag "$file" 'matrix|long'; then
			echo "$file"
		else
			rest+=("$file")
		fi
	done
	[ ${#rest[@]} = 0 ] || printf '%s\n' "${rest[@]}"
}

files_of() {
	case $1 in
	unit | device) basename -a -s .c "tests/$1"/test_*.c | sed "s|^|build/$1/|" ;;
	*.bats) echo "$1" ;;
	claims) printf '%s\n' tests/accuracy/test-{claims,facts}.sh ;;
	*) files_in "tests/$1" ;;
	esac
}

export SSDEMU_WITHOUT=none
while [[ ${1:-} == --without=* ]]; do
	SSDEMU_WITHOUT+="|${1#*=}"
	shift
done

rm -rf $results
mkdir -p $results
export results suites="$*"
export -f run_file
files=$(for suite; do files_of "$suite"; done)
# There is a guest for each CPU. Guests often wait, and one more file at a time uses that time.
if guest_files=$(grep ^tests/guest/ <<<"$files"); then
	run_files "$(nproc)" <<<"$guest_files" &
	sed '\|^tests/guest/|d' <<<"$files" | run_files 1
	wait $!
else
	run_files "$(nproc)" <<<"$files"
fi

passed=$(cat $results/*.tap | grep -c '^ok' || true)
failed=$(cat $results/*.tap | grep -c '^not ok' || true)
grep -h '^not ok' $results/*.tap || true
[ ! -e $results/left-out ] || echo "Left out, for make test-all: $(xargs <$results/left-out) and some tests of other files"
echo "$passed passed, $failed failed"
[ "$failed" = 0 ] && [ "$passed" -gt 0 ]
