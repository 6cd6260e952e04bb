# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
# The drives: a 960 EVO, and one with the PCI id of the Intel 600p.

step_identity() {
	local controller=/sys/block/${devices[0]##*/}/device

	[ "$(cat "$controller"/device/{vendor,device} | xargs)" = "0x144d 0xa804" ]
	smartctl -a "${devices[0]}" >/tmp/smart
	grep 'Model Number: *Samsung SSD 960 EVO 500GB' /tmp/smart
	grep 'IEEE OUI Identifier: *0x002538' /tmp/smart
	grep 'Total NVM Capacity: *500,107,862,016' /tmp/smart
	[ $(($(cat "$controller"/hwmon*/temp1_input) / 1000)) -ge 25 ]
}

# Linux sends no write-zeroes to a 600p.
step_quirk() {
	[ "$(cat "/sys/block/${devices[0]##*/}/queue/write_zeroes_max_bytes")" -gt 0 ]
	[ "$(cat "/sys/block/${devices[1]##*/}/queue/write_zeroes_max_bytes")" = 0 ]
}

step_format() {
	head -c 4k /dev/urandom >/tmp/page
	dd if=/tmp/page of="${devices[1]}" oflag=direct bs=4k status=none
	nvme compare "${devices[1]}" --block-count=7 --data-size=4096 --data=/tmp/page
	nvme format --force "${devices[1]}"
	not nvme compare "${devices[1]}" --block-count=7 --data-size=4096 --data=/tmp/page
	dd if="${devices[1]}" iflag=direct bs=4k count=1 status=none | cmp -n 4096 - /dev/zero
}
