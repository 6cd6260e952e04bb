# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154

configs=/sys/kernel/config/ssdemu
evo=(samsung-960-evo-500gb --size 1G)

# fails_with TEXT COMMAND...
fails_with() {
	not "${@:2}" 2>/tmp/stderr
	grep -F -- "$1" /tmp/stderr
}

put() {
	echo "$1" >"$2"
}

# figure DEVICE NAME
figure() {
	cat "/sys/block/${1##*/}/ssdemu/$2"
}

# write DEVICE OFFSET-MIB [DD-OPERAND...]: 4 MiB of /tmp/data
write() {
	dd if=/tmp/data of="$1" bs=1M seek="$2" oflag=direct status=none "${@:3}"
}

holds_data() {
	dd if="$1" bs=1M skip="$2" count=4 iflag=direct status=none | cmp - /tmp/data
}

nothing_is_left() {
	not compgen -G "$configs/*/"
	not compgen -G '/dev/ssdemu*'
}

# refused MESSAGE PARAMETER...
refused() {
	dmesg --clear
	not modprobe ssdemu "${@:2}"
	dmesg | grep -F "ssdemu: $1"
	not grep ssdemu /proc/modules /proc/devices /proc/partitions
}

step_by_name() {
	head -c 4M /dev/urandom >/tmp/data
	rmmod ssdemu
	modprobe ssdemu model=samsung-960-evo-1tb
	[ "$(blockdev --getsize64 /dev/ssdemu0)" = 1000204886016 ]
	rmmod ssdemu
	modprobe ssdemu model=samsung-960-evo-1tb,smartbuy-puls-512gb set=size=1GiB,state=steady
	[ "$(blockdev --getsize64 /dev/ssdemu1)" = 1073741824 ]
	ssdemu set /dev/ssdemu1 ambient=30
	ssdemu destroy /dev/ssdemu1
	not test -e /dev/ssdemu1
	rmmod ssdemu
	kernel_log_is_clean
}

step_refusals() {
	printf 'capacity = 1 GB\ndies = many\n' >/tmp/bad.drive
	refused "unknown drive 'samsung-960-evo-1t'; did you mean samsung-960-evo-1tb?" model=samsung-960-evo-1t
	refused "/tmp/bad.drive:2: dies: expected a whole number" model=samsung-960-evo-1tb,/tmp/bad.drive
	refused "/tmp/missing.drive: cannot be read" model=/tmp/missing.drive
	refused "/dev/zero: cannot be read" model=/dev/zero
	refused "unknown key 'dyes'" model=samsung-960-evo-1tb set=dyes=4
	refused "samsung-960-evo-1tb: no memory for a model" model=samsung-960-evo-1tb set=sampling=1,capacity=3TB
}

step_configfs() {
	modprobe ssdemu
	mkdir $configs/mine
	cd $configs/mine || return
	fails_with "Invalid argument" put 1 power
	grep "no model is set" error
	put smartbuy-puls-512gb model
	put $'size = 2 GiB\nsector_size=4KiB' set
	fails_with "Invalid argument" put dies=many set
	grep "dies: expected a whole number" error
	put 1 power
	[ "$(cat /sys/block/"$(cat disk)"/{size,mq/0/nr_tags,queue/{logical_block_size,max_hw_sectors_kb,fua}} | xargs)" = \
		"4194304 32 4096 1024 0" ]

	put trim_stall=0 set
	fails_with "busy" put dies=4 set
	fails_with "busy" put samsung-960-evo-1tb model
	fails_with "busy" rmdir $configs/mine
	exec 5</dev/ssdemu0
	fails_with "busy" put 0 power
	fails_with "ssdemu0 is in use" ssdemu destroy ssdemu0
	exec 5<&-
	put 0 power
	cd "$OLDPWD" || return
	rmdir $configs/mine
	nothing_is_left
}

