// SPDX-License-Identifier: GPL-2.0-or-later
/* The way of a request: from the block layer, through the model and the store, and back. */
#include "driver.h"

#define CREATE_TRACE_POINTS
#include "trace.h"

/*
 * The least time from the end of the timer's handler to its next run. With none,
 * dense completions or a model that is catching up would keep the CPU in the
 * interrupt, which the kernel reports and penalises.
 */
#define TIMER_GAP_NS (4 * NSEC_PER_USEC)

/* As Linux's NVMe driver would report them. */
static const blk_status_t statuses[] = {
	[SSD_OK] = BLK_STS_OK,
	[SSD_MEDIA_ERROR] = BLK_STS_MEDIUM,
	[SSD_READ_ONLY] = BLK_STS_MEDIUM,
	[SSD_HUNG] = BLK_STS_TIMEOUT,
	[SSD_GONE] = BLK_STS_IOERR,
	[SSD_NO_POWER] = BLK_STS_IOERR,
};

static struct ssdemu_request *to_request(struct ssd_command *command)
{
	return container_of(command, struct ssdemu_request, command);
}

static void trace_waits(const struct ssdemu_device *device, const struct ssd_command *command)
{
	for (int cause = 0; cause < SSD_WAIT_COUNT; cause++)
		if (command->wait_ns[cause])
			trace_ssdemu_wait(device->index, command, cause);
}

/* Puts a request that the store and the model are done with on @to_end, or aside for a poll. */
static void finish(struct ssdemu_device *device, struct ssd_command *command, u64 now_ns,
		   struct ssd_command ***to_end)
{
	struct ssdemu_request *request = to_request(command);
	const struct request *rq = blk_mq_rq_from_pdu(request);
	u64 late_ns = now_ns > command->completed_ns ? now_ns - command->completed_ns : 0;

	lockdep_assert_held(&device->lock);
	request->status = request->status ?: statuses[ssd_result_of(device->drive, command)];
	ssd_meter_add(&device->meter, command, now_ns);
	if (device->recording)
		ssdemu_record(device->recording, command);
	if (trace_ssdemu_wait_enabled())
		trace_waits(device, command);
	trace_ssdemu_complete(device->index, command, late_ns);
	if (rq->mq_hctx->type == HCTX_TYPE_POLL) {
		command->next = device->polled;
		device->polled = command;
	} else {
		command->next = NULL;
		**to_end = command;
		*to_end = &command->next;
	}
}

static void arm_timer(struct ssdemu_device *device, u64 earliest_ns)
{
	u64 next_ns = max(ssd_next_event(device->drive), earliest_ns);

	/* A timer that is early only costs a look, which is less than moving it. */
	if (next_ns < device->timer_ns) {
		device->timer_ns = next_ns;
		hrtimer_start(&device->timer, ns_to_ktime(next_ns), HRTIMER_MODE_ABS);
	}
}

/* Returns the requests to end once the lock is dropped. */
static struct ssd_command *advance(struct ssdemu_device *device, u64 now_ns)
{
	struct ssd_command *command = ssd_advance(device->drive, now_ns, SSD_BUDGET);
	struct ssd_command *to_end = NULL, **tail = &to_end, *next;
	const struct ssd_cut *cut = ssd_take_cut(device->drive);

	if (unlikely(cut)) {
		device->cut = *cut;
		queue_work(device->workqueue, &device->cut_work);
	}
	for (; command; command = next) {
		next = command->next;
		if (atomic_dec_and_test(&to_request(command)->holders))
			finish(device, command, now_ns, &tail);
	}
	return to_end;
}

static int end_requests(struct ssd_command *command)
{
	int count = 0;

	for (; command; count++) {
		struct ssdemu_request *request = to_request(command);

		command = command->next;
		blk_mq_end_request(blk_mq_rq_from_pdu(request), request->status);
	}
	return count;
}

/* Runs with interrupts off. */
enum hrtimer_restart ssdemu_timer_expired(struct hrtimer *timer)
{
	struct ssdemu_device *device = container_of(timer, struct ssdemu_device, timer);
	enum hrtimer_restart restart = HRTIMER_NORESTART;
	struct ssd_command *done;
	u64 earliest_ns;

	spin_lock(&device->lock);
	done = advance(device, ktime_get_ns());
	spin_unlock(&device->lock);
	end_requests(done);

	earliest_ns = ktime_get_ns() + TIMER_GAP_NS;
	spin_lock(&device->lock);
	device->timer_ns = SSD_NEVER;
	/* A restart is the cheaper way, but not safe if a submitter has queued the timer. */
	if (hrtimer_is_queued(timer)) {
		arm_timer(device, earliest_ns);
	} else {
		device->timer_ns = max(ssd_next_event(device->drive), earliest_ns);
		if (device->timer_ns != SSD_NEVER) {
			hrtimer_set_expires(timer, ns_to_ktime(device->timer_ns));
			restart = HRTIMER_RESTART;
		}
	}
	spin_unlock(&device->lock);
	return restart;
}

struct ssd_command *ssdemu_lock_drive(struct ssdemu_device *device) __acquires(&device->lock)
{
	spin_lock_irq(&device->lock);
	return advance(device, ktime_get_ns());
}

void ssdemu_unlock_drive(struct ssdemu_device *device, struct ssd_command *to_end)
	__releases(&device->lock)
{
	arm_timer(device, 0);
	spin_unlock_irq(&device->lock);
	end_requests(to_end);
}

