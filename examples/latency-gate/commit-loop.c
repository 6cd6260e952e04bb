// SPDX-License-Identifier: GPL-2.0-or-later
/* The program under test: commits rows to an SQLite database, and prints the latencies as JSON. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

/* Until the first checkpoint, code is still being loaded from the host, at the host's pace. */
#define WARM_UP_COMMITS 1000
#define COMMITS 2000

static sqlite3 *database;

static void check(int result)
{
	if (result == SQLITE_OK)
		return;
	fprintf(stderr, "commit-loop: %s\n", sqlite3_errmsg(database));
	exit(EXIT_FAILURE);
}

static void execute(const char *sql)
{
	check(sqlite3_exec(database, sql, NULL, NULL, NULL));
}

static double now_us(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e6 + (double)now.tv_nsec / 1e3;
}

static double time_commit_us(void)
{
	double start_us = now_us();

	execute("INSERT INTO rows VALUES (NULL, zeroblob(200))");
	return now_us() - start_us;
}

static int compare(const void *a, const void *b)
{
	double left = *(const double *)a, right = *(const double *)b;

	return (left > right) - (left < right);
}

int main(int argc, char **argv)
{
	static double latencies_us[COMMITS];

	if (argc != 3) {
		fputs("Usage: commit-loop DATABASE PRAGMAS\n", stderr);
		return 2;
	}
	check(sqlite3_open(argv[1], &database));
	execute(argv[2]);
	execute("CREATE TABLE rows (id INTEGER PRIMARY KEY, data)");
	for (int i = 0; i < WARM_UP_COMMITS; i++)
		time_commit_us();
	for (int i = 0; i < COMMITS; i++)
		latencies_us[i] = time_commit_us();
	check(sqlite3_close(database));

	qsort(latencies_us, COMMITS, sizeof(*latencies_us), compare);
	printf("{ \"p50_us\": %.1f, \"p99_us\": %.1f }\n", latencies_us[COMMITS / 2 - 1],
	       latencies_us[COMMITS * 99 / 100 - 1]);
	return EXIT_SUCCESS;
}