step_tool() {
	[ "$(ssdemu create "${evo[@]}")" = /dev/ssdemu0 ]
	ssdemu show samsung-983-zet-480gb >/tmp/base.drive
	echo 'base = base.drive' >/tmp/mine.drive
	[ "$(ssdemu create /tmp/mine.drive --set ambient=40)" = /dev/ssdemu1 ]
	write /dev/ssdemu0 0
	[ "$(ssdemu status --json | jq -c 'map([.device, .written_bytes, .temperature_c > 45])')" = \
		'[["/dev/ssdemu0",4194304,false],["/dev/ssdemu1",0,true]]' ]
	ssdemu status /dev/ssdemu0 | grep -E '^write_amplification +1.000$'
	fails_with "dies cannot change while the drive is running" ssdemu set /dev/ssdemu0 dies=4
	fails_with "is not a drive of ssdemu" ssdemu destroy /dev/null
	fails_with "cannot be opened" ssdemu create "${evo[@]}" --file /tmp/missing/image
	ssdemu destroy /dev/ssdemu0 /dev/ssdemu1
	nothing_is_left
}

# limits DISK: its hardware queues, scheduler, ranges in a discard, and bytes in a Write Zeroes
limits() {
	cd "/sys/block/$1" || return
	find mq -name nr_tags | wc -l
	grep -o '\[.*\]' queue/scheduler
	cat queue/{max_discard_segments,write_zeroes_max_bytes}
}

step_limits() {
	ssdemu create "${evo[@]}" --set max_transfer=2M
	ssdemu create smartbuy-puls-512gb --size 1G
	[ "$(limits ssdemu0 | xargs)" = "2 [none] 256 2097152" ]
	[ "$(limits ssdemu1 | xargs)" = "1 [mq-deadline] 1 0" ]
	ssdemu destroy /dev/ssdemu0 /dev/ssdemu1
}

# XFS sends the discards for one commit together, and the block layer makes them one request.
step_many_ranges() {
	local trims trimmed

	ssdemu create samsung-960-evo-500gb --size 512M --set undo_log=1M
	mkfs.xfs -q /dev/ssdemu0
	mkdir /tmp/ranges
	mount -o discard /dev/ssdemu0 /tmp/ranges
	dd if=/tmp/data of=/tmp/ranges/file conv=fsync bs=1M status=none
	cp /tmp/data /tmp/expected
	trims=$(figure ssdemu0 trims) trimmed=$(figure ssdemu0 trimmed_bytes)
	for file in /tmp/ranges/file /tmp/expected; do
		xfs_io -c 'fpunch 0 64k' -c 'fpunch 1m 64k' -c 'fpunch 2m 64k' -c 'fpunch 3m 64k' $file
	done
	sync -f /tmp/ranges
	dd if=/tmp/ranges/file iflag=direct bs=1M status=none | cmp - /tmp/expected
	umount /tmp/ranges
	[ $(($(figure ssdemu0 trimmed_bytes) - trimmed)) = $((4 * 65536)) ]
	[ $(($(figure ssdemu0 trims) - trims)) -lt 4 ]
	ssdemu destroy /dev/ssdemu0
}

step_write_zeroes() {
	ssdemu create "${evo[@]}"
	write /dev/ssdemu0 0
	blkdiscard --zeroout --length 2M /dev/ssdemu0
	[ "$(figure ssdemu0 written_bytes) $(figure ssdemu0 trimmed_bytes)" = "6291456 0" ]
	fallocate --punch-hole --offset 2M --length 2M /dev/ssdemu0
	[ "$(figure ssdemu0 written_bytes) $(figure ssdemu0 trimmed_bytes)" = "6291456 2097152" ]
	dd if=/dev/ssdemu0 bs=1M count=4 iflag=direct | cmp -n 4194304 - /dev/zero
	ssdemu destroy /dev/ssdemu0
}