static void run_store(struct ssdemu_device *device, struct request *rq)
{
	struct ssdemu_request *request = blk_mq_rq_to_pdu(rq);
	struct ssd_command *done = NULL, **tail = &done;

	request->status = ssdemu_move_data(device, rq);
	if (!atomic_dec_and_test(&request->holders))
		return;
	spin_lock_irq(&device->lock);
	finish(device, &request->command, ktime_get_ns(), &tail);
	spin_unlock_irq(&device->lock);
	end_requests(done);
}

static void run_store_in_worker(struct work_struct *work)
{
	struct request *rq = blk_mq_rq_from_pdu(container_of(work, struct ssdemu_request, work));

	run_store(rq->q->queuedata, rq);
}

static bool describe(struct ssd_command *command, struct request *rq)
{
	command->fua = rq->cmd_flags & REQ_FUA;
	command->range = (struct ssd_range){ blk_rq_pos(rq) << SECTOR_SHIFT, blk_rq_bytes(rq) };
	command->range_count = 0;
	switch (req_op(rq)) {
	case REQ_OP_READ:
		command->op = SSD_OP_READ;
		return true;
	case REQ_OP_WRITE:
		command->op = SSD_OP_WRITE;
		return true;
	case REQ_OP_DISCARD:
	case REQ_OP_WRITE_ZEROES:
		command->op = SSD_OP_TRIM;
		return true;
	case REQ_OP_FLUSH:
		command->op = SSD_OP_FLUSH;
		command->range = (struct ssd_range){};
		return true;
	default:
		return false;
	}
}

/* The model counts from the request's arrival, so the store's work overlaps the drive's. */
static blk_status_t ssdemu_queue_rq(struct blk_mq_hw_ctx *hctx,
				    const struct blk_mq_queue_data *data)
{
	struct request *rq = data->rq;
	struct ssdemu_device *device = rq->q->queuedata;
	struct ssdemu_request *request = blk_mq_rq_to_pdu(rq);
	u64 arrived_ns = ktime_get_ns();
	struct ssd_command *command = &request->command;
	bool stores;

	if (!describe(command, rq))
		return BLK_STS_NOTSUPP;
	request->status = BLK_STS_OK;
	blk_mq_start_request(rq);

	spin_lock_irq(&device->lock);
	if (!ssd_submit(device->drive, command, arrived_ns)) {
		spin_unlock_irq(&device->lock);
		blk_mq_end_request(rq, BLK_STS_IOERR);
		return BLK_STS_OK;
	}
	stores = command->result == SSD_OK;
	request->hung = command->result == SSD_HUNG;
	atomic_set(&request->holders, 1 + stores);
	ssdemu_unlock_drive(device, advance(device, arrived_ns));

	if (!stores)
		return BLK_STS_OK;
	/* Freeing gigabytes takes long, and a real drive would not keep the submitter. */
	if (device->store->type->blocks || command->op == SSD_OP_TRIM) {
		INIT_WORK(&request->work, run_store_in_worker);
		queue_work(device->workqueue, &request->work);
	} else {
		run_store(device, rq);
	}
	return BLK_STS_OK;
}

static int ssdemu_poll(struct blk_mq_hw_ctx *hctx, struct io_comp_batch *batch)
{
	struct ssdemu_device *device = hctx->queue->queuedata;
	struct ssd_command *done, *polled;
	unsigned long flags;

	spin_lock_irqsave(&device->lock, flags);
	done = advance(device, ktime_get_ns());
	arm_timer(device, 0);
	polled = device->polled;
	device->polled = NULL;
	spin_unlock_irqrestore(&device->lock, flags);
	end_requests(done);
	return end_requests(polled);
}

/* Like a driver that aborts the command. A power cut may have failed it already. */
static void give_up_if_hung(struct ssdemu_device *device, struct ssdemu_request *request)
{
	struct ssd_command *done = NULL, **tail = &done;

	spin_lock_irq(&device->lock);
	if (request->hung && request->command.result == SSD_HUNG) {
		request->hung = false;
		ssd_cancel(device->drive, &request->command);
		request->command.completed_ns = ktime_get_ns();
		finish(device, &request->command, request->command.completed_ns, &tail);
	}
	spin_unlock_irq(&device->lock);
	end_requests(done);
}

/*
 * A freeze may outlast any timeout, and the model completes all but a hung
 * request in the end. A polled one may have lost its poller, though.
 */
static enum blk_eh_timer_return ssdemu_timeout(struct request *rq)
{
	give_up_if_hung(rq->q->queuedata, blk_mq_rq_to_pdu(rq));
	if (rq->mq_hctx->type == HCTX_TYPE_POLL)
		ssdemu_poll(rq->mq_hctx, NULL);
	return blk_mq_request_started(rq) ? BLK_EH_RESET_TIMER : BLK_EH_DONE;
}

/* All queues lead to one model, so only polling has any use for more than one. */
static void ssdemu_map_queues(struct blk_mq_tag_set *set)
{
	set->map[HCTX_TYPE_DEFAULT].nr_queues = 1;
	blk_mq_map_queues(&set->map[HCTX_TYPE_DEFAULT]);
	if (set->nr_maps <= HCTX_TYPE_POLL)
		return;
	set->map[HCTX_TYPE_READ].nr_queues = 0;
	set->map[HCTX_TYPE_POLL].nr_queues = set->nr_hw_queues - 1;
	set->map[HCTX_TYPE_POLL].queue_offset = 1;
	blk_mq_map_queues(&set->map[HCTX_TYPE_POLL]);
}

const struct blk_mq_ops ssdemu_mq_ops = {
	.queue_rq = ssdemu_queue_rq,
	.poll = ssdemu_poll,
	.timeout = ssdemu_timeout,
	.map_queues = ssdemu_map_queues,
};
