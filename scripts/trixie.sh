# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A Debian 13 chroot with its backports, where newer kernels and QEMUs are built. It needs root.
# shellcheck source=scripts/lib.sh
. "$(dirname "${BASH_SOURCE[0]}")/lib.sh"
PATH=$PATH:/usr/sbin:/sbin
chroot=$cache/trixie

# in_chroot SCRIPT ARGUMENT...: runs it in the chroot's copy of the project
in_chroot() {
	unshare --mount --pid --fork --mount-proc="$chroot/proc" \
		env -u SSDEMU_CACHE -u XDG_CACHE_HOME HOME=/root chroot "$chroot" \
		bash -ec "ln -sfn /proc/self/fd /dev/fd; cd /ssdemu; $1" bash "${@:2}"
}

make_chroot() {
	local mirror

	# shellcheck disable=SC2016 # the fields are apt's
	mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sort -u | sed -n 1p)
	[ -n "$mirror" ] || die "apt knows no Debian mirror"
	say "Making a Debian 13 chroot in $chroot"
	rm -rf "$chroot"
	logged "$cache/debootstrap.log" debootstrap --variant=minbase \
		--include=make,gcc,libc6-dev,kmod,xz-utils,zstd,cpio,busybox-static,libelf-dev trixie "$chroot" "$mirror"
	echo "deb $mirror trixie-backports main" >>"$chroot/etc/apt/sources.list"
	mkdir "$chroot/ssdemu"
	logged "$cache/debootstrap.log" in_chroot 'apt-get update'
	touch "$chroot/ready"
}

[ "$(id -u)" = 0 ] || die "a chroot needs root"
lock_cache trixie
[ -e "$chroot/ready" ] || make_chroot
rsync -a --delete "$root"/{Kbuild,model,driver,drives,qemu-device,scripts} "$chroot/ssdemu"