step_saved_state() {
	local state=/sys/kernel/debug/ssdemu/ssdemu0/state

	mountpoint -q /sys/kernel/debug || mount -t debugfs debug /sys/kernel/debug
	ssdemu create "${evo[@]}"
	write /dev/ssdemu0 0
	fails_with "busy" cat $state 5</dev/ssdemu0
	cat $state >/tmp/state
	holds_data /dev/ssdemu0 0
	ssdemu create "${evo[@]}" --set state_file=/tmp/state
	[ "$(figure ssdemu1 written_bytes) $(figure ssdemu1 used_bytes)" = "4194304 4194304" ]
	ssdemu destroy /dev/ssdemu0 /dev/ssdemu1
}

step_partitions() {
	ssdemu create "${evo[@]}"
	printf ',16M\n,\n' | sfdisk --quiet /dev/ssdemu0
	write /dev/ssdemu0p2 0
	holds_data /dev/ssdemu0 17
	fails_with "in use" ssdemu destroy /dev/ssdemu0 5</dev/ssdemu0p1
	ssdemu destroy /dev/ssdemu0
}

step_polling() {
	ssdemu create "${evo[@]}" --poll-queues 2
	[ "$(cat /sys/block/ssdemu0/queue/io_poll)" = 1 ]
	fio --name=polled --filename=/dev/ssdemu0 --direct=1 --ioengine=io_uring --hipri --iodepth=8 \
		--rw=randwrite --size=2m --verify=crc32c --verify_state_save=0
	ssdemu destroy /dev/ssdemu0
}

step_full_store() {
	ssdemu create "${evo[@]}" --ram-limit 4M
	write /dev/ssdemu0 0
	dd if=/dev/zero of=/dev/ssdemu0 bs=1M seek=100 count=16 oflag=direct
	dd if=/dev/zero of=/dev/ssdemu0 bs=4k seek=2000 count=1 oflag=direct
	dmesg --clear
	# Half of it would replace data, and half needs room.
	fails_with "No space left" dd if=/dev/urandom of=/dev/ssdemu0 bs=8k count=1 seek=$((4096 * 1023)) oflag=direct,seek_bytes
	[ "$(dmesg | wc -l)" = 1 ]
	dmesg | grep 'ssdemu0: a write at byte 4190208 failed: the store has reached ram_limit_mb'
	fails_with "No space left" dd if=/tmp/data of=/dev/ssdemu0 bs=4k seek=2000 count=1 oflag=direct
	holds_data /dev/ssdemu0 0
	blkdiscard --length 4M /dev/ssdemu0
	write /dev/ssdemu0 200
	ssdemu destroy /dev/ssdemu0
}

step_short_of_memory() {
	local writes=0

	put 100000 /sys/module/ssdemu/parameters/ram_limit_mb
	ssdemu create samsung-983-zet-480gb --size 4G
	ssdemu create "${evo[@]}"
	write /dev/ssdemu0 0
	dmesg --clear
	not fio --name=fill --filename=/dev/ssdemu0 --direct=1 --rw=write --bs=1m --offset=4m --buffer_pattern=1
	dmesg | grep 'failed: the machine is short of memory'
	dmesg | not grep -i oom
	holds_data /dev/ssdemu0 0

	# Writes to another drive come to a halt, and go on once the first has given its memory back.
	dmesg --clear
	dd if=<(yes) of=/dev/ssdemu1 bs=1M count=150 iflag=fullblock oflag=direct &
	until [ "$(awk '{ print $2 }' /sys/block/ssdemu1/inflight)" = 1 ] && [ "$(figure ssdemu1 writes)" = "$writes" ]; do
		kill -0 $!
		writes=$(figure ssdemu1 writes)
		sleep 1
	done
	ssdemu destroy /dev/ssdemu0
	wait $!
	dd if=/dev/ssdemu1 bs=1M skip=149 count=1 iflag=direct | cmp -n 1M - <(yes)
	kernel_log_is_clean
	ssdemu destroy /dev/ssdemu1
	put 0 /sys/module/ssdemu/parameters/ram_limit_mb
}

step_no_store() {
	ssdemu create "${evo[@]}" --no-store
	write /dev/ssdemu0 0
	dd if=/dev/ssdemu0 bs=1M count=4 iflag=direct | cmp -n 4194304 - /dev/zero
	[ "$(figure ssdemu0 written_bytes)" = 4194304 ]
	ssdemu destroy /dev/ssdemu0
}

