// SPDX-License-Identifier: GPL-2.0-or-later
/* Traces of every format: what is accepted must play, and stay on the drive. */
#include "common/drives.h"
#include "fuzz.h"
#include "replay/player.h"

static void play_trace(struct order *order, bool fast)
{
	struct results results = { allocate(1, sizeof(struct result)), 1 };
	struct host host;
	struct player player = { &host, results.items, fast, 4 };

	host_init(&host, create_drive(tiny_profile()), SSD_HOST_TIME_NS);
	/* A year of seconds would take too long to step through. */
	host.interval_ns = SSD_NEVER / 2;
	if (!play(&player, order))
		check_message(&order->trace->error);
	host_free(&host);
	free_results(&results);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static struct trace trace;
	static struct order order;
	FILE *file = open_bytes(data, size);

	memset(&trace, 0, offsetof(struct trace, stream));
	memset(&order, 0, offsetof(struct order, ring));
	trace.path = "fuzz";
	order.trace = &trace;
	if (open_trace(&trace, file))
		play_trace(&order, size % 2);
	else
		check_message(&trace.error);
	fclose(file);
	return 0;
}
