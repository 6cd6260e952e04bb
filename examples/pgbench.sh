#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-or-later
# Usage: pgbench.sh DRIVE [RUN-OPTION...]
# pgbench against a new PostgreSQL cluster on an emulated drive. It needs the
# server's programs (Debian's package is postgresql), and leaves its clusters alone.
set -euo pipefail

in_guest() {
	cd "$SSDEMU_MNT"
	initdb --no-sync --locale=C --auth=trust data >/dev/null
	pg_ctl --pgdata data --log server.log --options "-k $SSDEMU_MNT -h localhost" --timeout 86400 start >/dev/null
	export PGHOST=localhost PGDATABASE=postgres
	pgbench --initialize --quiet 2>&1 | tail -n 1 >&2
	sync -f .
	# The first run loads code from the host, in a time that differs from run to run.
	pgbench --transactions 50 --no-vacuum >/dev/null
	pgbench --transactions "$TRANSACTIONS" --client "$CLIENTS" --no-vacuum
}

[ $# != 0 ] || {
	echo "Usage: pgbench.sh DRIVE [RUN-OPTION...]" >&2
	exit 2
}
PATH=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1):$PATH
command -v initdb >/dev/null || {
	echo "pgbench.sh: PostgreSQL's initdb is missing" >&2
	exit 1
}
# PostgreSQL will not run as root.
"${SSDEMU:-ssdemu}" run --fs ext4 --user nobody --env "TRANSACTIONS=${TRANSACTIONS:-500}" --env "CLIENTS=${CLIENTS:-1}" \
	"$@" -- bash -euo pipefail -c "$(declare -f in_guest); in_guest"