step_file_store() {
	local image=/dev/shm/image

	ssdemu create "${evo[@]}" --file $image
	write /dev/ssdemu0 8
	write /dev/ssdemu0 64
	blkdiscard --offset 64M --length 4M /dev/ssdemu0
	fails_with "another drive is using it" ssdemu create "${evo[@]}" --file $image
	ssdemu destroy /dev/ssdemu0
	rmmod ssdemu

	[ "$(stat -c '%s %b' $image)" = "1073741824 8192" ]
	cmp -i 8M:0 -n 4M $image /tmp/data
	ssdemu create "${evo[@]}" --file $image
	[ "$(figure ssdemu0 used_bytes)" = 4194304 ]
	holds_data /dev/ssdemu0 8
	ssdemu destroy /dev/ssdemu0
	rm $image
}

# ramfs can neither punch holes nor find them, and it counts each page that is touched.
step_no_holes() {
	mkdir /tmp/ramfs
	mount -t ramfs ramfs /tmp/ramfs
	ssdemu create samsung-960-evo-500gb --file /tmp/ramfs/image
	write /dev/ssdemu0 1
	timeout 60 blkdiscard --force /dev/ssdemu0
	cmp -n 8M /tmp/ramfs/image /dev/zero
	ssdemu destroy /dev/ssdemu0
	umount /tmp/ramfs

	# Below is a SATA drive, which cannot punch either, and which counts what is written.
	ssdemu create smartbuy-puls-512gb --size 64M
	ssdemu create samsung-960-evo-500gb --size 64M --file /dev/ssdemu0
	write /dev/ssdemu1 8 conv=fsync
	blkdiscard --force /dev/ssdemu1
	ssdemu destroy /dev/ssdemu1
	[ "$(figure ssdemu0 written_bytes)" = $((8 << 20)) ]
	dd if=/dev/ssdemu0 bs=1M count=16 iflag=direct | cmp -n 16M - /dev/zero
	ssdemu destroy /dev/ssdemu0
}

# The image is itself an emulated drive, which counts the flushes that reach it.
flushes_below() {
	local before

	ssdemu create "${@:2}" --size 512M --file /dev/ssdemu0 >/dev/null
	before=$(figure ssdemu0 flushes)
	write /dev/ssdemu1 0 "$1"
	echo $(($(figure ssdemu0 flushes) - before))
	ssdemu destroy /dev/ssdemu1
}

step_syncing() {
	ssdemu create "${evo[@]}"
	[ "$(flushes_below conv=notrunc samsung-960-evo-500gb)" = 0 ]
	[ "$(flushes_below conv=fsync samsung-960-evo-500gb)" -ge 1 ]
	[ "$(flushes_below conv=notrunc samsung-983-zet-480gb)" -ge 4 ]
	[ "$(flushes_below conv=fsync samsung-983-zet-480gb --no-sync)" = 0 ]
	holds_data /dev/ssdemu0 0
	fails_with "it has 1073741824 bytes and the drive" ssdemu create samsung-960-evo-500gb --file /dev/ssdemu0
	ssdemu destroy /dev/ssdemu0
}

