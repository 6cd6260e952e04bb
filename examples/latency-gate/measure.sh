#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: measure.sh [RUN-OPTION...] >result.json
# Times SQLite's commits on an emulated drive, in virtual time. $PRAGMAS stands
# for a change to the program, and $DRIVE chooses another drive.
set -eu

here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cc -O2 -o "$scratch/commit-loop" "$here/commit-loop.c" -lsqlite3
# From the drive, the program runs without waiting for the host's files.
# shellcheck disable=SC2016 # for the guest's shell
"${SSDEMU:-ssdemu}" run "${DRIVE:-samsung-960-evo-500gb}" --size 16G --fs ext4 --timeout 600 "$@" -- \
	sh -ec 'cp "$0" $SSDEMU_MNT; cd $SSDEMU_MNT; sync -f .; sleep 60; ./commit-loop test.db "$1"' \
	"$scratch/commit-loop" "${PRAGMAS:-PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL}"
