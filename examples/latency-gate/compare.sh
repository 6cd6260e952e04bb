#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: compare.sh BASELINE.json RESULT.json [PERCENT]
# Fails if a figure of the baseline's is missing, or has grown by more than PERCENT (default: 5).
set -eu

[ $# -ge 2 ] || {
	echo "Usage: compare.sh BASELINE.json RESULT.json [PERCENT]" >&2
	exit 2
}
verdicts=$(jq -n -r --slurpfile baseline "$1" --slurpfile result "$2" --argjson limit "${3:-5}" '
	$baseline[0] | if . == null or . == {} then error("the baseline has no figure") else to_entries[] end |
	$result[0][.key] as $now |
	if ($now | type) != "number" then "FAIL \(.key) is missing"
	else (100 * ($now / .value - 1)) as $percent |
		"\(if $percent > $limit then "FAIL" else "ok  " end) \(.key): \(.value) -> \($now) (\($percent * 10 | round / 10)%)"
	end')
echo "$verdicts"
! echo "$verdicts" | grep -q ^FAIL