step_failing_flush() {
	ssdemu create "${evo[@]}"
	ssdemu create samsung-960-evo-500gb --size 512M --file /dev/ssdemu0
	ssdemu fault /dev/ssdemu0 write-error
	fails_with "Input/output error" write /dev/ssdemu1 0 conv=fsync
	dmesg | grep "ssdemu1: a flush at byte 0 failed: the image gave an error"
	# That data is still missing from the image.
	ssdemu fault /dev/ssdemu0 clear
	not sync /dev/ssdemu1
	fails_with "/dev/ssdemu0 may lack data" ssdemu destroy /dev/ssdemu1
	not test -e /dev/ssdemu1
	ssdemu destroy /dev/ssdemu0
	rmdir $configs/*/ 2>/dev/null || true
}

step_failing_file() {
	mkdir /tmp/small
	mount -t tmpfs -o size=4M small /tmp/small
	ssdemu create "${evo[@]}" --file /tmp/small/image
	write /dev/ssdemu0 0
	dmesg --clear
	fails_with "No space left" write /dev/ssdemu0 100 count=1 bs=4k oflag=direct,seek_bytes seek=104857600
	[ "$(dmesg | wc -l)" = 1 ]
	dmesg | grep "file system is full"
	holds_data /dev/ssdemu0 0
	truncate -s 1M /tmp/small/image
	not holds_data /dev/ssdemu0 0
	dmesg | grep "the image has been cut short"
	ssdemu destroy /dev/ssdemu0
	umount /tmp/small
}

step_health() {
	ssdemu create samsung-960-evo-500gb --wear 7
	write /dev/ssdemu0 0
	[ "$(nvme id-ctrl /dev/ssdemu0 -o json | jq -c '[.vid, .mn[:25], .fr, .wctemp]')" = \
		'[5197,"Samsung SSD 960 EVO 500GB","3B7QCXE7",350]' ]
	[ "$(nvme smart-log /dev/ssdemu0 -o json | jq -c '[.temperature, .percent_used, (.data_units_written | tonumber)]')" = \
		'[309,7,9]' ]
	smartctl -a -d nvme /dev/ssdemu0 >/tmp/smart
	grep -E 'Namespace 1 Size/Capacity: +500,107,862,016' /tmp/smart
	grep -E '^Temperature: +36 Celsius' /tmp/smart
	not nvme format --force /dev/ssdemu0
	[ "$(cat /sys/block/ssdemu0/hwmon*/{name,temp1_max} | xargs)" = "ssdemu 77000" ]
	ssdemu destroy /dev/ssdemu0
	ssdemu create "${evo[@]}" --set thermal_time=200ms
	ssdemu set ssdemu0 ambient=60
	sleep 2
	[ "$(cat /sys/block/ssdemu0/hwmon*/temp1_input)" -gt 70000 ]
	ssdemu destroy /dev/ssdemu0
}

step_unprivileged() {
	local nobody=(setpriv --reuid 65534 --regid 65534 --clear-groups)

	ssdemu create "${evo[@]}"
	chmod o+r /dev/ssdemu0
	cp "$(command -v ssdemu)" /tmp/ssdemu
	"${nobody[@]}" /tmp/ssdemu status ssdemu0
	fails_with "needs root" "${nobody[@]}" /tmp/ssdemu create "${evo[@]}"
	fails_with "needs root" "${nobody[@]}" /tmp/ssdemu set ssdemu0 ambient=1
	fails_with "needs root" "${nobody[@]}" /tmp/ssdemu destroy ssdemu0
	fails_with "Permission denied" "${nobody[@]}" nvme smart-log /dev/ssdemu0
	find $configs /sys/block/ssdemu0/ssdemu /sys/module/ssdemu -type f -perm /o+w | not grep .
	ssdemu destroy /dev/ssdemu0
}

step_long_freeze() {
	local tracing=/sys/kernel/tracing

	dmesg --clear
	mount -t tracefs tracing $tracing
	ssdemu create "${evo[@]}" --state full --set trim_stall=100 --set trim_rate=100MB/s
	put 200 /sys/block/ssdemu0/queue/io_timeout
	write /dev/ssdemu0 0
	put 1 $tracing/events/ssdemu/enable
	blkdiscard --offset 512M /dev/ssdemu0
	holds_data /dev/ssdemu0 0
	grep -E 'ssdemu_wait: ssdemu0 read offset_bytes=0 cause=trim wait_ns=[0-9]{10}$' $tracing/trace
	[ "$(grep -c 'ssdemu_complete: ssdemu0 read offset_bytes=0 .*latency_ns=[0-9]\{10\}' $tracing/trace)" = 1 ]
	put 0 $tracing/events/ssdemu/enable
	ssdemu destroy /dev/ssdemu0
	kernel_log_is_clean
}

