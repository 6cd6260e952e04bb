/* SPDX-License-Identifier: GPL-2.0-or-later */
/* Puts a trace's requests in the order of their times: ours lists them as they completed. */
#ifndef CLI_REPLAY_ORDER_H
#define CLI_REPLAY_ORDER_H

#include "trace.h"

/* How far a request may be from its place. */
#define ORDER_WINDOW 65536

struct order {
	struct trace *trace;
	bool ended;
	uint64_t first, end; /* positions in the ring */
	struct event ring[ORDER_WINDOW];
};

/* Reads ahead, and returns whether there is a request left and no error. */
bool fill_order(struct order *order);
/* The earliest request, valid until the next call; NULL at the end or on an error. */
const struct event *next_in_order(struct order *order);

#endif
