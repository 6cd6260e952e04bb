# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash disable=SC2154
# Runs the job on each drive, with the variables of the case in the same place in ./cases.

step_cases() {
	local index=0 name queue variables

	# The guest's time for a request depends on how many pieces its buffer is in. These keep it whole.
	echo 16 >/proc/sys/vm/nr_hugepages
	while read -r name; do
		queue=/sys/block/${devices[index]##*/}/queue
		echo none >"$queue/scheduler"
		echo 2 >"$queue/nomerges"
		echo 0 >"$queue/wbt_lat_usec"
		mapfile -t variables <"../$name.variables"
		env SSDEMU_DEV="${devices[index++]}" "${variables[@]}" \
			fio --iomem=shmhuge --hugepage-size=2m --output-format=json --output="$name.json" \
			"$repository/tests/guest/agreement.fio"
	done <cases
	kernel_log_is_clean
}
