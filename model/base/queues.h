/* SPDX-License-Identifier: GPL-2.0-or-later */
/* A FIFO of commands and a heap of timed items; neither allocates. */
#ifndef SSDEMU_QUEUES_H
#define SSDEMU_QUEUES_H

#include "arena.h"

struct fifo {
	struct ssd_command *head, *tail;
};

/* What the model keeps in a command's reserved words. */
struct progress {
	uint64_t stage_ns; /* when its present stage began */
	uint64_t ready_ns; /* when the controller is done with it */
	uint64_t position; /* the end of the writes that it commits */
	struct fifo *queue; /* the one that holds it, if any */
	struct ssd_command *previous; /* in that queue, unless it is the first */
	uint32_t power_cycle;
} __attribute__((__may_alias__));

_Static_assert(sizeof(struct progress) <= sizeof(((struct ssd_command *)0)->reserved),
	       "a command must reserve more words");

static inline struct progress *progress_of(const struct ssd_command *command)
{
	return (struct progress *)command->reserved;
}

static inline void fifo_push(struct fifo *fifo, struct ssd_command *command)
{
	command->next = NULL;
	progress_of(command)->queue = fifo;
	if (fifo->head) {
		progress_of(command)->previous = fifo->tail;
		fifo->tail->next = command;
	} else {
		fifo->head = command;
	}
	fifo->tail = command;
}

static inline struct ssd_command *fifo_pop(struct fifo *fifo)
{
	struct ssd_command *command = fifo->head;

	fifo->head = command->next;
	progress_of(command)->queue = NULL;
	return command;
}

/* Returns whether @fifo held the command. */
static inline bool fifo_remove(struct fifo *fifo, struct ssd_command *command)
{
	struct progress *progress = progress_of(command);

	if (progress->queue != fifo)
		return false;
	if (fifo->head == command)
		return fifo_pop(fifo);
	progress->queue = NULL;
	progress->previous->next = command->next;
	if (command->next)
		progress_of(command->next)->previous = progress->previous;
	else
		fifo->tail = progress->previous;
	return true;
}

/* A binary heap. The times are apart from the items, as a search looks at nothing else. */
struct heap {
	uint64_t *times_ns;
	void **items;
	size_t count;
};

static inline void heap_init(struct heap *heap, struct arena *arena, size_t capacity)
{
	heap->times_ns = arena_take(arena, capacity, sizeof(*heap->times_ns));
	heap->items = arena_take(arena, capacity, sizeof(*heap->items));
}

static inline uint64_t heap_first_ns(const struct heap *heap)
{
	return heap->count ? heap->times_ns[0] : SSD_NEVER;
}

/* Puts @item in the gap at @at, or as far above it as its time asks. */
static inline void heap_sift_up(struct heap heap, size_t at, uint64_t time_ns, void *item)
{
	for (size_t parent; at && heap.times_ns[parent = (at - 1) / 2] > time_ns; at = parent) {
		heap.times_ns[at] = heap.times_ns[parent];
		heap.items[at] = heap.items[parent];
	}
	heap.times_ns[at] = time_ns;
	heap.items[at] = item;
}

static inline void heap_push(struct heap *heap, uint64_t time_ns, void *item)
{
	size_t at = heap->count++;

	heap_sift_up(*heap, at, time_ns, item);
}

/* Removes entry @at. The gap moves down to a leaf first, which avoids unpredictable branches. */
static inline void *heap_take(struct heap *heap, size_t at)
{
	uint64_t *times_ns = heap->times_ns;
	void **items = heap->items, *item = items[at];
	size_t last = --heap->count;

	for (size_t child = 2 * at + 1; child < last; at = child, child = 2 * at + 1) {
		child += times_ns[child + 1] < times_ns[child];
		times_ns[at] = times_ns[child];
		items[at] = items[child];
	}
	if (at != last)
		heap_sift_up(*heap, at, times_ns[last], items[last]);
	return item;
}

static inline bool heap_remove(struct heap *heap, const void *item)
{
	for (size_t at = 0; at < heap->count; at++)
		if (heap->items[at] == item)
			return heap_take(heap, at);
	return false;
}

#endif
