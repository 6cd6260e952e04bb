// SPDX-License-Identifier: GPL-2.0-or-later
#include "host.h"

#include "csv.h"
#include "zone_plug.h"

/* Linux sends at most this much in one discard. */
#define TRIM_MAX_BYTES (UINT64_C(2) << 30)
/* The parts of one request that are in flight at once. */
#define PARTS_MAX 256

struct host_command {
	struct ssd_command command;
	struct request *request;
	struct host_command *next_free;
};

void host_init(struct host *host, struct ssd_drive *drive, uint64_t host_time_ns)
{
	*host = (struct host){
		.drive = drive,
		.settings = ssd_drive_settings(drive),
		.host_time_ns = host_time_ns,
		.interval_ns = NS_PER_S,
		.done_tail = &host->done,
	};
	if (ssd_is_zoned(host->settings))
		host->plugs = allocate(ssd_zone_count(host->settings), sizeof(*host->plugs));
}

void host_free(struct host *host)
{
	for (struct request *request = host->free_requests, *next; request; request = next) {
		next = request->next;
		free(request);
	}
	for (struct host_command *command = host->free_commands, *next; command; command = next) {
		next = command->next_free;
		free(command);
	}
	free(host->plugs);
	free(host->drive);
}

struct request *host_new_request(struct host *host)
{
	struct request *request = host->free_requests;

	if (!request)
		return allocate(1, sizeof(*request));
	host->free_requests = request->next;
	return request;
}

void host_free_request(struct host *host, struct request *request)
{
	if (host->observer && host->observer->request_done)
		host->observer->request_done(host, request);
	request->next = host->free_requests;
	host->free_requests = request;
}

void host_reap(struct host *host, struct request *request)
{
	struct ssd_tally *op = &host->interval.ops[request->op];

	if (host->now_ns > request->completed_ns) {
		op->latency_sum_ns += host->now_ns - request->completed_ns;
		op->latency_max_ns = MAX(op->latency_max_ns, host->now_ns - request->started_ns);
	}
	host_free_request(host, request);
}

static inline struct ssd_command *make_part(struct host *host, struct request *request,
					    enum ssd_op op)
{
	struct host_command *part = host->free_commands ?: allocate(1, sizeof(*part));
	uint64_t limit_bytes = request->op == SSD_OP_TRIM ? TRIM_MAX_BYTES :
							    host->settings->max_transfer_bytes;
	struct ssd_command *command = &part->command;

	host->free_commands = part->next_free;
	part->request = request;
	command->op = op;
	command->fua = op == SSD_OP_WRITE && request->fua && ssd_takes_fua(host->settings);
	command->range.offset_bytes = request->range.offset_bytes + request->range.length_bytes -
				      request->unsent_bytes;
	command->range.length_bytes = MIN(request->unsent_bytes, limit_bytes);
	if (op == SSD_OP_FLUSH)
		command->range.offset_bytes = 0;
	request->unsent_bytes -= command->range.length_bytes;
	request->commands_left++;
	command->action = request->action;
	command->handle = request->handle;
	return command;
}

static inline void send_command(struct host *host, struct ssd_command *command)
{
	if (!ssd_submit(host->drive, command, host->now_ns))
		fail("the drive refused a %s of %" PRIu64 " bytes at %" PRIu64,
		     ssd_op_names[command->op], command->range.length_bytes,
		     command->range.offset_bytes);
}

static void send_part(struct host *host, struct request *request, enum ssd_op op)
{
	send_command(host, make_part(host, request, op));
}

static void finish(struct host *host, struct request *request)
{
	struct ssd_tally *op = &host->interval.ops[request->op];
	uint64_t latency_ns = host->now_ns - request->started_ns;

	op->requests++;
	op->bytes += request->range.length_bytes;
	op->latency_sum_ns += latency_ns;
	op->latency_max_ns = MAX(op->latency_max_ns, latency_ns);
	request->completed_ns = host->now_ns;
	request->next = NULL;
	*host->done_tail = request;
	host->done_tail = &request->next;
}

/* NVMe has a hardware queue for each CPU, and SATA has one in all. */
static struct flush_queue *flush_queue_of(struct host *host, const struct request *request)
{
	uint64_t queues = SSD_LANES(host->settings->interface) ? host->settings->host_cpus : 1;

	return &host->flush_queues[request->cpu % queues];
}

static void send_next_flush(struct host *host, struct flush_queue *queue)
{
	queue->busy = queue->waiting;
	if (queue->busy)
		send_part(host, queue->waiting, SSD_OP_FLUSH);
	queue->waiting = NULL;
}

static void finish_after_flush(struct host *host, struct request *request)
{
	struct flush_queue *queue = flush_queue_of(host, request);

	if (!host_sends(host, SSD_OP_FLUSH)) {
		finish(host, request);
		return;
	}
	request->next = queue->waiting;
	queue->waiting = request;
	if (!queue->busy)
		send_next_flush(host, queue);
}

