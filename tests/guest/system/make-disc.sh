#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: make-disc.sh OUTPUT.iso KERNEL-SERIES...
# A small Linux system that BIOS and UEFI both boot, from a disc or from a disk.
# From the disc it installs itself. GRUB boots the series that SMBIOS gives as the
# machine's serial number.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
kernels=$here/../../../build/kernels
PATH=$PATH:/usr/sbin:/sbin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# make_tree FOLDER INIT
make_tree() {
	mkdir -p "$1"/{bin,dev,proc,sys,mnt,modules}
	cp "$(command -v busybox)" "$1/bin"
	ln -s busybox "$1/bin/sh"
	install "$here/$2" "$1/init"
}

add_kernel() {
	local kernel=$kernels/$1 tree=$scratch/initramfs-$1 number=10 module

	make_tree "$tree" initramfs.sh
	modprobe -d "$(realpath "$kernel/modules")/../../../.." -S "$(<"$kernel/version")" -C /dev/null \
		--show-depends -a nvme crc32c_generic ext4 ahci sr_mod e1000e virtio_pci 9pnet_virtio 9p |
		awk '$1 == "insmod" && !seen[$2]++ { print $2 }' |
		while read -r module; do
			cp "$module" "$tree/modules/$((number++))-${module##*/}"
		done
	(cd "$tree" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/disc/initramfs-$1"
	cp "$kernel/vmlinuz" "$scratch/disc/vmlinuz-$1"
}

mkdir -p "$scratch/disc/boot/grub"
for series in "${@:2}"; do
	add_kernel "$series"
done
cat >"$scratch/disc/boot/grub/grub.cfg" <<'END'
smbios --type 1 --get-string 7 --set series
linux /vmlinuz-$series console=ttyS0 quiet panic=-1 mitigations=off no_timer_check cryptomgr.notests
initrd /initramfs-$series
boot
END
make_tree "$scratch/root" root.sh
mkfs.ext4 -q -L system -d "$scratch/root" "$scratch/root.ext4" 64M
grub-mkrescue --fonts= --locales= --themes= -o "$1" "$scratch/disc" -- \
	-append_partition 3 0x83 "$scratch/root.ext4" -boot_image any appended_part_as=gpt
