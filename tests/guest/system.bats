#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# A Linux system is installed from a disc onto a new image with ssdemu vm, and then boots
# from the drive: SeaBIOS and OVMF load it, and each kernel has its root there.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

drive=samsung-960-evo-500gb
read -ra kernels <<<"${SSDEMU_KERNELS:-default}"

# start NAME KERNEL VM-ARGUMENT...: leaves the console in NAME.log
start() {
	timeout 300 ssdemu vm $drive --image disk.img --size 1G --memory 512M --cpus 1 "${@:3}" -- -no-reboot \
		-serial "file:$1.log" -smbios "type=1,serial=$2" \
		-virtfs local,path=shared,mount_tag=host,security_model=none,readonly=on </dev/null
}

# told NAME WHAT: what the system said of that in the boot
told() {
	sed -n "s/^\r*system: $2 \(.*[^ \r]\) *\r*$/\1/p" "$1.log"
}

# booted NAME KERNEL FIRMWARE
booted() {
	tail -n 20 "$1.log"
	[ "$(told "$1" kernel)" = "$(<"$repository/build/kernels/$2/version")" ]
	[ "$(told "$1" firmware)" = "$3" ]
	[[ $(told "$1" root) == /dev/nvme0n1p?\ ext4 ]]
	[ "$(told "$1" model)" = "Samsung SSD 960 EVO 500GB" ]
}

setup_file() {
	cd "$BATS_FILE_TMPDIR" || return
	mkdir shared
	echo hello >shared/greeting
	"$BATS_TEST_DIRNAME/system/make-disc.sh" system.iso "${kernels[@]}"
	start install "${kernels[0]}" --cdrom system.iso
	grep 'system: installed' install.log
	start uefi "${kernels[-1]}" --uefi
	start bios "${kernels[0]}"
}

setup() {
	cd "$BATS_FILE_TMPDIR" || return
}

@test "OVMF boots Linux from the drive, with its root there" {
	booted uefi "${kernels[-1]}" UEFI
}

@test "SeaBIOS boots Linux from the drive, with its root there" {
	booted bios "${kernels[0]}" BIOS
}

@test "data survives a restart" {
	[ -n "$(told uefi wrote)" ]
	[ "$(told bios found)" = "$(told uefi wrote)" ]
}

@test "the drive's counters add up over the restarts" {
	job '[look]' rw=read io_size=4k
	ssdemu sim $drive job.fio --size 1G --state disk.img.$drive.state --json >drive.json
	holds "$(jq .drive.written_bytes drive.json) >= $(stat -c %s system.iso) + 8 * 1048576"
	# The three boots, and the simulator's own.
	holds "$(jq .drive.power_cycles drive.json) == 4"
}

@test "the guest has user networking and 9p" {
	[ "$(told bios network)" = "lease of 10.0.2.15" ]
	[ "$(told bios shared)" = hello ]
}
