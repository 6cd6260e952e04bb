# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# A boot takes seconds, so a file's setup runs all of a script from inside/ in one
# guest, and its tests then look at what each function there left behind.
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

# shellcheck disable=SC2034 # for the tests
front_ends=${SSDEMU_FRONT_ENDS:-module nvme}

# For the files that take minutes on each kernel. `make test` leaves the second to `make test-all`.
matrix_kernels=${SSDEMU_KERNELS:-default}
[[ ${SSDEMU_WITHOUT:-} != *matrix* ]] || matrix_kernels=${matrix_kernels%% *}

# kernel_for VIA: Debian 12's own kernel has no ublk
kernel_for() {
	if [ "$1" = ublk ]; then echo 6.12; else echo default; fi
}

# boot FOLDER SCRIPT[,SCRIPT...] RUN-ARGUMENT...
# Two emulated CPUs now and then run a breakpoint that Linux has already patched out of
# its own code. That oops says nothing of ours, so such a guest is started again.
boot() {
	mkdir -p "$BATS_FILE_TMPDIR/$1"
	(
		cd "$BATS_FILE_TMPDIR/$1" || exit
		for _ in 1 2 3; do
			ssdemu run --timeout 600 "${@:3}" -- \
				bash "$BATS_TEST_DIRNAME/inside/steps.sh" "$BATS_TEST_DIRNAME/inside/$2" 2>boot.log && exit
			cat boot.log >&2
			grep -q 'int3: 0000 \[#1\]' boot.log || exit 1
			rm -f ./*.passed
		done
		exit 1
	)
}

# add_drive NAME DRIVE [OPTION...]: writes NAME.drive, and lists it for device_of in the guest
add_drive() {
	ssdemu show "${@:2}" >"$BATS_FILE_TMPDIR/$1.drive"
	echo "$1" >>"$BATS_FILE_TMPDIR/drives"
}

# boot_added_drives FOLDER SCRIPT[,SCRIPT...] RUN-OPTION...
boot_added_drives() {
	local drives

	mapfile -t drives < <(sed 's|.*|../&.drive|' "$BATS_FILE_TMPDIR/drives")
	boot "$@" "${drives[@]}"
}

# passed FOLDER STEP: shows the end of the step's output, and fails if the step did
passed() {
	tail -n 25 "$BATS_FILE_TMPDIR/$1/$2.out"
	[ -e "$BATS_FILE_TMPDIR/$1/$2.passed" ]
}