step_leaving_in_a_freeze() {
	local frozen=(--state full --set trim_stall=100 --set trim_rate=1MB/s)

	ssdemu create "${evo[@]}" "${frozen[@]}"
	blkdiscard --length 512M /dev/ssdemu0
	[ "$(figure ssdemu0 trim_backlog_s | cut -d. -f1)" -gt 400 ]
	ssdemu destroy /dev/ssdemu0
	rmmod ssdemu
	modprobe ssdemu model=samsung-960-evo-500gb set=size=1G,state=full,trim_stall=100,trim_rate=1MB/s
	blkdiscard --length 512M /dev/ssdemu0
	rmmod ssdemu
	kernel_log_is_clean
}

step_udev() {
	local by_id=/dev/disk/by-id/ssdemu-Samsung_SSD_960_EVO_500GB_ssdemu0

	# Only the rules that concern us, as all of them would take an emulated CPU long.
	mount -t tmpfs rules /lib/udev/rules.d
	cp "$repository/driver/60-ssdemu.rules" /lib/udev/rules.d
	/lib/systemd/systemd-udevd --daemon
	ssdemu create "${evo[@]}"
	printf ',16M\n,16M\n,16M\n,32M\n' | sfdisk --quiet --lock --label gpt /dev/ssdemu0
	udevadm settle
	# Without the lock, udev could probe the partition too early and then miss the change.
	flock /dev/ssdemu0 mkfs.ext4 -q -L mine -U 11111111-2222-3333-4444-555555555555 /dev/ssdemu0p1
	timeout 120 sh -c 'until [ -e /dev/disk/by-label/mine ]; do sleep 0.1; done'
	udevadm settle
	[ "$(realpath $by_id $by_id-part2 /dev/disk/by-label/mine /dev/disk/by-uuid/11111111-* | xargs)" = \
		"/dev/ssdemu0 /dev/ssdemu0p2 /dev/ssdemu0p1 /dev/ssdemu0p1" ]
	udevadm control --exit
	umount /lib/udev/rules.d
}

step_volumes() {
	modprobe -a raid1 dm-mod
	MDADM_NO_UDEV=1 mdadm --create /dev/md0 --run --level=1 --raid-devices=2 --assume-clean /dev/ssdemu0p[23]
	write /dev/md0 0
	holds_data /dev/md0 0
	MDADM_NO_UDEV=1 mdadm --stop /dev/md0
	vgcreate group /dev/ssdemu0p4
	DM_DISABLE_UDEV=1 lvcreate --name volume --size 8M group
	write /dev/group/volume 0
	holds_data /dev/group/volume 0
	DM_DISABLE_UDEV=1 vgchange --activate n group
	ssdemu destroy /dev/ssdemu0
}

step_export() {
	local target=/sys/kernel/config/nvmet name=nqn.2026-01.example:evo

	modprobe -a nvmet-tcp nvme-tcp
	ssdemu create "${evo[@]}"
	mkdir -p $target/subsystems/$name/namespaces/1 $target/ports/1
	put 1 $target/subsystems/$name/attr_allow_any_host
	put /dev/ssdemu0 $target/subsystems/$name/namespaces/1/device_path
	put 1 $target/subsystems/$name/namespaces/1/enable
	for setting in trtype=tcp adrfam=ipv4 traddr=127.0.0.1 trsvcid=4420; do
		put "${setting#*=}" "$target/ports/1/addr_${setting%=*}"
	done
	ln -s $target/subsystems/$name $target/ports/1/subsystems
	nvme connect -t tcp -a 127.0.0.1 -s 4420 -n $name
	timeout 60 sh -c 'until [ -b /dev/nvme0n1 ]; do sleep 0.1; done'
	write /dev/nvme0n1 8
	holds_data /dev/ssdemu0 8
	fails_with "in use" ssdemu destroy /dev/ssdemu0
	nvme disconnect -n $name
}
