// SPDX-License-Identifier: GPL-2.0-or-later
#include "order.h"

static struct event *event_at(struct order *order, uint64_t position)
{
	return &order->ring[position % ORDER_WINDOW];
}

/* From the back, as a trace is nearly in order already. */
static void insert(struct order *order, const struct event *event)
{
	uint64_t position = order->end++;

	for (; position > order->first && event_at(order, position - 1)->time_ns > event->time_ns;
	     position--)
		*event_at(order, position) = *event_at(order, position - 1);
	*event_at(order, position) = *event;
}

bool fill_order(struct order *order)
{
	while (!order->ended && order->end - order->first < ORDER_WINDOW) {
		struct event event;

		order->ended = !next_event(order->trace, &event);
		if (!order->ended)
			insert(order, &event);
	}
	return order->first < order->end && !*order->trace->error.text;
}

const struct event *next_in_order(struct order *order)
{
	return fill_order(order) ? event_at(order, order->first++) : NULL;
}
