/* SPDX-License-Identifier: GPL-2.0-or-later */
/* The least of an NVMe driver, for the controller in PCI slot 4. Names are the specification's. */
#ifndef TESTS_NVME_H
#define TESTS_NVME_H

#include "machine.h"

#define SLOT 4
#define QUEUE_ENTRIES 1024
#define PAGE 4096
/* Guest addresses from here on are the test's own. */
#define DATA (16 << 20)
#define NO_ANSWER (-1)

enum { ADMIN, IO };
enum { FLUSH, WRITE, READ, COMPARE = 5, WRITE_ZEROES = 8, DSM };
enum {
	DELETE_SQ,
	CREATE_SQ,
	GET_LOG,
	CREATE_CQ = 5,
	IDENTIFY,
	ABORT = 8,
	SET_FEATURES,
	GET_FEATURES,
	ASYNC_EVENT = 12,
	FORMAT = 0x80,
};

#define FUA (1U << 30)
#define DEALLOCATE 4

enum {
	SUCCESS,
	INVALID_OPCODE,
	INVALID_FIELD,
	DATA_TRANSFER_ERROR = 4,
	INTERNAL_ERROR = 6,
	ABORT_REQUESTED,
	ABORTED_BY_SQ_DELETION,
	INVALID_NAMESPACE = 0xb,
	LBA_OUT_OF_RANGE = 0x80,
	INVALID_FORMAT = 0x10a,
	WRITE_TO_READ_ONLY = 0x182,
	WRITE_FAULT = 0x280,
	UNRECOVERED_READ,
	COMPARE_FAILURE = 0x285,
};

enum { CC = 0x14, CSTS = 0x1c };

struct command {
	uint8_t opcode, flags;
	uint16_t cid;
	uint32_t nsid;
	uint64_t reserved, metadata, prp1, prp2;
	uint32_t cdw10, cdw11, cdw12, cdw13, cdw14, cdw15;
};

struct dsm_range {
	uint32_t attributes, blocks;
	uint64_t first_block;
};

struct queue {
	unsigned int tail, head;
	bool phase;
};

struct nvme {
	struct machine machine;
	struct queue queues[2];
	uint32_t result; /* of the latest completion */
};

uint32_t read_config(struct nvme *nvme, unsigned int offset);
uint32_t read_register(struct nvme *nvme, unsigned int offset);
void write_register(struct nvme *nvme, unsigned int offset, uint32_t value);

/* Resets the controller if it is on, and sets up both queues. */
void enable_controller(struct nvme *nvme);
/* Starts a machine with ssdemu-nvme on the node "store", and enables it. */
void start_drive(struct nvme *nvme, const char *store, const char *properties);

/* One page at DATA, to or from that page of the drive. */
struct command page_command(uint8_t opcode, uint64_t page);
/* Returns the command's id. The controller sees it once the doorbell is rung. */
uint16_t enqueue(struct nvme *nvme, int queue, struct command command);
void ring(struct nvme *nvme, int queue);
uint16_t submit(struct nvme *nvme, int queue, struct command command);

/* These give a completion's status. The first does not tell the controller that it took one. */
int peek_completion(struct nvme *nvme, int queue);
void release_completions(struct nvme *nvme, int queue);
/* With the clock standing: waits for the image, or only briefly. */
int await_completion(struct nvme *nvme, int queue);
int glance_at_completion(struct nvme *nvme, int queue);
/* Submits the command and runs the clock until it completes. */
int execute(struct nvme *nvme, int queue, struct command command);

/* Fails unless the command succeeds after more than @min_ns, and by @max_ns. */
void assert_takes(struct nvme *nvme, int queue, struct command command, uint64_t min_ns,
		  uint64_t max_ns);
int write_page(struct nvme *nvme, uint64_t page, int byte);
/* The byte that fills the page, which must be whole. */
int read_page(struct nvme *nvme, uint64_t page);
/* A little-endian field of the data that the latest command left at DATA. */
uint64_t data_field(struct nvme *nvme, size_t offset, size_t bytes);

#endif
