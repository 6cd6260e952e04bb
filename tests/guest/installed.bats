#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# An installed ssdemu makes its own guest. `make test-fresh` does more, in clean chroots.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

setup_file() {
	local download

	cd "$BATS_FILE_TMPDIR" || return
	MAKEFLAGS='' make -s -C "$repository" install PREFIX="$PWD/first-place"
	mv first-place prefix
	# A cache with no guest, but with the kernel that is already downloaded.
	download=$(realpath "$repository/build/kernels/default/modules")
	mkdir cache
	ln -s "${download%/root/usr/lib/modules/*}" cache
	export SSDEMU_CACHE=$PWD/cache
}

setup() {
	cd "$BATS_TEST_TMPDIR" || return
	PATH=$BATS_FILE_TMPDIR/prefix/bin:$PATH
}

@test "the first run makes the guest, and the next one reuses it" {
	# shellcheck disable=SC2016 # for the guest's shell
	local look=(sh -c 'test -b $SSDEMU_DEV && echo $SSDEMU_DEV')

	run -0 --separate-stderr ssdemu run samsung-983-zet-480gb --timeout 300 -- "${look[@]}"
	[ "$output" = /dev/ssdemu0 ]
	contains "$stderr" "Making the guest in $SSDEMU_CACHE/"
	run -0 ssdemu run samsung-983-zet-480gb --timeout 300 --via nvme -- "${look[@]}"
	[ "$output" = /dev/nvme0n1 ]
}

@test "what is no kernel series is refused" {
	refused "'newest' is not a kernel series" ssdemu run samsung-983-zet-480gb --kernel newest -- true
}
