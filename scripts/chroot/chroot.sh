# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# Debian chroots, for the slow targets that need root. Source lib.sh first.
PATH=$PATH:/usr/sbin:/sbin

[ "$(id -u)" = 0 ] || die "a chroot needs root"

# debian_mirror LABEL
debian_mirror() {
	# shellcheck disable=SC2016 # the fields are apt's
	apt-get indextargets --format '$(REPO_URI)' "Label: $1" | sort -u | sed -n 1p | grep . ||
		die "apt knows no $1 mirror"
}

# enter_chroot FOLDER COMMAND...: its mounts and its processes end with the command.
# libvirt starts no domain unless it can read the list of CPUs in /sys.
enter_chroot() {
	# shellcheck disable=SC2016 # for the inner shell
	unshare --mount --pid --fork --kill-child --mount-proc="$1/proc" \
		env -u SSDEMU_CACHE -u XDG_CACHE_HOME -u MAKEFLAGS -u MAKELEVEL -u TMPDIR HOME=/root sh -ec '
			mount -t devpts -o newinstance,ptmxmode=666 pts "$1/dev/pts"
			mount -t sysfs -o ro sys "$1/sys"
			mount -t tmpfs shm "$1/dev/shm"
			exec chroot "$@"' sh "$@"
}

# bootstrap_chroot FOLDER RELEASE [DEBOOTSTRAP-OPTION...]
bootstrap_chroot() {
	local mirror

	mirror=$(debian_mirror Debian)
	say "Making a chroot of Debian $2 in $1"
	rm -rf "$1"
	logged "$1.log" debootstrap --variant=minbase "${@:3}" "$2" "$1" "$mirror"
	cp /etc/hosts "$1/etc"
	ln -sfn /proc/self/fd "$1/dev/fd"
	# No package may start a service from here.
	printf '#!/bin/sh\nexit 101\n' >"$1/usr/sbin/policy-rc.d"
	chmod +x "$1/usr/sbin/policy-rc.d"
	logged "$1.log" enter_chroot "$1" apt-get update
}
