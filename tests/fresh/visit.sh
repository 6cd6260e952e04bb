#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: visit.sh PREFIX
# An ordinary user, with no checkout and no sudo, uses the ssdemu that is installed there.
# shellcheck disable=SC2016 # for the guest's shell
set -euxo pipefail
drive=samsung-983-zet-480gb
round_trip='head -c 1M /dev/urandom >data; dd if=data of=$SSDEMU_DEV bs=1M oflag=direct
	cmp -n 1M data $SSDEMU_DEV && echo $SSDEMU_DEV >device'

[ "$(id -u)" != 0 ]
[ "$(command -v ssdemu)" = "$1/bin/ssdemu" ]
cd "$(mktemp -d)"

ssdemu sim $drive "$1/share/ssdemu/examples/latency.fio" --json | grep '"iops": *[1-9]'
ssdemu run $drive --timeout 300 -- sh -ec "$round_trip"
[ "$(<device)" = /dev/ssdemu0 ]
ssdemu run $drive --timeout 300 --via nvme -- sh -ec "$round_trip" 2>messages
[ "$(<device)" = /dev/nvme0n1 ]
[ "$(grep -c 'Making the guest' messages)" = 0 ]
ssdemu lab --list | grep trim-stall
echo quit | timeout 60 ssdemu vm $drive --image disk.img -- -monitor stdio >/dev/null
[ -s disk.img.$drive.state ]