/* NULL for a request that changes no sequential zone. */
static struct zone_plug *plug_of(const struct host *host, const struct request *request)
{
	if (request->op == SSD_OP_READ || request->op == SSD_OP_FLUSH ||
	    request->range.offset_bytes < ssd_conventional_bytes(host->settings))
		return NULL;
	return &host->plugs[request->range.offset_bytes / host->settings->zone_bytes];
}

static void send_unplugged(struct host *host, struct zone_plug *plug)
{
	for (struct request *request; (request = zone_plug_next(plug));) {
		struct ssd_command *command = make_part(host, request, request->op);

		if (request->action != SSD_NO_ACTION) {
			command->range.offset_bytes -= command->range.offset_bytes %
						       host->settings->zone_bytes;
			request->unsent_bytes = 0;
		}
		send_command(host, command);
	}
}

/* As in fio, to trim a whole zone is to reset it. Returns whether a plug has taken the request. */
static bool submit_to_zone(struct host *host, struct request *request)
{
	uint64_t zone_bytes = host->settings->zone_bytes;
	struct zone_plug *plug = plug_of(host, request);

	if (!plug)
		return false;
	if (request->op == SSD_OP_TRIM && request->action == SSD_NO_ACTION &&
	    request->range.length_bytes == zone_bytes &&
	    request->range.offset_bytes % zone_bytes == 0)
		request->action = SSD_RESET_ZONE;
	zone_plug_add(plug, request);
	send_unplugged(host, plug);
	return true;
}

static __attribute__((noinline)) void zoned_command_done(struct host *host,
							 const struct host_command *part)
{
	const struct ssd_command *command = &part->command;
	struct zone_plug *plug = plug_of(host, part->request);

	if (command->result != SSD_OK)
		refuse("the drive is zoned, and failed the %s at byte %" PRIu64 ": %s",
		       ssd_command_name(command), command->range.offset_bytes,
		       ssd_result_text(command->result));
	if (plug && command->op != SSD_OP_FLUSH && !part->request->unsent_bytes) {
		plug->done++;
		send_unplugged(host, plug);
	}
}

static __attribute__((noinline)) void submit_by_all_rules(struct host *host,
							  struct request *request)
{
	if (request->op == SSD_OP_FLUSH)
		finish_after_flush(host, request);
	else if (host->plugs && submit_to_zone(host, request))
		return;
	while (request->unsent_bytes && request->commands_left < PARTS_MAX)
		send_part(host, request, request->op);
}

/* Most requests are reads or writes that make one command, and they take a short way. */
__attribute__((flatten)) void host_submit(struct host *host, struct request *request)
{
	request->issued_ns = host->now_ns;
	request->unsent_bytes = request->range.length_bytes;
	request->commands_left = 0;
	if (request->op <= SSD_OP_WRITE && !host->plugs && request->unsent_bytes &&
	    request->unsent_bytes <= host->settings->max_transfer_bytes)
		send_part(host, request, request->op);
	else
		submit_by_all_rules(host, request);
}

static void command_done(struct host *host, struct host_command *part)
{
	struct request *request = part->request;

	if (host->trace)
		write_trace_row(host->trace, &part->command);
	if (host->observer)
		host->observer->command_done(host, &part->command);
	if (host->plugs)
		zoned_command_done(host, part);
	part->next_free = host->free_commands;
	host->free_commands = part;
	request->commands_left--;

	if (part->command.op == SSD_OP_FLUSH) {
		struct flush_queue *queue = flush_queue_of(host, request);

		for (struct request *next; request; request = next) {
			next = request->next;
			finish(host, request);
		}
		send_next_flush(host, queue);
	} else if (request->unsent_bytes) {
		send_part(host, request, request->op);
	} else if (!request->commands_left && request->fua && !part->command.fua) {
		finish_after_flush(host, request);
	} else if (!request->commands_left) {
		finish(host, request);
	}
}

__attribute__((noinline)) void host_end_interval(struct host *host)
{
	struct interval *interval = &host->interval;

	if (host->now_ns == interval->start_ns)
		return;
	if (host->on_interval) {
		interval->end_ns = host->now_ns;
		ssd_get_status(host->drive, &interval->status);
		host->on_interval(host->context, interval);
	}
	*interval = (struct interval){ .start_ns = host->now_ns };
}

static void step(struct host *host, uint64_t until_ns)
{
	uint64_t interval_end_ns = host->interval.start_ns + host->interval_ns;
	struct ssd_command *command = ssd_advance_to_completion(host->drive, &host->now_ns,
								MIN(until_ns, interval_end_ns));

	for (struct ssd_command *next; command; command = next) {
		next = command->next;
		command_done(host, (struct host_command *)command);
	}
	if (host->now_ns == interval_end_ns)
		host_end_interval(host);
}

struct request *host_run(struct host *host, uint64_t until_ns)
{
	struct request *done;

	while (!host->done && host->now_ns < until_ns)
		step(host, until_ns);
	done = host->done;
	host->done = NULL;
	host->done_tail = &host->done;
	return done;
}

void host_rest(struct host *host, uint64_t duration_ns)
{
	host_run(host, host->now_ns + duration_ns);
}
