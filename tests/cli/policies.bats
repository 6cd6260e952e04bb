#!/usr/bin/env bats
# SPDX-License-Identifier: GPL-2.0-or-later
# The walk-through of docs/policies.md.
# bats file_tags=long
# shellcheck source=tests/helpers.bash
. "$BATS_TEST_DIRNAME/../helpers.bash"

amplification() {
	build/ssdemu sim samsung-pm9a3-960gb examples/policies/skewed.fio --size 1G --state full --json \
		--set collect_frontier=separate --set "collect_policy=$1" | jq .drive.write_amplification
}

@test "a policy is one new file, which a key then chooses" {
	cd "$BATS_TEST_TMPDIR"
	mkdir build
	cp -a "$repository"/{Makefile,cli,drives,engine,examples,model,scripts} .
	cp -a "$repository"/build/{objects,*.inc} build
	refused "expected greedy, cost-benefit or fifo" ssdemu check samsung-pm9a3-960gb --set collect_policy=patient

	cp examples/policies/victim_patient.c model/policies/
	MAKEFLAGS='' make -o setup >make.log
	holds "$(amplification patient) < 0.9 * $(amplification greedy)"
}
