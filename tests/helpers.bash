# SPDX-License-Identifier: GPL-2.0-or-later
# shellcheck shell=bash
# shellcheck disable=SC2034,SC2154 # variables are shared with bats and the tests
bats_require_minimum_version 1.5.0
export LC_ALL=C.UTF-8
# Files of tests already run side by side, so `lab` is to run one guest at a time.
export SSDEMU_JOBS=1

repository=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
examples=$repository/examples
qemu_binary=${SSDEMU_QEMU:-$repository/build/qemu/qemu-system-x86_64}
PATH=$repository/build:$PATH:/usr/sbin:/sbin
# shellcheck source=tests/strict.bash
. "$repository/tests/strict.bash"

# holds EXPRESSION: an arithmetic condition, with fractions
# A field that is missing gives null, which jq takes to be less than any number.
holds() {
	if [[ $1 =~ null\)*\ *\<|\>=?\ *\(*null ]] || [ "$(jq -n "$1")" != true ]; then
		echo "does not hold: $1"
		return 1
	fi
}

# within VALUE EXPECTED PERCENT
within() {
	holds "(($1) - ($2) | fabs) <= ($2) * $3 / 100"
}

contains() {
	[[ $1 == *"$2"* ]] || {
		printf 'expected "%s" in:\n%s\n' "$2" "$1"
		return 1
	}
}

# refused TEXT COMMAND...: exits with 2, says TEXT, and prints no result
refused() {
	local text=$1
	shift
	run -2 --separate-stderr "$@"
	contains "$stderr" "$text"
	[ -z "$output" ]
}

# job LINE...: writes job.fio
job() {
	printf '%s\n' "$@" >job.fio
}

# csv_json FILE: the rows as a JSON array of objects. jq would take seconds over a long trace.
csv_json() {
	awk -F , '
		function json(text) {
			if (text ~ /^-?[0-9]+\.[0-9]+$/)
				sub(/\.?0*$/, "", text)
			if (text ~ /^-?[0-9]+(\.[0-9]+)?$/)
				return text
			gsub(/["\\]/, "\\\\&", text)
			return "\"" text "\""
		}
		BEGIN { printf "[" }
		NR == 1 { split($0, names); next }
		{
			for (i = 1; i <= NF; i++)
				printf "%s\"%s\":%s", (i > 1 ? "," : NR > 2 ? ",{" : "{"), names[i], json($i)
			print "}"
		}
		END { print "]" }' "$1"
}
