#!/bin/sh
# SPDX-License-Identifier: GPL-2.0-or-later
# Does SQLite keep every commit that it has acknowledged?
#
#   ssdemu lab power-cut samsung-960-evo-500gb --check './sqlite.sh check' -- ./sqlite.sh work FULL
#
# Usage: sqlite.sh work SYNCHRONOUS [JOURNAL-MODE] | sqlite.sh check
set -eu
database=$SSDEMU_MNT/test.db

# Prints each row's number once it is committed.
work() {
	{
		echo "PRAGMA synchronous = $1;"
		echo ".once /dev/null"
		echo "PRAGMA journal_mode = ${2:-WAL};"
		echo "CREATE TABLE IF NOT EXISTS rows (id INTEGER PRIMARY KEY, data);"
		yes "INSERT INTO rows (data) VALUES (randomblob(3000)); SELECT last_insert_rowid();"
	} | stdbuf -oL sqlite3 -bail "$database"
}

check() {
	acknowledged=$(tail -n 1)
	health=$(sqlite3 "$database" "PRAGMA integrity_check" 2>&1) || true
	[ "$health" = ok ] || {
		echo "the database is damaged: $health"
		exit 1
	}
	[ -n "$acknowledged" ] || return 0
	kept=$(sqlite3 "$database" "SELECT count(*) FROM rows WHERE id <= $acknowledged") || kept=0
	[ "$kept" = "$acknowledged" ] || {
		echo "$acknowledged commits were acknowledged, and $kept are left"
		exit 1
	}
}

"$@"
