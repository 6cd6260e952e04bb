#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: run.sh TARGET [SECONDS]
# With SECONDS, builds on the corpus of earlier runs; without, makes a short seeded run.
# An input that fails is left in build/fuzz/.
set -euo pipefail
cd "$(dirname "$0")/../.."
target=$1
corpus=build/fuzz/corpus/$target
limits=(-max_total_time="${2-}")
if [ $# = 1 ]; then
	corpus=$(mktemp -d)
	trap 'rm -r "$corpus"' EXIT
	limits=(-seed=1 -runs=10000)
fi

mkdir -p "$corpus"
cp "tests/fuzz/seeds/$target"/* "$corpus"
case $target in
profile) cp drives/*.drive examples/*.drive "$corpus" ;;
job) cp examples/*.fio "$corpus" ;;
drive) cp tests/cli/*.state "$corpus" ;;
esac
"build/fuzz/fuzz_$target" "${limits[@]}" -max_len=4096 -timeout=60 -print_funcs=0 -verbosity=0 -print_final_stats=1 \
	-artifact_prefix="build/fuzz/$target-" "$corpus"
